"""One project's broker and registry, on loopback, with their data in one folder."""

from __future__ import annotations

import base64
import json
import secrets
import socket
import subprocess
import uuid
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from confluent_kafka import admin

from gma_infra.findings import Unreachable, error
from gma_infra.live.cluster import Cluster
from gma_infra.live.logins import KafkaLogin, RegistryLogin
from gma_infra.live.registry import Registry
from gma_infra.live.transport import Transport
from gma_infra.render.progress import progress
from gma_infra.sandbox import toolchain
from gma_infra.sandbox.process import LOOPBACK, Server, free_ports

ADMIN = "admin"


@dataclass(frozen=True)
class Endpoints:
    broker_port: int = 0
    controller_port: int = 0
    registry_port: int = 0
    password: str = field(default_factory=lambda: secrets.token_hex(12), repr=False)

    @property
    def bootstrap(self) -> str:
        return f"{LOOPBACK}:{self.broker_port}"

    @property
    def registry_url(self) -> str:
        return f"http://{LOOPBACK}:{self.registry_port}/apis/ccompat/v6"

    def kafka_settings(self) -> dict[str, str]:
        """The admin's login, as pulumi-kafka takes it."""
        login = {"saslMechanism": "plain", "saslUsername": ADMIN, "saslPassword": self.password}
        return {"bootstrapServers": json.dumps([self.bootstrap]), "tlsEnabled": "false", **login}

    def cluster(self) -> Cluster:
        return Cluster(KafkaLogin(self.kafka_settings()))

    def login(self, user: str) -> dict[str, Any]:
        """Let `User:<user>` log in, and return its client settings. It has only the rights that a stack grants."""
        password = uuid.uuid5(uuid.NAMESPACE_OID, f"{self.password} {user}").hex
        scheme = admin.ScramCredentialInfo(admin.ScramMechanism.SCRAM_SHA_512, 4096)
        cluster = self.cluster()
        change = admin.UserScramCredentialUpsertion(user, scheme, password.encode(), password.encode())
        cluster.wait(cluster.admin.alter_user_scram_credentials([change])[user], f"make a login for {user}")
        cluster.wait(cluster.admin.describe_user_scram_credentials(), "list logins")  # by now the broker has it
        settings = {"saslMechanism": "scram-sha512", "saslUsername": user, "saslPassword": password}
        return KafkaLogin(self.kafka_settings() | settings).client_config()


class Servers:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.broker = Server("broker", folder)
        self.registry = Server("registry", folder)
        self._file = folder / "endpoints.json"

    def endpoints(self) -> Endpoints:
        """Of servers that are running."""
        if down := [server for server in (self.broker, self.registry) if not server.pid]:
            why = f"; its last words are in {down[0].log}" if down[0].log.exists() else ""
            message = f"the sandbox's {down[0].name} is not running{why}"
            raise Unreachable(error("sandbox", None, message, "Run `gma-infra sandbox up`."))
        return self._recorded()

    def up(self) -> tuple[Endpoints, list[int]]:
        """Start whichever server is not running. Also returns the ports that it had before, and found busy."""
        java, jars, jar = toolchain.java(), toolchain.kafka_jars(), toolchain.registry_jar()
        before = self._recorded()
        starting = [server for server in (self.broker, self.registry) if not server.pid]
        keys = ["broker_port", "controller_port"] * (self.broker in starting) + ["registry_port"] * (
            self.registry in starting
        )
        ports: dict[str, Any] = dict(zip(keys, free_ports([getattr(before, key) for key in keys]), strict=True))
        endpoints = replace(before, **ports)
        self._file.write_text(json.dumps(asdict(endpoints)))
        try:
            with progress("Starting Kafka and the registry", quiet=not starting):
                if self.registry in starting:
                    self.registry.start(java, self._registry_arguments(jar, endpoints))
                if self.broker in starting:
                    self.broker.start(java, self._broker_arguments(java, jars, endpoints))
                self.broker.await_ready(lambda: _broker_answers(endpoints))
                self.registry.await_ready(lambda: _registry_answers(endpoints))
        except BaseException:
            for server in starting:
                server.stop()
            raise
        return endpoints, [old for key in keys if (old := getattr(before, key)) not in (0, ports[key])]

    def down(self) -> None:
        self.registry.stop()
        self.broker.stop()

    def _recorded(self) -> Endpoints:
        return Endpoints(**json.loads(self._file.read_text())) if self._file.exists() else Endpoints()

    def _registry_arguments(self, jar: Path, endpoints: Endpoints) -> list[str]:
        options = {
            "http.host": LOOPBACK,
            "http.port": endpoints.registry_port,
            "datasource.jdbc.url": "jdbc:h2:file:./registry-data;WRITE_DELAY=0",
            "log.level": "WARN",
        }
        return ["-Xmx1g", *(f"-Dquarkus.{key}={value}" for key, value in options.items()), "-jar", str(jar)]

    def _broker_arguments(self, java: str, jars: Path, endpoints: Endpoints) -> list[str]:
        (self.folder / "broker.properties").write_text(_broker_properties(endpoints))
        classpath = ["-cp", f"{jars}/*"]
        if not (self.folder / "broker-data" / "meta.properties").exists():
            cluster_id = base64.urlsafe_b64encode(b"g" + secrets.token_bytes(15)).decode().rstrip("=")
            command = [
                java,
                *classpath,
                "kafka.tools.StorageTool",
                "format",
                "-t",
                cluster_id,
                "-c",
                "broker.properties",
            ]
            with self.broker.log.open("wb") as log:
                if subprocess.run(command, cwd=self.folder, stdout=log, stderr=log, check=False).returncode:
                    raise self.broker.failure("could not format its storage")
        return [
            "-Xmx1g",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            *classpath,
            "kafka.Kafka",
            "broker.properties",
        ]


def _broker_properties(endpoints: Endpoints) -> str:
    password, controller = endpoints.password, f"{LOOPBACK}:{endpoints.controller_port}"
    security = "org.apache.kafka.common.security"
    logins = f'username="{ADMIN}" password="{password}" user_{ADMIN}="{password}"'
    plain = f"{security}.plain.PlainLoginModule required {logins};"
    return f"""\
process.roles=broker,controller
node.id=1
log.dirs=broker-data
controller.quorum.voters=1@{controller}
listeners=CLIENT://{endpoints.bootstrap},CONTROLLER://{controller}
advertised.listeners=CLIENT://{endpoints.bootstrap}
listener.security.protocol.map=CLIENT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT
controller.listener.names=CONTROLLER
inter.broker.listener.name=CLIENT
sasl.enabled.mechanisms=PLAIN
sasl.mechanism.controller.protocol=PLAIN
sasl.mechanism.inter.broker.protocol=PLAIN
listener.name.client.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
listener.name.client.plain.sasl.jaas.config={plain}
listener.name.client.scram-sha-512.sasl.jaas.config={security}.scram.ScramLoginModule required;
listener.name.controller.plain.sasl.jaas.config={plain}
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:{ADMIN}
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
log.index.size.max.bytes=65536
controller.quorum.append.linger.ms=1
broker.session.timeout.ms=4000
broker.heartbeat.interval.ms=500
"""


def _is_open(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _broker_answers(endpoints: Endpoints) -> bool:
    try:
        return _is_open(endpoints.broker_port) and bool(endpoints.cluster().connect())
    except Unreachable:
        return False


def _registry_answers(endpoints: Endpoints) -> bool:
    if not _is_open(endpoints.registry_port):
        return False
    with closing(Registry(Transport(RegistryLogin(endpoints.registry_url)))) as registry:
        try:
            return bool(registry.global_level())
        except Unreachable:
            return False
