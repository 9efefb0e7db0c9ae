"""Sends one event through the example's topics as its services, and tries the same as a stranger.

Run by `make demo`, once the stack is up.
"""

import sys
import time
import uuid
from pathlib import Path

from confluent_kafka import Consumer, KafkaError, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from gma_infra.sandbox.environment import FOLDER
from gma_infra.sandbox.servers import Servers

TOPIC = "MCE_CorpUser_CorpUserInfo"
NEXT = """
The sandbox is still running. Next, after `source .venv/bin/activate`:

  gma-infra plan                        every topic, subject and ACL
  gma-infra diff HEAD                   review a change, such as a new field in
                                        models/com/linkedin/identity/CorpUserInfo.pdl
  gma-infra sandbox run -- pulumi up    deploy it
  gma-infra sandbox down                stop the servers"""

sandbox = Servers(Path(FOLDER).resolve()).endpoints()
registry = SchemaRegistryClient({"url": sandbox.registry_url})
context = SerializationContext(TOPIC, MessageField.VALUE)


def send(service: str, urn: str) -> KafkaError | None:
    schema = registry.get_latest_version(f"{TOPIC}-value").schema.schema_str
    serialize = AvroSerializer(registry, schema, conf={"auto.register.schemas": False})
    event = {"urn": urn, "proposedValue": {"active": True, "email": "someone@example.com"}}
    outcomes: list[KafkaError | None] = []
    producer = Producer(sandbox.login(service) | {"message.timeout.ms": 30_000, "log_level": 0})
    producer.produce(TOPIC, serialize(event, context), urn, on_delivery=lambda error, _: outcomes.append(error))
    producer.flush()
    return outcomes[0]


def receive(service: str, urn: str) -> object:
    consumer = Consumer(sandbox.login(service) | {"group.id": service, "auto.offset.reset": "earliest"})
    consumer.subscribe([TOPIC])
    deadline = time.monotonic() + 60
    try:
        while time.monotonic() < deadline:
            message = consumer.poll(1)
            if message and not message.error() and message.key() == urn.encode():
                return AvroDeserializer(registry)(message.value(), context)
    finally:
        consumer.close()
    sys.exit(f"{service} received nothing")


urn = f"urn:li:corpuser:demo-{uuid.uuid4().hex[:6]}"
if failure := send("ldap-ingestion", urn):
    sys.exit(f"ldap-ingestion could not send: {failure.str()}")
print(f"\nldap-ingestion produces CorpUser.CorpUserInfo, and sent {urn} to {TOPIC}.")
print(f"metadata-service serves it, and read:\n  {receive('metadata-service', urn)}")
denial = send("marketing-export", urn)
if not denial or denial.code() != KafkaError.TOPIC_AUTHORIZATION_FAILED:
    sys.exit(f"marketing-export should have been denied, and got: {denial}")
print(f"marketing-export has no service file, and was denied:\n  {denial.str()}")
print(NEXT)
