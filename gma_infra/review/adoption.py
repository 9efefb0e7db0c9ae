"""What exists already of a plan, and what must be declared before it can be taken over unharmed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gma_infra.avro.levels import LEVELS, is_looser
from gma_infra.findings import Finding, error, listing
from gma_infra.plan.types import Acl, AspectPlan, Topic, TopicSettings
from gma_infra.review.drift import opens_events, reaching
from gma_infra.review.settings import differences
from gma_infra.review.status import Standing


@dataclass(frozen=True)
class Adoption:
    existing: dict[str, str]  # each topic and subject to take over -> how it stands against the plan
    bindings: list[Acl]
    to_declare: dict[str, dict[str, Any]]  # an address -> its entry under `aspects`
    findings: list[Finding]
    unknown_principals: dict[str, list[Acl]]  # who reads or writes these topics, and has no service file


def adoption(standing: Standing) -> Adoption:
    plan, observed, admission = standing.plan, standing.observed, standing.admission
    strangers = set(admission.strangers)
    existing, to_declare, findings = {}, {}, []
    for aspect in plan.all_aspects:
        live = {t.event.kind: observed.cluster.topics[t.name] for t in aspect.topics if t.name in strangers}
        levels = []
        for topic in aspect.topics:
            if topic.name in strangers:
                existing[topic.name] = "; ".join(differences(live[topic.event.kind], topic.settings)) or "as planned"
            if topic.subject in strangers:
                subject = observed.registry.subjects[topic.subject]
                newer = f"version {subject.latest.number} differs from the plan's schema, which becomes the next"
                existing[topic.subject] = "as planned" if subject.is_current else newer
                levels.append(observed.registry.in_force(subject.level or observed.registry.global_level))
        if entry := _topic_entry(aspect, live) | _level_entry(aspect, levels):
            to_declare[aspect.label] = entry
            message = f"{aspect.label}: taking it over would change its live {listing(dict.fromkeys(_keys(entry)), 8)}"
            findings.append(
                error("undeclared-live", aspect.events.place, message, "Declare the live values, as shown.")
            )
    known = {service.principal for service in plan.services}
    unknown: dict[str, list[Acl]] = {}
    for acl in reaching(observed.cluster.acls or (), admission.manifest.topics):
        if acl.principal not in known and acl.permission == "Allow" and opens_events(acl):
            unknown.setdefault(acl.principal, []).append(acl)
    return Adoption(existing, [acl for acl in plan.acls if acl.id in strangers], to_declare, findings, unknown)


def _lacking(topic: Topic, live: TopicSettings) -> dict[str, object]:
    declared = topic.settings.by_key()
    return {key: value for key, value in live.by_key().items() if declared.get(key) != value}


def _topic_entry(aspect: AspectPlan, live: Mapping[str, TopicSettings]) -> dict[str, Any]:
    """A value that all the live topics share is the aspect's; any other is one event's."""
    lacking = {kind: _lacking(aspect.topic(kind), settings) for kind, settings in live.items()}
    shared = {
        key: value
        for found in lacking.values()
        for key, value in found.items()
        if all(settings.by_key().get(key) == value for settings in live.values())
        and (len(live) > 1 or key in ("partitions", "replicationFactor"))
    }
    own = {kind: _entry({k: v for k, v in found.items() if k not in shared}) for kind, found in lacking.items()}
    per_event = {kind: entry for kind, entry in own.items() if entry}
    return _entry(shared) | ({"perEvent": per_event} if per_event else {})


def _entry(values: Mapping[str, object]) -> dict[str, Any]:
    shape = {key: value for key, value in values.items() if key in ("partitions", "replicationFactor")}
    config = {key: value for key, value in values.items() if key not in shape}
    return shape | ({"config": config} if config else {})


def _level_entry(aspect: AspectPlan, levels: list[str]) -> dict[str, Any]:
    """An aspect has one level, so it needs the loosest that is as strict as each subject's. NONE stops nothing."""
    enough = [level for level in LEVELS if not any(is_looser(level, live) for live in levels)]
    needed = next(
        level for level in enough if not any(other != level and not is_looser(level, other) for other in enough)
    )
    return {} if needed in ("NONE", aspect.compatibility) else {"compatibility": needed}


def _keys(entry: Mapping[str, Any]) -> Iterator[str]:
    for key, value in entry.items():
        yield from _keys(value) if isinstance(value, dict) else [key]
