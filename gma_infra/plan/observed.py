"""What a cluster and a registry hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from gma_infra.plan.types import Acl, TopicSettings


@dataclass(frozen=True)
class LiveCluster:
    cluster_id: str | None
    names: frozenset[str]  # every topic that the login may see
    topics: Mapping[str, TopicSettings]  # those that were asked for and exist
    acls: frozenset[Acl] | None  # None where the login cannot be used to list them
    objections: Mapping[str, str] = field(default_factory=dict)  # topic -> why the broker would refuse its write


@dataclass(frozen=True)
class SchemaVersion:
    number: int
    text: str


@dataclass(frozen=True)
class LiveSubject:
    versions: tuple[SchemaVersion, ...]  # the latest last; the earlier ones only if it is not the plan's
    is_current: bool
    level: str | None = None  # its own, if it has one

    @property
    def latest(self) -> SchemaVersion:
        return self.versions[-1]


@dataclass(frozen=True)
class LiveRegistry:
    subjects: Mapping[str, LiveSubject]  # those that were asked for and exist
    global_level: str
    stores_none: bool  # if not, a subject at NONE falls back to the global level

    def in_force(self, declared: str) -> str:
        """The level by which a schema will be judged, as the declared level is set just before it is registered."""
        return self.global_level if declared == "NONE" and not self.stores_none else declared


@dataclass(frozen=True)
class Observed:
    cluster: LiveCluster
    registry: LiveRegistry
