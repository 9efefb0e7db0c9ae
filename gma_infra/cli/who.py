from pathlib import Path

import click

from gma_infra.cli.common import format_option, load_plan, project_option, show, stack_option


@click.command()
@click.argument("address")
@project_option
@stack_option
@format_option()
def who(address: str, project: Path, stack: str | None, format: str) -> None:
    """Show who can read and write an aspect, with the line that grants it."""
    from gma_infra.plan.build import select
    from gma_infra.render.who import who_json, who_text

    aspects = select(load_plan(project, stack), address)
    show(who_json(aspects) if format == "json" else who_text(aspects))
