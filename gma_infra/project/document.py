"""A YAML file as plain data that remembers where each key and value was written.

Every scalar is read as text, so `604800000`, `true` and `"true"` mean what the key's type says they mean.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from gma_infra.findings import BadInput, Finding, Place, error

MAX_DEPTH = 32
MAX_VALUES = 200_000  # with anchors expanded

Path = tuple[str | int, ...]
_Mark = tuple[int, int]
_NULLS = ("", "~", "null", "Null", "NULL")
_CURLY = "\u201c\u201d\u2018\u2019"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_FALSE_SPACE = re.compile(r"[ -]*+(?:[^\s#\"']++ *+)?(?<![^ :-])\xa0")
_CREDENTIAL = re.compile(r"""((?:pass|secret|token|key)\w{0,20}["']?\s*[:=]?\s*|://(?=\S*@))\S.*""", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    file: str
    data: Any = None
    lines: list[str] = field(default_factory=list, repr=False)
    marks: dict[Path, tuple[_Mark, _Mark]] = field(default_factory=dict)  # of the key and of the value
    private: bool = False  # may hold credentials, which a quoted line must not show

    def place(self, *path: str | int, key: bool = False) -> Place:
        """Where the value at `path` stands, or else the nearest thing around it."""
        while path:
            if marks := self.marks.get(path) or self.marks.get(_folded(path)):
                return self.at(marks[0 if key else 1])
            path = path[:-1]
        return Place(self.file)

    def at(self, mark: _Mark) -> Place:
        line, column = mark
        text = self.lines[line][:1000].rstrip("\r") if line < len(self.lines) else ""
        if self.private:
            text = _CREDENTIAL.sub(r"\1[hidden]", text) if ":" in text else ""
        return Place(self.file, line + 1, column + 1, text)


def read_yaml(file: str, text: str, findings: list[Finding], private: bool = False) -> Document:
    """Adds to `findings` what it can read past, and raises BadInput for what it cannot."""
    blank = Document(file, None, text.split("\n"), {}, private)
    for number, line in enumerate(blank.lines):
        if stray := _FALSE_SPACE.match(line):
            place = blank.at((number, stray.end() - 1))
            raise BadInput(error("yaml-syntax", place, "to YAML, a no-break space is not a space", "Retype it."))
    try:
        data = _Builder(blank, YAML(typ="base", pure=True).parse(text), findings).document()
    except YAMLError as problem:
        raise BadInput(_explain(blank, text, problem)) from None
    return Document(file, data, blank.lines, blank.marks, private)


def _folded(path: Path) -> Path:
    return tuple(part.lower() if isinstance(part, str) else part for part in path)


class _Builder:
    def __init__(self, document: Document, stream: Iterator[Any], findings: list[Finding]) -> None:
        self._document = document
        self._stream = stream
        self._findings = findings
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        data = None
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                first = next(self._stream)
                value = self._value(first, ())
                if data is not None and value is not None:
                    self._refuse("yaml-syntax", first, "a second YAML document starts here", "Keep one in a file.")
                data = value if data is None else data
        return data

    def _place(self, event: Any) -> Place:
        return self._document.at(_mark(event))

    def _refuse(self, rule: str, event: Any, message: str, remedy: str) -> NoReturn:
        raise BadInput(error(rule, self._place(event), message, remedy))

    def _value(self, event: Any, path: Path) -> Any:
        before = self._values
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                self._refuse("yaml-syntax", event, "to YAML, a leading * names an anchor", "Put the value in quotes.")
            value, size = self._anchors[event.anchor]
            self._values += size
        elif isinstance(event, events.ScalarEvent):
            value = self._scalar(event)
        elif len(path) >= MAX_DEPTH:
            self._refuse("limit", event, f"this is nested more than {MAX_DEPTH} deep", "Flatten it.")
        else:
            value = self._mapping(path) if isinstance(event, events.MappingStartEvent) else self._sequence(path)
        self._values += 1
        if self._values > MAX_VALUES:
            self._refuse("limit", event, f"this file expands to over {MAX_VALUES:,} values", "Use fewer anchors.")
        if event.anchor and not isinstance(event, events.AliasEvent):
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _scalar(self, event: Any) -> str | None:
        text: str = event.value
        if _NOT_TEXT.search(text):
            self._refuse("yaml-syntax", event, "this escape stands for no usable character", "Remove it.")
        if event.style:
            return text
        if text[:1] and text[0] in _CURLY:
            text = text.strip(_CURLY)
            remedy = "Use straight quotes." if self._document.private else f'Use straight quotes: "{text}"'
            self._findings.append(error("yaml-syntax", self._place(event), "curly quotes do not quote in YAML", remedy))
        return None if text in _NULLS else text

    def _remember(self, path: Path, key: Any, value: Any) -> None:
        marks = _mark(key), _mark(value if isinstance(value, events.ScalarEvent) and value.value else key)
        self._document.marks[path] = marks
        self._document.marks.setdefault(_folded(path), marks)

    def _sequence(self, path: Path) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self._stream), events.SequenceEndEvent):
            self._remember((*path, len(items)), event, event)
            items.append(self._value(event, (*path, len(items))))
        return items

    def _mapping(self, path: Path) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            key = self._value(event, (*path, "?"))
            if not isinstance(key, str):
                self._refuse("yaml-syntax", event, "a key must be text", "Put it in quotes.")
            if key in entries:
                message = f"the key {key} is repeated; the first is on line {self._line((*path, key))}"
                self._findings.append(error("yaml-duplicate", self._place(event), message, "Merge the two."))
            start = next(self._stream)
            self._remember((*path, key), event, start)
            value = self._value(start, (*path, key))
            bases = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                for base in bases:
                    merged = base | merged
            else:
                entries[key] = value
        return merged | entries

    def _line(self, path: Path) -> int:
        return self._document.place(*path, key=True).line


def _mark(event: Any) -> _Mark:
    return event.start_mark.line, event.start_mark.column


def _explain(document: Document, text: str, problem: YAMLError) -> Finding:
    if not isinstance(problem, MarkedYAMLError):
        line = text.count("\n", 0, getattr(problem, "position", 0))
        return error("yaml-syntax", document.at((line, 0)), "YAML allows no control characters", "Retype this line.")
    unclosed = "quoted scalar" in (problem.context or "") or "<stream end>" in problem.problem
    mark = (problem.context_mark if unclosed else None) or problem.problem_mark
    remedy = "Check the indentation, and that every bracket and quote is closed."
    if "'\\t'" in problem.problem:
        remedy = "Indent with spaces, not tabs."
    elif "cannot start any token" in problem.problem or "alias" in (problem.context or ""):
        remedy = 'Put a value that starts with @, * or % in quotes, as in "*".'
    return error("yaml-syntax", document.at((mark.line, mark.column)), f"not valid YAML: {problem.problem}", remedy)
