"""When two texts are the same schema.

Registries reprint what they store, so spelling must not count. Docs, aliases, defaults and properties must,
since each makes a new version, which rules out Avro's Parsing Canonical Form.
"""

from __future__ import annotations

import json

from gma_infra.avro.nodes import NAMED, Node, read_schema
from gma_infra.avro.translate import schema_text
from gma_infra.pdl.schema import Json

REVISION = "gma.revision"
_SPELLING = ("type", "name", "namespace", "aliases", "fields", "items", "values", REVISION)


def same_schema(first: str, second: str) -> bool:
    try:
        return first == second or _plain(_read(first), set()) == _plain(_read(second), set())
    except ValueError:  # a subject may hold Protobuf, say
        return False


def with_revision(text: str, revision: int) -> str:
    """The same schema, in a text that the registry has not seen."""
    return schema_text(json.loads(text) | {REVISION: revision})


def _read(text: str) -> Node:
    return read_schema(json.loads(text))


def _plain(node: Node, seen: set[Node]) -> Json:
    if node in seen:
        return node.full_name
    if node.kind in NAMED:
        seen.add(node)
    parts = [_plain(inner, seen) for inner in node.inner]
    for field in node.fields.values():
        rest = {key: value for key, value in field.json.items() if key not in ("type", "aliases")}
        parts.append((_plain(field.type, seen), sorted(field.json.get("aliases", ())), {"order": "ascending"} | rest))
    properties = {key: value for key, value in node.json.items() if key not in _SPELLING}
    return node.kind, node.full_name, sorted(node.aliases), properties, parts
