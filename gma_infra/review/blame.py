"""Finds the line whose edit caused a change in the Avro, which may be a typeref's or an included record's."""

from __future__ import annotations

from collections.abc import Iterator

from gma_infra.aspects.origins import Origins
from gma_infra.avro.changes import Change
from gma_infra.findings import Place
from gma_infra.pdl.schema import (
    Container,
    Field,
    Named,
    Primitive,
    Record,
    Type,
    Typeref,
    Union,
    declared,
    mentions,
)


def blame(change: Change, old: Origins | None, new: Origins) -> tuple[str, str, Place | None]:
    """The edited element's name, as in `AuditStamp.time`, what happened to it, and its place.

    A live stack has no old PDL.
    """
    holder = change.new_type.rpartition(".")[2]
    subject = f"{holder}.{change.member}" if change.member else holder
    before, after = old and old.element(change.old_type, change.member), new.element(change.new_type, change.member)
    edited = before if change.kind == "removed" and before else after
    if not (isinstance(edited, Field) and edited.owner):
        return subject, change.detail, edited.place if edited else None
    if isinstance(before, Field) and isinstance(after, Field):
        if _outline(before) == _outline(after):
            for first, second in zip(_typerefs(before), _typerefs(after), strict=False):
                if _outline(first) != _outline(second):
                    retyped = f"changed from {_written(first.type)} to {_written(second.type)}"
                    return second.name, retyped if change.facet == "type" else change.detail, second.place
    elif _declares(new if change.kind == "removed" else old, edited):  # so it is `includes` that changed
        return subject, change.detail, new.locate(change.new_type)
    return f"{edited.owner.rpartition('.')[2]}.{change.member}", change.detail, edited.place


def _declares(origins: Origins | None, field: Field) -> bool:
    found = origins and origins.models.find(field.owner)
    return bool(found and isinstance(found[0], Record) and any(own.name == field.name for own in found[0].own_fields))


def _typerefs(element: Field | Typeref) -> Iterator[Typeref]:
    for named in mentions(element.type):
        if isinstance(named, Typeref):
            yield named
            yield from _typerefs(named)


def _outline(element: Field | Typeref) -> object:
    """All that is written on the element itself."""
    own = (element.doc, element.optional, element.default) if isinstance(element, Field) else ()
    return _written(element.type), element.properties, own


def _written(type_: Type) -> str:
    match type_ := declared(type_):
        case Primitive(name=name) | Named(full_name=name):
            return name
        case Container():
            return f"{'array[' if type_.kind == 'array' else 'map[string, '}{_written(type_.type)}]"
    assert isinstance(type_, Union)
    return f"union[{', '.join(f'{m.alias}: '.removeprefix(': ') + _written(m.type) for m in type_.members)}]"
