from pathlib import Path

import click

from gma_infra.cli.common import project_option, show


@click.command()
@click.argument("addresses", nargs=-1, required=True, metavar="ADDRESS...")
@click.option("--from", "revision", metavar="REV", help="The revision that is deployed. Default: HEAD.")
@project_option
def freeze(addresses: tuple[str, ...], revision: str | None, project: Path) -> None:
    """Keep an aspect's topics, whatever becomes of its record."""
    from gma_infra.workspace import versions
    from gma_infra.workspace.writing import write_all

    outcome = versions.freeze(project, addresses, revision)
    write_all(project, outcome.files)
    show("\n".join(outcome.said))
