"""Finds the aspects in a set of models."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from gma_infra.aspects.about import read_about
from gma_infra.aspects.annotations import aspect_property, urn_mentions
from gma_infra.aspects.aspect import Aspect
from gma_infra.aspects.urns import Urns
from gma_infra.findings import BadInput, Finding, Place, error, suggestion
from gma_infra.pdl.models import Models, expected_path, is_in_place
from gma_infra.pdl.schema import Module, Named, Record, Union, declared, underlying
from gma_infra.project.settings import Declared, EntityRegistry, ProjectSettings

REGISTRY_URN = "com.linkedin.common.Urn"


@dataclass(frozen=True)
class Discovered:
    aspects: list[Aspect]
    elsewhere: list[str]  # addresses of aspects under `references`, which other projects deploy
    broken: list[str]  # addresses of ours whose models have problems


@dataclass(frozen=True)
class _Pair:
    entity: str
    named: Named
    module: Module
    urn_type: str
    place: Place


def discover(
    models: Models,
    own: Collection[Module],
    project: Declared[ProjectSettings],
    registry: Declared[EntityRegistry] | None,
    findings: list[Finding],
) -> Discovered:
    urns = Urns(models, project, findings)
    pairs = [*_annotated(models, own, urns, findings), *(_registered(models, registry, urns, findings))]
    findings += _spelling_clashes([pair for pair in pairs if pair.module in own])
    by_address: dict[str, _Pair] = {}
    found = Discovered([], [], [])
    for pair in pairs:
        address = f"{pair.entity}.{pair.named.name}"
        if pair.module not in own:
            found.elsewhere.append(address)
        elif (first := by_address.setdefault(address.lower(), pair)) is pair:
            try:
                found.aspects.append(_aspect(models, pair))
            except BadInput as failure:
                findings += failure.findings
                found.broken.append(address)
        elif first.named.full_name != pair.named.full_name:
            message = (
                f"{pair.named.full_name} ({pair.named.place}) and {first.named.full_name} ({first.named.place})"
                f" would both be {address}, and share its topics"
            )
            findings.append(error("name-clash", pair.place, message, "Rename one of the records."))
    found.aspects.sort(key=lambda aspect: aspect.address)
    return found


def _annotated(models: Models, own: Collection[Module], urns: Urns, findings: list[Finding]) -> Iterator[_Pair]:
    for module in models.modules:
        problems = findings if module in own else []  # another project answers for its own annotations
        for named in module.declarations:
            if "gmaInfra" in named.properties:
                read_about(named, problems)
            for mention in urn_mentions(named, problems) if named.properties else ():
                try:
                    urn = urns.type_of(mention)
                    yield _Pair(urns.entity_of(mention, urn), named, module, urn.full_name, mention.place)
                except BadInput as failure:
                    problems += failure.findings


def _registered(
    models: Models, registry: Declared[EntityRegistry] | None, urns: Urns, findings: list[Finding]
) -> Iterator[_Pair]:
    if not registry:
        return
    by_name: dict[str, dict[str, tuple[Named, Module]]] = {}
    for module in models.modules:
        for named in module.declarations:
            if isinstance(name := aspect_property(named, "name"), str):
                by_name.setdefault(name, {}).setdefault(named.full_name, (named, module))
    for row, entity in enumerate(registry.settings.entities):
        for column, name in enumerate(entity.aspects):
            if name == entity.key_aspect:
                continue
            place = registry.place("entities", row, "aspects", column)
            options = list(by_name.get(name, {}).values())
            if len(options) == 1:
                yield _Pair(urns.registry_entity(entity.name), *options[0], REGISTRY_URN, place)
            elif options:
                message = f"two records have the aspect name {name}: {options[0][0].place} and {options[1][0].place}"
                findings.append(error("name-clash", place, message, "Change @Aspect.name on one of them."))
            else:
                remedy = suggestion(name, by_name, "Add its record to `models`, or to `references` to deploy nothing.")
                findings.append(error("unknown-aspect", place, f"no record has the @Aspect.name {name}", remedy))


def _spelling_clashes(pairs: list[_Pair]) -> Iterator[Finding]:
    firsts: dict[str, _Pair] = {}
    reported = set()
    for pair in pairs:
        first = firsts.setdefault(pair.entity.lower(), pair)
        if first.entity != pair.entity and pair.entity not in reported:
            reported.add(pair.entity)
            message = f"one entity is spelled {pair.entity} here and {first.entity} at {first.place}"
            remedy = f"Settle it in gma.yaml: `entities: {{{first.urn_type}: {first.entity}}}`."
            yield error("name-clash", pair.place, message, remedy)


def _aspect(models: Models, pair: _Pair) -> Aspect:
    named, module = pair.named, pair.module
    if not models.is_sound(module):
        raise BadInput(*models.problems([module]))
    if named is not module.top or not is_in_place(module):
        message = f"the events of {named.full_name} could not import it from here"
        raise BadInput(named.error("annotation", message, f"Move it to {expected_path(named.full_name)}."))
    target = underlying(named)
    members = None
    if isinstance(target, Union):
        members = tuple(t for member in target.members if isinstance(t := declared(member.type), Record))
    if not (members or isinstance(target, Record)):
        message = f"{named.name} is not a record, a typeref to one, or a typeref to a union of records"
        raise BadInput(error("annotation", pair.place, message, "Move the annotation to such a type."))
    return Aspect(pair.entity, named, pair.urn_type, pair.place, _delta(models, named), members, read_about(named, []))


def _delta(models: Models, named: Named) -> Named | None:
    name = aspect_property(named, "Delta")
    if name is None:
        return None
    if found := models.find(str(name)) or models.find(f"{named.namespace}.{name}"):
        return found[0]
    remedy = suggestion(str(name), models.names(), "Give the full name of a PDL type.")
    raise BadInput(error("annotation", named.property_place("Aspect", "Delta"), f"there is no type {name}", remedy))
