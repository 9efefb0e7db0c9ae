"""From a name in an event's Avro back to the PDL that declares it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from gma_infra.findings import Place
from gma_infra.pdl.models import Models
from gma_infra.pdl.schema import Element, Enum, Named, Record


@dataclass(frozen=True)
class Origins:
    models: Models  # the events' files, over the project's
    types: Mapping[str, Named]  # by full name in Avro
    _members: dict[str, dict[str, Element]] = field(default_factory=dict, repr=False)

    def element(self, type_name: str, member: str = "") -> Element | None:
        """A type's field or symbol, or the type itself if it has no such member."""
        named = self.types.get(type_name)
        members = named.fields if isinstance(named, Record) else named.symbols if isinstance(named, Enum) else ()
        if type_name not in self._members:
            self._members[type_name] = {found.name: found for found in members}
        return self._members[type_name].get(member, named)

    def locate(self, type_name: str, member: str = "") -> Place | None:
        element = self.element(type_name, member)
        return element.place if element else None
