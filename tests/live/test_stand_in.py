"""The stand-in `kafka` plugin must be as dangerous as the official one, or the other tests prove nothing."""

import pytest

from gma_infra.live.cluster import binding, new_topic
from gma_infra.plan.types import Acl, TopicSettings

PROGRAM = """
import pulumi, pulumi_kafka
pulumi_kafka.Topic("t", name={name!r}, replication_factor=1, **{arguments!r})
"""


@pytest.fixture
def declare(stack):
    def declare(acl="", **arguments):
        stack.project.write("__main__.py", PROGRAM.format(name=stack.prefix + "t", arguments=arguments) + acl)
        return stack.up()

    return declare


def test_it_fails_on_an_existing_topic_and_erases_config_on_import(stack, declare):
    name = stack.prefix + "t"
    stack.cluster.admin.create_topics([new_topic(name, TopicSettings(2, 1, {"retention.ms": "-1"}))])[name].result()
    failure = declare(partitions=2)
    assert failure.code and "already exists" in failure.text
    stack.project.edit(
        "__main__.py", "replication_factor=1", f"replication_factor=1, opts=pulumi.ResourceOptions(import_={name!r})"
    )
    stack.up().ok()
    assert stack.topics()[name][1:] == (2, {})


def test_fewer_partitions_replace_a_topic_and_a_create_adopts_an_acl(stack, declare):
    name, acl = stack.prefix + "t", Acl(f"User:{stack.prefix}s", "Read", "Group", "g")
    [created] = stack.cluster.admin.create_acls([binding(acl)]).values()
    created.result()
    fields = "acl_host='*', acl_operation='Read', acl_permission_type='Allow', acl_resource_type='Group'"
    declare(
        f"pulumi_kafka.Acl('a', acl_principal={acl.principal!r}, acl_resource_name='g', {fields})", partitions=2
    ).ok()
    state = {resource["id"]: resource["outputs"] for resource in stack.state() if resource["type"].startswith("kafka:")}
    assert state[name] == {"id": name, "name": name, "partitions": 2, "replicationFactor": 1, "config": None}
    assert state[f"{acl.principal}|*|Read|Allow|Group|g|Literal"]["resourcePatternTypeFilter"] == "Literal"
    stack.send(name)
    before = stack.topics()[name][0]
    declare(partitions=1).ok()
    assert stack.topics()[name][0] != before
    assert (stack.records(name), stack.acls()) == ([], set())
