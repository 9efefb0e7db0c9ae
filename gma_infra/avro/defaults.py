"""Default values, from PDL's JSON encoding to Avro's."""

from __future__ import annotations

import struct
from collections.abc import Callable
from collections.abc import Container as Collection
from dataclasses import dataclass

from gma_infra.pdl.limits import MAX_NESTING
from gma_infra.pdl.schema import (
    NO_DEFAULT,
    Container,
    Field,
    Json,
    Primitive,
    Record,
    Type,
    Typeref,
    Union,
    declared,
    underlying,
)


class Untranslatable(Exception):
    """Carries the reason and the remedy."""


@dataclass(frozen=True)
class Defaults:
    """Translates the defaults of one schema."""

    shape: Callable[[Field], tuple[Type, Json]]  # a field's type and default, once aliased unions are records
    null_first: Collection[Field]  # optional fields already written as ["null", T]
    spend: Callable[[], None]

    def translate(self, value: Json, type_: Type, depth: int = 0) -> Json:
        self.spend()
        if depth > MAX_NESTING:
            raise Untranslatable(f"completing it takes over {MAX_NESTING} levels", "Give the recursion an end.")
        type_ = underlying(type_)
        if isinstance(type_, Primitive):
            return _number(value, type_.name)
        if isinstance(type_, Container):
            if isinstance(value, list):
                return [self.translate(item, type_.type, depth + 1) for item in value]
            return {key: self.translate(item, type_.type, depth + 1) for key, item in value.items()}
        if isinstance(type_, Union):
            [(key, inner)] = ({"null": None} if value is None else value).items()
            if key != type_.members[0].key:
                raise Untranslatable(
                    f"Avro takes a union's default only from its first member, and this is a {key}",
                    f"List {key} first in the union.",
                )
            return self.translate(inner, type_.members[0].type, depth + 1)
        if isinstance(type_, Record):
            return {field.name: self._field(value, field, depth + 1) for field in type_.fields}
        return value

    def _field(self, record_value: dict[str, Json], field: Field, depth: int) -> Json:
        type_, default = self.shape(field)
        is_union = isinstance(underlying(type_), Union)
        if field.name in record_value:
            value = record_value[field.name]
            if type_ is not field.type and value not in ([], {}):
                raise Untranslatable(f"it sets {field.name}, a union with aliases", f"Leave {field.name} out.")
            if field in self.null_first and not is_union:
                raise Untranslatable(
                    f"it sets {field.name}, which is optional and so starts with null in Avro",
                    f"Leave {field.name} out, or give it a default of its own.",
                )
            return self.translate(value, type_, depth)
        if field.optional and not is_union and default is NO_DEFAULT:
            return None
        is_named = isinstance(declared(type_), Record | Typeref)
        if default is NO_DEFAULT or (field.optional and (is_union or is_named)):
            raise Untranslatable(f"Pegasus cannot fill in {field.name}", f"Give {field.name} a value here.")
        return self.translate(default, type_, depth)


def _number(value: Json, primitive: str) -> Json:
    if primitive in ("int", "long"):
        return int(value)
    if primitive == "double":
        return float(value)
    if primitive == "float":  # the shortest decimal that is the same 32-bit float, as Java prints it
        bits = struct.pack("f", value)
        [exact] = struct.unpack("f", bits)
        shortened = (float(f"{exact:.{digits}g}") for digits in range(2, 10))
        return next(short for short in shortened if struct.pack("f", short) == bits)
    return value
