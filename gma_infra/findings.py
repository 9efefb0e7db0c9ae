"""The one type in which every problem, refusal and warning is reported."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, order=True)
class Place:
    """A position in a file. Lines and columns count from 1; 0 means the whole file."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    place: Place | None
    message: str
    remedy: str = ""


def error(rule: str, place: Place | None, message: str, remedy: str) -> Finding:
    return Finding(rule, Severity.ERROR, place, message, remedy)


def warning(rule: str, place: Place | None, message: str, remedy: str) -> Finding:
    return Finding(rule, Severity.WARNING, place, message, remedy)


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Each finding once, the gravest first and then by position."""
    rank = list(Severity).index
    return sorted(dict.fromkeys(findings), key=lambda f: (rank(f.severity), f.place or Place("")))


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The valid spelling closest to `word`, ignoring case."""
    from difflib import get_close_matches  # needed only on the way to an error

    folded = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word[:300].lower(), folded, n=1, cutoff=cutoff)
    return folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str], otherwise: str) -> str:
    match = nearest(word, choices)
    return f"Did you mean {match}?" if match else otherwise


def listing(names: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Failure(Exception):
    """Stops a command with its findings and an exit code, never a traceback."""

    exit_code: int

    def __init__(self, *findings: Finding) -> None:
        self.findings = in_order(findings)
        super().__init__("\n".join(finding.message for finding in self.findings))


class Blocked(Failure):
    exit_code = 1


class BadInput(Failure):
    exit_code = 2


class Unreachable(Failure):
    exit_code = 3
