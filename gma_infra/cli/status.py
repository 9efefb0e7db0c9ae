import sys
from pathlib import Path

import click

from gma_infra.cli.common import format_option, project_option, show, stack_option
from gma_infra.findings import Blocked, Severity, errors, in_order


@click.command()
@project_option
@stack_option
@format_option()
def status(project: Path, stack: str | None, format: str) -> None:
    """Show a live stack's version status and drift.

    Exits 1 if something is missing, or if a deployment would be refused.
    """
    from gma_infra.live.standing import read_stack
    from gma_infra.render.status import status_json, status_text

    reading = read_stack(project, stack)
    try:
        standing = reading.standing()
    except Blocked as unreadable:
        aspects, findings = [], unreadable.findings
    else:
        aspects = standing.aspects()
        findings = in_order([*reading.warnings, *standing.findings(missing=Severity.ERROR), *standing.remarks()])
    result = reading.store, aspects, findings
    show(status_json(*result) if format == "json" else status_text(reading.pulumi.stack, *result))
    sys.exit(Blocked.exit_code if errors(findings) else 0)
