"""What a stack should hold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from gma_infra.aspects.aspect import Event, EventSet
from gma_infra.aspects.origins import Origins
from gma_infra.findings import Place
from gma_infra.project.settings import ROLES, AccessSettings, Declared, ProjectSettings, ServiceSettings
from gma_infra.project.stack import Stack


@dataclass(frozen=True)
class Project:
    """All that the files say, before a stack is chosen."""

    config: Declared[ProjectSettings]
    event_sets: list[EventSet]
    origins: Origins
    services: list[Declared[ServiceSettings]]
    foreign_services: list[Declared[ServiceSettings]]
    access: list[Declared[AccessSettings]]
    elsewhere: list[str]  # addresses of aspects that other projects deploy
    unreadable: list[str]  # names of types with problems, which an address may have meant
    is_whole: bool  # False if a folder or file is missing, so that any address may have meant something


@dataclass(frozen=True, order=True)
class Acl:
    principal: str
    operation: str
    resource_type: str
    resource_name: str
    pattern: str = "Literal"
    host: str = "*"
    permission: str = "Allow"

    @property
    def id(self) -> str:
        """The official provider's id, which is also the binding's name in Pulumi."""
        return "|".join(
            (
                self.principal,
                self.host,
                self.operation,
                self.permission,
                self.resource_type,
                self.resource_name,
                self.pattern,
            )
        )

    @classmethod
    def from_id(cls, id_: str) -> Acl:
        principal, host, operation, permission, resource_type, name, pattern = id_.split("|")
        return cls(principal, operation, resource_type, name, pattern, host, permission)

    def covers(self, resource_type: str, name: str) -> bool:
        if self.resource_type != resource_type:
            return False
        return name.startswith(self.resource_name) if self.pattern == "Prefixed" else self.resource_name in (name, "*")

    @property
    def shown_name(self) -> str:
        return self.resource_name + ("*" if self.pattern == "Prefixed" else "")

    def __str__(self) -> str:
        denied = "" if self.permission == "Allow" else f"{self.permission} "
        host = "" if self.host == "*" else f" from {self.host}"
        return f"{self.principal} {denied}{self.operation} {self.resource_type} {self.shown_name}{host}"


def subject_of(topic: str) -> str:
    return f"{topic}-value"


@dataclass(frozen=True)
class TopicSettings:
    partitions: int
    replication_factor: int
    config: Mapping[str, str]  # the topic's own overrides

    def by_key(self) -> dict[str, object]:
        return {"partitions": self.partitions, "replicationFactor": self.replication_factor, **self.config}


@dataclass(frozen=True)
class Topic:
    name: str
    event: Event
    settings: TopicSettings
    places: Mapping[str, Place]  # where each setting got its value; under "", the stack's file

    def place_of(self, setting: str) -> Place:
        return self.places.get(setting, self.places[""])

    @property
    def subject(self) -> str:
        return subject_of(self.name)


@dataclass(frozen=True)
class Service:
    name: str
    owner: str | None
    principal: str
    place: Place
    group: str  # or the start of its groups' names
    group_is_prefix: bool
    transactional_id_prefix: str | None
    foreign: bool


@dataclass(frozen=True)
class Grant:
    """One address in a service's file, as it applies to one aspect."""

    service: Service
    role: str
    written: str
    is_glob: bool
    place: Place


@dataclass(frozen=True)
class AspectPlan:
    """One version of one aspect, in one stack."""

    events: EventSet
    version: int
    label: str  # the address, with the version where there is more than the first
    topics: tuple[Topic, ...]
    compatibility: str
    enabled: bool
    retired: bool
    places: Mapping[str, Place]  # where each setting got its value
    grants: tuple[Grant, ...] = ()
    access: Declared[AccessSettings] | None = None

    @property
    def address(self) -> str:
        return self.events.address

    @property
    def key(self) -> str:
        return f"{self.address}@{self.version}"

    @property
    def is_wanted(self) -> bool:
        """If not, no stack creates it, though one that has it keeps it."""
        return self.enabled and not self.retired

    @property
    def schema_bytes(self) -> int:
        return max(len(topic.event.text) for topic in self.topics)

    def place_of(self, setting: str) -> Place:
        return self.places.get(setting, self.events.place)

    def topic(self, kind: str) -> Topic:
        return next(topic for topic in self.topics if topic.event.kind == kind)

    def acls_of(self, grant: Grant) -> list[Acl]:
        principal = grant.service.principal
        return [Acl(principal, operation, "Topic", self.topic(kind).name) for operation, kind in ROLES[grant.role]]

    @cached_property
    def acls(self) -> list[Acl]:
        return sorted({acl for grant in self.grants for acl in self.acls_of(grant)})


@dataclass(frozen=True)
class Plan:
    project: Project
    stack: Stack
    all_aspects: tuple[AspectPlan, ...]  # those that are not enabled too: a stack keeps them if it has them
    services: tuple[Service, ...]
    service_acls: Mapping[Acl, Service]  # on groups and transactional ids

    @cached_property
    def aspects(self) -> list[AspectPlan]:
        return [aspect for aspect in self.all_aspects if aspect.enabled]

    @cached_property
    def acls(self) -> list[Acl]:
        return sorted([*self.service_acls, *(acl for aspect in self.aspects for acl in aspect.acls)])
