from pathlib import Path

import click

from gma_infra.cli.common import format_option, load_plan, project_option, show, stack_option


@click.command()
@click.argument("address")
@click.option("--live", is_flag=True, help="Add what the cluster allows.")
@project_option
@stack_option
@format_option()
def who(address: str, live: bool, project: Path, stack: str | None, format: str) -> None:
    """Show who can read and write an aspect, and by which line."""
    from gma_infra.plan.build import select
    from gma_infra.render.who import who_json, who_text

    if live:
        from gma_infra.live.standing import read_acls

        plan, acls = read_acls(project, stack)
    else:
        plan, acls = load_plan(project, stack), None
    show((who_json if format == "json" else who_text)(select(plan, address), acls))
