"""What differs between two versions of a schema, field by field."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from gma_infra.avro.identity import REVISION
from gma_infra.avro.nodes import NAMED, FieldNode, Node, read_schema
from gma_infra.avro.walk import Pair, Step, walk
from gma_infra.pdl.schema import Json

MOST_PATHS = 20  # of one change in a type that is used many times
_MEANING = ("logicalType", "precision", "scale")
_STRUCTURE = ("type", "name", "namespace", "fields", "symbols", "size", "items", "values", "default", "doc", REVISION)


@dataclass(frozen=True)
class Change:
    kind: str  # added, removed or changed
    facet: str  # field, symbol, type, default, decimal, unit, namespace, name, size, order, doc or properties
    detail: str
    old_type: str  # the record, enum or fixed type that holds it, as each schema calls it
    new_type: str
    member: str = ""  # its field or symbol
    paths: tuple[tuple[str, ...], ...] = ((),)  # field names from the top record
    chain: tuple[str, ...] = ()  # the types on the first path, from the innermost outwards


def changes(old: Json, new: Json) -> list[Change]:
    return list(walk(_step, read_schema(old), read_schema(new)))


def _step(old: Node, new: Node) -> Step[Change]:
    def change(kind: str, facet: str, detail: str, member: str = "", path: tuple[str, ...] = ()) -> Change:
        return Change(kind, facet, detail, old.full_name, new.full_name, member, (path,), (new.name,))

    found = [change(*difference) for difference in _of_type(old, new)]
    kept = []
    for field in new.fields.values():
        names = (name for name in (field.name, *field.json.get("aliases", ())) if name in old.fields)
        if (before := old.fields.get(next(names, ""))) is None:
            found.append(change("added", "field", f"added ({_described(field)})", field.name, (field.name,)))
            continue
        kept.append(before.name)
        found += (change("changed", *difference, field.name, (field.name,)) for difference in _of_field(before, field))
        for pair in _counterparts(before.type, field.type):
            for inner in (yield pair):
                paths = tuple((field.name, *path) for path in inner.paths)
                found.append(replace(inner, paths=paths, chain=(*inner.chain, new.name)))
    still_there = set(kept)
    for field in (field for field in old.fields.values() if field.name not in still_there):
        found.append(change("removed", "field", f"removed ({_described(field)})", field.name, (field.name,)))
    if kept != [name for name in old.fields if name in still_there]:
        found.append(change("changed", "order", "has its fields in another order"))
    return _merged(found)


def _merged(found: Iterable[Change]) -> list[Change]:
    merged: dict[tuple[str, ...], Change] = {}
    for change in found:
        key = change.new_type, change.member, change.detail
        first = merged.setdefault(key, change)
        if first is not change:
            merged[key] = replace(first, paths=(*first.paths, *change.paths)[:MOST_PATHS])
    return list(merged.values())


def _described(field: FieldNode) -> str:
    return f"{field.type} = {_default(field)}" if field.json.get("default") is not None else str(field.type)


def _default(field: FieldNode) -> str:
    text = json.dumps(field.json["default"], sort_keys=True, ensure_ascii=False) if "default" in field.json else "none"
    return text if len(text) < 80 else text[:79] + "…"


def _of_type(old: Node, new: Node) -> Iterator[tuple[str, str, str, str]]:
    if old.full_name != new.full_name:
        facet, verb = ("namespace", "moved") if old.name == new.name else ("name", "was renamed")
        yield "changed", facet, f"{verb} from {old.full_name} to {new.full_name}", ""
    if old.json.get("size") != new.json.get("size"):
        yield "changed", "size", f"has {new.json.get('size')} bytes, not {old.json.get('size')}", ""
    before, after = (dict.fromkeys(node.json.get("symbols", ())) for node in (old, new))
    yield from (("added", "symbol", "added", symbol) for symbol in after if symbol not in before)
    yield from (("removed", "symbol", "removed", symbol) for symbol in before if symbol not in after)
    if [symbol for symbol in before if symbol in after] != [symbol for symbol in after if symbol in before]:
        yield "changed", "order", "has its symbols in another order", ""
    if old.json.get("default") != new.json.get("default"):
        yield "changed", "default", f"falls back to {new.json.get('default')}, not {old.json.get('default')}", ""
    shared = before.keys() & after.keys()
    attributes = (_type_attributes(node, shared) for node in (old, new))
    yield from (("changed", facet, detail, "") for facet, detail in _of_attributes(*attributes))


def _type_attributes(node: Node, symbols: set[str]) -> dict[str, Json]:
    """A new symbol's doc is part of that symbol, and no change of its own."""
    found = node.json | {"aliases": sorted(node.aliases)}
    for key in ("symbolDocs", "deprecatedSymbols", "symbolProperties"):
        if isinstance(entries := found.get(key, {}), dict):
            found[key] = {symbol: value for symbol, value in entries.items() if symbol in symbols}
    return found | {"doc": (found.get("doc"), found.pop("symbolDocs"))}


def _of_field(old: FieldNode, new: FieldNode) -> Iterator[tuple[str, str]]:
    if old.name != new.name:
        yield "name", f"was renamed from {old.name}"
    retyped = str(old.type) != str(new.type)
    if retyped:
        yield "type", f"changed from {old.type} to {new.type}"
    before, after = old.json.get("default"), new.json.get("default")
    if not _same_value(before, after, new.type) or (not retyped and ("default" in old.json) != ("default" in new.json)):
        yield "default", f"has the default {_default(new)}, not {_default(old)}"
    ignored: dict[str, Json] = {"aliases": None} if old.name != new.name else {}
    yield from _of_attributes(*(_unnamed_attributes(field.type) | field.json | ignored for field in (old, new)))


def _same_value(old: Json, new: Json, node: Node) -> bool:
    """A record's value is completed with any field that the record gains, and that is no change of its own."""
    node = node.inner[0] if node.kind == "union" and node.inner else node
    if old == new or type(old) is not type(new):
        return bool(old == new)
    if node.kind == "record" and isinstance(new, dict):
        shared = old.keys() & new.keys() & node.fields.keys()
        return all(_same_value(old[key], new[key], node.fields[key].type) for key in shared)
    if node.kind == "map" and isinstance(new, dict) and old.keys() == new.keys():
        return all(_same_value(old[key], new[key], node.inner[0]) for key in new)
    if node.kind == "array" and isinstance(new, list) and len(old) == len(new):
        return all(_same_value(*pair, node.inner[0]) for pair in zip(old, new, strict=True))
    return False


def _unnamed_attributes(node: Node) -> dict[str, Json]:
    found = {} if node.kind in NAMED else dict(node.json)
    for inner in node.inner:
        found |= _unnamed_attributes(inner)
    return found


def _of_attributes(old: dict[str, Json], new: dict[str, Json]) -> Iterator[tuple[str, str]]:
    before, after = (", ".join(f"{key} {each[key]}" for key in _MEANING if key in each) for each in (old, new))
    if before != after:
        facet = "decimal" if "decimal" in before and "decimal" in after else "unit"
        yield facet, f"has {after or 'no logicalType'}, not {before or 'none'}"
    if old.get("doc") != new.get("doc"):
        yield "doc", "has a new doc"
    keys = sorted(key for key in old | new if key not in (*_STRUCTURE, *_MEANING) and old.get(key) != new.get(key))
    if keys:
        yield "properties", "has other values for " + ", ".join(f"@{key}" for key in keys[:5])


def _named_parts(node: Node) -> Iterator[Node]:
    if node.kind in NAMED:
        yield node
    for inner in node.inner:
        yield from _named_parts(inner)


def _counterparts(old: Node, new: Node) -> Iterator[Pair]:
    """The named types of one field that are versions of each other."""
    parts = list(_named_parts(old))
    earlier = {part.name: part for part in parts} | {part.full_name: part for part in parts}
    for part in _named_parts(new):
        match = next((earlier[name] for name in (part.full_name, *part.aliases, part.name) if name in earlier), None)
        if match and match.kind == part.kind:
            yield match, part
