from pathlib import Path

import click

from gma_infra.cli.common import confirm, project_option, show, stack_option, yes_option
from gma_infra.findings import Blocked, Severity, errors


@click.command()
@project_option
@stack_option
@yes_option
def refresh(project: Path, stack: str | None, yes: bool) -> None:
    """Check the status, upgrade if need be, then refresh the state.

    Entries of deleted objects are dropped, so that the next deployment restores them. It changes only the state.
    """
    from gma_infra.live.standing import read_stack
    from gma_infra.render.status import status_text

    reading = read_stack(project, stack)
    standing = reading.upgraded().standing()
    findings = standing.findings(missing=Severity.WARNING)
    forbidding = [
        f for f in errors(findings) if f.rule in ("too-new", "breaking-change", "wrong-cluster", "wrong-registry")
    ]
    show(
        status_text(
            reading.pulumi.stack, reading.store, standing.aspects(), [f for f in findings if f not in forbidding]
        )
    )
    if forbidding:
        raise Blocked(*forbidding)
    confirm("Refresh the state?", yes)
    reading.pulumi.refresh()
