"""A PDL file as tokens. Positions are token numbers, turned into lines only when asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from gma_infra.findings import Finding, Place, error

# A comment or string that never closes runs to the end of the file, so no text is scanned twice.
# Groups are atomic rather than possessive, which Python before 3.11.5 gets wrong.
_TOKEN = re.compile(
    r"""
    (?> (?: [ \t\r\n\f,]++ | //[^\n]*+ | /\*\*/(?!.*?\*/) | /\*(?!\*).*?\*/ )* )
    ( [A-Za-z_][A-Za-z0-9_-]*+
    | [{}\[\]:=@.]
    | /\*\*.*?\*/
    | /\*.*+
    | "[^"\\]*+(?>(?:\\.[^"\\]*+)*)"?
    | -?[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE]\+[0-9]+)
    | [A-Za-z0-9_-]++
    | `[^`\n]*+`
    | [\u201c\u201d\u2018\u2019'][^\u201c\u201d\u2018\u2019'"\n]*+[\u201c\u201d\u2018\u2019'"]?
    | .
    | \Z )
    """,
    re.VERBOSE | re.DOTALL,
)


class Source:
    """One file. `relative` is its path below its model folder; `path` is what messages show."""

    def __init__(self, path: str, relative: str, text: str) -> None:
        self.path = path
        self.relative = relative
        self.text = text

    def tokens(self) -> list[str]:
        """Every token, ending with at least one empty string."""
        return _TOKEN.findall(self.text)

    @cached_property
    def _offsets(self) -> list[int]:
        return [match.start(1) for match in _TOKEN.finditer(self.text)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, token: int) -> Place:
        offset = min(self._offsets[min(token, len(self._offsets) - 1)], len(self.text.rstrip()))
        line = bisect_right(self._line_starts, offset)
        start = self._line_starts[line - 1]
        text = self.text[start : start + 1000].partition("\n")[0].rstrip("\r")
        return Place(self.path, line, offset - start + 1, text)

    def error(self, rule: str, token: int, message: str, remedy: str) -> Finding:
        return error(rule, self.place(token), message, remedy)
