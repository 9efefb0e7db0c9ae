"""The sandbox's stand-in for the official `kafka` plugin, which no package registry offers.

It stores the same state and has the same hazards, so that no test passes only because it is kinder:
fewer partitions or another name replace a topic, deleting first; an update erases every override that it
does not mention; creating a topic that exists fails; creating a binding that exists succeeds.
"""

from __future__ import annotations

import json
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version

from confluent_kafka import admin

from gma_infra.findings import Blocked, Unreachable, error
from gma_infra.live.cluster import TIMEOUT, Cluster, binding, new_topic
from gma_infra.live.logins import KafkaLogin
from gma_infra.plan.types import Acl, TopicSettings
from gma_infra.providers.protocol import Diff, Handler, Plugin, Properties, once, serve

_ACL_KEYS = (  # in the order of an id
    *("aclPrincipal", "aclHost", "aclOperation", "aclPermissionType"),
    *("aclResourceType", "aclResourceName", "resourcePatternTypeFilter"),
)
_READ_SOURCES = ("DYNAMIC_TOPIC_CONFIG", "DYNAMIC_BROKER_CONFIG")


class StandIn(Plugin):
    def __init__(self) -> None:
        self.version = version("pulumi-kafka")
        cluster = once(self._connect)
        topics = _Topics(cluster)
        self.handlers = {"kafka:index/topic:Topic": topics, "kafka:index/acl:Acl": _Acls(cluster)}
        self.functions = {"kafka:index:getTopics": topics.listing}

    def _connect(self) -> Cluster:
        cluster = Cluster(KafkaLogin(self.settings))
        cluster.connect()
        return cluster


def _until(is_done: Callable[[], bool], what: str) -> None:
    """A write takes a moment to reach the broker's own view."""
    deadline = time.monotonic() + TIMEOUT
    while not is_done():
        if time.monotonic() > deadline:
            raise Unreachable(error("cluster-unreachable", None, f"the broker never showed {what}", "Run again."))
        time.sleep(0.02)


class _Topics(Handler):
    def __init__(self, cluster: Callable[[], Cluster]) -> None:
        self._cluster = cluster

    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff:
        paths = {key: "UPDATE" for key in ("name", "partitions", "replicationFactor") if state[key] != inputs[key]}
        old, new = state.get("config") or {}, inputs.get("config") or {}
        for key in (key for key in old | new if old.get(key) != new.get(key)):
            paths[f"config[{json.dumps(key)}]"] = "ADD" if key not in old else "UPDATE" if key in new else "DELETE"
        replaces = ["name"] * ("name" in paths) + ["partitions"] * (inputs["partitions"] < state["partitions"])
        return Diff(paths, tuple(replaces), delete_first=bool(replaces))

    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]:
        name, topic = inputs["name"], _wanted(inputs)
        if not preview:
            cluster = self._cluster()
            created = cluster.admin.create_topics([new_topic(name, topic)], request_timeout=TIMEOUT)
            cluster.wait(created[name], f"create {name}")
            _until(lambda: name in cluster.shapes(name), name)
        return name, _state(name, topic) | {"config": inputs.get("config") or None}

    def update(self, state: Properties, inputs: Properties, preview: bool) -> Properties:
        name, topic = inputs["name"], _wanted(inputs)
        if not preview:
            cluster = self._cluster()
            if topic.replication_factor != cluster.shapes(name).get(name, (0, topic.replication_factor))[1]:
                message = "the stand-in cannot reassign replicas, as the official plugin would"
                raise Blocked(error("replication", None, message, "The sandbox has one broker: use 1."))
            resource = admin.ConfigResource(admin.ResourceType.TOPIC, name, set_config=dict(topic.config))
            cluster.wait(cluster.admin.alter_configs([resource], request_timeout=TIMEOUT)[resource], f"alter {name}")
            if topic.partitions != state["partitions"]:
                more = admin.NewPartitions(name, topic.partitions)
                cluster.wait(cluster.admin.create_partitions([more], request_timeout=TIMEOUT)[name], f"grow {name}")
                _until(lambda: cluster.shapes(name)[name][0] == topic.partitions, f"{name}'s new partitions")
            _until(lambda: cluster.configs([name])[name].keys() == topic.config.keys(), f"{name}'s new settings")
        return _state(name, topic)

    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        cluster = self._cluster()
        if not (shape := cluster.shapes(id_).get(id_)):
            return None
        state = _state(id_, TopicSettings(*shape, cluster.configs([id_], _READ_SOURCES)[id_]))
        return {key: value for key, value in state.items() if key != "id" and value != {}}, state

    def delete(self, id_: str) -> None:
        cluster = self._cluster()
        if cluster.shapes(id_):
            cluster.wait(cluster.admin.delete_topics([id_], request_timeout=TIMEOUT)[id_], f"delete {id_}")
            _until(lambda: not cluster.shapes(id_), f"that {id_} is gone")

    def listing(self) -> Properties:
        shapes = self._cluster().shapes()
        configs = self._cluster().configs(list(shapes), _READ_SOURCES)
        entries = [
            {"topicName": name, "partitions": partitions, "replicationFactor": replicas, "config": configs[name]}
            for name, (partitions, replicas) in shapes.items()
        ]
        return {"id": str(len(entries)), "lists": entries}


def _wanted(inputs: Properties) -> TopicSettings:
    return TopicSettings(int(inputs["partitions"]), int(inputs["replicationFactor"]), inputs.get("config") or {})


def _state(name: str, topic: TopicSettings) -> Properties:
    shape = {"partitions": topic.partitions, "replicationFactor": topic.replication_factor}
    return {"id": name, "name": name, **shape, "config": dict(topic.config)}


class _Acls(Handler):
    def __init__(self, cluster: Callable[[], Cluster]) -> None:
        self._cluster = cluster

    def check(self, old_inputs: Properties, inputs: Properties) -> Properties:
        return {"resourcePatternTypeFilter": "Literal"} | inputs

    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff:
        changed = tuple(key for key in _ACL_KEYS if state[key] != inputs[key])
        return Diff(dict.fromkeys(changed, "UPDATE"), changed)

    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]:
        id_ = "|".join(inputs[key] for key in _ACL_KEYS)
        if not preview:
            cluster = self._cluster()
            [created] = cluster.admin.create_acls([binding(Acl.from_id(id_))], request_timeout=TIMEOUT).values()
            cluster.wait(created, f"create {id_}")
            _until(lambda: self._exists(id_), id_)
        return id_, {key: inputs[key] for key in _ACL_KEYS} | {"id": id_}

    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        parts = dict(zip(_ACL_KEYS, id_.split("|"), strict=True))
        return (parts, parts | {"id": id_}) if self._exists(id_) else None

    def delete(self, id_: str) -> None:
        cluster = self._cluster()
        exactly = binding(Acl.from_id(id_), admin.AclBindingFilter)
        [deleted] = cluster.admin.delete_acls([exactly], request_timeout=TIMEOUT).values()
        cluster.wait(deleted, f"delete {id_}")
        _until(lambda: not self._exists(id_), f"that {id_} is gone")

    def _exists(self, id_: str) -> bool:
        return bool(self._cluster().matching(binding(Acl.from_id(id_), admin.AclBindingFilter)))


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)  # the old AlterConfigs call is the point
    serve(StandIn())
