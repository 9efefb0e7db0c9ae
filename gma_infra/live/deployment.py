"""Runs `pulumi up` in the way that suits the size of the change."""

from __future__ import annotations

from gma_infra.findings import Blocked, error
from gma_infra.live.orders import MANIFEST_STORED, Orders
from gma_infra.live.pulumi_cli import PARALLEL, SKIP_CHECKPOINTS, Pulumi
from gma_infra.render.progress import progress
from gma_infra.review.workload import Workload

LARGE = 100  # steps; after each one, the engine would rewrite the whole state
_UP = ("up", "--yes", "--skip-preview", f"--parallel={PARALLEL}")


def deploy(pulumi: Pulumi, workload: Workload, adopted: list[str] | None = None) -> None:
    """Without checkpoints a killed run leaves no record, so the manifest is stored first, by a run of its own."""
    tuning: dict[str, str] = {}
    if workload.steps >= LARGE and workload.can_be_repeated:
        with Orders(adopted, manifest_only=True, reviewed=True).given() as variables, progress("Storing the manifest"):
            first = pulumi.call(*_UP, "--non-interactive", "--color=never", variables=variables, capture=True)
        if MANIFEST_STORED not in first.stdout:
            raise Blocked(error("pulumi", None, "`pulumi up` did not store the manifest", first.stdout + first.stderr))
        tuning = {SKIP_CHECKPOINTS: "true"}
    with Orders(adopted, reviewed=True).given() as variables:
        pulumi.do(*_UP, *["--non-interactive"] * bool(tuning), variables=variables | tuning)
