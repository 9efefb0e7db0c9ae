"""An AsyncAPI 3 document: a channel and a message for each topic, and each service's operations."""

from __future__ import annotations

import hashlib
import json

from gma_infra.pdl.schema import Json
from gma_infra.plan.types import AspectPlan, Service, Topic
from gma_infra.plan.usage import Usage
from gma_infra.project.settings import ROLES
from gma_infra.render.markdown import literal
from gma_infra.render.names import Names, plain

_AVRO = "application/vnd.apache.avro+json;version=1.9.0"


def asyncapi_files(usage: Usage, only: Service | None) -> dict[str, str]:
    channels, messages, operations = {}, {}, {}
    ids = Names()
    for aspect, topics in usage:
        for topic in topics:
            channels[topic.name], messages[topic.name] = _channel(aspect, topic), _message(aspect, topic)
        uses = ((g.service, *right) for g in aspect.grants if only in (None, g.service) for right in ROLES[g.role])
        for service, operation, kind in dict.fromkeys(uses):
            action, topic = "send" if operation == "Write" else "receive", aspect.topic(kind)
            operations[ids.claim(f"{plain(service.name)}.{action}.{topic.name}")] = _operation(service, action, topic)
    content = {"channels": channels, "operations": operations, "components": {"messages": messages}}
    version = hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]  # it changes exactly when the content does
    info = {"title": only.name if only else "Metadata events", "version": version}
    document = {"asyncapi": "3.0.0", "info": info, "defaultContentType": "application/octet-stream", **content}
    return {"asyncapi.json": json.dumps(document, indent=1) + "\n"}


def _channel(aspect: AspectPlan, topic: Topic) -> Json:
    about, settings = aspect.events.about, topic.settings
    return {
        "address": topic.name,
        "title": f"{topic.event.kind} of {aspect.label}",
        **({"description": literal(about.description)} if about.description else {}),
        "tags": [{"name": tag} for tag in about.tags],
        "messages": {"event": {"$ref": f"#/components/messages/{topic.name}"}},
        "bindings": {"kafka": {"partitions": settings.partitions, "replicas": settings.replication_factor}},
        "x-gma": {"address": aspect.label, "config": settings.config, **about.by_key()},
    }


def _message(aspect: AspectPlan, topic: Topic) -> Json:
    kafka = {
        "key": {"type": "string", "description": "The entity's URN."},
        "schemaIdLocation": "payload",
        "schemaIdPayloadEncoding": "confluent",
        "schemaLookupStrategy": "TopicNameStrategy",
    }
    return {
        "name": topic.event.name,
        "payload": {"schemaFormat": _AVRO, "schema": topic.event.schema},
        "bindings": {"kafka": kafka},
        "x-gma": {"subject": topic.subject, "compatibility": aspect.compatibility},
    }


def _operation(service: Service, action: str, topic: Topic) -> Json:
    operation: dict[str, Json] = {
        "action": action,
        "channel": {"$ref": f"#/channels/{topic.name}"},
        "messages": [{"$ref": f"#/channels/{topic.name}/messages/event"}],
        "tags": [{"name": service.name}],
        "x-gma": {"service": service.name, "owner": service.owner, "principal": service.principal},
    }
    if action == "receive":
        group = {"x-prefix": service.group} if service.group_is_prefix else {"enum": [service.group]}
        operation["bindings"] = {"kafka": {"groupId": {"type": "string", **group}}}
    return operation
