from pathlib import Path

import click

from gma_infra.cli.common import project_option, show


@click.command()
@project_option
def init(project: Path) -> None:
    """Scaffold a project in an empty or existing repository. No file is overwritten."""
    from gma_infra.workspace.scaffold import scaffold
    from gma_infra.workspace.writing import write_all

    files, notes = scaffold(project)
    write_all(project, files)
    for line in (*(f"wrote {name}" for name in files), *notes):
        show(line)
    show("\nNext: `gma-infra plan`, then `gma-infra sandbox up` and `gma-infra sandbox run -- pulumi up`.")
