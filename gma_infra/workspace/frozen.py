"""Frozen schemas: `frozen/Entity.Aspect@N/` holds aspect.yaml and the three events' Avro. Users store these."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping

from gma_infra.aspects.aspect import About, Event, EventSet
from gma_infra.avro.nodes import read_schema
from gma_infra.avro.translate import schema_text
from gma_infra.findings import BadInput, Finding, Place, error
from gma_infra.pdl.limits import MAX_SCHEMA_TEXT
from gma_infra.project.settings import KINDS
from gma_infra.project.shape import Shape
from gma_infra.workspace.files import find_yaml, read_declared
from gma_infra.workspace.tree import Tree

FORMAT = 1
_RESTORE = "Restore it from git: `gma-infra bump` and `freeze` write this folder."


class _Header(Shape):
    format: int
    type: str


def frozen_files(events: EventSet, version: int) -> dict[str, str]:
    folder = f"frozen/{events.address}@{version}"
    header = f"# The schemas of this version, as they were deployed. Do not edit them.\nformat: {FORMAT}\n"
    schemas = {f"{folder}/{event.kind}.avsc": event.text + "\n" for event in events.events}
    return schemas | {f"{folder}/aspect.yaml": f"{header}type: {json.dumps(events.type)}\n"}


def read_frozen(tree: Tree, models: Mapping[str, EventSet], findings: list[Finding]) -> Iterator[EventSet]:
    spellings = {address.lower(): address for address in models}
    for name in dict.fromkeys(path.partition("/")[0] for path in tree.files("frozen") or () if "/" in path):
        folder = f"frozen/{name}"
        try:
            parts = re.fullmatch(r"([A-Za-z_]\w*\.[A-Za-z_]\w*)@([1-9]\d{0,8})", name, re.ASCII)
            path = find_yaml(tree, f"{folder}/aspect")
            if not parts or not path:
                raise _damaged(tree, folder, "this is no folder Entity.Aspect@N with an aspect.yaml")
            if header := read_declared(_Header, tree, path, findings):
                if header.settings.format != FORMAT:
                    message = f"this was frozen in format {header.settings.format}, and this release reads {FORMAT}"
                    raise BadInput(error("frozen", header.place("format"), message, "Upgrade gma-infra."))
                events = tuple(_event(tree, f"{folder}/{kind}.avsc", kind) for kind in KINDS)
                model = models.get(spellings.get(parts[1].lower(), ""))
                about = model.about if model else About()
                yield EventSet(parts[1], header.settings.type, events, header.place("type"), about, int(parts[2]))
        except BadInput as failure:
            findings += failure.findings


def _event(tree: Tree, path: str, kind: str) -> Event:
    text = tree.text(path, MAX_SCHEMA_TEXT)
    if text is None:
        raise _damaged(tree, path, "this schema is missing")
    try:
        schema = json.loads(text)
        return Event(kind, read_schema(schema).full_name, schema_text(schema))  # an editor may have laid it out anew
    except (ValueError, RecursionError) as problem:
        raise _damaged(tree, path, f"this schema is damaged: {problem}", getattr(problem, "lineno", 0)) from None


def _damaged(tree: Tree, path: str, message: str, line: int = 0) -> BadInput:
    return BadInput(error("frozen", Place(tree.shown(path), line), message, _RESTORE))
