from pathlib import Path

import click

from gma_infra.cli.common import project_option, show


@click.command()
@click.argument("addresses", nargs=-1, metavar="[ADDRESS]...")
@click.option("--from", "revision", default="HEAD", metavar="REV", help="The revision that is deployed. Default: HEAD.")
@click.option("--all-breaking", is_flag=True, help="Bump every aspect whose change its level forbids.")
@project_option
def bump(addresses: tuple[str, ...], revision: str, all_breaking: bool, project: Path) -> None:
    """Start an aspect's next version, for a breaking change.

    Freezes its schemas as REV has them, and raises its version in gma.yaml. The old topics live on.
    """
    from gma_infra.workspace import versions
    from gma_infra.workspace.writing import write_all

    if not addresses and not all_breaking:
        raise click.UsageError("Name an address, or give --all-breaking.")
    outcome = versions.bump(project, addresses, revision, all_breaking)
    write_all(project, outcome.files)
    show("\n".join(outcome.said) or f"No change since {revision} is breaking.")
