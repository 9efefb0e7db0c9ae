"""Finds the PDL type that an annotation's URN value names, and the entity that it stands for."""

from __future__ import annotations

from gma_infra.aspects.annotations import UrnMention
from gma_infra.findings import BadInput, Finding, error, listing, suggestion
from gma_infra.pdl.models import Models, is_in_place
from gma_infra.pdl.schema import Named
from gma_infra.project.settings import Declared, ProjectSettings


class Urns:
    def __init__(self, models: Models, project: Declared[ProjectSettings], findings: list[Finding]) -> None:
        self._models = models
        self._spellings: dict[str, list[tuple[str, Named]]] = {}  # in lower case -> names and Java classes
        self._entities: dict[str, str] = {}  # URN type -> the name that `entities` gives
        self._respelled: dict[str, str] = {}  # an entity's name in lower case -> the same
        for module in models.modules:
            named = module.top
            if isinstance(named, Named) and is_in_place(module):
                java = named.properties.get("java")
                for spelling in (named.full_name, java.get("class") if isinstance(java, dict) else None):
                    if isinstance(spelling, str):
                        self._spellings.setdefault(spelling.lower(), []).append((spelling, named))
        for value, entity in project.settings.entities.items():
            try:
                named = self.type_of(UrnMention(value, project.place("entities", value, key=True)))
            except BadInput as failure:
                findings += failure.findings
                continue
            self._entities[named.full_name] = entity
            self._respelled[named.name.lower().removesuffix("urn")] = self._respelled[entity.lower()] = entity

    def type_of(self, mention: UrnMention) -> Named:
        options = self._spellings.get(mention.value.lower(), [])
        tiers = (
            [named for _, named in options if named.full_name == mention.value],
            [named for spelling, named in options if spelling == mention.value],
            [named for _, named in options],
        )
        for tier in filter(None, tiers):
            names = sorted({named.full_name for named in tier})
            if len(names) == 1:
                return tier[0]
            message = f"{mention.value} could mean any of {listing(names)}"
            raise BadInput(error("urn-type", mention.place, message, "Write one of these exactly."))
        if unparsed := self._models.unparsed(mention.value):
            raise BadInput(*self._models.problems(unparsed))
        known = [name for key, found in self._spellings.items() if key.endswith("urn") for name, _ in found]
        same_short = [name for name in known if name.lower().endswith("." + mention.value.lower())]
        remedy = f"Did you mean {same_short[0]}?" if same_short else "Declare it, as in `typeref ThingUrn = string`."
        message = f"{mention.value} is neither a PDL type in its proper file nor the @java.class of one"
        raise BadInput(error("urn-type", mention.place, message, suggestion(mention.value, known, remedy)))

    def entity_of(self, mention: UrnMention, named: Named) -> str:
        if named.full_name in self._entities:
            return self._entities[named.full_name]
        short = mention.value.rpartition(".")[2]
        if not (short.lower().endswith("urn") and short[:-3].isidentifier() and short.isascii()):
            message = f"{short} does not name an entity, as CorpUserUrn names CorpUser"
            remedy = f"Add `entities: {{{named.full_name}: Name}}` to gma.yaml."
            raise BadInput(error("urn-type", mention.place, message, remedy))
        return short[:-3]

    def registry_entity(self, name: str) -> str:
        return self._respelled.get(name.lower(), name[0].upper() + name[1:])
