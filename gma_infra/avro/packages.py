"""The `package` that each type has by the time Pegasus translates it."""

from __future__ import annotations

from gma_infra.pdl.schema import Named, Record, dependencies


def inherited_packages(root: Record) -> dict[Named, str]:
    """Pegasus first prints the schema as one file, where a type without a package takes that of the type around it."""
    packages: dict[Named, str] = {}
    pending: list[tuple[Named, str]] = [(root, "")]
    while pending:
        named, around = pending.pop()
        if named not in packages:
            packages[named] = named.package or around
            pending += ((inner, packages[named]) for inner in reversed(dependencies(named)))
    return packages
