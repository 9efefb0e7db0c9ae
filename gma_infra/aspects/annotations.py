"""Reads and checks the annotations on one type: `@gma` and `@Aspect`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gma_infra.findings import Finding, Place, error, listing, nearest, suggestion
from gma_infra.pdl.schema import Json, Named

# A dict lists the allowed keys, a list gives the form of its items, and `object` allows anything.
_ENTITY = {"urn": str}
_GMA = {
    "aspect": {"entity": _ENTITY, "entities": [_ENTITY], "column": {"name": str}, "ingestion": [object]},
    "model": str,
    "search": object,
    "delta": object,
}
_WORDS: dict[type, str] = {str: "a string", dict: "an object", list: "a list"}


@dataclass(frozen=True)
class UrnMention:
    value: str
    place: Place


def urn_mentions(named: Named, findings: list[Finding]) -> list[UrnMention]:
    """Every URN type that the annotations pair this type with."""
    properties = named.properties
    found = []
    for key in properties:
        for meant in ("gma", "gmaInfra"):
            if key != meant and key.lower() == meant.lower():
                message = f"@{key} would be ignored, as letter case matters"
                findings.append(error("annotation", named.property_place(key), message, f"Write @{meant}."))
    if "gma" in properties and conforms(named, properties["gma"], _GMA, ("gma",), findings):
        aspect = properties["gma"].get("aspect", {})
        for key in ("entity", "entities"):
            entries = aspect.get(key, [])
            for entry in entries if isinstance(entries, list) else [entries]:
                place = named.property_place("gma", "aspect", key)
                if "urn" in entry:
                    found.append(UrnMention(entry["urn"], place))
                else:
                    remedy = 'Write {"urn": "com.example.ThingUrn"}.'
                    findings.append(error("annotation", place, f"@gma.aspect.{key} has no urn", remedy))
    urns = aspect_property(named, "EntityUrns")
    if urns is not None and conforms(named, urns, [str], ("Aspect", "EntityUrns"), findings):
        found += (UrnMention(urn, named.property_place("Aspect", "EntityUrns")) for urn in urns)
    return found


def aspect_property(named: Named, key: str) -> Json:
    """One key of `@Aspect`, to which DataHub adds keys of its own."""
    annotation = named.properties.get("Aspect")
    return annotation.get(key) if isinstance(annotation, dict) else None


def conforms(named: Named, value: Json, form: Any, path: tuple[str, ...], findings: list[Finding]) -> bool:
    problems = list(_misfits(named, value, form, path))
    findings += problems
    return not problems


def _misfits(named: Named, value: Json, form: Any, path: tuple[str, ...]) -> Iterator[Finding]:
    kind: Any = form if isinstance(form, type) else type(form)
    if not isinstance(value, kind):
        message = f"@{'.'.join(path)} must be {_WORDS[kind]}"
        yield error("annotation", named.property_place(*path), message, f"Give it {_WORDS[kind]} as its value.")
    elif isinstance(form, list):
        for item in value:
            yield from _misfits(named, item, form[0], path)
    elif isinstance(form, dict):
        for key, item in value.items():
            if key in form:
                yield from _misfits(named, item, form[key], (*path, key))
            else:
                remedy = suggestion(key, form, f"The keys here are {listing(form, 10)}.")
                if path == ("gma",) and not nearest(key, form):
                    remedy += " Properties of your own go under @gmaInfra."
                message = f"@{'.'.join(path)} has no key {key}"
                yield error("annotation", named.property_place(*path, key), message, remedy)
