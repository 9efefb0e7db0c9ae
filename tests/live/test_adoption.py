"""An installation that exists already."""

import json
import re

from support.projects import ROOT, run
from support.stacks import CHART, Stack, kill_when

from gma_infra.live.cluster import binding, new_topic
from gma_infra.live.orders import Orders
from gma_infra.plan.types import Acl, TopicSettings

FOREVER = {"retention.ms": "-1"}


def create(stack, topics):
    requests = [new_topic(name, TopicSettings(partitions, 1, config)) for name, (partitions, config) in topics.items()]
    for name, created in stack.cluster.admin.create_topics(requests).items():
        created.result()
        stack.send(name)


def test_adopt_refuses_until_all_is_declared_and_then_keeps_everything(stack):
    mce, fmce, mae = stack.three()
    unrelated = stack.prefix + "unrelated"
    create(
        stack,
        {mce: (3, FOREVER), fmce: (1, FOREVER), mae: (3, FOREVER | {"cleanup.policy": "compact"}), unrelated: (1, {})},
    )
    schema = next(
        s["schema"] for s in stack.project.plan("--stack", "local")["subjects"] if s["name"] == f"{mae}-value"
    )
    stack.registry.post(
        f"/subjects/{mae}-value/versions", json={"schema": json.dumps(schema, indent=1)}
    ).raise_for_status()
    stack.registry.put(f"/config/{mae}-value", json={"compatibility": "FULL"}).raise_for_status()
    legacy = Acl(f"User:{stack.prefix}legacy-job", "Read", "Topic", mae)
    acls = [legacy, Acl(f"User:{stack.prefix}ldap-ingestion", "Write", "Topic", mce)]
    [created.result() for created in stack.cluster.admin.create_acls(list(map(binding, acls))).values()]
    before = stack.holdings()

    said = (
        stack.cli("adopt", "--yes")
        .failed(1, "[undeclared-live]", legacy.principal, "cleanup.policy: compact to unset")
        .out
    )
    assert stack.holdings() == before
    stack.project.edit(stack.file, "config:\n", "config:\n" + said[said.index("  gma:aspects:") :])
    stack.up().failed(None, "[not-ours]")
    with Orders(adopted=[mce]).given() as stale:
        pass
    stack.up(env=stale).failed(None, "[not-ours]", mce)
    stack.cli("adopt").failed(1, "--yes")
    stack.cli("adopt", "--yes").ok()
    topics, granted, versions = stack.holdings()
    assert before[0].items() <= topics.items()
    assert (len(topics), versions[mae], len(granted), legacy in granted) == (10, [1], 23, True)
    assert stack.registry.get(f"/config/{mae}-value").json() == {"compatibilityLevel": "FULL"}
    assert all(stack.records(name) == [b"record"] for name in before[0])
    assert stack.changes() == set()


def test_adopt_is_the_way_back_from_a_lost_registry(deployed):
    stack, before = deployed, deployed.holdings()
    for topic in before[0]:
        stack.registry.delete(f"/subjects/{topic}-value").raise_for_status()
    stack.cli("up", "--yes").failed(1, "[wrong-registry]")
    stack.cli("adopt", "--yes").ok()
    assert stack.holdings() == before


def test_the_migration_guide(project, endpoints):
    stack = Stack(project, endpoints, "prod")
    shared, settings = stack.prefix + "MetadataAuditEvent_v4", project.read(stack.file)
    create(stack, {shared: (1, FOREVER)})
    project.commit()
    project.git("config", "user.name", "test")
    project.git("config", "user.email", "test@example.invalid")
    guide = (ROOT / "docs" / "adoption.md").read_text().partition("## Move off")[2]
    stages = []
    for yaml, commands in re.findall(r"```yaml\n(.*?)```\n\n```sh\n(.*?)```", guide, re.DOTALL):
        project.write(stack.file, settings.replace("config:\n", "config:\n" + re.sub(r"(?m)^(?=.)", "  ", yaml)))
        run("sh", "-ec", commands, cwd=project.path, env=stack.env).ok()
        stages.append(stack.holdings())
        for topic in stages[-1][0].keys() - {shared} if len(stages) == 2 else ():
            stack.send(topic)
    off, on, off_again = stages
    assert (list(off[0]), off[1]) == ([shared], set())
    assert on[0].keys() == {shared, *stack.three()} and len(on[1]) == 9
    assert off_again == (on[0], set(), on[2])
    assert all(stack.records(topic) == [b"record"] for topic in on[0])


def test_a_large_up_skips_checkpoints_and_still_converges_after_a_kill(stack):
    for number in range(9):
        stack.project.aspect(f"Extra{number}")
    kill_when(stack, lambda: stack.topic("MAE", CHART) in stack.cluster.shapes(), "gma-infra", "up", "--yes")
    assert [each["type"] for each in stack.state() if not each["type"].startswith("pulumi:")] == ["gma:index:Manifest"]
    first = stack.topics()
    assert "Storing the manifest" in stack.cli("up", "--yes").ok().text
    before = stack.holdings()
    assert first.items() <= before[0].items() and len(before[0]) == 36
    assert stack.changes() == set()
    with Orders(manifest_only=True).given() as left_set:  # even while its file exists, it deletes nothing
        stack.up("--continue-on-error", env=left_set | {"PULUMI_SKIP_CHECKPOINTS": "true"}).failed(None)
    assert stack.holdings() == before
