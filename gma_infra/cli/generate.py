from pathlib import Path

import click

from gma_infra.cli.common import FOLDER, load_plan, project_option, show, stack_option
from gma_infra.findings import count


@click.command()
@click.option("--out", type=FOLDER, required=True, metavar="DIR", help="Where to write.")
@project_option
@stack_option
def generate(out: Path, project: Path, stack: str | None) -> None:
    """Write every event's .pdl and .avsc."""
    from gma_infra.render.events import event_files
    from gma_infra.workspace.writing import write_all

    files = event_files(load_plan(project, stack))
    write_all(out, files)
    show(f"Wrote {count(len(files), 'file')} to {out}.")
