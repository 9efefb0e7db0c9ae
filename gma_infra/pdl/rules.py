"""The rules that need resolved names: cycles, includes, unions and defaults."""

from __future__ import annotations

from collections.abc import Iterator

from gma_infra.findings import Finding
from gma_infra.pdl.graph import components
from gma_infra.pdl.limits import MAX_EXPANDED, MAX_FIELDS, MAX_NESTING
from gma_infra.pdl.schema import (
    NO_DEFAULT,
    NULL,
    Container,
    Field,
    Module,
    Named,
    Record,
    Type,
    Typeref,
    Union,
    declared,
    dependencies,
    mentions,
    type_key,
    underlying,
)
from gma_infra.pdl.values import misfit


class Rules:
    """Checks files, each after those that it depends on, and flattens their records' includes."""

    def __init__(self) -> None:
        self._expansion: dict[Named, tuple[int, int]] = {}  # typeref -> types it stands for, their depth
        self._file_depth: dict[Module, int] = {}
        self._include_depth: dict[Record, int] = {}

    def check(self, group: list[Module], used: list[Module]) -> list[Finding]:
        """Check files that depend on each other, and on `used`. Each stage relies on the one before."""
        depth = 1 + max((self._file_depth.get(module, 0) for module in used), default=0)
        self._file_depth.update(dict.fromkeys(group, depth))
        if depth > MAX_NESTING:
            message = f"this leads through a chain of over {MAX_NESTING} files"
            return [group[0].source.error("limit", group[0].references[0].token, message, "Flatten it.")]
        declarations = [named for module in group for named in module.declarations]
        return (
            list(self._typerefs(declarations))
            or list(self._includes(declarations))
            or [finding for module in group for finding in _contents(module)]
        )

    def _typerefs(self, declarations: list[Named]) -> Iterator[Finding]:
        def inner(typeref: Typeref) -> list[Typeref]:
            return [t for t in mentions(typeref.type) if isinstance(t, Typeref) and t not in self._expansion]

        for typeref, *others in components((d for d in declarations if isinstance(d, Typeref)), inner):
            if others or typeref in inner(typeref):
                remedy = "A typeref may reach itself only through a record."
                yield typeref.error("pdl-cycle", f"typeref {typeref.name} refers to itself", remedy)
                return
            size, depth = self._expand(typeref.type)
            self._expansion[typeref] = size, depth + 1
            if size > MAX_EXPANDED or depth >= MAX_NESTING:
                message = f"{typeref.name} expands to over {MAX_EXPANDED:,} types or {MAX_NESTING} levels"
                yield typeref.error("limit", message, "Use records for the repeated parts: Avro writes those once.")
                return

    def _expand(self, type_: Type) -> tuple[int, int]:
        type_ = declared(type_)
        if isinstance(type_, Typeref):
            return self._expansion[type_]
        inner = [type_] if isinstance(type_, Container) else type_.members if isinstance(type_, Union) else []
        parts = [self._expand(part.type) for part in inner]
        return 1 + sum(size for size, _ in parts), max((depth + 1 for _, depth in parts), default=0)

    def _includes(self, declarations: list[Named]) -> Iterator[Finding]:
        records = [named for named in declarations if isinstance(named, Record)]
        if not any(record.includes for record in records):
            for record in records:
                yield from self._flatten(record)
            return
        ours = set(declarations)
        for cycle in components(declarations, lambda named: [d for d in dependencies(named) if d in ours]):
            members = set(cycle)
            for record in (named for named in cycle if isinstance(named, Record)):
                if looped := [t for t in record.includes if declared(t) in members]:
                    message = f"{record.name} includes {type_key(looped[0])}, which leads back to {record.name}"
                    yield record.error("pdl-cycle", message, "Use a field instead of `includes`.")
                    return
                yield from self._flatten(record)

    def _flatten(self, record: Record) -> Iterator[Finding]:
        included: list[Field] = []
        depth = 0
        for base in map(underlying, record.includes):
            if not isinstance(base, Record):
                message = f"{record.name} includes {type_key(base)}, which is not a record"
                yield record.error("pdl-include", message, "Include only records, or typerefs to records.")
            elif len(included) <= MAX_FIELDS:
                included += base.fields
                depth = max(depth, self._include_depth.get(base, 0) + 1)
        self._include_depth[record] = depth
        fields = record.own_fields + included if record.includes_last else included + record.own_fields
        if len(fields) > MAX_FIELDS or depth > MAX_NESTING:
            message = f"{record.name} has over {MAX_FIELDS:,} fields, or includes over {MAX_NESTING} deep"
            yield record.error("limit", message, "Split it.")
            return
        record.fields = fields
        first: dict[str, Field] = {}
        for field in fields:
            if field.name in first:
                message = f"{record.name} has the field {field.name} twice; the first is at {first[field.name].place}"
                culprit = field if field.source is record.source else record
                yield culprit.error("pdl-duplicate", message, "Rename or remove one. Includes cannot be overridden.")
            first[field.name] = field


def _contents(module: Module) -> Iterator[Finding]:
    for union in module.unions:
        yield from _union(union)
    for record in module.declarations:
        for field in record.own_fields if isinstance(record, Record) else ():
            if field.default is not NO_DEFAULT and (reason := misfit(field.default, field.type)):
                remedy = "Change the default or the type."
                if field.default is None:
                    remedy = "Remove `= null`: an optional field is absent by default."
                yield field.error("pdl-default", f"the default of {field.name} does not fit: {reason}", remedy)


def _union(union: Union) -> Iterator[Finding]:
    keys = set()
    for member in union.members:
        type_ = underlying(member.type)
        if isinstance(type_, Union):
            yield member.error("pdl-union", "a union cannot hold a union, even by typeref", "List its members here.")
        elif union.aliased and not member.alias and type_ is not NULL:
            yield member.error("pdl-union", "this member has no alias, and others do", "Give all but null an alias.")
        elif member.alias == "fieldDiscriminator":
            yield member.error("pdl-union", "the alias fieldDiscriminator is reserved", "Choose another.")
        elif member.key in keys:
            remedy = "Remove one, or give each member its own alias. A typeref counts as its target."
            yield member.error("pdl-union", f"this union holds {member.key} twice", remedy)
        keys.add(member.key)
