"""Options and output that the commands share."""

from __future__ import annotations

import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gma_infra.findings import Finding
from gma_infra.render.terminal import findings_text

if TYPE_CHECKING:
    from gma_infra.plan.types import Plan


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


HERE = Path()
ProjectOption = Annotated[
    Path, typer.Option("--project", metavar="DIR", help="The project's folder.", show_default="here")
]
StackOption = Annotated[str | None, typer.Option("--stack", metavar="NAME", help="Apply this stack's settings.")]
FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]


def show(text: str, err: bool = False) -> None:
    """Colour reaches only a terminal, and not one that asks for none."""
    typer.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def report(findings: Sequence[Finding]) -> None:
    if findings:
        show(findings_text(findings) + "\n", err=True)


def load_plan(project: Path, stack: str | None) -> Plan:
    from gma_infra.workspace.load import load
    from gma_infra.workspace.tree import Folder

    loaded = load(Folder(project), stack)
    report(loaded.warnings)
    return loaded.plan
