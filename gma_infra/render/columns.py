"""Maps an event's Avro to SQL's types, and an event to a row. SQL has no unions, recursion or empty structs."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

from gma_infra.avro.nodes import Node, read_schema
from gma_infra.pdl.limits import MAX_EXPANDED, MAX_NESTING
from gma_infra.pdl.schema import Json
from gma_infra.render.names import Names

_PYTHON_TYPES: dict[str, type | tuple[type, ...]] = {
    "boolean": bool,
    "int": int,
    "long": int,
    "float": float,
    "double": float,
    "string": str,
    "enum": str,
    "bytes": bytes,
    "fixed": (bytes, Decimal),
    "array": list,
    "map": dict,
    "record": dict,
}


class TooLarge(Exception):
    """SQL cannot name a type, so one that is used often is written out each time."""


@dataclass(frozen=True)
class Column:
    kind: str  # an Avro primitive, enum, fixed, array or map; or struct, choice, present or json
    node: Node
    members: dict[str, Column] = field(default_factory=dict)  # by SQL name; an array's or a map's one is ""


def columns(schema: Json) -> Column:
    """The struct whose members are a table's columns. Raises TooLarge."""
    budget = MAX_EXPANDED

    def column(node: Node, around: tuple[Node, ...]) -> Column:
        nonlocal budget
        budget -= 1
        if budget < 0 or len(around) > MAX_NESTING:
            raise TooLarge
        names = Names(ignore_case=True)
        if node.kind == "union":
            branches = [branch for branch in node.inner if branch.kind != "null"] or [Node("null")]
            if len(branches) == 1:
                return column(branches[0], around)
            return Column("choice", node, {names.claim(b.name or b.kind): column(b, around) for b in branches})
        if node.kind != "record":
            return Column(node.kind, node, {"": column(node.inner[0], (*around, node))} if node.inner else {})
        if node in around or not node.fields:
            return Column("json" if node.fields else "present", node)
        members = {names.claim(name): column(each.type, (*around, node)) for name, each in node.fields.items()}
        return Column("struct", node, members)

    return column(read_schema(schema), ())


def row_maker(schema: str) -> Callable[[Json], str]:
    """A function from an event, decoded with `return_record_name=True`, to a line of JSON that fits its table."""
    table = columns(json.loads(schema))
    return lambda event: json.dumps(_value(table, event))


def _value(column: Column, value: Json) -> Json:
    name, value = value if isinstance(value, tuple) else (None, value)
    if value is None:
        return None
    match column.kind:
        case "struct":
            pairs = zip(column.members.items(), column.node.fields, strict=True)
            return {sql_name: _value(member, value[avro_name]) for (sql_name, member), avro_name in pairs}
        case "choice":
            chosen = next(key for key, member in column.members.items() if _is_branch(member.node, name, value))
            return {key: _value(member, value) if key == chosen else None for key, member in column.members.items()}
        case "array":
            return [_value(column.members[""], item) for item in value]
        case "map":
            return {key: _value(column.members[""], item) for key, item in value.items()}
        case "present":
            return True
        case "json":
            return json.dumps(_untagged(value))
    return _untagged(value)


def _is_branch(node: Node, name: str | None, value: Json) -> bool:
    """A decoder names a union's record, and leaves the rest to be told by their values."""
    if name:
        return node.full_name == name
    if node.kind == "record" or not isinstance(value, _PYTHON_TYPES[node.kind]):
        return False
    if node.kind in ("int", "long"):
        return type(value) is int and (node.kind == "long" or -(2**31) <= value < 2**31)
    if node.kind == "fixed" and isinstance(value, bytes):
        return bool(len(value) == node.json["size"])
    return node.kind != "enum" or value in node.json["symbols"]


def _untagged(value: Json) -> Json:
    match value:
        case tuple():
            return _untagged(value[1])
        case list():
            return list(map(_untagged, value))
        case dict():
            return {key: _untagged(item) for key, item in value.items()}
        case bytes():
            return "".join(f"\\x{byte:02X}" for byte in value)
        case Decimal():
            return str(value)
    return value
