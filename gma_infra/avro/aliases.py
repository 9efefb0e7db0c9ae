"""Unions with aliases, which Avro lacks: each becomes a record with a discriminator."""

from __future__ import annotations

from gma_infra.pdl.schema import (
    NO_DEFAULT,
    NULL,
    Container,
    Enum,
    Field,
    Json,
    Record,
    Symbol,
    Type,
    Union,
    underlying,
)

DISCRIMINATOR = "fieldDiscriminator"
_DISCRIMINATOR_DOC = "Contains the name of the field that has its value set."  # as Pegasus writes it


def holds_aliases(type_: Type) -> bool:
    """Whether this is an aliased union, or arrays and maps around one."""
    type_ = underlying(type_)
    while isinstance(type_, Container):
        type_ = underlying(type_.type)
    return isinstance(type_, Union) and type_.aliased


def without_aliases(field: Field, owner: Record) -> tuple[Type, Json]:
    """The type and default that stand in for those of a field that `holds_aliases`."""
    default: Json = NO_DEFAULT
    if isinstance(underlying(field.type), Union) and field.default is not NO_DEFAULT:
        default = {**(field.default or {}), DISCRIMINATOR: next(iter(field.default or ["null"]))}
    name = owner.name + field.name[0].upper() + field.name[1:]
    return _replace(field.type, owner, name, {} if default is NO_DEFAULT else default), default


def _replace(type_: Type, owner: Record, name: str, chosen: dict[str, Json]) -> Type:
    union = underlying(type_)
    if isinstance(union, Container):
        return Container(union.source, union.token, kind=union.kind, type=_replace(union.type, owner, name, {}))
    assert isinstance(union, Union)
    record = Record(union.source, union.token, properties=union.properties)
    enum = Enum(union.source, union.token)
    for named, short in ((record, name), (enum, name + "Discriminator")):
        named.name, named.namespace = short, owner.namespace
        named.full_name = owner.full_name.removesuffix(owner.name) + short
    for member in union.members:
        enum.symbols.append(Symbol(member.source, member.token, name=member.key))
        if underlying(member.type) is not NULL:
            field = Field(member.source, member.token, member.doc, member.properties, member.property_tokens)
            field.name, field.type, field.optional = member.alias, member.type, True
            field.default = chosen.get(member.alias, NO_DEFAULT)
            record.fields.append(field)
    record.fields.append(Field(union.source, union.token, _DISCRIMINATOR_DOC, name=DISCRIMINATOR, type=enum))
    return record
