"""A PDL record to the Avro schema that Pegasus makes of it, with the Gradle plugin's default options."""

from __future__ import annotations

import json

from gma_infra.avro.aliases import holds_aliases, without_aliases
from gma_infra.avro.attributes import attributes, weight
from gma_infra.avro.defaults import Defaults, Untranslatable
from gma_infra.avro.packages import inherited_packages
from gma_infra.findings import BadInput, error
from gma_infra.pdl.limits import MAX_EXPANDED, MAX_NESTING, MAX_SCHEMA_TEXT
from gma_infra.pdl.models import Models
from gma_infra.pdl.schema import (
    NO_DEFAULT,
    NULL,
    Container,
    Element,
    Enum,
    Field,
    Fixed,
    Json,
    Named,
    Primitive,
    Record,
    Reference,
    Type,
    Typeref,
    Union,
    underlying,
)

_GIVE_UP = MAX_EXPANDED * 1.1  # a little past the limit, to see which inner records pass it too

schema_text = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
"""The one spelling of a schema that is written to files and registered: some registries match bytes."""


class Translator:
    """Translates records of one set of models, sharing the work that their common types need."""

    def __init__(self, models: Models) -> None:
        self.has_packages = models.has_packages()  # few do, and they cost a second walk
        self.types: dict[str, Named] = {}  # every type written so far, generated ones too
        self._attributes: dict[Element, tuple[dict[str, Json], int]] = {}
        self.too_large: set[Record] = set()  # so that each record that holds one is refused at once
        self._aliased: dict[Record, list[Field]] = {}

    def translate(self, record: Record) -> Json:
        """The schema as parsed JSON, parts of which are shared between results. Raises BadInput."""
        schema = _Schema(self, record)
        result = schema.write(record, "", "", 0)
        if schema.parts > MAX_EXPANDED:
            raise _too_large(record)
        self.types.update(schema.written)
        return result

    def attributes(self, element: Element) -> tuple[dict[str, Json], int]:
        known = self._attributes.get(element)
        if known is None:
            found = attributes(element)
            known = self._attributes[element] = found, weight(found) if found else 0
        return known

    def aliased_fields(self, record: Record) -> list[Field]:
        if record not in self._aliased:
            self._aliased[record] = [field for field in record.fields if holds_aliases(field.type)]
        return self._aliased[record]


class _Schema:
    """One schema being written. A named type appears in full once, and by name afterwards."""

    def __init__(self, translator: Translator, root: Record) -> None:
        self._translator = translator
        self._root = root
        self._packages = inherited_packages(root) if translator.has_packages else {}
        self.written: dict[str, Named] = {}
        self._overridden: set[Named] = set()
        self._replaced: dict[Field, tuple[Type, Json]] = {}
        self._null_first: set[Field] = set()
        self.parts = 0
        self._characters = 0

    def write(self, type_: Type, namespace: str, package: str, depth: int) -> Json:
        while type(type_) is Reference or type(type_) is Typeref:
            if type(type_) is Typeref:
                if "avro" in type_.properties:
                    return self._override(type_)
                type_ = type_.type
            else:
                type_ = type_.target  # type: ignore[union-attr,assignment]  # resolved in a sound file
        if type(type_) is Primitive:
            return type_.name
        self._spend()
        if depth > MAX_NESTING:
            message = f"{self._root.full_name} nests types more than {MAX_NESTING} deep"
            raise BadInput(self._root.error("limit", message, "Flatten it."))
        if isinstance(type_, Named):
            return self._named(type_, namespace, package, depth)
        if isinstance(type_, Container):
            key = "items" if type_.kind == "array" else "values"
            inner = self.write(type_.type, namespace, package, depth + 1)
            return {"type": type_.kind, key: inner, **self._attributes(type_)}
        assert isinstance(type_, Union)
        if type_.aliased:
            message = "Pegasus makes invalid Avro of a union with aliases below a union without"
            raise BadInput(type_.error("avro-union", message, "Give the outer union aliases too."))
        return [self.write(member.type, namespace, package, depth + 1) for member in type_.members]

    def _named(self, named: Named, namespace: str, package: str, depth: int) -> Json:
        if "avro" in named.properties:
            return self._override(named)
        first = self.written.get(named.full_name)
        if first is not None:
            if first is not named:
                message = f"{self._root.name} holds two types called {named.full_name}; the other is at {first.place}"
                remedy = "Rename one. A union with aliases takes its record's name plus its field's."
                raise BadInput(named.error("name-clash", message, remedy))
            return named.name if named.namespace == namespace else named.full_name
        self.written[named.full_name] = named
        schema: dict[str, Json] = {"type": "record", "name": named.name}
        if named.namespace and named.namespace != namespace:
            schema["namespace"] = named.namespace
        if self._packages.get(named, "") not in ("", package):
            schema["package"] = self._packages[named]
        if isinstance(named, Enum):
            schema.update(type="enum", symbols=[symbol.name for symbol in named.symbols])
            self.parts += len(named.symbols)
        elif isinstance(named, Fixed):
            schema.update(type="fixed", size=named.size)
        else:
            assert isinstance(named, Record)
            if named in self._translator.too_large:
                raise _too_large(named)
            before = self.parts
            try:
                schema["fields"] = self._fields(named, depth + 1)
            finally:
                if self.parts - before > MAX_EXPANDED:
                    self._translator.too_large.add(named)
        schema.update(self._attributes(named))
        return schema

    def _fields(self, record: Record, depth: int) -> list[Json]:
        for field in self._translator.aliased_fields(record):
            if field not in self._replaced:  # an included field is named after the first record that holds it
                self._replaced[field] = without_aliases(field, record)
        fields: list[Json] = []
        later: list[tuple[Field, dict[str, Json]]] = []
        namespace, package, replaced = record.namespace, self._packages.get(record, ""), self._replaced
        for field in record.fields:
            type_, default = replaced.get(field) or (field.type, field.default)
            written = self.write(type_, namespace, package, depth)
            entry = {"name": field.name, "type": written, **self._attributes(field)}
            if field.optional:
                members = written if type(written) is list else [written]
                if default is NO_DEFAULT:
                    entry["type"] = ["null", *[member for member in members if member != "null"]]
                else:
                    entry["type"] = members if "null" in members else [*members, "null"]
            if field.optional or default is not NO_DEFAULT:
                later.append((field, entry))
            fields.append(entry)
        self.parts += len(fields)
        self._spend()
        for field, entry in later:  # a default can be completed only once the records in it are written
            entry["default"] = self._default(field)
        return fields

    def _shape(self, field: Field) -> tuple[Type, Json]:
        return self._replaced.get(field) or (field.type, field.default)

    def _default(self, field: Field) -> Json:
        type_, default = self._shape(field)
        if default is NO_DEFAULT:
            if underlying(type_) is not NULL:
                self._null_first.add(field)
            return None
        try:
            return Defaults(self._shape, self._null_first, self._spend).translate(default, type_)
        except Untranslatable as problem:
            reason, remedy = problem.args
            message = f"the default of {field.name} has no Avro form: {reason}"
            raise BadInput(field.error("avro-default", message, remedy)) from None

    def _override(self, named: Named) -> Json:
        """`@avro` replaces a type with a schema of its own."""
        custom = named.properties["avro"]
        schema = custom.get("schema") if isinstance(custom, dict) else None
        if not (isinstance(schema, dict) and isinstance(schema.get("name"), str) and "translator" in custom):
            message = "@avro needs both a named `schema` and a `translator`"
            raise BadInput(error("avro-property", named.property_place("avro"), message, "Add what is missing."))
        if named in self._overridden:
            return f"{schema['namespace']}.{schema['name']}" if schema.get("namespace") else schema["name"]
        self._overridden.add(named)
        return schema

    def _attributes(self, element: Element) -> dict[str, Json]:
        found, characters = self._translator.attributes(element)
        self._characters += characters
        return found

    def _spend(self) -> None:
        self.parts += 1
        if self.parts > _GIVE_UP or self._characters > MAX_SCHEMA_TEXT:
            raise _too_large(self._root)


def _too_large(record: Record) -> BadInput:
    message = f"{record.full_name} expands to over {MAX_EXPANDED:,} fields and types, or {MAX_SCHEMA_TEXT:,} characters"
    return BadInput(record.error("limit", message, "Split it, or include less."))
