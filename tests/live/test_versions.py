"""Status, refresh, reverts and a whole breaking change."""

import json
import shutil
from pathlib import Path

from confluent_kafka import admin
from support.projects import USER_INFO
from support.stacks import CHART, LINEAGE, USER, Stack, eventually, receive

from gma_infra.live.cluster import binding
from gma_infra.plan.types import Acl

ADDRESS = "CorpUser.CorpUserInfo"


def status(stack):
    return stack.cli("status", "--format", "json").json()


def standing(stack, address=ADDRESS):
    return next((a["status"], a["upgradePossible"]) for a in status(stack)["aspects"] if a["address"] == address)


def test_what_is_deleted_by_hand_is_reported_and_restored(stack):
    before = status(stack)
    assert (before["manifest"]["status"], {aspect["status"] for aspect in before["aspects"]}) == (None, {None})
    stack.up().ok()
    topics, acls, versions = stack.holdings()
    topic, subject, acl = stack.topic("MAE"), stack.topic("MCE", CHART) + "-value", min(acls)
    stray = Acl("User:outsider", "Read", "Topic", stack.topic("MAE", ""), "Prefixed")
    client = stack.cluster.admin
    for done in (
        client.delete_topics([topic]),
        client.delete_acls([binding(acl, admin.AclBindingFilter)]),
        client.create_acls([binding(stray)]),
    ):
        [future.result() for future in done.values()]
    stack.registry.delete(f"/subjects/{subject}").raise_for_status()
    stack.registry.put(f"/config/{stack.topic('MAE', CHART)}-value", json={"compatibility": "FULL"}).raise_for_status()
    stack.set_config(stack.topic("MAE", LINEAGE), {"retention.ms": "5"})
    stack.cli("status").failed(
        1, f"missing topic: {topic}", f"missing subject: {subject}", f"missing ACL: {acl}",
        "retention.ms: 2592000000 to 5", "BACKWARD to FULL", f"[stray-acl] {stray}",
    )  # fmt: skip
    live = [
        entry for a in stack.cli("who", "*", "--live", "--format", "json").ok().json()["aspects"] for entry in a["live"]
    ]
    assert {(e["principal"], e["state"]) for e in live if e["state"] != "declared"} >= {("User:outsider", "undeclared")}
    stack.cli("refresh").failed(1, "--yes")
    stack.cli("refresh", "--yes").ok()
    stack.up().ok()
    assert (stack.topics().keys(), *stack.holdings()[1:]) == (topics.keys(), acls, versions)
    after = status(stack)
    assert [finding["rule"] for finding in after["findings"]] == ["stray-acl"]
    assert {after["manifest"]["status"], *(aspect["status"] for aspect in after["aspects"])} == {"current"}


def test_an_old_checkout_is_too_new_and_a_revert_is_not(deployed):
    stack, project, topic = deployed, deployed.project, deployed.topic("MAE")
    first, original = project.git("rev-parse", "HEAD"), stack.schema(topic)
    project.add_field(USER_INFO, "team: optional string").commit()
    assert standing(stack) == ("deprecated_supported", True)
    stack.up().ok()
    project.git("checkout", "--quiet", first)
    state = stack.inputs()
    assert standing(stack) == ("too_new", False)
    stack.up().failed(None, "[too-new]")
    stack.cli("refresh", "--yes").failed(1, "[too-new]")
    assert stack.versions(topic) == [1, 2]
    assert stack.inputs() == state

    project.git("checkout", "--quiet", "main")
    project.git("revert", "--no-edit", "HEAD")
    stack.up().ok()
    assert json.loads(stack.schema(topic)) == json.loads(original) | {"gma.revision": 3}
    assert stack.registry.post(f"/subjects/{topic}-value", json={"schema": original}).json()["version"] == 1
    stack.cli("refresh", "--yes").ok()
    assert stack.changes() == set()

    slow_pipeline = project.git("rev-parse", "HEAD")
    stack.set("gma:forwardOnly", True)
    project.remove("services/search-indexer.yaml").commit()
    stack.up().ok()
    revoked = stack.acls()
    project.git("checkout", "--quiet", slow_pipeline)
    stack.up().failed(None, "[not-forward]")
    assert stack.acls() == revoked


def test_a_schema_is_judged_by_the_level_in_force_and_the_whole_history(stack):
    project, topic = stack.project, stack.topic("MAE")
    project.add_field(USER_INFO, "floor: optional string")
    stack.up().ok()
    project.edit(USER_INFO, "floor: optional string", "")
    stack.up().ok()
    project.add_field(USER_INFO, "floor: optional int").edit("gma.yaml", "BACKWARD", "BACKWARD_TRANSITIVE")
    stack.up().failed(None, "[breaking-change]", "an earlier version")
    assert standing(stack) == ("deprecated_unsupported", False)
    project.add_field(USER_INFO, "badge: int").edit("gma.yaml", "BACKWARD_TRANSITIVE", "NONE")
    stack.registry.put("/config", json={"compatibility": "BACKWARD"}).raise_for_status()
    try:  # on Apicurio, NONE gives way to a global rule
        stack.up().failed(None, "BACKWARD forbids")
    finally:
        stack.registry.put("/config", json={"compatibility": "NONE"}).raise_for_status()
    assert stack.versions(topic) == [1, 2]
    assert "[looser-compatibility]" in stack.up().ok().text
    assert stack.versions(topic) == [1, 2, 3]


def test_a_whole_breaking_change_in_two_stacks(deployed):
    early, project = deployed, deployed.project
    late = Stack(project, early.endpoints, "late")
    late.up().ok()
    stacks, v2 = (early, late), f"{USER}_v2"

    def others(stack):
        topics, acls, versions = stack.holdings()
        return {n: (t, versions[n]) for n, t in topics.items() if USER not in n}, {
            a for a in acls if USER not in a.resource_name
        }

    untouched = [others(stack) for stack in stacks]
    project.commit()
    project.edit(USER_INFO, "active: boolean", "active: string")
    early.up().failed(None, "gma-infra bump")
    project.cli("bump", ADDRESS).ok()
    project.commit()
    early.up().ok()
    for aspect in (USER, v2):
        early.send(early.topic("MCE", aspect), b"proposal", "ldap-ingestion")
        early.send(early.topic("MAE", aspect), aspect.encode(), "metadata-service")
        assert receive(early.login("search-indexer"), early.topic("MAE", aspect), "search-indexer.1") == aspect.encode()
    [note] = status(early)["findings"]
    assert note["rule"] == "old-version" and "search-indexer" in note["message"]

    project.edit("services/search-indexer.yaml", ADDRESS, f"{ADDRESS}@2").append(
        "gma.yaml", f"retired: [{ADDRESS}@1]\n"
    )
    retirement, old_id = project.commit(), early.topics()[early.topic("MAE")]
    assert "[retirement]" in early.up().ok().text
    assert not [acl for acl in early.acls() if acl.resource_name in early.three()]
    project.edit("gma.yaml", "retired:", "# retired:").commit()
    early.up().ok()
    early.send(early.topic("MCE"), b"again", "ldap-ingestion")
    assert (early.topics()[early.topic("MAE")], early.records(early.topic("MAE"))) == (old_id, [USER.encode()])
    project.edit("gma.yaml", "# retired:", "retired:").commit()
    early.up().ok()
    project.remove("frozen").commit()
    early.up().ok()

    late.up().failed(None, "[unretired-removal]")  # it has missed every step
    project.git("checkout", "--quiet", retirement)
    late.up().ok()
    project.git("checkout", "--quiet", "main")
    late.up().ok()
    for stack, before in zip(stacks, untouched, strict=True):
        assert {name for name in stack.topics() if USER in name} == set(stack.three(v2))
        assert [stack.versions(topic) for topic in stack.three()] == [[]] * 3
        assert others(stack) == before
    assert early.records(early.topic("MAE", v2)) == [v2.encode()]
    assert early.changes() == set()


def test_a_later_releases_manifest_is_neither_read_nor_changed(deployed):
    stack = deployed
    exported = stack.pulumi("stack", "export").ok().json()
    [manifest] = [each for each in exported["deployment"]["resources"] if each["type"] == "gma:index:Manifest"]
    manifest["inputs"] |= {"format": 2, "topics": "in some other shape"}
    stack.project.write("state.json", json.dumps(exported))
    stack.pulumi("stack", "import", "--file", "state.json").ok()
    state = stack.inputs()
    [future.result() for future in stack.cluster.admin.delete_topics([stack.topic("MAE")]).values()]
    eventually(lambda: stack.topic("MAE") not in stack.cluster.shapes())
    assert status(stack)["manifest"] == {"status": "too_new", "upgradePossible": False}
    for run in (stack.up(), stack.pulumi("refresh", "--yes"), stack.cli("refresh", "--yes")):
        run.failed(None, "too_new", "Upgrade gma-infra")
    assert stack.inputs() == state


def test_a_state_stored_in_format_1_needs_no_change(project, endpoints):
    fixture = Path(__file__).parents[1] / "fixtures" / "format-1"
    project.remove("models").remove("services").write("models/README.md", "")
    shutil.copytree(fixture, project.path, dirs_exist_ok=True)
    stack = Stack(project, endpoints, prefix="format1.")
    stack.up().ok()
    fresh, stored = stack.pulumi("stack", "export").ok().json(), json.loads(project.read("state.json"))
    providers = {r["urn"]: r for r in fresh["deployment"]["resources"] if r["type"].startswith("pulumi:providers:")}
    for resource in stored["deployment"]["resources"]:  # only the servers' addresses and id are today's
        resource |= {
            key: providers[resource["urn"]][key] for key in ("inputs", "outputs") if resource["urn"] in providers
        }
        resource.get("inputs", {}).update(
            {"clusterId": stack.cluster.connect()} if resource.get("id") == "manifest" else {}
        )
    fresh["deployment"]["resources"] = stored["deployment"]["resources"]
    project.write("state.json", json.dumps(fresh))
    stack.pulumi("stack", "import", "--file", "state.json").ok()
    assert stack.changes() == set()
