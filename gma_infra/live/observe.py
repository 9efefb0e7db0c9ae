"""Reads what the cluster and the registry hold of a plan."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from gma_infra.avro.identity import same_schema
from gma_infra.live.cluster import Cluster
from gma_infra.live.registry import Registry
from gma_infra.plan.observed import LiveCluster, LiveRegistry, LiveSubject
from gma_infra.plan.types import Plan, Topic, TopicSettings

READERS = 8


def observe_cluster(plan: Plan, cluster: Cluster, may_write: bool = False) -> LiveCluster:
    """`may_write` says that the login is about to deploy, so that a lack of rights is an objection."""
    cluster_id = cluster.connect()
    shapes = cluster.shapes()
    planned = {topic.name: (aspect, topic.settings) for aspect in plan.all_aspects for topic in aspect.topics}
    configs = cluster.configs([name for name in planned if name in shapes])
    topics = {name: TopicSettings(*shapes[name], config) for name, config in configs.items()}
    new, altered = {}, {}
    for name, (aspect, wanted) in planned.items():
        if name not in topics:
            if aspect.is_wanted:
                new[name] = wanted
        elif not wanted.config.items() <= topics[name].config.items():
            altered[name] = wanted
    objections = cluster.objections(new, altered, may_write)
    return LiveCluster(cluster_id, frozenset(shapes), topics, cluster.acls(), objections)


def observe_registry(plan: Plan, registry: Registry, advance: Callable[[], None] = lambda: None) -> LiveRegistry:
    def read(topic: Topic) -> LiveSubject | None:
        found = read_subject(registry, topic.subject, topic.event.text)
        advance()
        return replace(found, level=registry.level(topic.subject)) if found else None

    global_level = registry.global_level()
    topics = [topic for aspect in plan.all_aspects for topic in aspect.topics]
    with ThreadPoolExecutor(READERS) as pool:  # a failure cancels the reads that have not begun
        subjects = {t.subject: found for t, found in zip(topics, pool.map(read, topics), strict=True) if found}
    return LiveRegistry(subjects, global_level, registry.stores_none)


def read_subject(registry: Registry, subject: str, schema: str) -> LiveSubject | None:
    latest = registry.latest(subject)
    if latest is None:
        return None
    is_current = same_schema(latest.text, schema)
    earlier = [] if is_current else [version for version in registry.history(subject) if version.number < latest.number]
    return LiveSubject((*earlier, latest), is_current)
