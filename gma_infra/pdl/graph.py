"""Cycles in a dependency graph, found without recursion so that no chain of files is too long."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def components(nodes: Iterable[T], edges: Callable[[T], Iterable[T]]) -> Iterator[list[T]]:
    """Tarjan's strongly connected components, each after all those that it depends on."""
    order: dict[T, int] = {}
    low: dict[T, int] = {}  # only for nodes whose component is still open
    open_nodes: list[T] = []
    path: list[tuple[T, Iterator[T], int]] = []

    def enter(node: T) -> None:
        order[node] = low[node] = len(order)
        path.append((node, iter(edges(node)), len(open_nodes)))
        open_nodes.append(node)

    for root in nodes:
        if root not in order:
            enter(root)
        while path:
            node, remaining, position = path[-1]
            for target in remaining:
                if target not in order:
                    enter(target)
                    break
                if target in low:
                    low[node] = min(low[node], order[target])
            else:
                path.pop()
                if low[node] < order[node]:
                    parent = path[-1][0]
                    low[parent] = min(low[parent], low[node])
                    continue
                component = open_nodes[position:]
                del open_nodes[position:]
                for member in component:
                    del low[member]
                yield component
