"""Generated code and tables, with real events."""

import re
import sys

from support.projects import ROOT, USER_INFO, run

CLIENTS = """
from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import SerializationContext
import search_indexer_events
from metadata_service_events import corp_user_corp_user_info as written
from search_indexer_events import corp_user_corp_user_info as read

registry, context = SchemaRegistryClient({"url": registry_url}), SerializationContext(written.MAE.name, "value")
encode = AvroSerializer(registry, written.MAE.schema, conf={"auto.register.schemas": False})
producer = Producer(writer)
for name in "ab":
    value = {"active": True, "email": f"{name}@example.com", "from": "ldap"}
    event = written.MetadataAuditEvent(urn=name, newValue=value)
    producer.produce(written.MAE.name, encode(event, context), name)
producer.flush()
consumer = Consumer(login | {"group.id": search_indexer_events.GROUP_PREFIX + "1", "auto.offset.reset": "earliest"})
consumer.subscribe([read.MAE.name])
print(AvroDeserializer(registry, read.MAE.schema)(consumer.poll(30).value(), context)["newValue"]["from"])
consumer.close()
"""


def test_generated_code_sends_events_that_the_recipe_loads_into_duckdb(stack):
    project = stack.project.add_field(USER_INFO, "from: optional string")
    stack.up().ok()
    out = project.path / "work"
    for service in ("metadata-service", "search-indexer"):
        project.cli("generate", "--service", service, "--stack", "local", "--out", out).ok()
    project.cli("generate", "--sql", "duckdb", "--out", out / "generated").ok()
    given = {
        "registry_url": stack.endpoints.registry_url,
        "topic": stack.topic("MAE"),
        "writer": stack.login("metadata-service"),
        "login": stack.login("search-indexer") | {"group.id": "search-indexer.sql"},
    }
    recipe = re.search(r"```python\n(from pathlib.*?)```", (ROOT / "docs/generating.md").read_text(), re.DOTALL)[1]
    said = run(sys.executable, "-c", f"globals().update({given!r})\n{CLIENTS}\n{recipe}", cwd=out).ok().out
    assert said.splitlines() == ["ldap", "[('a', 'a@example.com'), ('b', 'b@example.com')]"]
