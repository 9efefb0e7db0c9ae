"""The keys that docs and PDL properties add to an Avro type or field."""

from __future__ import annotations

from gma_infra.findings import BadInput, error
from gma_infra.pdl import docs
from gma_infra.pdl.cursor import NUMBER
from gma_infra.pdl.schema import Container, Element, Enum, Field, Fixed, Json, Named, Record, Typeref, declared

_NEVER_ON_FIELDS = ("avro", "schema", "optionalDefaultMode", "translatedUnionMember")
_NEVER_FROM_TYPEREFS = ("validate", "data")
_OWN_KEYS: dict[type, tuple[str, ...]] = {
    Record: ("type", "name", "namespace", "fields"),
    Enum: ("type", "name", "namespace", "symbols"),
    Fixed: ("type", "name", "namespace", "size"),
    Container: ("type", "items", "values"),
    Field: ("type", "name", "default"),
}


def attributes(element: Element) -> dict[str, Json]:
    """Everything but the element's structure. The result is the same wherever the element is used."""
    found: dict[str, Json] = {}
    if doc := _doc(element):
        found["doc"] = doc
    if isinstance(element, Enum):
        found |= _symbol_attributes(element)
    properties = _field_properties(element) if isinstance(element, Field) else _properties(element)
    for key in properties:
        if key in found or key in _OWN_KEYS[type(element)]:
            message = f"@{key} would replace the key that Avro itself calls {key}"
            raise BadInput(error("avro-property", element.property_place(key), message, "Rename the property."))
    found |= properties
    if isinstance(element, Named) and element.aliases:
        found["aliases"] = element.aliases
    return found


def weight(found: dict[str, Json]) -> int:
    """About how many characters these attributes take."""
    return sum(len(str(value)) for value in found.values())


def _doc(element: Element) -> str:
    """Pegasus prints a schema as PDL and reads it back before translating, so docs are cleaned twice."""
    if "*/" in element.doc:
        raise BadInput(element.error("avro-doc", "Pegasus cannot translate a doc that decodes to */", "Reword it."))
    return docs.clean(element.doc) if element.doc else ""


def _properties(element: Element) -> dict[str, Json]:
    """That round trip writes an object with one key as a dotted path, which some keys cannot survive."""
    for name, value in element.properties.items():
        key = name
        while key and "`" not in key and ("." in key or not NUMBER.fullmatch(key)):
            if not isinstance(value, dict) or len(value) != 1:
                break
            [(key, value)] = value.items()
        else:
            message = f"Pegasus cannot translate the key {key!r} in @{name}"
            remedy = "Use a key that is not a number, is not empty and has no backtick."
            raise BadInput(error("avro-property", element.property_place(name), message, remedy))
    return element.properties


def _field_properties(field: Field) -> dict[str, Json]:
    properties = dict(_properties(field))
    type_ = declared(field.type)
    if isinstance(type_, Typeref):
        inherited: dict[str, Json] = {}
        while isinstance(type_, Typeref):
            inherited = _properties(type_) | inherited
            type_ = declared(type_.type)
        for key, value in inherited.items():
            own = properties.setdefault(key, value)
            if isinstance(own, dict) and isinstance(value, dict):
                properties[key] = value | own
        for key in _NEVER_FROM_TYPEREFS:
            properties.pop(key, None)
    if not properties:
        return properties
    if "order" in field.properties:
        properties["order"] = properties["order"].lower()
        if properties["order"] == "ascending":
            del properties["order"]
    if properties.get("aliases") == []:
        del properties["aliases"]
    return {key: value for key, value in properties.items() if key not in _NEVER_ON_FIELDS}


def _symbol_attributes(enum: Enum) -> dict[str, Json]:
    found: dict[str, dict[str, Json]] = {"symbolDocs": {}, "deprecatedSymbols": {}, "symbolProperties": {}}
    for symbol in enum.symbols:
        properties = dict(_properties(symbol))
        if doc := _doc(symbol):
            found["symbolDocs"][symbol.name] = doc
        if "deprecated" in properties:
            found["deprecatedSymbols"][symbol.name] = properties.pop("deprecated")
        if properties:
            found["symbolProperties"][symbol.name] = properties
    return {key: value for key, value in found.items() if value}
