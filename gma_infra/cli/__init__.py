"""The `gma-infra` command. Each command imports what it needs when it runs, so that start-up stays quick."""

import gc
import sys

import click

from gma_infra.cli import (
    adopt,
    avro,
    bump,
    check,
    diff,
    freeze,
    generate,
    init,
    plan,
    refresh,
    sandbox,
    status,
    up,
    who,
)
from gma_infra.cli.common import report
from gma_infra.findings import BadInput, Failure, Place, error

_OFFLINE = (
    init.init,
    plan.plan,
    check.check,
    diff.diff,
    who.who,
    generate.generate,
    avro.avro,
    bump.bump,
    freeze.freeze,
)
_LIVE = (status.status, refresh.refresh, adopt.adopt, up.up, sandbox.sandbox)
app = click.Group(
    help="Kafka topics, schema subjects and least-privilege ACLs from annotated PDL aspects.",
    epilog="Exit codes: 0 fine, 1 blocked by findings, 2 bad input, 3 something could not be reached.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    commands=[*_OFFLINE, *_LIVE],
)


def main() -> None:
    gc.set_threshold(500_000)  # nearly all that a command builds lives until it exits
    try:
        app(prog_name="gma-infra")
    except Failure as failure:
        report(failure.findings)
        sys.exit(failure.exit_code)
    except OSError as problem:  # such as a cache or a sandbox folder that cannot be made
        report(
            [error("unwritable", Place(str(problem.filename or ".")), str(problem.strerror), "Check its permissions.")]
        )
        sys.exit(BadInput.exit_code)
    finally:
        gc.freeze()  # spares the exit a last walk over all of it
