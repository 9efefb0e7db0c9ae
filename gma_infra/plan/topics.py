"""Gives each version of each aspect its settings and its topics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gma_infra.aspects.aspect import EventSet
from gma_infra.findings import Finding, Place, error, warning
from gma_infra.plan.addresses import Catalog, Selector, Version
from gma_infra.plan.types import AspectPlan, Project, Topic
from gma_infra.project.settings import ProjectSettings
from gma_infra.project.stack import Stack

_SIMPLE = {
    "partitions": "partitions",
    "replication_factor": "replicationFactor",
    "compatibility": "compatibility",
    "enabled": "enabled",
}


@dataclass
class _Settings:
    values: dict[str, Any]
    places: dict[str, Place]
    config: dict[str, str] = field(default_factory=dict)
    topics: dict[str, str] = field(default_factory=dict)


def number_versions(project: Project, findings: list[Finding]) -> dict[Version, EventSet]:
    """The models give an aspect's current version, unless `frozen/` holds that version too."""
    config = project.config
    current = {events.address: 1 for events in project.event_sets if events.frozen_version is None}
    catalog = Catalog(current.items())
    for written, settings in config.settings.aspects.items():
        selector = Selector.parse(written)
        if settings.version and selector.version:
            place = config.place("aspects", written, "version")
            findings.append(error("bad-value", place, f"{written} is already one version", "Remove the @ part."))
        elif settings.version:
            current.update((address, settings.version) for address, _ in catalog.select(selector))
    versions = {(e.address, current[e.address]): e for e in project.event_sets if e.frozen_version is None}
    for frozen in project.event_sets:
        if frozen.frozen_version is not None:
            version = frozen.address, frozen.frozen_version
            findings += _shadowing(frozen, versions.get(version), current.get(frozen.address))
            versions[version] = frozen
    return dict(sorted(versions.items(), key=lambda item: item[0]))


def _shadowing(frozen: EventSet, model: EventSet | None, current: int | None) -> Iterator[Finding]:
    assert frozen.frozen_version is not None
    if current is not None and current < frozen.frozen_version:
        message = f"{frozen.address} is frozen at version {frozen.frozen_version}, but gma.yaml has it at {current}"
        yield error("frozen", frozen.place, message, f"Set its `version` to {frozen.frozen_version + 1}.")
    elif model and [event.text for event in model.events] != [event.text for event in frozen.events]:
        message = f"{frozen.address} is frozen, so changes to its model are not deployed"
        remedy = f"Run `gma-infra bump {frozen.address}` to deploy them as a new version, or delete its frozen folder."
        yield warning("frozen", model.place, message, remedy)


def plan_topics(
    project: Project, stack: Stack, versions: dict[Version, EventSet], catalog: Catalog, findings: list[Finding]
) -> dict[Version, AspectPlan]:
    """Later wins: the stack's defaults, `aspects` in gma.yaml, the stack's `aspects`."""
    config = project.config
    values = {
        "partitions": stack.settings.partitions,
        "replication_factor": stack.settings.replication_factor,
        "compatibility": config.settings.compatibility,
        "enabled": True,
        "retired": False,
    }
    sources = {"compatibility": config, "topicPattern": config}
    keys = (*_SIMPLE.values(), "topicPrefix", "topicPattern")
    places = {key: place for key in keys if (place := sources.get(key, stack).place(key)).line}
    settled = {version: _Settings(dict(values), dict(places)) for version in versions}
    for source in (config, stack):
        for written, entry in source.settings.aspects.items():
            selector = Selector.parse(written)
            if entry.version and source is stack:
                message = "an aspect's version must be the same in every stack"
                findings.append(error("bad-value", stack.place("aspects", written, "version"), message, "Move it."))
            for version in catalog.require(selector, source.place("aspects", written, key=True), findings):
                settings = settled[version]
                for name, key in _SIMPLE.items():
                    if (value := getattr(entry, name)) is not None:
                        settings.values[name] = value
                        settings.places[key] = source.place("aspects", written, key)
                for key, value in entry.config.items():
                    settings.config[key] = value
                    settings.places[key] = source.place("aspects", written, "config", key, key=True)
                for kind, name in entry.topics.items():
                    settings.topics[kind] = name if selector.version else name + _suffix(version[1])
                    settings.places[kind] = source.place("aspects", written, "topics", kind)
        for index, written in enumerate(source.settings.retired):
            for version in catalog.select(Selector.parse(written)):
                settled[version].values["retired"] = True
                settled[version].places["retired"] = source.place("retired", index)
    how_many = Counter(address for address, _ in versions)
    return {
        version: _aspect(events, version[1], how_many[version[0]] > 1, settled[version], config.settings, stack)
        for version, events in versions.items()
    }


def _aspect(
    events: EventSet, version: int, has_siblings: bool, settings: _Settings, project: ProjectSettings, stack: Stack
) -> AspectPlan:
    entity, _, aspect = events.address.partition(".")
    pattern = (
        project.topic_pattern if "{version}" in project.topic_pattern else project.topic_pattern + _suffix(version)
    )
    topics = []
    for event in events.events:
        usual = pattern.format(event=event.kind, entity=entity, aspect=aspect, version=version)
        topics.append(Topic(stack.settings.topic_prefix + settings.topics.get(event.kind, usual), event))
    return AspectPlan(
        events=events,
        version=version,
        label=f"{events.address}@{version}" if has_siblings or version > 1 else events.address,
        topics=tuple(topics),
        config=dict(sorted(settings.config.items())),
        places=settings.places,
        **settings.values,
    )


def _suffix(version: int) -> str:
    return f"_v{version}" if version > 1 else ""
