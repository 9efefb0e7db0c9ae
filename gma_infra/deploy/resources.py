"""The Pulumi resources.

A resource's name is what it is on the cluster. Names, type tokens and parents make up its URN, so they never
change: Pulumi would create the resource anew and then delete it under its old URN.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import pulumi
import pulumi_kafka

from gma_infra.plan import manifest
from gma_infra.plan.observed import LiveSubject
from gma_infra.plan.types import Acl, AspectPlan, Topic
from gma_infra.providers import subject
from gma_infra.providers.manifest import PROPOSAL
from gma_infra.review.proposal import Proposal
from gma_infra.review.schemas import FieldChange

_MOST_FIELDS = 12


class ManifestResource(pulumi.CustomResource):
    record: pulumi.Output[str | None]

    def __init__(self, proposal: Proposal, project: Path) -> None:
        inputs = {"proposal": PROPOSAL.dump_json(proposal).decode(), "project": str(project.resolve()), "record": None}
        protect = not all(aspect.retired for aspect in proposal.aspects)
        super().__init__(manifest.TYPE, manifest.NAME, inputs, pulumi.ResourceOptions(protect=protect))


class AspectComponent(pulumi.ComponentResource):
    """One version of an aspect: three subjects, three topics and those topics' ACLs."""

    def __init__(self, aspect: AspectPlan) -> None:
        super().__init__("gma:index:Aspect", aspect.key)
        self.aspect = aspect

    def subject(self, topic: Topic, live: LiveSubject | None, fields: Sequence[FieldChange]) -> pulumi.Resource:
        seen: dict[str, object] = {}
        if live and not live.is_current:  # the preview then shows these inputs, in place of two walls of JSON
            seen["supersedes"] = live.latest.number
            for field in fields[:_MOST_FIELDS]:
                key = f"{field.kind} {field.path}"
                seen[key] = f"{seen[key]}; {field.detail}" if key in seen else field.detail
            seen |= {"more fields": str(len(fields) - _MOST_FIELDS)} if len(fields) > _MOST_FIELDS else {}
        inputs = {"name": topic.subject, "schema": topic.event.text, "compatibility": self.aspect.compatibility, **seen}
        options = pulumi.ResourceOptions(parent=self, protect=not self.aspect.retired)
        return pulumi.CustomResource(subject.TYPE, topic.subject, inputs, options)

    def topic(self, topic: Topic, is_live: bool, hands_off: bool) -> pulumi.Resource:
        """Importing a live topic is harmless if the state has it, and forbids the engine ever to replace it."""
        return pulumi_kafka.Topic(
            topic.name,
            name=topic.name,
            partitions=topic.settings.partitions,
            replication_factor=topic.settings.replication_factor,
            config=dict(topic.settings.config) or None,
            opts=pulumi.ResourceOptions(
                parent=self,
                protect=not self.aspect.retired,
                import_=topic.name if is_live else None,
                ignore_changes=["config", "partitions", "replicationFactor"] if hands_off else None,
            ),
        )


def acl_resource(acl: Acl, parent: AspectComponent | None = None) -> pulumi.Resource:
    return pulumi_kafka.Acl(
        acl.id,
        acl_principal=acl.principal,
        acl_host=acl.host,
        acl_operation=acl.operation,
        acl_permission_type=acl.permission,
        acl_resource_type=acl.resource_type,
        acl_resource_name=acl.resource_name,
        resource_pattern_type_filter=acl.pattern,
        opts=pulumi.ResourceOptions(parent=parent),
    )
