"""Reads folders of PDL."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from gma_infra.findings import BadInput, Finding
from gma_infra.pdl.parser import parse
from gma_infra.pdl.schema import Module, Named
from gma_infra.pdl.source import Source
from gma_infra.workspace.tree import Tree


def read_modules(tree: Tree, folder: str, files: Iterable[str], keep_cr: bool = False) -> Iterator[Module]:
    """Pegasus keeps a CR in a doc. A project drops it, so that a checkout's line endings change no schema."""
    for relative in files:
        if relative.lower().endswith(".pdl"):
            path = f"{folder}/{relative}"
            try:
                text = tree.text(path) or ""
            except BadInput as failure:
                yield Module(Source(tree.shown(path), relative, ""), findings=failure.findings)
            else:
                yield parse(Source(tree.shown(path), relative, text if keep_cr else re.sub("\r\n?", "\n", text)))


def repeated_types(modules: Iterable[Module]) -> dict[Module, Finding]:
    """Files that declare the same name as an earlier one."""
    first: dict[str, Named] = {}
    repeats = {}
    for module in modules:
        if isinstance(top := module.top, Named) and first.setdefault(top.full_name, top) is not top:
            message = f"{top.full_name} is declared both at {top.place} and at {first[top.full_name].place}"
            repeats[module] = top.error("name-clash", message, "Remove or rename one.")
    return repeats
