"""The registry's seven compatibility levels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from gma_infra.avro.compatibility import Incompatibility, Locate, incompatibilities
from gma_infra.pdl.schema import Json

BACKWARD = "BACKWARD"  # the new schema reads old data
FORWARD = "FORWARD"  # old schemas read new data
LEVELS = ("BACKWARD", "BACKWARD_TRANSITIVE", "FORWARD", "FORWARD_TRANSITIVE", "FULL", "FULL_TRANSITIVE", "NONE")


@dataclass(frozen=True)
class Violation:
    direction: str
    against: int  # an index into the history
    fault: Incompatibility


def directions(level: str) -> tuple[str, ...]:
    return {BACKWARD: (BACKWARD,), FORWARD: (FORWARD,), "FULL": (BACKWARD, FORWARD), "NONE": ()}[level.split("_")[0]]


def is_transitive(level: str) -> bool:
    return level.endswith("_TRANSITIVE")


def is_looser(level: str, than: str) -> bool:
    """Whether `level` lets through something that `than` stops."""
    return not set(directions(than)) <= set(directions(level)) or (is_transitive(than) and not is_transitive(level))


def violations(level: str, schema: Json, history: Sequence[Json], locate: Locate | None = None) -> list[Violation]:
    """Why a registry at this level would refuse `schema` after `history`, which lists the oldest first."""
    newest_first = list(reversed(range(len(history))))
    return [
        Violation(direction, index, fault)
        for index in (newest_first if is_transitive(level) else newest_first[:1])
        for direction in directions(level)
        for pair in [(schema, history[index]) if direction == BACKWARD else (history[index], schema)]
        for fault in incompatibilities(*pair, locate)
    ]
