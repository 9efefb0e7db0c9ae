"""Gives each version of each aspect its settings and its topics."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gma_infra.aspects.aspect import Event, EventSet
from gma_infra.findings import Finding, Place, error, warning
from gma_infra.plan.addresses import Catalog, Selector, Version
from gma_infra.plan.types import AspectPlan, Project, Topic, TopicSettings
from gma_infra.project.settings import KINDS, Declared
from gma_infra.project.shape import Shape
from gma_infra.project.stack import Stack


@dataclass
class _Layers:
    """Settings by their key in a file, each with the place of its latest value."""

    values: dict[str, Any]
    places: dict[str, Place]

    def copy(self) -> _Layers:
        return _Layers(dict(self.values), dict(self.places))

    def update(self, other: _Layers) -> None:
        self.values |= other.values
        self.places |= other.places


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
    of_aspect = _Layers({"compatibility": config.settings.compatibility, "enabled": True, "retired": False}, {})
    places = {key: config.place(key) for key in ("compatibility", "topicPattern")} | {
        "topicPrefix": stack.place("topicPrefix")
    }
    of_aspect.places = {key: place for key, place in places.items() if place.line}
    of_topic = _topic_layer(stack.settings.partitions, stack.settings.replication_factor, {}, stack)
    of_topic.places[""] = stack.place()
    aspects = {version: of_aspect.copy() for version in versions}
    topics = {version: {kind: of_topic.copy() for kind in KINDS} for version in versions}
    for source in (config, stack):
        for written, entry in source.settings.aspects.items():
            selector, at = Selector.parse(written), ("aspects", written)
            if entry.version and source is stack:
                message = "an aspect's version must be the same in every stack"
                findings.append(error("bad-value", stack.place(*at, "version"), message, "Move it to gma.yaml."))
            layers: list[tuple[tuple[str, ...], _Layers]] = [
                (KINDS, _topic_layer(entry.partitions, entry.replication_factor, entry.config, source, *at))
            ]
            for kind, own in entry.per_event.items():
                layer = _topic_layer(own.partitions, own.replication_factor, own.config, source, *at, "perEvent", kind)
                layers.append(((kind,), layer))
            for version in catalog.require(selector, source.place(*at, key=True), findings):
                aspects[version].update(
                    _layer({"compatibility": entry.compatibility, "enabled": entry.enabled}, source, *at)
                )
                suffix = "" if selector.version else _suffix(version[1])
                aspects[version].update(
                    _layer({k: name + suffix for k, name in entry.topics.items()}, source, *at, "topics")
                )
                for kinds, layer in layers:
                    for kind in kinds:
                        topics[version][kind].update(layer)
        for index, written in enumerate(source.settings.retired):
            for version in catalog.select(Selector.parse(written)):
                aspects[version].update(_Layers({"retired": True}, {"retired": source.place("retired", index)}))
    how_many = Counter(address for address, _ in versions)
    planned = {}
    for (address, number), events in versions.items():
        settled = aspects[address, number]
        names = _names(address, number, config.settings.topic_pattern) | settled.values
        planned[address, number] = AspectPlan(
            events=events,
            version=number,
            label=f"{address}@{number}" if how_many[address] > 1 or number > 1 else address,
            topics=tuple(
                _topic(stack.settings.topic_prefix + names[event.kind], event, topics[address, number][event.kind])
                for event in events.events
            ),
            compatibility=settled.values["compatibility"],
            enabled=settled.values["enabled"],
            retired=settled.values["retired"],
            places=settled.places,
        )
    return planned


def _layer(values: Mapping[str, Any], source: Declared[Shape], *path: str) -> _Layers:
    given = {key: value for key, value in values.items() if value is not None}
    return _Layers(given, {key: source.place(*path, key) for key in given})


def _topic_layer(
    partitions: int | None, replicas: int | None, config: Mapping[str, str], source: Declared[Shape], *path: str
) -> _Layers:
    layer = _layer({"partitions": partitions, "replicationFactor": replicas}, source, *path)
    places = {key: source.place(*path, "config", key, key=True) for key in config}
    layer.update(_Layers({f"config {key}": value for key, value in config.items()}, places))
    return layer


def _topic(name: str, event: Event, layers: _Layers) -> Topic:
    values = layers.values
    config = {key.removeprefix("config "): values[key] for key in sorted(values) if key.startswith("config ")}
    return Topic(name, event, TopicSettings(values["partitions"], values["replicationFactor"], config), layers.places)


def _names(address: str, version: int, pattern: str) -> dict[str, Any]:
    entity, _, aspect = address.partition(".")
    pattern += "" if "{version}" in pattern else _suffix(version)
    return {kind: pattern.format(event=kind, entity=entity, aspect=aspect, version=version) for kind in KINDS}


def _suffix(version: int) -> str:
    return f"_v{version}" if version > 1 else ""
