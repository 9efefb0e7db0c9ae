"""The part of a plan that one service uses."""

from __future__ import annotations

from gma_infra.findings import BadInput, error, listing, suggestion
from gma_infra.plan.types import AspectPlan, Plan, Service, Topic
from gma_infra.project.settings import ROLES

Usage = list[tuple[AspectPlan, list[Topic]]]


def service_named(plan: Plan, name: str) -> Service:
    for service in plan.services:
        if service.name.lower() == name.lower():
            return service
    names = [service.name for service in plan.services]
    remedy = suggestion(name, names, f"The services here are {listing(names, 10) or 'none'}.")
    raise BadInput(error("unknown-service", None, f"there is no service {name}", remedy))


def usage(plan: Plan, service: Service | None) -> Usage:
    """The topics that a service reads or writes, by aspect. Without a service, all."""
    found = []
    for aspect in plan.aspects:
        kinds = {kind for grant in aspect.grants if grant.service == service for _, kind in ROLES[grant.role]}
        if topics := [topic for topic in aspect.topics if service is None or topic.event.kind in kinds]:
            found.append((aspect, topics))
    return found
