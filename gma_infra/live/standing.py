"""Puts together how a live stack stands, for the commands that run outside Pulumi."""

from __future__ import annotations

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from gma_infra.findings import Finding, Unreachable, error
from gma_infra.live.observe import observe_registry
from gma_infra.live.pulumi_cli import Pulumi
from gma_infra.live.registry import Registry
from gma_infra.pdl.schema import Json
from gma_infra.plan import manifest
from gma_infra.plan.manifest import Manifest
from gma_infra.plan.observed import LiveCluster, Observed
from gma_infra.plan.types import Acl, Plan
from gma_infra.render.progress import progress
from gma_infra.review.admission import Admission
from gma_infra.review.live import LiveReview
from gma_infra.review.proposal import Proposal, propose
from gma_infra.review.status import Standing
from gma_infra.review.stores import ManifestStore
from gma_infra.workspace.git import descends, head_commit

_UNSEEN = LiveCluster(None, frozenset(), {}, None)


def admission_of(stored: Manifest, proposal: Proposal, project: Path, registry: Registry) -> Admission:
    return Admission(
        stored, proposal, lambda commit: descends(project, commit), lambda name: bool(registry.latest(name))
    )


@dataclass(frozen=True)
class Reading:
    """All that was read of one stack."""

    pulumi: Pulumi
    plan: Plan
    warnings: list[Finding]
    observed: Observed
    store: ManifestStore
    in_state: set[str]  # the names of the state's resources
    registry: Registry

    def has_lost_something(self) -> bool:
        """Whether the state has a topic or subject that the servers lack."""
        topics = [topic for aspect in self.plan.all_aspects for topic in aspect.topics]
        planned = {name for topic in topics for name in (topic.name, topic.subject)}
        return bool(planned & self.in_state - self.observed.cluster.names - self.observed.registry.subjects.keys())

    def upgraded(self) -> Reading:
        """As it will be once a refresh has upgraded the manifest. Raises Blocked if none can."""
        store = replace(self.store)
        store.upgrade()
        return replace(self, store=store)

    @cached_property
    def _review(self) -> LiveReview:
        return LiveReview(self.plan, self.observed)

    def standing(self, adopted: Collection[str] | None = None) -> Standing:
        """Raises Blocked if this release cannot read the manifest."""
        project, review = self.pulumi.project, self._review
        proposal = propose(self.plan, self.observed, review, head_commit(project), adopted)
        return Standing(
            self.plan, self.observed, review, admission_of(self.store.read(), proposal, project, self.registry)
        )


def read_stack(project: Path, name: str | None, may_write: bool = False) -> Reading:
    pulumi = Pulumi.of(project, name)
    with ThreadPoolExecutor(2) as pool:
        state = pool.submit(pulumi.resources)
        stack = pulumi.live_stack()
        loaded, registry = stack.load(), stack.registry()
        cluster = pool.submit(stack.observe_cluster, loaded.plan, may_write)
        with progress("Reading the registry", 3 * len(loaded.plan.all_aspects), quiet=True) as advance:
            subjects = observe_registry(loaded.plan, registry, advance)
        observed, resources = Observed(cluster.result() or _UNSEEN, subjects), state.result()
    stored: dict[str, Json] = next(
        (resource.get("inputs", {}) for resource in resources if resource["type"] == manifest.TYPE), {}
    )
    names = {resource["urn"].split("::", 3)[3] for resource in resources}
    return Reading(pulumi, loaded.plan, loaded.warnings, observed, ManifestStore(stored), names, registry)


def read_acls(project: Path, name: str | None) -> tuple[Plan, frozenset[Acl]]:
    stack = Pulumi.of(project, name).live_stack()
    plan = stack.load().plan
    return plan, known_acls(stack.observe_cluster(plan, may_write=False))


def known_acls(cluster: LiveCluster | None) -> frozenset[Acl]:
    if cluster is None or cluster.acls is None:
        message = "this needs the cluster's ACLs, which cannot be listed with the stack's kind of login"
        raise Unreachable(error("cluster-id", None, message, "Run it with a SASL or mTLS login."))
    return cluster.acls
