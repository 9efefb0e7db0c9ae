"""Puts a project and a stack together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gma_infra.findings import BadInput, Finding, error
from gma_infra.plan.addresses import Catalog, Selector
from gma_infra.plan.checks import check_config, check_names
from gma_infra.plan.grants import Grants
from gma_infra.plan.topics import number_versions, plan_topics
from gma_infra.plan.types import AspectPlan, Plan, Project
from gma_infra.project.stack import Stack


def build_plan(project: Project, stack: Stack, findings: list[Finding]) -> Plan:
    """The plan may be acted on only if `findings` gains no error."""
    versions = number_versions(project, findings)
    catalog = Catalog(versions, project.elsewhere, project.unreadable, project.is_whole)
    aspects = plan_topics(project, stack, versions, catalog, findings)
    grants = Grants(project, stack, aspects, catalog, findings)
    planned = tuple(
        replace(aspect, grants=tuple(grants.of_aspect[version]), access=grants.access.get(version))
        for version, aspect in aspects.items()
    )
    findings += check_names(planned)
    findings += check_config(planned)
    return Plan(project, stack, planned, tuple(grants.services), grants.service_acls)


def oversized(plan: Plan, aspects: Iterable[AspectPlan]) -> Iterator[Finding]:
    """Schemas past `maxSchemaBytes`. A review blocks on these; to every other command they are bad input."""
    limit = plan.project.config.settings.max_schema_bytes
    for aspect in aspects:
        if aspect.schema_bytes > limit:
            message = f"{aspect.label}'s largest schema has {aspect.schema_bytes:,} bytes; maxSchemaBytes is {limit:,}"
            remedy = "Split the aspect, or raise maxSchemaBytes if the registry takes more."
            yield error("schema-size", aspect.events.place, message, remedy)


def select(plan: Plan, address: str) -> list[AspectPlan]:
    """The aspects that an address on a command line means. Raises BadInput if there is none."""
    aspects = {(aspect.address, aspect.version): aspect for aspect in plan.all_aspects}
    findings: list[Finding] = []
    found = [aspects[version] for version in Catalog(aspects).require(Selector.parse(address), None, findings)]
    if findings:
        raise BadInput(*findings)
    return [aspect for aspect in found if not aspect.retired] or found
