"""Events as files: PDL as Pegasus lays it out, and Avro as it is registered."""

from __future__ import annotations

from collections.abc import Iterable

from gma_infra.aspects.aspect import Event
from gma_infra.aspects.events import BUILT_IN
from gma_infra.pdl.schema import Module
from gma_infra.plan.types import AspectPlan, Plan


def event_files(plan: Plan) -> dict[str, str]:
    """Every event, with the support types that the models lack, so that the two together compile."""
    events = [(aspect, topic.event) for aspect in plan.aspects for topic in aspect.topics]
    files = {avro_path(aspect, event): event.text + "\n" for aspect, event in events}
    modules = [event.module for _, event in events if event.module]
    support = [m for m in plan.project.origins.models.closure(modules) if m.source.path.startswith(BUILT_IN)]
    return files | pdl_files([*modules, *support])


def avro_path(aspect: AspectPlan, event: Event) -> str:
    """Frozen versions share their records' names with the current one, so they get folders of their own."""
    return f"{event.name.replace('.', '/')}.avsc" if event.module else f"frozen/{aspect.key}/{event.kind}.avsc"


def pdl_files(modules: Iterable[Module]) -> dict[str, str]:
    return {module.source.relative: module.source.text for module in modules}
