"""The grammar of PDL: one file to its declarations, with names not yet resolved."""

from __future__ import annotations

from typing import TypeVar

from gma_infra.findings import nearest
from gma_infra.pdl.cursor import Cursor, Stop, is_identifier
from gma_infra.pdl.schema import (
    NULL,
    PRIMITIVES,
    Container,
    Element,
    Enum,
    Field,
    Fixed,
    Member,
    Module,
    Named,
    Record,
    Reference,
    Symbol,
    Type,
    Typeref,
    Union,
)
from gma_infra.pdl.source import Source

N = TypeVar("N", bound=Named)
_NAMED = ("record", "enum", "typeref", "fixed")
_DECLARATION_STARTS = frozenset({*_NAMED, "array", "map", "union", "@"})


def parse(source: Source) -> Module:
    module = Module(source)
    try:
        module.top = _Parser(module).document()
    except Stop:
        module.references.clear()
    return module


class _Parser(Cursor):
    def __init__(self, module: Module) -> None:
        super().__init__(module.source, module.findings)
        self.module = module
        self.namespace = ""
        self.package = ""
        self.imported: dict[str, str] = {}

    def document(self) -> Type:
        self.mend_strays()
        self._scope_names()
        while self.take("import"):
            self._import()
        top = self._declaration()
        for index in range(self.at, len(self.tokens)):
            if self.tokens[index] in _NAMED:
                message = "a file declares one type, and Pegasus would silently ignore this second one"
                self.report("pdl-syntax", index, message, "Move it to a file of its own.")
                break
        return top

    def _scope_names(self) -> None:
        if self.take("namespace"):
            self.namespace = self.dotted_name("a namespace")
        if self.take("package"):
            self.package = self.dotted_name("a package")

    def _import(self) -> None:
        start = self.at
        name = self.dotted_name("a type's full name")
        namespace, _, short = name.rpartition(".")
        if namespace == self.namespace:
            self.report("pdl-import", start, f"{name} is in this file's own namespace", "Remove the import.")
        elif short in self.imported:
            message = f"{short} is already imported, as {self.imported[short]}"
            self.report("pdl-import", start, message, "Remove one import, and use that type's full name.")
        else:
            self.imported[short] = name
            self.module.imports[name] = start

    def _type(self) -> Type:
        token = self.tokens[self.at]
        if token in PRIMITIVES and self.tokens[self.at + 1] != ".":
            self.at += 1
            return PRIMITIVES[token]
        if token in _DECLARATION_STARTS or token[:1] == "/":
            return self._declaration()
        if token == "{":
            outer = self.namespace, self.package
            self.at += 1
            self._scope_names()
            inner = self._declaration()
            self.expect("}")
            self.namespace, self.package = outer
            return inner
        return self._reference()

    def _reference(self) -> Type:
        start = self.at
        name = self.dotted_name("a type")
        if name in PRIMITIVES:
            return PRIMITIVES[name]
        candidates: tuple[str, ...] = (self.imported.get(name, name),)
        if self.namespace and "." not in candidates[0]:
            candidates = (name,) if name in self.imported else (f"{self.namespace}.{name}", name)
        reference = Reference(self.source, start, name, candidates)
        self.module.references.append(reference)
        return reference

    def _declaration(self) -> Type:
        self.descend()
        start = self.at
        head = Element(self.source, start)
        self.preamble(head)
        keyword = self.tokens[self.at]
        result: Type
        if keyword == "record":
            result = self._record(self._named(Record, head))
        elif keyword == "enum":
            result = self._enum(self._named(Enum, head))
        elif keyword == "typeref":
            result = typeref = self._named(Typeref, head)
            self.expect("=")
            typeref.type = self._type()
        elif keyword == "fixed":
            result = self._fixed(self._named(Fixed, head))
        elif self.tokens[start][:1] == "/" and (keyword in _DECLARATION_STARTS or not nearest(keyword, _NAMED)):
            self.at = start
            self.unexpected("a type")
        elif keyword == "union":
            result = self._union(head)
        elif keyword in ("array", "map"):
            result = self._container(head, keyword)
        else:
            meant = nearest(keyword, [*_NAMED, "namespace", "import"])
            remedy = f"Did you mean {meant}?" if meant and meant != keyword else ""
            self.unexpected("record, enum, typeref, fixed, array, map or union", remedy)
        self.depth -= 1
        return result

    def _named(self, kind: type[N], head: Element) -> N:
        self.at += 1
        named = kind(self.source, self.at, head.doc, head.properties, head.property_tokens)
        named.name = self.identifier("a name for the type")
        named.namespace, named.package = self.namespace, self.package
        named.full_name = self._qualified(named.name)
        if self.imported.get(named.name, named.full_name) != named.full_name:
            message = f"{named.name} is declared here and also imported, as {self.imported[named.name]}"
            self.report("pdl-import", named.token, message, "Remove the import, and use that type's full name.")
        if "aliases" in named.properties:
            named.aliases = [alias if "." in alias else self._qualified(alias) for alias in self._aliases(named)]
            del named.properties["aliases"]
        self.module.declarations.append(named)
        return named

    def _qualified(self, name: str) -> str:
        return f"{self.namespace}.{name}" if self.namespace else name

    def _aliases(self, element: Element) -> list[str]:
        aliases = element.properties["aliases"]
        if isinstance(aliases, list) and all(
            isinstance(alias, str) and all(map(is_identifier, alias.split("."))) for alias in aliases
        ):
            return aliases
        self.report("pdl-property", element.token, "@aliases must list names", 'Write @aliases = ["oldName"].')
        return []

    def _record(self, record: Record) -> Record:
        if self.take("includes"):
            self._includes(record)
        self.expect("{")
        while not self.take("}"):
            record.own_fields.append(self._field(record))
        if self.tokens[self.at] == "includes":
            if record.includes:
                self.stop("`includes` stands both before and after the fields", "Keep one list.")
            self.at += 1
            record.includes_last = True
            self._includes(record)
        return record

    def _includes(self, record: Record) -> None:
        record.includes.append(self._type())
        while self._at_another_include():
            record.includes.append(self._type())

    def _at_another_include(self) -> bool:
        """Commas are white space, so the list ends where the next field or the braces begin."""
        token = self.tokens[self.at]
        if token == "{":
            return self.tokens[self.at + 1] in ("namespace", "package")
        if token in ("}", "]", "=", "", "includes"):
            return False
        start, known = self.at, len(self.findings)
        self.preamble(Element(self.source, start))
        is_field = self.tokens[self.at : self.at + 2][-1] == ":"
        self.at = start
        del self.findings[known:]
        return not is_field

    def _field(self, record: Record) -> Field:
        field = Field(self.source, self.at, owner=record.full_name)
        self._preamble_of_entry(field)
        field.name = self.identifier("a field's name or `}`")
        self.expect(":")
        field.optional = self.take("optional")
        field.type = self._type()
        if self.take("="):
            field.default = self.value()
        if "aliases" in field.properties:
            self._aliases(field)
        order = field.properties.get("order", "ignore")
        if not isinstance(order, str) or order.lower() not in ("ascending", "descending", "ignore"):
            self.report("pdl-property", field.token, "@order is no sort order", "Use ascending, descending or ignore.")
        return field

    def _preamble_of_entry(self, element: Element) -> None:
        start = self.at
        self.preamble(element)
        if self.tokens[self.at] == "}":
            self.at = start
            self.unexpected("a field or symbol after this")

    def _enum(self, enum: Enum) -> Enum:
        self.expect("{")
        names = set()
        while not self.take("}"):
            symbol = Symbol(self.source, self.at)
            self._preamble_of_entry(symbol)
            symbol.name = self.identifier("a symbol or `}`")
            if symbol.name in names:
                self.report("pdl-duplicate", symbol.token, f"{enum.name} lists {symbol.name} twice", "Remove one.")
            names.add(symbol.name)
            enum.symbols.append(symbol)
        return enum

    def _fixed(self, fixed: Fixed) -> Fixed:
        start = self.at
        fixed.size = self.value()
        if type(fixed.size) is not int or not 0 <= fixed.size < 2**31:
            self.at = start
            self.unexpected("a size in bytes, 0 or more")
        return fixed

    def _container(self, head: Element, kind: str) -> Container:
        self.at += 1
        self.expect("[")
        if kind == "map" and not self.take("string"):
            self.unexpected("`string`", "A map's key must be spelled string; not even a typeref will do.")
        items = self._type()
        self.expect("]")
        return Container(self.source, head.token, "", head.properties, head.property_tokens, kind, items)

    def _union(self, head: Element) -> Union:
        self.at += 1
        self.expect("[")
        union = Union(self.source, head.token, "", head.properties, head.property_tokens)
        while not self.take("]"):
            union.members.append(self._member())
        union.aliased = any(member.alias for member in union.members)
        self.module.unions.append(union)
        return union

    def _member(self) -> Member:
        start, known = self.at, len(self.findings)
        member = Member(self.source, start)
        self.preamble(member)
        if self.tokens[self.at : self.at + 2][-1] == ":":
            member.alias = self.identifier("an alias")
            self.at += 1
        else:  # the doc and properties belong to the member's type
            self.at = start
            del self.findings[known:]
            member = Member(self.source, start)
        member.type = self._type()
        if member.alias and member.type is NULL:
            self.report("pdl-union", member.token, "a null member takes no alias", "Write just null.")
        return member
