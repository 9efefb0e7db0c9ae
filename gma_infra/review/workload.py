"""About what a deployment will do, known before Pulumi is asked."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from gma_infra.plan.types import Acl, subject_of
from gma_infra.review.status import Standing


@dataclass(frozen=True)
class Workload:
    created: int  # or imported
    updated: int
    deleted_topics: list[str]
    granted: list[Acl]
    revoked: list[Acl]
    can_be_repeated: bool  # the provider fails on deleting a topic twice, and on adding the same partitions twice

    @property
    def steps(self) -> int:
        return self.created + self.updated + 2 * len(self.deleted_topics) + len(self.revoked)


def workload(standing: Standing, in_state: Collection[str]) -> Workload:
    before, after = standing.admission.stored, standing.admission.manifest
    cluster = standing.observed.cluster
    names = (*after.topics, *map(subject_of, after.topics), *after.acls)
    live = {acl.id for acl in cluster.acls} if cluster.acls is not None else set(before.acls)
    grows = any(
        topic.settings.partitions != cluster.topics[topic.name].partitions
        for aspect in standing.plan.all_aspects
        for topic in aspect.topics
        if topic.name in cluster.topics
    )
    deleted = [name for name in after.leftovers.topics if name in in_state]
    return Workload(
        created=sum(name not in in_state for name in names),
        updated=sum(before.topics.get(name) != entry for name, entry in after.topics.items() if name in in_state),
        deleted_topics=deleted,
        granted=[Acl.from_id(id_) for id_ in after.acls if id_ not in live],
        revoked=[Acl.from_id(id_) for id_ in sorted(before.owned_acls() - set(after.acls)) if id_ in in_state],
        can_be_repeated=not deleted and not grows,
    )
