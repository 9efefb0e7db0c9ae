"""Walks two schemas side by side, each pair of types once, without using Python's stack."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

from gma_infra.avro.nodes import Node

T = TypeVar("T")
Pair = tuple[Node, Node]
Step = Generator[Pair, Sequence[T], Sequence[T]]  # yields the pairs whose results it needs


def walk(step: Callable[[Node, Node], Step[T]], first: Node, second: Node) -> Sequence[T]:
    """A pair that is met again inside itself gives nothing there; its outer visit answers for it."""
    results: dict[Pair, Sequence[T]] = {(first, second): ()}
    pending = [((first, second), step(first, second))]
    answer: Sequence[T] | None = None
    while pending:
        pair, steps = pending[-1]
        try:
            wanted = next(steps) if answer is None else steps.send(answer)
        except StopIteration as end:
            answer = results[pair] = end.value
            pending.pop()
        else:
            answer = results.get(wanted)
            if answer is None:
                results[wanted] = ()
                pending.append((wanted, step(*wanted)))
    return results[first, second]
