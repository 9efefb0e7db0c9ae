"""An Avro schema in JSON, as a graph in which each name has been replaced by its type."""

from __future__ import annotations

from dataclasses import dataclass, field

from gma_infra.pdl.schema import PRIMITIVES, Json

NAMED = ("record", "enum", "fixed")
MAX_DEPTH = 150


@dataclass(eq=False, slots=True, repr=False)
class Node:
    kind: str  # a primitive's name, record, enum, fixed, array, map or union
    json: dict[str, Json] = field(default_factory=dict)
    full_name: str = ""
    aliases: list[str] = field(default_factory=list)
    fields: dict[str, FieldNode] = field(default_factory=dict)
    inner: list[Node] = field(default_factory=list)  # a union's branches, or the one item of an array or map

    @property
    def name(self) -> str:
        return self.full_name.rpartition(".")[2]

    def __str__(self) -> str:
        """The type as its author would write it in PDL."""
        others = [str(branch) for branch in self.inner if branch.kind != "null"]
        if self.kind == "union":
            whole = others[0] if len(others) == 1 else f"union[{', '.join(others)}]"
            return whole if len(others) == len(self.inner) else f"optional {whole}"
        if self.inner:
            return f"{'array[' if self.kind == 'array' else 'map[string, '}{self.inner[0]}]"
        return self.name or self.kind


@dataclass(eq=False, slots=True, repr=False)
class FieldNode:
    name: str
    type: Node
    json: dict[str, Json]


def read_schema(schema: Json) -> Node:
    """Raises ValueError if this is no Avro schema."""
    try:
        return _node(schema, "", {name: Node(name) for name in PRIMITIVES}, 0)
    except (KeyError, TypeError, AttributeError) as problem:
        raise ValueError(f"not an Avro schema: {problem!r}") from None


def _qualified(name: str, namespace: str) -> str:
    return name.removeprefix(".") if "." in name or not namespace else f"{namespace}.{name}"


def _node(schema: Json, namespace: str, known: dict[str, Node], depth: int) -> Node:
    if isinstance(schema, str):
        return known[schema] if schema in PRIMITIVES else known.get(_qualified(schema, namespace)) or known[schema]
    if depth > MAX_DEPTH:
        raise ValueError(f"the schema is nested more than {MAX_DEPTH} deep")
    if isinstance(schema, list):  # a union adds no depth of its own, as an optional field adds none in PDL
        return Node(
            "union", inner=[_node(branch, namespace, known, depth + (type(branch) is list)) for branch in schema]
        )
    kind = "record" if schema["type"] == "error" else schema["type"]
    if kind in ("array", "map"):
        item = schema["items" if kind == "array" else "values"]
        return Node(kind, schema, inner=[_node(item, namespace, known, depth + 1)])
    if kind not in NAMED:
        is_primitive = isinstance(kind, str) and kind in PRIMITIVES
        return Node(kind, schema) if is_primitive else _node(kind, namespace, known, depth + 1)
    own = schema.get("namespace")
    node = Node(kind, schema, _qualified(schema["name"], namespace if own is None else own))
    known[node.full_name] = node
    namespace = node.full_name.rpartition(".")[0]
    if kind != "record" and not isinstance(
        schema["symbols" if kind == "enum" else "size"], list if kind == "enum" else int
    ):
        raise ValueError(f"not an Avro schema: {node.full_name} is no proper {kind}")
    node.aliases = [_qualified(alias, namespace) for alias in schema.get("aliases", ())]
    for entry in schema["fields"] if kind == "record" else ():
        node.fields[entry["name"]] = FieldNode(entry["name"], _node(entry["type"], namespace, known, depth + 1), entry)
    return node
