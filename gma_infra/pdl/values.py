"""Whether a default value fits its field's type."""

import json

from gma_infra.findings import listing
from gma_infra.pdl.schema import (
    NO_DEFAULT,
    Container,
    Enum,
    Fixed,
    Json,
    Primitive,
    Record,
    Type,
    Union,
    underlying,
)

_BITS = {"int": 31, "long": 63}
_FLOAT_MAX = 3.4028235e38


def misfit(value: Json, type_: Type) -> str | None:
    """Why `value` is not of this type, or None if it is."""
    type_ = underlying(type_)
    if isinstance(type_, Primitive):
        return None if _fits(value, type_.name) else f"{_shown(value)} is not a valid {type_.name}"
    if isinstance(type_, Enum):
        names = [symbol.name for symbol in type_.symbols]
        return None if value in names else f"{_shown(value)} is not among {type_.name}'s symbols, {listing(names, 8)}"
    if isinstance(type_, Fixed):
        fits = _fits(value, "bytes") and len(value) == type_.size
        return None if fits else f"{_shown(value)} is not {type_.size} bytes"
    if isinstance(type_, Container):
        if not isinstance(value, list if type_.kind == "array" else dict):
            return f"{_shown(value)} is no {type_.kind}"
        items = value if isinstance(value, list) else value.values()
        return next(filter(None, (misfit(item, type_.type) for item in items)), None)
    if isinstance(type_, Record):
        return _record_misfit(value, type_)
    assert isinstance(type_, Union)
    members = {member.key: member for member in type_.members}
    if value is None and "null" in members:
        return None
    if not isinstance(value, dict) or len(value) != 1 or next(iter(value)) not in members:
        return f'{_shown(value)} is not {{"member": value}} with one of {listing(members, 8)}'
    [(key, inner)] = value.items()
    return misfit(inner, members[key].type)


def _record_misfit(value: Json, record: Record) -> str | None:
    if not isinstance(value, dict):
        return f"{_shown(value)} is no {record.name} object"
    for field in record.fields:
        if field.name in value:
            if reason := misfit(value[field.name], field.type):
                return reason
        elif not field.optional and field.default is NO_DEFAULT:
            return f"{record.name}'s required field {field.name} is missing"
    return None


def _fits(value: Json, primitive: str) -> bool:
    if primitive in _BITS:
        limit: int = 2 ** _BITS[primitive]
        return type(value) in (int, float) and value == int(value) and -limit <= value < limit
    if primitive in ("float", "double"):
        return type(value) in (int, float) and (primitive == "double" or abs(value) <= _FLOAT_MAX)
    if primitive == "bytes":
        return isinstance(value, str) and max(value, default="") <= "\xff"
    return isinstance(value, {"null": type(None), "boolean": bool, "string": str}[primitive])


def _shown(value: Json) -> str:
    return json.dumps(value)[:60]
