"""What Kafka or the registry would refuse in a plan's topics, found before either is asked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from gma_infra.findings import Finding, Place, error, nearest, warning
from gma_infra.plan.types import AspectPlan, Topic

MAX_TOPIC_NAME = 249
_KAFKAS_OWN = ("__consumer_offsets", "__transaction_state", "__share_group_state", "__cluster_metadata", ".", "..")
_WHOLE_NUMBERS = (
    *("retention.ms", "retention.bytes", "local.retention.ms", "local.retention.bytes", "delete.retention.ms"),
    *("segment.ms", "segment.bytes", "segment.index.bytes", "segment.jitter.ms", "index.interval.bytes"),
    *("flush.ms", "flush.messages", "file.delete.delay.ms", "max.message.bytes", "min.insync.replicas"),
    *("min.compaction.lag.ms", "max.compaction.lag.ms"),
    *("message.timestamp.before.max.ms", "message.timestamp.after.max.ms"),
)
_CONFIG_KEYS = (
    *_WHOLE_NUMBERS,
    *("cleanup.policy", "compression.type", "compression.gzip.level", "compression.lz4.level"),
    *("compression.zstd.level", "message.timestamp.type", "message.timestamp.difference.max.ms"),
    *("min.cleanable.dirty.ratio", "preallocate", "unclean.leader.election.enable", "remote.storage.enable"),
    *("leader.replication.throttled.replicas", "follower.replication.throttled.replicas"),
)


def collision_key(topic: str) -> str:
    """Kafka refuses a topic whose name differs from another's only in `.` against `_`."""
    return topic.replace(".", "_")


def check_names(aspects: Iterable[AspectPlan]) -> Iterator[Finding]:
    taken: dict[str, tuple[AspectPlan, Topic]] = {}
    for aspect in aspects:
        for topic in aspect.topics:
            place = aspect.place_of(topic.event.kind)
            other, other_topic = taken.setdefault(collision_key(topic.name), (aspect, topic))
            if other_topic is not topic:
                why = "" if other_topic.name == topic.name else ", since Kafka treats `.` and `_` alike"
                message = (
                    f"{aspect.label}'s topic {topic.name} ({place}) clashes with {other.label}'s"
                    f" {other_topic.name} ({other.place_of(other_topic.event.kind)}){why}"
                )
                yield error("name-clash", place, message, "Rename one, or give it other names under `topics`.")
            elif len(topic.name) > MAX_TOPIC_NAME:
                parts = [str(aspect.places[key]) for key in ("topicPrefix", "topicPattern") if key in aspect.places]
                message = (
                    f"{aspect.label}'s topic {topic.name[:60]}… has {len(topic.name)} characters, and Kafka allows"
                    f" {MAX_TOPIC_NAME}; it is made from {' and '.join([str(place), *parts])}"
                )
                yield error("topic-name", place, message, "Shorten it, or give it another name under `topics`.")
            elif not re.fullmatch(r"[A-Za-z0-9._-]+", topic.name) or topic.name in _KAFKAS_OWN:
                remedy = "Use letters, digits, `.`, `_` and `-`, and no name that Kafka keeps for itself."
                yield error("topic-name", place, f"{topic.name!r} cannot name a topic", remedy)


def check_config(aspects: Iterable[AspectPlan]) -> Iterator[Finding]:
    """Vendors add settings of their own, so the broker has the last word on an unknown one."""
    entries: dict[tuple[str, str, Place], None] = {
        (key, value, topic.place_of(key)): None
        for aspect in aspects
        for topic in aspect.topics
        for key, value in topic.settings.config.items()
    }
    for key, value, place in entries:
        if key in _WHOLE_NUMBERS and not re.fullmatch(r"-?[0-9]{1,19}", value):
            yield error("bad-value", place, f"{key} must be a whole number", "Write digits only, without a unit.")
        elif key not in _CONFIG_KEYS and (meant := nearest(key, _CONFIG_KEYS, cutoff=0.8)):
            yield warning("unknown-key", place, f"Apache Kafka has no topic setting {key}", f"Did you mean {meant}?")
