"""The promises of docs/promises.md, each judged by what the servers hold afterwards."""

import base64
import json
import threading

import pytest
from confluent_kafka import Consumer, admin
from support.projects import USER_INFO
from support.stacks import CHART, LINEAGE, eventually

from gma_infra.live.cluster import binding, new_topic
from gma_infra.plan.types import Acl, TopicSettings

KEEP_GOING = "--continue-on-error"


def test_1_a_change_touches_one_aspect_and_the_preview_names_its_fields(deployed):
    stack, before = deployed, deployed.holdings()
    stack.project.add_field(USER_INFO, "team: optional string").edit(USER_INFO, "active: boolean", "")
    stack.project.append("gma.yaml", "  CorpUser.*: {partitions: 2}\n")
    preview = stack.pulumi("preview", "--diff").ok().text
    assert all(said in preview for said in ("added team", "removed active", "[old-readers]", "[more-partitions]"))
    assert "KafkaAuditHeader" not in preview
    stack.up(KEEP_GOING).ok()
    topics, acls, versions = stack.holdings()
    assert {name for name in topics if (topics[name], versions[name]) != (before[0][name], before[2][name])} == set(
        stack.three()
    )
    assert ([topic[0] for topic in topics.values()], acls) == ([topic[0] for topic in before[0].values()], before[1])
    assert stack.changes() == set()


def test_2_nothing_is_written_unless_every_check_passes(deployed):
    stack, before = deployed, deployed.holdings()
    state = stack.inputs()
    stack.project.aspect("Harmless").remove("services/failure-alerts.yaml").add_field(USER_INFO, "badge: int")
    stack.project.append("gma.yaml", "  CorpUser.Harmless: {config: {cleanup.policy: never}}\n")
    line = f"{USER_INFO}:{stack.project.line(USER_INFO, 'badge')}"
    for flags in ((), (KEEP_GOING,), ("--target", "**Harmless**")):
        stack.up(*flags).failed(None, "[breaking-change]", line, "Invalid value never")
        assert stack.holdings() == before
    assert stack.inputs() == state


def test_3_no_topic_is_deleted_or_recreated(stack):
    project, old_branch = stack.project, stack.project.git("rev-parse", "HEAD")
    project.aspect("Newer").commit()
    stack.set("gma:partitions", 2)
    stack.up().ok()
    for topic in stack.topics():
        stack.send(topic)
    before, urn = stack.holdings(), stack.urn(stack.topic("MAE"))

    def refused(rule, *flags):
        stack.up(*flags).failed(None, f"[{rule}]")
        assert stack.holdings() == before

    stack.set("gma:partitions", 1)
    for flags in ((), (KEEP_GOING,), ("--target", urn, "--ignore-protect")):
        refused("fewer-partitions", *flags)
    stack.set("gma:partitions", 2)
    stack.up("--replace", urn, "--ignore-protect").failed(None, "may not be replaced")
    stack.set("gma:topicPrefix", stack.prefix + "x")
    refused("topic-renamed", "--ignore-protect")
    stack.set("gma:topicPrefix", stack.prefix)
    project.remove("models")
    refused("missing-path", KEEP_GOING)
    project.git("checkout", "--quiet", "--force", old_branch)
    for flags in ((KEEP_GOING, "--ignore-protect"), ("--target", "**Newer**", "--ignore-protect")):
        refused("unretired-removal", *flags)
    stack.pulumi("destroy", "--yes").failed(None, "protected")
    assert stack.holdings() == before
    stack.pulumi("destroy", "--yes", "--skip-preview", KEEP_GOING).failed(None, "protected")
    assert stack.holdings() == (before[0], set(), before[2])  # it revokes the grants, as the docs say
    assert all(stack.records(topic) == [b"record"] for topic in before[0])


def test_4_a_consumer_reads_throughout_its_rename(stack):
    project, topic = stack.project, stack.topic("MAE")
    pinned = f"principal: User:{stack.prefix}app\ngroup: app\n"
    project.write("services/app.yaml", f"{pinned}consumes: [CorpUser.*, Chart.*]")
    stack.up().ok()
    before, done, seen, gaps = stack.acls(), threading.Event(), [], []
    consumer = Consumer(stack.login("app") | {"group.id": "app", "auto.offset.reset": "earliest"})
    consumer.subscribe([topic])
    kept = {acl for acl in before if acl.principal.endswith("-app") and CHART not in acl.resource_name}

    def read():
        while not done.wait(0.2):
            stack.send(topic, str(len(seen)).encode())
            message = consumer.poll(20)
            seen.append(message.error() or message.value())
            consumer.commit(asynchronous=False)
            gaps.extend(kept - stack.acls())

    reader = threading.Thread(target=read)
    reader.start()
    try:
        project.remove("services/app.yaml").write("services/team/new.yaml", f"{pinned}consumes: [Chart.*, CorpUser.*]")
        assert stack.changes() == set()
        project.edit("services/team/new.yaml", "Chart.*, ", "")
        stack.up(KEEP_GOING).ok()
        count = len(seen)
        eventually(lambda: len(seen) > count + 1)
    finally:
        done.set()
        reader.join()
        consumer.close()
    assert (seen, gaps, len(kept)) == ([str(number).encode() for number in range(len(seen))], [], 2)
    assert before - stack.acls() == {Acl(f"User:{stack.prefix}app", "Read", "Topic", stack.topic("MAE", CHART))}


def test_5_grants_follow_the_files_and_a_targeted_run_must_record_them(deployed):
    stack, before = deployed, deployed.acls()
    stack.project.remove("services/failure-alerts.yaml").write("services/app.yaml", "produces: Chart.*")
    stack.up("--target", "**-app|**").failed(None, "[manifest-skipped]")
    assert stack.acls() == before
    stack.up("--target", "**::manifest", "--target", "**-app|**").ok()
    assert stack.acls() - before == {Acl(f"User:{stack.prefix}app", "Write", "Topic", stack.topic("MCE", CHART))}
    stack.up().ok()
    assert stack.acls() == {Acl(*acl.values()) for acl in stack.project.plan("--stack", "local")["acls"]}
    assert stack.changes() == set()


def test_6_other_servers_are_refused_and_another_address_is_not(deployed, other_endpoints):
    stack, before, other = deployed, deployed.holdings(), other_endpoints
    settings = stack.project.read(stack.file)
    stack.set("gma:registryUrl", other.registry_url)
    stack.up(KEEP_GOING).failed(None, "[wrong-registry]")
    stack.project.write(stack.file, settings)
    stack.set("kafka:bootstrapServers", [other.bootstrap])
    stack.set("kafka:saslPassword", None, lines=2)
    for flags in ((), ("--target", "**Chart**")):
        stack.up(*flags, env={"KAFKA_SASL_PASSWORD": other.password}).failed(None, "[wrong-cluster]")
    assert not [name for name in other.cluster().shapes() if name.startswith(stack.prefix)]
    stack.project.write(stack.file, settings.replace("127.0.0.1", "localhost"))
    stack.up().ok()
    assert stack.holdings() == before


def test_8_what_is_not_ours_is_not_touched(deployed):
    stack, project = deployed, deployed.project
    lineage, stranger = stack.topic("MAE", LINEAGE), stack.topic("MCE", "CorpUser_Extra")
    stack.set_config(lineage, {"segment.ms": "3600000"})
    stack.pulumi("refresh", "--yes", "--skip-preview").ok()  # now Pulumi sees the setting, and would remove it
    before = stack.holdings()
    assert "the topic is left alone" in stack.up().ok().text
    stack.pulumi("state", "delete", "--yes", "--force", stack.urn(lineage)).ok()  # as after a kill: it is imported
    stack.up().ok()
    project.edit("gma.yaml", "2592000000", "2592000001")
    stack.up(KEEP_GOING).failed(None, "would erase segment.ms=3600000")
    assert stack.holdings() == before
    project.edit("gma.yaml", "retention.ms: 2592000001", "segment.ms: 3600000")
    stack.up().ok()
    assert stack.topics()[lineage][2] == {"segment.ms": "3600000"}  # its own setting, it does remove

    stack.cluster.admin.create_topics([new_topic(stranger, TopicSettings(1, 1, {}))])[stranger].result()
    stack.registry.post(f"/subjects/{stack.topic('MAE', 'CorpUser_Extra')}-value/versions", json={"schema": '"int"'})
    [created] = stack.cluster.admin.create_acls(
        [binding(Acl(f"User:{stack.prefix}app", "Read", "Group", "app"))]
    ).values()
    created.result()
    before = stack.holdings()
    project.aspect("Extra").write("services/app.yaml", "consumes: CorpUser.Extra")
    for flags in ((), ("--target", "**Extra**")):  # a retry must not adopt them either
        stack.up(*flags).failed(None, "3 objects that this stack did not create", "gma-infra adopt")
    assert stack.holdings() == before


def test_8_no_password_is_shown_or_stored(stack):
    password, token = stack.endpoints.password, "registry-password-4711"
    stack.pulumi("config", "set", "--secret", "gma:registryPassword", token).ok()
    stack.set("gma:registryUsername", "deployer")
    said = [stack.pulumi("up", "--yes", "--diff", "--debug").ok().text, stack.cli("status").ok().text]
    said += [stack.pulumi("preview", "--json").ok().text, stack.pulumi("stack", "export").ok().text]
    said += (
        c.decode(errors="replace") for name, c in stack.project.files().items() if name.startswith(".gma-sandbox/")
    )
    assert any("kafka:index/topic:Topic" in text for text in said[4:])
    stack.set("kafka:saslPassword", password, lines=2)
    said.append(stack.up().failed(None, "[plain-credential]").text)
    for secret in (password, token, base64.b64encode(f"deployer:{token}".encode()).decode()):
        assert not [text[:80] for text in said if secret in text]


def test_a_login_without_the_cluster_id_needs_a_waiver(stack):
    stack.set("kafka:saslMechanism", "aws-iam")
    stack.up().failed(None, "cannot log in with aws-iam", "gma:skipClusterIdCheck")
    # The stand-in cannot perform that login either, so only the program is told that it is unusable.
    stack.set("kafka:saslMechanism", "plain")
    stack.set("gma:skipClusterIdCheck", True)
    unusable = "from gma_infra.live.logins import KafkaLogin\nKafkaLogin.is_usable = False\nmain()"
    stack.project.edit("__main__.py", "\nmain()", f"\n{unusable}")
    stack.set("gma:partitions", 2)
    assert "cannot list ACLs" in stack.up().ok().text
    stack.set("gma:partitions", 1)
    stack.up().failed(None, "[fewer-partitions]")


@pytest.mark.parametrize("name", ["deployer", "previewer"])
def test_the_documented_rights_are_enough_and_no_more(stack, name):
    on_topics = {
        "deployer": ("Create", "Alter", "AlterConfigs", "Delete"),
        "previewer": ("Describe", "DescribeConfigs"),
    }
    principal = f"User:ci-{stack.prefix}"
    rights = [Acl(principal, operation, "Topic", stack.prefix, "Prefixed") for operation in on_topics[name]]
    rights.append(Acl(principal, "Alter" if name == "deployer" else "Describe", "Cluster", "kafka-cluster"))
    for created in stack.cluster.admin.create_acls(list(map(binding, rights))).values():
        created.result()
    project = stack.project.aspect("Brief")
    if name == "previewer":
        stack.up().ok()
    login = stack.endpoints.login(f"ci-{stack.prefix}")
    stack.set("kafka:saslPassword", None, lines=2)
    stack.set("kafka:saslUsername", None)
    stack.set("kafka:saslMechanism", "scram-sha512")
    stack.env |= {"KAFKA_SASL_USERNAME": login["sasl.username"], "KAFKA_SASL_PASSWORD": login["sasl.password"]}
    if name == "deployer":
        stack.up().ok()
    before = stack.holdings()
    project.aspect("Extra").append(
        "gma.yaml", "  Chart.*: {partitions: 2, config: {segment.ms: 3600000}}\nretired: '*.Brief'\n"
    )
    if name == "previewer":
        assert ("create", stack.topic("MAE", "CorpUser_Extra")) in stack.changes()
        assert json.loads(stack.cli("status", "--format", "json").ok().out)["manifest"]["status"] == "current"
        stack.up().failed(None, "[cluster-refusal]", "uthorization failed")
        assert stack.holdings() == before
        client = admin.AdminClient(login)
        [denied] = client.create_acls([binding(Acl(principal, "Read", "Group", "g"))]).values()
        assert denied.exception().args[0].name() == "CLUSTER_AUTHORIZATION_FAILED"
    else:
        stack.up().ok()
        project.remove("models/acme/Brief.pdl")
        stack.up().ok()
        assert stack.topics()[stack.topic("MAE", CHART)][1:] == (2, {"segment.ms": "3600000"})
        assert stack.topics().keys() ^ before[0].keys() == {
            *stack.three("CorpUser_Brief"),
            *stack.three("CorpUser_Extra"),
        }
