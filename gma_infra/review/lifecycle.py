"""Reviews an aspect's coming and going: removal, renaming and retirement."""

from __future__ import annotations

from collections.abc import Iterator

from gma_infra.findings import Finding, Place, Severity, error, warning
from gma_infra.plan.types import AspectPlan, Plan

RETIRE_FIRST = (
    "To delete it, list it under `retired`, deploy, and only then remove it."
    " To keep its topics without its record, run `gma-infra freeze`."
)
REASSIGN_FIRST = "Reassign the replicas with Kafka's own tools, then run `gma-infra refresh`. Until then `up` refuses."
KEEP_THE_NAME = "Kafka cannot rename a topic. Restore the setting, or pin the old names under the aspect's `topics`."


def review_removal(old: AspectPlan) -> Finding:
    if old.retired:
        message = "its topics and all their events will be deleted, and its subjects soft-deleted"
        return warning("topic-deletion", old.events.place, message, "Deploy its retirement to every stack first.")
    return error("unretired-removal", old.events.place, "it is removed without having been retired", RETIRE_FIRST)


def review_state(old: AspectPlan, new: AspectPlan) -> Iterator[Finding]:
    if renamed := [kind for kind, name in _names(old).items() if _names(new)[kind] != name]:
        message = "its topics would get other names, and so be deleted and made anew"
        yield error("topic-renamed", _cause(old, new, renamed[0]), message, KEEP_THE_NAME)
    for before, after in zip(old.topics, new.topics, strict=True):
        was, now = before.settings.replication_factor, after.settings.replication_factor
        if was != now:
            message = f"replicationFactor goes from {was} to {now}"
            yield warning("replication-change", after.place_of("replicationFactor"), message, REASSIGN_FIRST)
    if new.retired and not old.retired:
        yield retirement(new.place_of("retired"))


def retirement(place: Place | None, label: str = "it") -> Finding:
    message = f"{label} is retired, so its grants go and its topics lose their protection; the events stay"
    return Finding("retirement", Severity.NOTE, place, message, "To undo it, take it off `retired`.")


def review_stack(old: Plan, new: Plan) -> Iterator[Finding]:
    before, after = old.stack.settings, new.stack.settings
    for key, is_lifted, effect in (
        ("forwardOnly", before.forward_only > after.forward_only, "an older commit can restore a revoked grant"),
        ("skipClusterIdCheck", before.skip_cluster_id_check < after.skip_cluster_id_check, "any cluster is accepted"),
    ):
        if is_lifted:
            message = f"gma:{key} changes, so {effect}"
            yield warning("guard-lifted", new.stack.place(key), message, "Put it back once it has served its purpose.")


def _names(aspect: AspectPlan) -> dict[str, str]:
    return {topic.event.kind: topic.name for topic in aspect.topics}


def _cause(old: AspectPlan, new: AspectPlan, kind: str) -> Place:
    for key in (kind, "topicPrefix", "topicPattern"):
        before, after = old.places.get(key), new.places.get(key)
        if (before and before.text) != (after and after.text):
            return after or before or new.events.place
    return new.events.place
