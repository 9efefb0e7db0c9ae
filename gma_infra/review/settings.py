"""Reviews a change to an aspect's topic settings. The old ones may come from a revision or from a cluster."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gma_infra.avro.levels import is_looser
from gma_infra.findings import Finding, error, warning
from gma_infra.plan.types import AspectPlan, Topic, TopicSettings

NEARLY_FULL = 0.8  # of maxSchemaBytes
_WEEK = "604800000"  # Kafka's own default
_RETENTION_DEFAULTS = {"retention.ms": _WEEK, "retention.bytes": "-1"}


def review_topic(old: TopicSettings, topic: Topic) -> Iterator[Finding]:
    new = topic.settings
    place, counts = topic.place_of("partitions"), f"from {old.partitions} to {new.partitions}"
    if new.partitions < old.partitions:
        message = f"partitions go {counts}, which Kafka can do only by deleting the topics"
        remedy = f"Keep {old.partitions}, or start a new version with `gma-infra bump` and give that one fewer."
        yield error("fewer-partitions", place, message, remedy)
    elif new.partitions > old.partitions:
        message = f"partitions go {counts}, for good; keys move, so one URN's events may be read out of order"
        yield warning("more-partitions", place, message, "Let the readers catch up before this is deployed.")
    for key, usual in _RETENTION_DEFAULTS.items():
        if _span(new.config.get(key, usual)) < _span(old.config.get(key, usual)):
            message = (
                f"{key} goes from {_shown(old.config, key)} to {_shown(new.config, key)}, so older events go at once"
            )
            yield warning("shorter-retention", topic.place_of(key), message, "Check that no reader needs them.")
    before, after = (
        set(config.get("cleanup.policy", "delete").replace(",", " ").split()) for config in (old.config, new.config)
    )
    if after - before:
        message = f"cleanup.policy gains {' and '.join(sorted(after - before))}, which removes events that are kept now"
        yield warning("cleanup-policy", topic.place_of("cleanup.policy"), message, "Check that no reader needs them.")


def review_level(old: str, new: AspectPlan) -> Iterator[Finding]:
    if is_looser(new.compatibility, old):
        message = f"compatibility goes from {old} to {new.compatibility}, which lets through what {old} stops"
        remedy = "For one breaking change, `gma-infra bump` is safer."
        yield warning("looser-compatibility", new.place_of("compatibility"), message, remedy)


def review_size(aspect: AspectPlan, limit: int) -> Iterator[Finding]:
    if NEARLY_FULL * limit <= aspect.schema_bytes <= limit:
        message = f"its largest schema has {aspect.schema_bytes:,} of the {limit:,} bytes that maxSchemaBytes allows"
        yield warning("schema-near-limit", aspect.events.place, message, "Plan to split the aspect.")


def changed_settings(old: AspectPlan, new: AspectPlan) -> Iterator[str]:
    kinds: dict[str, list[str]] = {}
    for first, second in zip(old.topics, new.topics, strict=True):
        for difference in differences(first.settings, second.settings):
            kinds.setdefault(difference, []).append(second.event.kind)
    yield from (told if len(which) == 3 else f"{' and '.join(which)} {told}" for told, which in kinds.items())
    if old.compatibility != new.compatibility:
        yield f"compatibility: {old.compatibility} to {new.compatibility}"
    yield from (f"@gmaInfra.{told}" for told in _differences(old.events.about.in_words(), new.events.about.in_words()))


def differences(old: TopicSettings, new: TopicSettings) -> Iterator[str]:
    return _differences(old.by_key(), new.by_key())


def _differences(before: Mapping[str, object], after: Mapping[str, object]) -> Iterator[str]:
    for key in {**before, **after}:
        if before.get(key) != after.get(key):
            yield f"{key}: {before.get(key, 'unset')} to {after.get(key, 'unset')}"


def _span(value: str) -> float:
    return int(value) if value.isdecimal() else float("inf")  # -1 keeps everything


def _shown(config: Mapping[str, str], key: str) -> str:
    return config.get(key, f"the broker's default (usually {_RETENTION_DEFAULTS[key]})")
