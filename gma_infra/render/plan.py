"""A plan as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable
from itertools import groupby

from gma_infra.findings import count
from gma_infra.pdl.schema import Json
from gma_infra.plan.types import Acl, AspectPlan, Plan
from gma_infra.render.terminal import paint, printable, table


def plan_text(plan: Plan) -> str:
    lines = []
    for aspect in plan.aspects:
        state = "  retired" if aspect.retired else "  frozen" if aspect.events.frozen_version else ""
        lines.append(paint(aspect.label, "bold") + paint(f"  {aspect.events.type}{state}", "dim"))
        lines += (printable(f"  {line}") for line in aspect.events.about.lines())
        for settings, topics in groupby(aspect.topics, lambda topic: topic.settings):
            words = [count(settings.partitions, "partition"), count(settings.replication_factor, "replica")]
            words += (aspect.compatibility, *(f"{key}={value}" for key, value in settings.config.items()))
            lines.append(printable("  " + ", ".join(words)))
            lines += table([(topic.name, f"subject {topic.subject}") for topic in topics])
        lines += (*_acl_table(aspect.acls), "")
    if plan.service_acls:
        lines += (paint("Groups and transactional ids", "bold"), *_acl_table(sorted(plan.service_acls)), "")
    total = sum(len(aspect.topics) for aspect in plan.aspects)
    totals = zip((len(plan.aspects), total, total, len(plan.acls)), ("aspect", "topic", "subject", "ACL"), strict=True)
    off = len(plan.all_aspects) - len(plan.aspects)
    lines.append(", ".join(count(*each) for each in totals) + (f"; {off} more not enabled" if off else ""))
    return "\n".join(lines)


def _acl_table(acls: Iterable[Acl]) -> list[str]:
    return table([(a.principal, a.operation, f"{a.resource_type} {a.shown_name}") for a in acls])


def acl_json(acl: Acl) -> Json:
    return {
        "principal": acl.principal,
        "operation": acl.operation,
        "resourceType": acl.resource_type,
        "resourceName": acl.resource_name,
        "pattern": acl.pattern,
    }


def _aspect_json(aspect: AspectPlan) -> Json:
    found = {"address": aspect.label, "type": aspect.events.type, "version": aspect.version, "retired": aspect.retired}
    return found | aspect.events.about.by_key()


def plan_json(plan: Plan) -> str:
    """One entry a line. Schemas are JSON text already, and go in as they are."""
    topics = [(aspect, topic) for aspect in plan.aspects for topic in aspect.topics]
    sections = {
        "aspects": (json.dumps(_aspect_json(aspect)) for aspect in plan.aspects),
        "topics": (
            json.dumps(
                {
                    "name": topic.name,
                    "partitions": topic.settings.partitions,
                    "replicationFactor": topic.settings.replication_factor,
                    "config": topic.settings.config,
                }
            )
            for aspect, topic in topics
        ),
        "subjects": (
            f'{{"name": "{topic.subject}", "compatibility": "{aspect.compatibility}", "schema": {topic.event.text}}}'
            for aspect, topic in topics
        ),
        "acls": (json.dumps(acl_json(acl)) for acl in plan.acls),
    }
    return "{\n" + ",\n".join(f'"{key}": [\n' + ",\n".join(rows) + "\n]" for key, rows in sections.items()) + "\n}"
