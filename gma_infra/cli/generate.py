from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from gma_infra.cli.common import FOLDER, load_plan, project_option, show, stack_option
from gma_infra.findings import Blocked, count

if TYPE_CHECKING:
    from gma_infra.plan.types import Plan, Service

DIALECTS = click.Choice(["duckdb", "spark", "trino"], case_sensitive=False)


@click.command()
@click.option("--out", type=FOLDER, default="generated", metavar="DIR", help="Where to write. Default: generated.")
@click.option(
    "--service", metavar="NAME", help="Only what this service uses: a Gradle source set and a Python package."
)
@click.option("--sql", type=DIALECTS, help="Write a table for each topic instead.")
@click.option("--asyncapi", is_flag=True, help="Write an AsyncAPI 3 document instead.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the files on disk are stale.")
@project_option
@stack_option
def generate(
    out: Path, service: str | None, sql: str | None, asyncapi: bool, check: bool, project: Path, stack: str | None
) -> None:
    """Write events' .pdl and .avsc, or code, tables or AsyncAPI.

    It overwrites and deletes only files that it has written itself.
    """
    from gma_infra.plan.usage import service_named
    from gma_infra.workspace.generated import Output

    plan = load_plan(project, stack)
    only = service_named(plan, service) if service else None
    files = _files(plan, only, sql, asyncapi)
    kind = " ".join(filter(None, ("sql" if sql else "", "asyncapi" * asyncapi, f"service {only.name}" if only else "")))
    output = Output(out, kind or "events", files)
    if not check:
        show(f"{count(len(files), 'file')} in {out}, {output.write():,} changed.")
    elif stale := output.stale():
        raise Blocked(*stale)
    else:
        show(f"{count(len(files), 'file')} in {out}, all up to date.")


def _files(plan: Plan, service: Service | None, sql: str | None, asyncapi: bool) -> dict[str, str]:
    from gma_infra.plan.usage import usage
    from gma_infra.render.asyncapi import asyncapi_files
    from gma_infra.render.events import event_files, gradle_files
    from gma_infra.render.python import python_package

    used = usage(plan, service)
    exports = asyncapi_files(used, service) if asyncapi else {}
    if sql:
        from gma_infra.render.sql import sql_files  # sqlglot is slow to load

        exports |= sql_files(used, sql)
    if sql or asyncapi:
        return exports
    return gradle_files(plan, used) | python_package(service, used) if service else event_files(plan, used)
