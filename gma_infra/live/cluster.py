"""A Kafka cluster, read through its admin API."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from typing import Any, TypeVar

from confluent_kafka import KafkaError, KafkaException, admin

from gma_infra.findings import BadInput, Unreachable, error
from gma_infra.live.logins import KafkaLogin
from gma_infra.plan.types import Acl, TopicSettings

T = TypeVar("T")
TIMEOUT = 20.0
CONNECT_TIMEOUT = 10.0
_BATCH = 200
_MOST_RECORDS = 5_000  # a controller refuses a request that makes over 10,000 metadata records
_RESOURCE_TYPES = {"Topic": "TOPIC", "Group": "GROUP", "TransactionalID": "TRANSACTIONAL_ID", "Cluster": "BROKER"}
_DENIALS = (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.CLUSTER_AUTHORIZATION_FAILED)
_OUTAGES = (KafkaError._TIMED_OUT, KafkaError._TRANSPORT, KafkaError._ALL_BROKERS_DOWN, KafkaError.REQUEST_TIMED_OUT)
_QUIET = logging.getLogger("gma_infra.kafka")  # librdkafka's own log would repeat each failure many times
_QUIET.addHandler(logging.NullHandler())
_QUIET.propagate = False


class Cluster:
    def __init__(self, login: KafkaLogin) -> None:
        self._servers = login.servers
        self._errors: list[Any] = []
        own: dict[str, Any] = {"error_cb": self._errors.append, "logger": _QUIET, "client.id": "gma-infra"}
        try:
            self.admin: Any = admin.AdminClient(login.client_config() | own)
        except KafkaException as problem:
            message = f"the kafka:* settings cannot be used: {problem.args[0].str()}"
            remedy = "Check kafka:saslUsername, kafka:saslPassword, kafka:caCert, kafka:clientCert and kafka:clientKey."
            raise BadInput(error("bad-value", None, message, remedy)) from None

    def connect(self) -> str | None:
        """Wait until a broker has accepted the login, and return the cluster's id."""
        deadline = time.monotonic() + CONNECT_TIMEOUT
        answer = self.admin.describe_cluster(request_timeout=CONNECT_TIMEOUT)
        while not answer.done() and time.monotonic() < deadline:
            self.admin.poll(0.005)
            if refused := next((e for e in self._errors if e.code() == KafkaError._AUTHENTICATION), None):
                message = f"the cluster at {self._servers} refused the login: {refused.str()}"
                remedy = "Check kafka:saslUsername, kafka:saslPassword and kafka:saslMechanism."
                raise Unreachable(error("cluster-login", None, message, remedy))
        if not answer.done() or answer.exception():
            reasons = [e.str() for e in self._errors if e.code() != KafkaError._ALL_BROKERS_DOWN]
            raise self._unreachable(reasons[-1] if reasons else "no answer")
        cluster_id: str | None = answer.result().cluster_id
        return cluster_id

    def wait(self, future: Future[T], doing: str) -> T:
        """The result of an admin call, or Unreachable with the setting to look at."""
        try:
            return future.result()
        except KafkaException as problem:
            reason = problem.args[0]
            if reason.code() in _OUTAGES:
                raise self._unreachable(reason.str()) from None
            remedy = "Change what the broker's reason names."
            if reason.code() in _DENIALS:
                remedy = "Give kafka:saslUsername the rights in docs/environments.md."
            elif reason.code() == KafkaError.SECURITY_DISABLED:
                remedy = "ACLs need a broker with an authorizer."
            raise Unreachable(
                error("cluster-refusal", None, f"Kafka refused to {doing}: {reason.str()}", remedy)
            ) from None

    def shapes(self, topic: str | None = None) -> dict[str, tuple[int, int]]:
        """The partitions and replicas of every topic that the login may describe, or of one."""
        try:
            listing = self.admin.list_topics(topic, timeout=TIMEOUT).topics
        except KafkaException as problem:
            raise self._unreachable(problem.args[0].str()) from None
        return {
            name: (len(found.partitions), len(found.partitions[0].replicas))
            for name, found in listing.items()
            if found.partitions
        }

    def configs(self, topics: Sequence[str], sources: Collection[str] = ("DYNAMIC_TOPIC_CONFIG",)) -> dict[str, Any]:
        """The settings that each topic has from these sources: by default, its own overrides."""
        wanted = {admin.ConfigSource[source].value for source in sources}
        found = {}
        for start in range(0, len(topics), _BATCH):
            resources = [
                admin.ConfigResource(admin.ResourceType.TOPIC, name) for name in topics[start : start + _BATCH]
            ]
            for resource, future in self.admin.describe_configs(resources, request_timeout=TIMEOUT).items():
                entries = self.wait(future, f"describe the settings of {resource.name}").values()
                found[resource.name] = {entry.name: entry.value for entry in entries if entry.source in wanted}
        return found

    def acls(self) -> frozenset[Acl]:
        """Every binding on topics, groups and transactional ids."""
        anything = admin.ResourcePatternType.ANY, None, None, admin.AclOperation.ANY, admin.AclPermissionType.ANY
        filters = [
            admin.AclBindingFilter(admin.ResourceType[kind], None, *anything)  # type: ignore[arg-type]
            for kind in ("TOPIC", "GROUP", "TRANSACTIONAL_ID")
        ]
        return frozenset(acl for each in filters for acl in self.matching(each))

    def matching(self, filter_: Any) -> list[Acl]:
        return [_acl(b) for b in self.wait(self.admin.describe_acls(filter_, request_timeout=TIMEOUT), "list ACLs")]

    def objections(
        self, new: Mapping[str, TopicSettings], altered: Mapping[str, TopicSettings], may_write: bool
    ) -> dict[str, str]:
        """Ask the broker, without writing, why it would refuse these topics. A login that only previews is not told."""
        futures: dict[str, Any] = {}
        for batch in _batches(new, lambda name: 1 + new[name].partitions + len(new[name].config)):
            requests = [new_topic(name, new[name]) for name in batch]
            futures |= self.admin.create_topics(requests, validate_only=True, request_timeout=TIMEOUT)
        for batch in _batches(altered, lambda name: 1 + len(altered[name].config)):
            changes = [_config_change(name, altered[name].config) for name in batch]
            answers = self.admin.incremental_alter_configs(changes, validate_only=True, request_timeout=TIMEOUT)
            futures |= {resource.name: future for resource, future in answers.items()}
        found = {}
        for name, future in futures.items():
            reason = problem.args[0] if (problem := future.exception()) else None
            if reason and reason.code() in _OUTAGES:
                raise self._unreachable(reason.str())
            if (
                reason
                and reason.code() != KafkaError.TOPIC_ALREADY_EXISTS
                and (may_write or reason.code() not in _DENIALS)
            ):
                found[name] = reason.str()
        return found

    def _unreachable(self, reason: str) -> Unreachable:
        message = f"the cluster at {self._servers} cannot be reached: {reason}"
        remedy = "Check kafka:bootstrapServers, kafka:tlsEnabled (true unless set) and kafka:saslUsername."
        return Unreachable(error("cluster-unreachable", None, message, remedy))


def new_topic(name: str, topic: TopicSettings) -> Any:
    return admin.NewTopic(name, topic.partitions, topic.replication_factor, config=dict(topic.config))


def binding(acl: Acl, kind: Any = admin.AclBinding) -> Any:
    """`kind` is AclBinding, or AclBindingFilter for exactly this binding."""
    operation = next(known for known in admin.AclOperation if _word(known) == acl.operation)
    return kind(
        admin.ResourceType[_RESOURCE_TYPES[acl.resource_type]],
        acl.resource_name,
        admin.ResourcePatternType[acl.pattern.upper()],
        acl.principal,
        acl.host,
        operation,
        admin.AclPermissionType[acl.permission.upper()],
    )


def _acl(found: Any) -> Acl:
    kind = next(word for word, name in _RESOURCE_TYPES.items() if name == found.restype.name)
    pattern, permission = _word(found.resource_pattern_type), _word(found.permission_type)
    return Acl(found.principal, _word(found.operation), kind, found.name, pattern, found.host, permission)


def _word(member: Any) -> str:
    return str(member.name).title().replace("_", "")


def _config_change(topic: str, config: Mapping[str, str]) -> Any:
    entries = [admin.ConfigEntry(k, v, incremental_operation=admin.AlterConfigOpType.SET) for k, v in config.items()]
    return admin.ConfigResource(admin.ResourceType.TOPIC, topic, incremental_configs=entries)


def _batches(names: Iterable[str], records: Callable[[str], int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for name in names:
        if batch and total + records(name) > _MOST_RECORDS:
            yield batch
            batch, total = [], 0
        batch.append(name)
        total += records(name)
    if batch:
        yield batch
