"""The main job, on the real engine."""

import json

from support.projects import USER_INFO
from support.stacks import LINEAGE, Stack

from gma_infra.plan.types import Acl


def test_up_makes_what_plan_lists_and_then_has_nothing_to_do(stack):
    stack.pulumi("up", "--yes").ok()
    plan = stack.project.plan("--stack", "local")
    assert {name: held[1:] for name, held in stack.topics().items()} == {
        topic["name"]: (topic["partitions"], topic["config"]) for topic in plan["topics"]
    }
    assert stack.acls() == {Acl(*acl.values()) for acl in plan["acls"]}
    for subject in plan["subjects"]:
        assert json.loads(stack.schema(subject["name"].removesuffix("-value"))) == subject["schema"]
        assert stack.registry.get(f"/config/{subject['name']}").json() == {"compatibilityLevel": "BACKWARD"}
    protected = [resource["type"] for resource in stack.state() if resource.get("protect")]
    assert sorted(protected) == ["gma:index:Manifest", *["gma:index:Subject"] * 9, *["kafka:index/topic:Topic"] * 9]
    assert stack.changes() == set()
    stack.pulumi("refresh", "--yes", "--skip-preview", "--expect-no-changes").ok()
    assert stack.changes() == set()


def test_an_optional_field_touches_three_subjects_and_the_manifest(deployed):
    stack = deployed
    topics, acls, versions = stack.holdings()
    stack.project.add_field(USER_INFO, "team: optional string").commit()
    assert stack.changes() == {("update", name) for name in ["manifest", *(f"{t}-value" for t in stack.three())]}
    stack.up().ok()
    assert stack.holdings() == (topics, acls, versions | {topic: [1, 2] for topic in stack.three()})
    stack.project.commit()  # a later commit alone moves nothing
    assert stack.changes() == set()


def test_two_stacks_live_side_by_side(deployed):
    first, project = deployed, deployed.project
    before = first.holdings()
    second = Stack(project, first.endpoints, "second")
    second.set("gma:partitions", 2)
    # Pulumi sorts these keys, which would let the glob lose.
    aspects = {"Dataset.UpstreamLineage": {"config": {"retention.ms": 1}}, "*": {"config": {"retention.ms": 60000}}}
    second.set("gma:aspects", aspects)
    second.up().ok()
    assert first.holdings() == before
    assert first.topics()[first.topic("MAE", LINEAGE)][1:] == (1, {"retention.ms": "2592000000"})
    assert second.topics()[second.topic("MAE", LINEAGE)][1:] == (2, {"retention.ms": "60000"})
    assert len(second.acls()) == len(first.acls()) == 22
    assert first.changes() == second.changes() == set()


def test_bad_input_fails_pulumi_with_the_commands_message(stack):
    stack.project.edit(USER_INFO, "active: boolean", "active: bolean")
    stack.set("gma:partitons", 3)
    said = stack.project.cli("check").failed(2).err
    failure = stack.up().failed(None, "Did you mean boolean?", "Did you mean gma:partitions?")
    assert [line for line in said.splitlines() if line.strip() not in failure.text] == []
    assert stack.holdings() == ({}, set(), {})
