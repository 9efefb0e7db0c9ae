"""Text for a terminal. Colour is always written; the caller strips it where it is not wanted."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence

from gma_infra.findings import Finding, Place, Severity

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND = re.compile(r"^( *:)(:)")
_WIDTH = 110


def printable(text: str) -> str:
    """One line that cannot move the cursor, or begin a command to a CI runner."""
    return _COMMAND.sub(r"\1 \2", _CONTROL.sub(" ", text)).replace("##[", "## [")


def paint(text: str, style: str) -> str:
    return f"\x1b[{_CODES[style]}m{printable(text)}\x1b[0m"


def uncoloured(text: str) -> str:
    return re.sub(r"\x1b\[[0-9]+m", "", text)


def findings_text(findings: Iterable[Finding]) -> str:
    return "\n\n".join(map(finding_text, findings))


def finding_text(finding: Finding) -> str:
    place = finding.place
    head = paint(f"{finding.severity}[{finding.rule}]", _COLOURS[finding.severity])
    lines = [f"{head} {printable(f'{place}: ' if place else '')}{printable(finding.message)}"]
    if place and place.text.strip():
        lines += _excerpt(place)
    lines += (f"  = {printable(line)}" for line in finding.remedy.splitlines())
    return "\n".join(lines)


def _excerpt(place: Place) -> list[str]:
    column = min(max(place.column - 1, 0), len(place.text))
    start = max(0, column - _WIDTH + 30)
    before = sum(
        0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in place.text[start:column]
    )
    gutter = f"{place.line:>5} | "
    return [
        paint(gutter, "dim") + printable(place.text[start : start + _WIDTH]),
        paint("| ".rjust(len(gutter)), "dim") + " " * before + paint("^", "red"),
    ]


def table(rows: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [printable(indent + "  ".join(map(str.ljust, row, widths)).rstrip()) for row in rows]
