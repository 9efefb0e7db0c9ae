"""A plan and what was observed of it, cut down to what must be weighed against the stored manifest.

Only the plugin's Check sees that manifest before anything is written, so this travels to it as JSON.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

from gma_infra.findings import Place
from gma_infra.plan.observed import Observed
from gma_infra.plan.types import AspectPlan, Plan, Topic


@dataclass(frozen=True)
class TopicClaim:
    name: str
    digest: str
    exists: bool
    has_subject: bool
    undeclared: dict[str, str]  # its live overrides that the plan does not mention


@dataclass(frozen=True)
class AspectClaim:
    key: str
    label: str
    place: Place
    enabled: bool
    retired: bool
    config_keys: list[str]
    topics: list[TopicClaim]
    acls: list[str]


@dataclass(frozen=True)
class Proposal:
    aspects: list[AspectClaim]
    service_acls: list[str]
    live_topics: set[str]
    live_acls: set[str] | None
    cluster_id: str | None
    commit: str | None


def propose(plan: Plan, observed: Observed, commit: str | None) -> Proposal:
    cluster = observed.cluster
    return Proposal(
        aspects=[_aspect_claim(aspect, observed) for aspect in plan.all_aspects],
        service_acls=[acl.id for acl in plan.service_acls],
        live_topics=set(cluster.names),
        live_acls=None if cluster.acls is None else {acl.id for acl in cluster.acls},
        cluster_id=cluster.cluster_id,
        commit=commit,
    )


def _aspect_claim(aspect: AspectPlan, observed: Observed) -> AspectClaim:
    return AspectClaim(
        key=aspect.key,
        label=aspect.label,
        place=aspect.events.place,
        enabled=aspect.enabled,
        retired=aspect.retired,
        config_keys=list(aspect.config),
        topics=[_topic_claim(aspect, topic, observed) for topic in aspect.topics],
        acls=[acl.id for acl in aspect.acls],
    )


def _topic_claim(aspect: AspectPlan, topic: Topic, observed: Observed) -> TopicClaim:
    live = observed.cluster.topics.get(topic.name)
    settings = (aspect.partitions, aspect.replication_factor, aspect.compatibility, *aspect.config.items())
    return TopicClaim(
        name=topic.name,
        digest=hashlib.sha256(f"{settings!a}{topic.event.text}".encode()).hexdigest()[:16],
        exists=live is not None,
        has_subject=topic.subject in observed.registry.subjects,
        undeclared={key: value for key, value in live.config.items() if key not in aspect.config} if live else {},
    )
