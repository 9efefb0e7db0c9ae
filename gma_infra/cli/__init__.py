"""The `gma-infra` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import gc
import sys

import typer

from gma_infra.cli import avro, check, generate, init, plan, sandbox
from gma_infra.cli.common import report
from gma_infra.findings import Failure

app = typer.Typer(
    help="Kafka topics, schema subjects and least-privilege ACLs from annotated PDL aspects.",
    epilog="Exit codes: 0 fine, 1 blocked by findings, 2 bad input, 3 something could not be reached.",
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    add_completion=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (init.init, plan.plan, check.check, generate.generate, avro.avro):
    app.command()(command)
app.add_typer(sandbox.app, name="sandbox")


def main() -> None:
    gc.set_threshold(500_000)  # nearly all that a command builds lives until it exits
    try:
        app(prog_name="gma-infra")
    except Failure as failure:
        report(failure.findings)
        sys.exit(failure.exit_code)
