"""The words of PDL: names, JSON values and properties, read from a file's tokens."""

from __future__ import annotations

import json
import math
import re
from typing import NoReturn

from gma_infra.findings import Finding
from gma_infra.pdl import docs
from gma_infra.pdl.limits import MAX_NESTING
from gma_infra.pdl.schema import Element, Json
from gma_infra.pdl.source import Source

RESERVED = frozenset(
    {"array", "enum", "fixed", "import", "includes", "map", "namespace", "optional", "package"}
    | {"record", "typeref", "union", "true", "false", "null"}
)
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_WORD = re.compile(r"[A-Za-z0-9_-]+")
_CONSTANTS = {"true": True, "false": False, "null": None}
_WRONG_QUOTES = "\u201c\u201d\u2018\u2019'"
_VALID_FIRST = frozenset('abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-{}[]:=@."')
_MOST_STRAYS = 20
_decode_string = json.JSONDecoder(strict=False).decode


class Stop(Exception):
    """The rest of the file cannot be understood. The reason is among the cursor's findings."""


def is_identifier(text: str) -> bool:
    return text.isascii() and text.isidentifier()


class Cursor:
    def __init__(self, source: Source, findings: list[Finding]) -> None:
        self.source = source
        self.findings = findings
        self.tokens = source.tokens()
        self.at = 0
        self.depth = 0

    def report(self, rule: str, token: int, message: str, remedy: str) -> None:
        self.findings.append(self.source.error(rule, token, message, remedy))

    def stop(self, message: str, remedy: str, rule: str = "pdl-syntax") -> NoReturn:
        self.report(rule, self.at, message, remedy)
        raise Stop

    def unexpected(self, wanted: str, remedy: str = "") -> NoReturn:
        token = self.tokens[self.at]
        found = f"`{token[:40]}`" if token else "the end of the file"
        if token.startswith("/**"):
            found = "a doc comment"
            remedy = "A /** doc */ goes first on a type, field, symbol or alias. Elsewhere write /* … */."
        self.stop(f"expected {wanted}, found {found}", remedy or f"Write {wanted} here.")

    def mend_strays(self) -> None:
        """Report characters that PDL lacks, and read past them so that later problems show too."""
        strays = {t for t in set(self.tokens) if t and t[0] not in _VALID_FIRST and not _is_closed(t)}
        if not strays:
            return
        kept: list[int] = []
        for index, token in enumerate(self.tokens):
            if token in strays:
                self.report("pdl-syntax", index, *_explain(token))
                if token.startswith("/*") or len(self.findings) >= _MOST_STRAYS:
                    raise Stop
                if token[0] not in _WRONG_QUOTES:
                    continue
                self.tokens[index] = json.dumps(token.strip(_WRONG_QUOTES + '"'))
            kept.append(index)
        self.tokens = [self.tokens[index] for index in kept]
        self.source = _Renumbered(self.source, kept)

    def take(self, token: str) -> bool:
        if self.tokens[self.at] == token:
            self.at += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            self.unexpected(f"`{token}`")
        self.at += 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.stop(f"this is nested more than {MAX_NESTING} deep", "Flatten it.", "limit")

    def identifier(self, wanted: str) -> str:
        token = self.tokens[self.at]
        if token in RESERVED:
            self.stop(f"expected {wanted}, found the reserved word {token}", f"As a name, write it `{token}`.")
        if not token.isidentifier():
            if token[:1] != "`" or not is_identifier(token[1:-1]):
                self.unexpected(wanted, f"Write {wanted} of letters, digits and _, not starting with a digit.")
            token = token[1:-1]
        self.at += 1
        return token

    def dotted_name(self, wanted: str) -> str:
        name = self.identifier(wanted)
        if self.tokens[self.at] != ".":
            return name
        parts = [name]
        while self.take("."):
            parts.append(self.identifier(wanted))
        return ".".join(parts)

    def preamble(self, element: Element) -> None:
        """Read a doc comment and properties into `element`, and point it at what follows them."""
        token = self.tokens[self.at]
        if token[:1] == "/":
            if token.startswith("/**/"):
                self.stop("`/**/` opens a doc comment that hides all up to the next `*/`", "Remove it.")
            element.doc = docs.clean(token[3:-2])
            self.at += 1
        while self.tokens[self.at] == "@":
            self._property(element)
        element.token = self.at

    def _property(self, element: Element) -> None:
        start = self.at
        self.at += 1
        path = [self._property_segment()]
        while self.take("."):
            self.descend()
            path.append(self._property_segment())
        value = self.value() if self.take("=") else True
        self.depth -= len(path) - 1
        holder = element.properties
        for key in path[:-1]:
            holder = holder.setdefault(key, {})
            if not isinstance(holder, dict):
                break
        if isinstance(holder, dict) and path[-1] not in holder:
            holder[path[-1]] = value
            element.property_tokens[tuple(path)] = start
        else:
            message = f"@{'.'.join(path)} sets a property that already has a value"
            self.report("pdl-duplicate", start, message, "Merge the two into one.")

    def _property_segment(self) -> str:
        token = self.tokens[self.at]
        if token[:1] == "`" and len(token) > 2:
            token = token[1:-1]
        elif token in RESERVED or NUMBER.fullmatch(token):
            self.stop(f"{token} cannot name a property as it stands", f"Write it `{token}`.")
        elif not _WORD.fullmatch(token):
            self.unexpected("a property's name")
        self.at += 1
        return token

    def value(self) -> Json:
        token = self.tokens[self.at]
        if token[:1] == '"':
            return self._string()
        if token in ("{", "["):
            self.descend()
            self.at += 1
            collection = self._object() if token == "{" else self._list()
            self.depth -= 1
            return collection
        scalar = _CONSTANTS[token] if token in _CONSTANTS else self._number()
        self.at += 1
        return scalar

    def _object(self) -> dict[str, Json]:
        entries: dict[str, Json] = {}
        while not self.take("}"):
            if self.tokens[self.at][:1] != '"':
                self.unexpected("a key in double quotes, or `}`")
            key = self._string()
            self.expect(":")
            entries[key] = self.value()
        return entries

    def _list(self) -> list[Json]:
        items = []
        while not self.take("]"):
            items.append(self.value())
        return items

    def _number(self) -> int | float:
        token = self.tokens[self.at]
        match = NUMBER.fullmatch(token)
        if not match:
            self.unexpected("a JSON value", 'Text takes "double quotes", and numbers no leading zeros.')
        number = float(token) if match.lastindex else int(token[:21])
        if not (math.isfinite(number) if match.lastindex else -(2**63) <= number < 2**63):
            self.stop(f"{token[:40]} does not fit in 64 bits", "Use a smaller number, or a string.")
        return number

    def _string(self) -> str:
        token = self.tokens[self.at]
        if "\\" not in token and len(token) > 1 and token[-1] == '"':
            self.at += 1
            return token[1:-1]
        try:
            text: str = _decode_string(token)
        except ValueError:
            self.stop(
                "this string is never closed, or has an escape that JSON lacks",
                'Close it with ", and write a backslash as \\\\.',
            )
        self.at += 1
        return text


class _Renumbered(Source):
    """A source from which stray tokens were dropped."""

    def __init__(self, source: Source, kept: list[int]) -> None:
        super().__init__(source.path, source.relative, source.text)
        self._offsets = [source._offsets[index] for index in kept]


def _is_closed(token: str) -> bool:
    return (token[0] == "`" and len(token) > 1) or (token[:3] == "/**" and len(token) > 4 and token[-2:] == "*/")


def _explain(token: str) -> tuple[str, str]:
    if token.startswith("/*"):
        return "this comment is never closed", "End it with */."
    if token[0] in _WRONG_QUOTES:
        kind = "single" if token[0] == "'" else "curly"
        inner = token.strip(_WRONG_QUOTES + '"')[:200]
        return f"{kind} quotes do not make a string in PDL", f'Use straight double quotes: "{inner}"'
    if token == ";":
        return "PDL has no semicolons", "Remove the `;`."
    import unicodedata

    name = unicodedata.name(token, "a control character").lower()
    return f"U+{ord(token):04X} ({name}) cannot stand outside a string or comment", "Remove or retype it."
