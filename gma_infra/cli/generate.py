from pathlib import Path
from typing import Annotated

import typer

from gma_infra.cli.common import HERE, ProjectOption, StackOption, load_plan, show
from gma_infra.findings import count


def generate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")],
    project: ProjectOption = HERE,
    stack: StackOption = None,
) -> None:
    """Write every event's .pdl and .avsc."""
    from gma_infra.render.events import event_files
    from gma_infra.workspace.writing import write_all

    files = event_files(load_plan(project, stack))
    write_all(out, files)
    show(f"Wrote {count(len(files), 'file')} to {out}.")
