"""A project with a Pulumi stack on shared servers, and a look at what those servers hold."""

import contextlib
import json
import os
import re
import signal
import subprocess
import time
import uuid

import httpx
from confluent_kafka import Consumer, KafkaException, Producer, TopicCollection, TopicPartition, admin

from gma_infra.sandbox import environment
from support.projects import KINDS, Project, run

USER, CHART, LINEAGE = "CorpUser_CorpUserInfo", "Chart_ChartInfo", "Dataset_UpstreamLineage"


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Stack:
    """Each has its own prefix for topics and principals, so that many share one broker and registry."""

    def __init__(self, project: Project, endpoints, name="local", prefix=None):
        self.project, self.endpoints, self.name = project, endpoints, name
        self.prefix = prefix or f"t{uuid.uuid4().hex[:6]}-"
        self.cluster = endpoints.cluster()
        self.registry = httpx.Client(base_url=endpoints.registry_url, timeout=30)
        self.file = f"stacks/Pulumi.{name}.yaml"
        environment.prepare(project.path)
        self.env = environment.environment(project.path, endpoints)
        project.write(self.file, f"config:\n  gma:topicPrefix: {self.prefix}\n")
        project.append(self.file, f"  gma:principalTemplate: User:{self.prefix}{{service}}\n")
        environment.configure_stack(project.path, endpoints, name)

    def set(self, key, value, lines=1):
        """Set, or with None remove, a setting that takes so many lines."""
        text = re.sub(rf"^  {key}:(.*\n){{{lines}}}", "", self.project.read(self.file), flags=re.MULTILINE)
        added = "" if value is None else f"  {key}: {json.dumps(value)}\n"
        self.project.write(self.file, text.replace("config:\n", f"config:\n{added}", 1))

    def set_config(self, topic, config):
        """As an operator would, by hand."""
        entries = [
            admin.ConfigEntry(k, v, incremental_operation=admin.AlterConfigOpType.SET) for k, v in config.items()
        ]
        resource = admin.ConfigResource("topic", topic, incremental_configs=entries)
        self.cluster.admin.incremental_alter_configs([resource])[resource].result()
        eventually(lambda: config.items() <= self.cluster.configs([topic])[topic].items())

    def pulumi(self, *arguments, env=None):
        return run("pulumi", *arguments, "--stack", self.name, cwd=self.project.path, env=self.env | (env or {}))

    def cli(self, *arguments):
        return run("gma-infra", *arguments, "--stack", self.name, cwd=self.project.path, env=self.env)

    def up(self, *arguments, env=None):
        return self.pulumi("up", "--yes", "--skip-preview", *arguments, env=env)

    def changes(self):
        """What a preview would do, as (operation, resource name)."""
        steps = self.pulumi("preview", "--json").ok().json()["steps"]
        return {(step["op"], step["urn"].split("::", 3)[3]) for step in steps if step["op"] != "same"}

    def state(self):
        return self.pulumi("stack", "export").ok().json()["deployment"]["resources"]

    def inputs(self):
        """The state, less the providers, whose secrets are encrypted anew each time."""
        return {r["urn"]: r.get("inputs") for r in self.state() if not r["type"].startswith("pulumi:providers:")}

    def urn(self, name):
        return next(resource["urn"] for resource in self.state() if resource["urn"].endswith(f"::{name}"))

    def topic(self, kind, aspect=USER):
        return f"{self.prefix}{kind}_{aspect}"

    def three(self, aspect=USER):
        return [self.topic(kind, aspect) for kind in KINDS]

    def topics(self):
        """Name -> (topic id, partitions, overrides)."""
        names = sorted(name for name in self.cluster.shapes() if name.startswith(self.prefix))
        configs = self.cluster.configs(names)
        described = self.cluster.admin.describe_topics(TopicCollection(names)) if names else {}
        return {n: (str(f.result().topic_id), len(f.result().partitions), configs[n]) for n, f in described.items()}

    def acls(self):
        return {acl for acl in self.cluster.acls() if acl.principal.startswith(f"User:{self.prefix}")}

    def versions(self, topic):
        answer = self.registry.get(f"/subjects/{topic}-value/versions")
        return sorted(answer.json()) if answer.is_success else []

    def schema(self, topic):
        return self.registry.get(f"/subjects/{topic}-value/versions/latest").raise_for_status().json()["schema"]

    def holdings(self):
        topics = self.topics()
        return topics, self.acls(), {topic: self.versions(topic) for topic in topics}

    def login(self, service=None):
        """Client settings of a service, or of the admin."""
        if service:
            return self.endpoints.login(self.prefix + service) | {"log_level": 0}
        secret = {"sasl.mechanism": "PLAIN", "sasl.username": "admin", "sasl.password": self.endpoints.password}
        return {"bootstrap.servers": self.endpoints.bootstrap, "security.protocol": "SASL_PLAINTEXT", **secret}

    def send(self, topic, value=b"record", service=None, settings=None):
        error = send(Producer(self.login(service) | {"message.timeout.ms": 20_000} | (settings or {})), topic, value)
        assert error is None, error

    def records(self, topic):
        consumer = Consumer(
            self.login() | {"group.id": "reader", "enable.partition.eof": True, "enable.auto.commit": False}
        )
        partitions = self.cluster.shapes(topic)[topic][0]
        consumer.assign([TopicPartition(topic, number, 0) for number in range(partitions)])
        values = []
        while partitions:
            message = eventually(lambda: [m] if (m := consumer.poll(0.1)) is not None else None)[0]
            partitions -= bool(message.error())
            values += [] if message.error() else [message.value()]
        consumer.close()
        return values


def send(producer, topic, value):
    """The name of the error, or None if the broker took the record."""
    outcomes = []
    try:
        producer.produce(topic, value, b"urn:li:test:1", on_delivery=lambda error, _: outcomes.append(error))
    except KafkaException as problem:
        return problem.args[0].name()
    producer.flush()
    return outcomes[0].name() if outcomes[0] else None


def receive(login, topic, group):
    """The first record's value, or the name of the error."""
    consumer = Consumer(login | {"group.id": group, "auto.offset.reset": "earliest", "fetch.wait.max.ms": 20})
    consumer.subscribe([topic])
    try:
        message = eventually(lambda: [m] if (m := consumer.poll(0.1)) is not None else None)[0]
        if message.error():
            return message.error().name()
        consumer.commit(message, asynchronous=False)
        return message.value()
    finally:
        consumer.close()


@contextlib.contextmanager
def running(stack, *command):
    command = command or ("pulumi", "up", "--yes", "--skip-preview")
    with (stack.project.path.parent / "up.log").open("w") as log:
        process = subprocess.Popen(
            command, cwd=stack.project.path, env=stack.env, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield process
    finally:
        for pid in [process.pid, *map(int, run("ps", "-A", "-o", "pid=").out.split())]:
            with contextlib.suppress(ProcessLookupError):
                if os.getsid(pid) == process.pid:  # the engine gives each plugin a process group of its own
                    os.kill(pid, signal.SIGKILL)
        process.wait()


def kill_when(stack, condition, *command):
    with running(stack, *command) as process:
        eventually(condition, 120)
        assert process.poll() is None, "it finished before it could be killed"
    stack.pulumi("cancel", "--yes").ok()
