"""Reviews a plan against a live cluster and registry, as `diff` does against a revision."""

from __future__ import annotations

from collections.abc import Iterator

from gma_infra.findings import Finding, error
from gma_infra.plan.checks import collision_key
from gma_infra.plan.observed import Observed
from gma_infra.plan.types import AspectPlan, Plan, Topic
from gma_infra.review.lifecycle import REASSIGN_FIRST
from gma_infra.review.schemas import FieldChange, SchemaReviewer
from gma_infra.review.settings import review_level, review_size, review_topic
from gma_infra.review.stores import SubjectStore
from gma_infra.review.tally import Tally


def subject_stores(aspect: AspectPlan, observed: Observed, may_revert: bool) -> list[SubjectStore]:
    level, subjects = observed.registry.in_force(aspect.compatibility), observed.registry.subjects
    return [SubjectStore(t.subject, subjects.get(t.subject), t.event.text, level, may_revert) for t in aspect.topics]


class LiveReview:
    """All that can be judged without the stored manifest.

    `findings` is keyed by aspect where the manifest may yet make them moot, and by "" otherwise.
    """

    def __init__(self, plan: Plan, observed: Observed) -> None:
        self._plan, self._observed = plan, observed
        self._schemas = SchemaReviewer(None, plan.project.origins, "<the deployed commit>")
        self._taken = {collision_key(name): name for name in observed.cluster.names}
        self.fields: dict[str, tuple[FieldChange, ...]] = {}
        self.earlier: set[str] = set()  # aspects whose schemas the registry has had before
        tallies = {"": Tally()}
        for aspect in plan.all_aspects:
            if any(store.is_earlier for store in subject_stores(aspect, observed, may_revert=False)):
                self.earlier.add(aspect.key)
            is_certain = aspect.is_wanted and aspect.key not in self.earlier
            self._review(aspect, tallies[""] if is_certain else tallies.setdefault(aspect.key, Tally()))
        self.findings = {key: tally.findings() for key, tally in tallies.items()}

    def _review(self, aspect: AspectPlan, tally: Tally) -> None:
        registry, history = self._observed.registry, {}
        for topic in aspect.topics:
            tally.extend(aspect, self._topic(aspect, topic))
            live = registry.subjects.get(topic.subject)
            if live and live.level:
                tally.extend(aspect, review_level(live.level, aspect))
            if live and not live.is_current:
                history[topic.event.kind] = [version.text for version in live.versions]
        if history:
            level = registry.in_force(aspect.compatibility)
            self.fields[aspect.key] = self._schemas.review(aspect, history, level, tally).fields
            tally.extend(aspect, review_size(aspect, self._plan.project.config.settings.max_schema_bytes))

    def _topic(self, aspect: AspectPlan, topic: Topic) -> Iterator[Finding]:
        cluster = self._observed.cluster
        if live := cluster.topics.get(topic.name):
            yield from review_topic(live, topic)
            if live.replication_factor != topic.settings.replication_factor:
                message = f"replicationFactor differs from the cluster's, which is {live.replication_factor}"
                yield error("replication-change", topic.place_of("replicationFactor"), message, REASSIGN_FIRST)
        elif other := self._taken.get(collision_key(topic.name)):
            message = f"Kafka would refuse {topic.name}, as it has {other} and treats `.` and `_` alike"
            yield error("name-clash", aspect.events.place, message, "To take that one over, name it under `topics`.")
            return
        if objection := cluster.objections.get(topic.name):
            keys = [key for key in topic.settings.config if key in objection]
            key = keys[0] if keys else "replicationFactor" if "replication" in objection.lower() else ""
            remedy = "Change the setting, or give kafka:saslUsername the rights in docs/environments.md."
            yield error("cluster-refusal", topic.place_of(key), f"Kafka would refuse its topics: {objection}", remedy)
