"""Options and output that the commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from gma_infra.findings import Blocked, Finding, error
from gma_infra.render.terminal import findings_text

if TYPE_CHECKING:
    from gma_infra.plan.types import Plan


Command = TypeVar("Command", bound=Callable[..., None])
FOLDER = click.Path(path_type=Path, file_okay=False)
project_option = click.option(
    "--project", type=FOLDER, default=".", metavar="DIR", help="The project's folder. Default: here."
)
stack_option = click.option("--stack", metavar="NAME", help="The stack whose settings apply.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Go on without asking.")


def format_option(*others: str) -> Callable[[Command], Command]:
    choice = click.Choice(["text", "json", *others], case_sensitive=False)
    return click.option("--format", type=choice, default="text", help="How to print the result.")


def show(text: str, err: bool = False) -> None:
    """Colour reaches only a terminal, and not one that asks for none."""
    click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    if not sys.stdin.isatty():
        raise Blocked(error("confirmation", None, "nothing was changed, as there is nobody to ask", "Give --yes."))
    click.confirm(f"\n{question}", abort=True)


def report(findings: Sequence[Finding]) -> None:
    if findings:
        show(findings_text(findings) + "\n", err=True)


def report_as(format: str, findings: Sequence[Finding], project: Path) -> None:
    """Findings alone, in any format."""
    import json

    from gma_infra.render.findings import annotation, finding_json
    from gma_infra.workspace.git import path_in_repository

    if format == "json":
        print(json.dumps({"findings": [finding_json(finding) for finding in findings]}, indent=2))
    elif format == "github":
        folder = path_in_repository(project)
        for finding in findings:
            show(annotation(finding, folder))
    else:
        report(findings)


def load_plan(project: Path, stack: str | None) -> Plan:
    from gma_infra.workspace.load import load
    from gma_infra.workspace.tree import Folder

    loaded = load(Folder(project), stack)
    report(loaded.warnings)
    return loaded.plan
