"""An aspect of one entity, and its three events."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from gma_infra.findings import Place
from gma_infra.pdl.schema import Json, Module, Named, Record


@dataclass(frozen=True)
class About:
    """What `@gmaInfra` says."""

    owner: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    uri_template: str | None = None
    attributes: Mapping[str, Json] = field(default_factory=dict)

    def by_key(self) -> dict[str, Json]:
        found = {"owner": self.owner, "description": self.description, "tags": list(self.tags)}
        return found | {"uriTemplate": self.uri_template, "attributes": dict(self.attributes)}

    def in_words(self) -> dict[str, str]:
        """Only what is set."""
        given = self.by_key() | {"tags": ", ".join(self.tags)}
        return {k: v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for k, v in given.items() if v}

    def lines(self) -> list[str]:
        return [f"{key}: {value}" for key, value in self.in_words().items()]


@dataclass(frozen=True)
class Aspect:
    entity: str
    type: Named
    urn_type: str
    place: Place  # the annotation or registry line that pairs it with its entity
    delta: Named | None = None
    members: tuple[Record, ...] | None = None  # of a typeref to a union
    about: About = About()

    @property
    def address(self) -> str:
        return f"{self.entity}.{self.type.name}"


@dataclass(frozen=True)
class Event:
    kind: str  # MCE, FMCE or MAE
    name: str  # the record's full name in Avro
    text: str  # the schema, exactly as it is registered
    module: Module | None = None  # its PDL; a frozen event has none

    @property
    def schema(self) -> Json:
        return json.loads(self.text)


@dataclass(frozen=True)
class EventSet:
    """One version of an aspect's events: made from the models, or read from `frozen/`."""

    address: str
    type: str
    events: tuple[Event, ...]
    place: Place
    about: About = About()
    frozen_version: int | None = None
