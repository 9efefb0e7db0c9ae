"""PDL types. They compare by identity and may refer to each other in cycles.

The parser builds them and the resolver fills in `Reference.target`; nothing changes them afterwards.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Final

from gma_infra.findings import Finding, Place
from gma_infra.pdl.source import Source

Json = Any
NO_DEFAULT: Final = object()


@dataclass(eq=False, slots=True, repr=False)
class Element:
    """Something written in a file, with the doc comment and properties that precede it."""

    source: Source
    token: int
    doc: str = ""
    properties: dict[str, Json] = field(default_factory=dict)
    property_tokens: dict[tuple[str, ...], int] = field(default_factory=dict)

    @property
    def place(self) -> Place:
        return self.source.place(self.token)

    def property_place(self, *path: str) -> Place:
        """The `@…` that sets the property at `path`, or a part of it."""
        for written, token in self.property_tokens.items():
            if all(a == b for a, b in zip(written, path, strict=False)):
                return self.source.place(token)
        return self.property_place(*path[:-1]) if path else self.place

    def error(self, rule: str, message: str, remedy: str) -> Finding:
        return self.source.error(rule, self.token, message, remedy)


@dataclass(frozen=True, slots=True)
class Primitive:
    name: str


PRIMITIVES: Final = {
    name: Primitive(name) for name in ("null", "boolean", "int", "long", "float", "double", "bytes", "string")
}
NULL: Final = PRIMITIVES["null"]


@dataclass(eq=False, slots=True, repr=False)
class Named(Element):
    name: str = ""
    namespace: str = ""
    package: str = ""
    full_name: str = ""
    aliases: list[str] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Field(Element):
    name: str = ""
    type: Type = NULL
    optional: bool = False
    default: Json = NO_DEFAULT
    owner: str = ""  # the full name of the record that declares it, which others may include


@dataclass(eq=False, slots=True, repr=False)
class Record(Named):
    own_fields: list[Field] = field(default_factory=list)
    includes: list[Type] = field(default_factory=list)
    includes_last: bool = False
    fields: list[Field] = field(default_factory=list)  # with includes flattened, once resolved


@dataclass(eq=False, slots=True, repr=False)
class Symbol(Element):
    name: str = ""


@dataclass(eq=False, slots=True, repr=False)
class Enum(Named):
    symbols: list[Symbol] = field(default_factory=list)


@dataclass(eq=False, slots=True, repr=False)
class Fixed(Named):
    size: int = 0


@dataclass(eq=False, slots=True, repr=False)
class Typeref(Named):
    type: Type = NULL


@dataclass(eq=False, slots=True, repr=False)
class Container(Element):
    """An array, or a map from strings."""

    kind: str = "array"
    type: Type = NULL


@dataclass(eq=False, slots=True, repr=False)
class Member(Element):
    alias: str = ""
    type: Type = NULL

    @property
    def key(self) -> str:
        """How a default value names this member."""
        return self.alias or type_key(self.type)


@dataclass(eq=False, slots=True, repr=False)
class Union(Element):
    members: list[Member] = field(default_factory=list)
    aliased: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Reference:
    """A type's name as written, with the full names it may stand for, the likeliest first."""

    source: Source
    token: int
    name: str
    candidates: tuple[str, ...]
    target: Named | None = None


Type = Primitive | Named | Container | Union | Reference


def declared(type_: Type) -> Type:
    """The type that a name stands for, which may be a typeref."""
    if type(type_) is Reference:
        assert type_.target is not None
        return type_.target
    return type_


def underlying(type_: Type) -> Type:
    """The type behind any names and typerefs."""
    type_ = declared(type_)
    while type(type_) is Typeref:
        type_ = declared(type_.type)
    return type_


def type_key(type_: Type) -> str:
    match underlying(type_):
        case Primitive(name=key) | Named(full_name=key) | Container(kind=key):
            return key
    return "union"


def mentions(type_: Type) -> list[Named]:
    """The named types in a type expression, without entering them."""
    type_ = declared(type_)
    if isinstance(type_, Named):
        return [type_]
    if isinstance(type_, Container):
        return mentions(type_.type)
    if isinstance(type_, Union):
        return [named for member in type_.members for named in mentions(member.type)]
    return []


def dependencies(named: Named) -> list[Named]:
    """In the order in which they are written."""
    if isinstance(named, Typeref):
        return mentions(named.type)
    if isinstance(named, Record):
        own = [field.type for field in named.own_fields]
        types = own + named.includes if named.includes_last else named.includes + own
        return [found for type_ in types for found in mentions(type_)]
    return []


@dataclass(eq=False, slots=True, repr=False)
class Module:
    """What one file declares. `top` is None if the file does not parse."""

    source: Source
    top: Type | None = None
    declarations: list[Named] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    unions: list[Union] = field(default_factory=list)
    imports: dict[str, int] = field(default_factory=dict)  # full name -> token
    findings: list[Finding] = field(default_factory=list)
