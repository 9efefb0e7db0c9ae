from pathlib import Path

import click

from gma_infra.cli.common import format_option, load_plan, project_option, show, stack_option


@click.command()
@project_option
@stack_option
@format_option()
def plan(project: Path, stack: str | None, format: str) -> None:
    """List aspects, topics, subjects and ACLs."""
    from gma_infra.render.plan import plan_json, plan_text

    planned = load_plan(project, stack)
    if format == "json":
        print(plan_json(planned))
    else:
        show(plan_text(planned))
