"""Reads what the cluster and the registry hold of a plan."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from gma_infra.avro.identity import same_schema
from gma_infra.live.cluster import Cluster
from gma_infra.live.registry import Registry
from gma_infra.plan.observed import LiveCluster, LiveRegistry, LiveSubject, LiveTopic
from gma_infra.plan.types import Plan, Topic

READERS = 8


def observe_cluster(plan: Plan, cluster: Cluster, may_write: bool = False) -> LiveCluster:
    """`may_write` says that the login is about to deploy, so that a lack of rights is an objection."""
    cluster_id = cluster.connect()
    shapes = cluster.shapes()
    planned = {topic.name: aspect for aspect in plan.all_aspects for topic in aspect.topics}
    configs = cluster.configs([name for name in planned if name in shapes])
    topics = {name: LiveTopic(*shapes[name], config) for name, config in configs.items()}
    new, altered = {}, {}
    for name, aspect in planned.items():
        wanted = LiveTopic(aspect.partitions, aspect.replication_factor, aspect.config)
        if name not in topics:
            if aspect.enabled and not aspect.retired:
                new[name] = wanted
        elif not wanted.config.items() <= topics[name].config.items():
            altered[name] = wanted
    objections = cluster.objections(new, altered, may_write)
    return LiveCluster(cluster_id, frozenset(shapes), topics, cluster.acls(), objections)


def observe_registry(
    plan: Plan, registry: Registry, levels: bool = False, advance: Callable[[], None] = lambda: None
) -> LiveRegistry:
    def read(topic: Topic) -> LiveSubject | None:
        latest = registry.latest(topic.subject)
        advance()
        if latest is None:
            return None
        is_current = same_schema(latest.text, topic.event.text)
        earlier = [] if is_current else [v for v in registry.history(topic.subject) if v.number < latest.number]
        return LiveSubject((*earlier, latest), is_current, registry.level(topic.subject) if levels else None)

    global_level = registry.global_level()
    topics = [topic for aspect in plan.all_aspects for topic in aspect.topics]
    with ThreadPoolExecutor(READERS) as pool:  # a failure cancels the reads that have not begun
        subjects = {t.subject: found for t, found in zip(topics, pool.map(read, topics), strict=True) if found}
    return LiveRegistry(subjects, global_level, registry.stores_none)
