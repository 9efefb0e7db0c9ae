import sys
from pathlib import Path

import click

from gma_infra.cli.common import format_option, project_option, report_as, show, stack_option
from gma_infra.findings import BadInput, Finding, count, errors, listing


@click.command()
@project_option
@stack_option
@format_option("github")
def check(project: Path, stack: str | None, format: str) -> None:
    """Report every problem in models, services and stacks."""
    from gma_infra.workspace.load import load_stacks
    from gma_infra.workspace.stacks import StackFiles
    from gma_infra.workspace.tree import Folder

    tree = Folder(project)
    findings: list[Finding] = []
    try:
        files = StackFiles(tree)
        names = [stack] if stack else list(files.paths)
        loaded = load_stacks(tree, [files.read(name, findings) for name in names], findings)
    except BadInput as failure:
        findings = failure.findings
        summary = f"{count(len(errors(findings)), 'error')}."
    else:
        findings, read = loaded.warnings, loaded.plans[0].project
        stacks = f" in {listing(names, 10)}" if names else ""
        summary = (
            f"{count(len(read.event_sets), 'aspect')} and {count(len(read.services), 'service')} are fine{stacks}."
        )
    report_as(format, findings, project)
    if format != "json":
        show(summary)
    sys.exit(BadInput.exit_code if errors(findings) else 0)
