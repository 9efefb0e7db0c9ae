"""Events as files: PDL as Pegasus lays it out, and Avro as it is registered."""

from __future__ import annotations

from gma_infra.aspects.events import BUILT_IN
from gma_infra.pdl.schema import Module
from gma_infra.plan.types import Plan
from gma_infra.plan.usage import Usage


def event_files(plan: Plan, usage: Usage) -> dict[str, str]:
    """Every event, with the support types that the models lack, so that the two together compile."""
    events = set(_event_modules(usage))
    modules = [m for m in _needed(plan, usage) if m in events or m.source.path.startswith(BUILT_IN)]
    return _avro(usage, "") | {module.source.relative: module.source.text for module in modules}


def gradle_files(plan: Plan, usage: Usage) -> dict[str, str]:
    """A source set for Pegasus's Gradle plugin: these events, and every model that they need."""
    pdl = {f"src/main/pegasus/{module.source.relative}": module.source.text for module in _needed(plan, usage)}
    return pdl | _avro(usage, "src/main/avro/")


def _event_modules(usage: Usage) -> list[Module]:
    return [topic.event.module for _, topics in usage for topic in topics if topic.event.module]


def _needed(plan: Plan, usage: Usage) -> list[Module]:
    return plan.project.origins.models.closure(_event_modules(usage))


def _avro(usage: Usage, folder: str) -> dict[str, str]:
    """Frozen versions share their records' names with the current one, so they get folders of their own."""
    files = {}
    for aspect, topics in usage:
        for event in (topic.event for topic in topics):
            name = event.name.replace(".", "/") if event.module else f"frozen/{aspect.key}/{event.kind}"
            files[f"{folder}{name}.avsc"] = event.text + "\n"
    return files
