"""A plan and what was observed of it, cut down to what must be weighed against the stored manifest.

Only the plugin's Check sees that manifest before anything is written, so this travels to it as JSON.
"""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from gma_infra.findings import Finding, Place
from gma_infra.plan.observed import Observed
from gma_infra.plan.types import AspectPlan, Plan, Topic
from gma_infra.review.live import LiveReview


@dataclass(frozen=True)
class TopicClaim:
    name: str
    digest: str
    config_keys: list[str]
    exists: bool
    has_subject: bool
    lags: bool  # it exists, and lacks something that the plan declares
    undeclared: dict[str, str]  # its live overrides that the plan does not mention


@dataclass(frozen=True)
class AspectClaim:
    key: str
    label: str
    place: Place
    is_wanted: bool
    retired: bool
    is_earlier: bool
    topics: list[TopicClaim]
    acls: list[str]


@dataclass(frozen=True)
class Proposal:
    aspects: list[AspectClaim]
    service_acls: list[str]
    findings: dict[str, list[Finding]]  # as in LiveReview
    live_topics: set[str]
    live_acls: set[str] | None
    cluster_id: str | None
    commit: str | None
    retired: list[str]  # the addresses listed, whether or not they match anything
    forward_only: bool
    skip_cluster_id_check: bool
    adopted: set[str] | None  # under `gma-infra adopt`, the names that it showed


def propose(
    plan: Plan, observed: Observed, review: LiveReview, commit: str | None, adopted: Collection[str] | None = None
) -> Proposal:
    cluster, stack = observed.cluster, plan.stack.settings
    return Proposal(
        aspects=[_aspect_claim(aspect, observed, aspect.key in review.earlier) for aspect in plan.all_aspects],
        service_acls=[acl.id for acl in plan.service_acls],
        findings={key: findings for key, findings in review.findings.items() if findings},
        live_topics=set(cluster.names),
        live_acls=None if cluster.acls is None else {acl.id for acl in cluster.acls},
        cluster_id=cluster.cluster_id,
        commit=commit,
        retired=[*plan.project.config.settings.retired, *stack.retired],
        forward_only=stack.forward_only,
        skip_cluster_id_check=stack.skip_cluster_id_check,
        adopted=None if adopted is None else set(adopted),
    )


def _aspect_claim(aspect: AspectPlan, observed: Observed, is_earlier: bool) -> AspectClaim:
    topics = [_topic_claim(aspect, topic, observed) for topic in aspect.topics]
    acls = [acl.id for acl in aspect.acls]
    return AspectClaim(
        aspect.key, aspect.label, aspect.events.place, aspect.is_wanted, aspect.retired, is_earlier, topics, acls
    )


def _topic_claim(aspect: AspectPlan, topic: Topic, observed: Observed) -> TopicClaim:
    live, wanted = observed.cluster.topics.get(topic.name), topic.settings
    content = f"{(aspect.compatibility, *wanted.by_key().items())!a}{topic.event.text}"
    return TopicClaim(
        name=topic.name,
        digest=hashlib.sha256(content.encode()).hexdigest()[:16],
        config_keys=list(wanted.config),
        exists=live is not None,
        has_subject=topic.subject in observed.registry.subjects,
        lags=live is not None and not wanted.by_key().items() <= live.by_key().items(),
        undeclared={key: value for key, value in live.config.items() if key not in wanted.config} if live else {},
    )
