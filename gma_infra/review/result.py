"""What a review of one plan against another has found."""

from __future__ import annotations

from dataclasses import dataclass, field

from gma_infra.aspects.aspect import About
from gma_infra.findings import Finding, Place
from gma_infra.plan.types import Acl
from gma_infra.review.schemas import Edit, FieldChange


@dataclass(frozen=True, order=True)
class Affected:
    name: str
    role: str
    owner: str


@dataclass
class AspectChange:
    """One aspect's change over all the stacks. `change` is added, removed, changed, retired, restored, disabled
    or unknown."""

    label: str
    change: str
    level: str
    about: About
    breaking: bool = False
    fields: tuple[FieldChange, ...] = ()
    settings: dict[str, list[str]] = field(default_factory=dict)  # what changes -> in which stacks
    topics: dict[str, None] = field(default_factory=dict)  # those touched
    subjects: dict[str, None] = field(default_factory=dict)
    services: set[Affected] = field(default_factory=set)
    stacks: list[str] = field(default_factory=list)


@dataclass(frozen=True, order=True)
class GrantChange:
    """A grant in the words of its service file, which are the same in every stack."""

    added: bool
    service: str
    role: str  # a role, or `uses` for a group or transactional id
    through: str  # the glob that picks the aspects up, if any
    principal: str  # unless it follows from the service's name
    place: Place = field(compare=False)


@dataclass
class Review:
    base: str
    stacks: list[str]
    aspects: list[AspectChange]
    edits: list[Edit]
    grants: dict[GrantChange, dict[str, list[str]]]  # -> aspect or group -> in which stacks
    added_acls: list[Acl]
    removed_acls: list[Acl]
    findings: list[Finding]
    unchanged: int
    services: set[str]  # all that use any aspect, and so would all use a shared topic

    @property
    def affected(self) -> set[str]:
        return {service.name for aspect in self.aspects for service in aspect.services}

    @property
    def untouched_services(self) -> set[str]:
        return self.services - self.affected - {grant.service for grant in self.grants}
