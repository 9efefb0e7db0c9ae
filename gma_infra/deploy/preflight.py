"""All that the program does before its first write: validate, observe, and have the manifest checked and stored."""

from __future__ import annotations

import json
from typing import Any

import pulumi
import pulumi_kafka

from gma_infra.deploy.resources import ManifestResource
from gma_infra.findings import Blocked, Severity, error, errors
from gma_infra.live.observe import observe_registry
from gma_infra.live.orders import Orders
from gma_infra.live.stack import LiveStack
from gma_infra.live.standing import admission_of
from gma_infra.plan.observed import LiveCluster, Observed
from gma_infra.plan.types import TopicSettings
from gma_infra.providers.gma import GET_RUN
from gma_infra.render.terminal import finding_text, uncoloured
from gma_infra.review.live import LiveReview
from gma_infra.review.proposal import propose
from gma_infra.review.status import Standing
from gma_infra.review.stores import ManifestStore
from gma_infra.workspace.git import head_commit


async def admit(stack: LiveStack, orders: Orders) -> Standing:
    """Returns only if the run may go on, and the manifest already names all that it will create."""
    loaded, registry = stack.load(), stack.registry()
    plan = loaded.plan
    cluster = stack.observe_cluster(plan, may_write=not pulumi.runtime.is_dry_run()) or await _through_provider()
    observed = Observed(cluster, observe_registry(plan, registry))
    review = LiveReview(plan, observed)
    proposal = propose(plan, observed, review, head_commit(stack.project), orders.adopted)
    record = await ManifestResource(proposal, stack.project).record.future()
    checked = (await plugin_run()).get("stored")
    admission = admission_of(
        ManifestStore(json.loads(checked or record or "{}")).read(), proposal, stack.project, registry
    )
    if refusals := errors(admission.findings):  # where --target has skipped the manifest's Check
        raise Blocked(*refusals)
    if not record or not (checked or admission.stored.declares_the_same(admission.manifest)):
        message = "this run would change the stack without recording that in its manifest"
        raise Blocked(error("manifest-skipped", None, message, "Run without --target, or add --target '**::manifest'."))
    standing = Standing(plan, observed, review, admission)
    for finding in () if orders.reviewed else (*loaded.warnings, *standing.findings(missing=Severity.WARNING)):
        (pulumi.log.info if finding.severity is Severity.NOTE else pulumi.log.warn)(uncoloured(finding_text(finding)))
    return standing


async def plugin_run() -> dict[str, Any]:
    return dict(await pulumi.runtime.invoke_async(GET_RUN, {}))


async def _through_provider() -> LiveCluster:
    """With a login that only the provider can perform, it lists the topics. It has no way to list ACLs."""
    listed = await pulumi_kafka.get_topics_output().lists.future()
    if listed is None:
        raise Blocked(error("cluster-id", None, "the kafka provider did not list the topics", "Check its settings."))
    topics = {t.topic_name: TopicSettings(int(t.partitions), int(t.replication_factor), t.config or {}) for t in listed}
    return LiveCluster(None, frozenset(topics), topics, None)
