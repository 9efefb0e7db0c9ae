"""Real clients, logged in as the example's services."""

import pytest
from confluent_kafka import KafkaException, Producer, admin
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from support.projects import KINDS, Project
from support.stacks import CHART, LINEAGE, USER, Stack, receive, send

from gma_infra.live.cluster import binding
from gma_infra.plan.types import Acl

ASPECTS = (USER, CHART, LINEAGE)
DENIED = "TOPIC_AUTHORIZATION_FAILED"
RIGHTS = {  # service -> what it may write, what it may read, its group
    "ldap-ingestion": ({("MCE", USER)}, set(), None),
    "lineage-crawler": ({("MCE", CHART), ("MCE", LINEAGE)}, set(), None),
    "metadata-service": (
        {(kind, aspect) for kind in ("MAE", "FMCE") for aspect in ASPECTS},
        {("MCE", aspect) for aspect in ASPECTS},
        "metadata-service",
    ),
    "search-indexer": (set(), {("MAE", aspect) for aspect in ASPECTS}, "search-indexer.rebuild-7"),
    "failure-alerts": (set(), {("FMCE", aspect) for aspect in ASPECTS}, "failure-alerts"),
    "stranger": (set(), set(), None),
}
EVERY_TOPIC = [(kind, aspect) for kind in KINDS for aspect in ASPECTS]


@pytest.fixture(scope="module")
def stack(tmp_path_factory, servers):
    stack = Stack(Project.example(tmp_path_factory.mktemp("clients")), servers.up()[0])
    stack.up().ok()
    for topic in EVERY_TOPIC:
        stack.send(stack.topic(*topic))
    # Lend each service a group, so that only the topic's ACLs can stop a read.
    probes = [binding(Acl(f"User:{stack.prefix}{service}", "Read", "Group", f"probe-{service}")) for service in RIGHTS]
    for created in stack.cluster.admin.create_acls(probes).values():
        created.result()
    return stack


def denial(futures):
    [future] = futures.values()
    return future.exception().args[0].name()


@pytest.mark.parametrize("service", RIGHTS)
def test_a_service_writes_and_reads_what_it_declared_and_nothing_else(stack, service):
    writes, reads, group = RIGHTS[service]
    login = stack.login(service)
    for topic in EVERY_TOPIC:
        name = stack.topic(*topic)
        producer = Producer(login | {"enable.idempotence": topic in writes, "message.timeout.ms": 20_000})
        assert send(producer, name, b"x") == (None if topic in writes else DENIED), topic
        if topic in reads:
            assert isinstance(receive(login, name, group), bytes), topic
        else:
            assert receive(login, name, f"probe-{service}") == DENIED, topic


@pytest.mark.parametrize("service", RIGHTS)
def test_other_groups_and_operations_are_denied(stack, service):
    client = admin.AdminClient(stack.login(service))
    own = RIGHTS[service][2]
    for group in {"search-indexer", "failure-alerts-2", "ldap-ingestion", *(r[2] for r in RIGHTS.values())} - {
        own,
        None,
    }:
        assert denial(client.describe_consumer_groups([group])) == "GROUP_AUTHORIZATION_FAILED", group
    assert denial(client.create_topics([admin.NewTopic(stack.prefix + "new", 1)])) == DENIED
    for topic in (stack.topic(*each) for each in EVERY_TOPIC):
        resource = admin.ConfigResource("topic", topic)
        assert denial(client.delete_topics([topic])) == DENIED
        assert denial(client.create_partitions([admin.NewPartitions(topic, 9)])) == DENIED
        assert denial(client.describe_configs([resource])) == DENIED


def test_reading_in_another_services_group_is_denied(stack):
    login = stack.login("search-indexer")
    assert receive(login, stack.topic("MAE"), "metadata-service") == "GROUP_AUTHORIZATION_FAILED"


def test_a_transaction_commits_only_under_the_declared_prefix(stack):
    producer = Producer(stack.login("lineage-crawler") | {"transactional.id": "lineage-crawler.0"})
    producer.init_transactions(30)
    producer.begin_transaction()
    for aspect in (CHART, LINEAGE):
        producer.produce(stack.topic("MCE", aspect), b"in a transaction")
    producer.commit_transaction(30)
    assert b"in a transaction" in stack.records(stack.topic("MCE", CHART))
    for service, id_ in (("lineage-crawler", "other.0"), ("ldap-ingestion", "lineage-crawler.1")):
        with pytest.raises(KafkaException, match="TRANSACTIONAL_ID_AUTHORIZATION_FAILED"):
            Producer(stack.login(service) | {"transactional.id": id_}).init_transactions(30)


def test_generated_schemas_are_found_with_auto_registration_off(stack, tmp_path):
    stack.project.cli("generate", "--out", tmp_path).ok()
    registry = SchemaRegistryClient({"url": stack.endpoints.registry_url})
    info = {"active": True, "email": "a@example.com"}
    proposal = {"urn": "urn:li:corpuser:a", "proposedValue": info}
    for kind, record, service, event in (
        ("MCE", "MetadataChangeEvent", "ldap-ingestion", proposal),
        ("MAE", "MetadataAuditEvent", "metadata-service", {"urn": "urn:li:corpuser:a", "newValue": info}),
        ("FMCE", "FailedMetadataChangeEvent", "metadata-service", {"metadataChangeEvent": proposal, "error": "no"}),
    ):
        schema = (tmp_path / f"com/linkedin/mxe/corpUser/corpUserInfo/{record}.avsc").read_text()
        context = SerializationContext(stack.topic(kind), MessageField.VALUE)
        serialize = AvroSerializer(registry, schema, conf={"auto.register.schemas": False})
        stack.send(stack.topic(kind), serialize(event, context), service, {"enable.idempotence": True})
        assert "a@example.com" in str(AvroDeserializer(registry)(stack.records(stack.topic(kind))[-1], context))
        assert stack.versions(stack.topic(kind)) == [1]
