from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gma_infra.cli.common import confirm, project_option, show, stack_option, yes_option
from gma_infra.findings import Blocked, Severity, errors

if TYPE_CHECKING:
    from gma_infra.live.standing import Reading
    from gma_infra.review.status import Standing
    from gma_infra.review.workload import Workload


@click.command()
@project_option
@stack_option
@yes_option
def up(project: Path, stack: str | None, yes: bool) -> None:
    """Review, then run `pulumi up`, tuned for large stacks."""
    from gma_infra.live.deployment import deploy
    from gma_infra.live.standing import read_stack

    reading = read_stack(project, stack, may_write=True)
    work = show_review(reading, reading.standing())
    confirm("Deploy?", yes)
    deploy(reading.pulumi, work)


def show_review(reading: Reading, standing: Standing) -> Workload:
    """Raises Blocked if the deployment would be refused."""
    from gma_infra.render.deployment import workload_text
    from gma_infra.render.status import status_text
    from gma_infra.review.workload import workload

    findings = [*reading.warnings, *standing.findings(missing=Severity.WARNING)]
    remarks = [finding for finding in findings if finding.severity is not Severity.ERROR]
    show(status_text(reading.pulumi.stack, reading.store, standing.aspects(), remarks) + "\n")
    if refusals := errors(findings):
        raise Blocked(*refusals)
    work = workload(standing, reading.in_state)
    show(workload_text(work))
    return work
