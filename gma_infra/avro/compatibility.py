"""Whether one schema can read another's data. The verdict is that of Java Avro's SchemaCompatibility."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gma_infra.avro.nodes import NAMED, FieldNode, Node, read_schema
from gma_infra.avro.walk import Step, walk
from gma_infra.findings import Place, listing
from gma_infra.pdl.schema import Json

Locate = Callable[[str, str], Place | None]  # a type's full name, and a field, a symbol or ""
MOST_FAULTS = 200
_PROMOTIONS = {
    "long": ("int",),
    "float": ("int", "long"),
    "double": ("int", "long", "float"),
    "bytes": ("string",),
    "string": ("bytes",),
}


@dataclass(frozen=True)
class Incompatibility:
    kind: str  # Java's name for it, where Java has one
    message: str
    path: str = ""  # field names from the top record, joined by dots
    reader_type: str = ""  # the record, enum or fixed type at fault, as each schema calls it
    writer_type: str = ""
    member: str = ""  # its field or symbol
    place: Place | None = None

    def __str__(self) -> str:
        return "".join(f"{part}: " for part in (self.place, self.path) if part) + self.message


def incompatibilities(reader: Json, writer: Json, locate: Locate | None = None) -> list[Incompatibility]:
    """Why `reader` cannot read all that `writer` can write; empty if it can. Both are parsed JSON.

    A fault in a type that is used twice is told once. With `locate`, each fault has the place of its PDL.
    """
    try:
        first, second = read_schema(reader), read_schema(writer)
    except ValueError as problem:
        return [Incompatibility("INVALID_SCHEMA", str(problem))]
    faults = walk(_Reading().step, first, second)
    if locate:
        return [replace(f, place=locate(f.reader_type, f.member) or locate(f.writer_type, f.member)) for f in faults]
    return list(faults)


def _names_agree(reader: Node, writer: Node) -> bool:
    return reader.name == writer.name or writer.full_name in reader.aliases


class _Reading:
    def __init__(self) -> None:
        self._branches: dict[Node, dict[str, list[Node]]] = {}

    def step(self, reader: Node, writer: Node) -> Step[Incompatibility]:
        if writer.kind == "union":
            faults: list[Incompatibility] = []
            for branch in writer.inner:
                faults += yield reader, branch
            return _once_each(faults)
        if reader.kind == "union":
            return (yield from self._union(reader, writer))
        if reader.kind != writer.kind:
            if writer.kind in _PROMOTIONS.get(reader.kind, ()):
                return ()
            written = "it may be absent" if writer.kind == "null" else f"it is written as {writer}"
            return [Incompatibility("TYPE_MISMATCH", f"{written}, and the reader requires {reader}")]
        if reader.kind not in NAMED:
            return (yield reader.inner[0], writer.inner[0]) if reader.inner else ()
        if not _names_agree(reader, writer):
            message = f"it is written as {writer}, and the reader's {reader} has no alias {writer.full_name}"
            return [_fault("NAME_MISMATCH", message, reader, writer)]
        if reader.kind == "record":
            return (yield from _record(reader, writer))
        return list(_symbols(reader, writer) if reader.kind == "enum" else _sizes(reader, writer))

    def _union(self, reader: Node, writer: Node) -> Step[Incompatibility]:
        """Java says only that a branch is missing. If one branch is plainly the counterpart, say what ails it."""
        index = self._index(reader)
        if writer.kind in NAMED:
            keys = [f"{writer.kind} {writer.name}", f"{writer.kind} alias {writer.full_name}"]
        else:
            keys = [writer.kind, *(kind for kind, promoted in _PROMOTIONS.items() if writer.kind in promoted)]
        faults: Sequence[Incompatibility] = ()
        for branch in (branch for key in keys for branch in index.get(key, ())):
            found = yield branch, writer
            if not found:
                return ()
            faults = found if not faults or branch.full_name == writer.full_name else faults
        others = [branch for branch in reader.inner[:3] if branch.kind != "null"]
        if not faults and len(others) == 1 and writer.kind == others[0].kind:
            faults = yield others[0], writer
        written = "it may be absent" if writer.kind == "null" else f"it may be written as {writer}"
        return faults or [Incompatibility("MISSING_UNION_BRANCH", f"{written}, and the reader takes only {reader}")]

    def _index(self, union: Node) -> dict[str, list[Node]]:
        if union not in self._branches:
            index = self._branches[union] = {}
            for branch in union.inner:
                aliases = (f"{branch.kind} alias {alias}" for alias in branch.aliases)
                for key in (f"{branch.kind} {branch.name}".rstrip(), *aliases):
                    index.setdefault(key, []).append(branch)
        return self._branches[union]


def _fault(kind: str, message: str, reader: Node, writer: Node, member: str = "") -> Incompatibility:
    return Incompatibility(kind, message, "", reader.full_name, writer.full_name, member)


def _record(reader: Node, writer: Node) -> Step[Incompatibility]:
    faults: list[Incompatibility] = []
    for field in reader.fields.values():
        names = [name for name in dict.fromkeys((field.name, *field.json.get("aliases", ()))) if name in writer.fields]
        found = list(_field_faults(field, names))
        if len(names) == 1:
            found += yield field.type, writer.fields[names[0]].type
        for fault in found:
            if not fault.reader_type:
                fault = _fault(fault.kind, fault.message, reader, writer, field.name)
            faults.append(replace(fault, path=f"{field.name}.{fault.path}" if fault.path else field.name))
    for field in writer.fields.values():
        faults += (_fault(f.kind, f.message, reader, writer, field.name) for f in _default_faults(field))
    return _once_each(faults)


def _field_faults(field: FieldNode, written_as: list[str]) -> Iterator[Incompatibility]:
    yield from _default_faults(field)
    if len(written_as) > 1:
        yield Incompatibility("AMBIGUOUS_ALIAS", f"its name and aliases match {listing(written_as)}, all at once")
    elif not written_as and "default" not in field.json:
        yield Incompatibility("READER_FIELD_MISSING_DEFAULT_VALUE", "the data lacks it, and the reader has no default")


def _default_faults(field: FieldNode) -> Iterator[Incompatibility]:
    """Java refuses to parse such a schema at all."""
    if "default" in field.json and not _is_valid(field.json["default"], field.type):
        yield Incompatibility("INVALID_DEFAULT", f"the default of {field.name} is no valid {field.type}")


def _is_valid(value: Json, node: Node) -> bool:
    match node.kind:
        case "union":
            return any(_is_valid(value, branch) for branch in node.inner)
        case "record":
            return isinstance(value, dict) and all(
                _is_valid(value[name], field.type) if name in value else "default" in field.json
                for name, field in node.fields.items()
            )
        case "array":
            return isinstance(value, list) and all(_is_valid(item, node.inner[0]) for item in value)
        case "map":
            return isinstance(value, dict) and all(_is_valid(item, node.inner[0]) for item in value.values())
        case "int" | "long":
            limit = 2**31 if node.kind == "int" else 2**63
            return type(value) is int and -limit <= value < limit
        case "float" | "double":
            return type(value) in (int, float) or value in ("NaN", "Infinity", "-Infinity")
    return isinstance(value, {"null": type(None), "boolean": bool}.get(node.kind, str))


def _symbols(reader: Node, writer: Node) -> Iterator[Incompatibility]:
    known = set(reader.json["symbols"])
    for symbol in writer.json["symbols"] if reader.json.get("default") not in known else ():
        if symbol not in known:
            message = f"it may be written as {symbol}, which the reader's {reader} lacks"
            yield _fault("MISSING_ENUM_SYMBOLS", message, reader, writer, symbol)


def _sizes(reader: Node, writer: Node) -> Iterator[Incompatibility]:
    if reader.json["size"] != writer.json["size"]:
        message = f"it is written as {writer.json['size']} bytes, and the reader's {reader} has {reader.json['size']}"
        yield _fault("FIXED_SIZE_MISMATCH", message, reader, writer)


def _once_each(faults: Iterable[Incompatibility]) -> list[Incompatibility]:
    firsts: dict[tuple[str, ...], Incompatibility] = {}
    for fault in faults:
        firsts.setdefault((fault.reader_type, fault.member, fault.message), fault)
    return list(firsts.values())[:MOST_FAULTS]
