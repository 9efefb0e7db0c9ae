"""Metadata stores: things that hold what an earlier run wrote. Version numbers are each one's own affair."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Protocol

from pydantic import ValidationError

from gma_infra.avro.identity import same_schema
from gma_infra.avro.levels import violations
from gma_infra.findings import Blocked, error
from gma_infra.pdl.schema import Json
from gma_infra.plan.manifest import FORMAT, Manifest
from gma_infra.plan.observed import LiveSubject


class Status(StrEnum):  # from the best to the worst
    CURRENT = "current"
    DEPRECATED_SUPPORTED = "deprecated_supported"
    DEPRECATED_UNSUPPORTED = "deprecated_unsupported"
    TOO_NEW = "too_new"


class MetadataStore(Protocol):
    def status(self) -> Status | None:
        """None if nothing was ever written."""

    def upgrade_possible(self) -> bool:
        """Whether it is behind, and `upgrade` can make it current."""

    def upgrade(self) -> None:
        """Make it current, if it is not. Raises Blocked, having changed nothing, if that is impossible."""


def worst(stores: Iterable[MetadataStore]) -> Status | None:
    """The status of several stores as one. If only some were written, the others are there to be made."""
    statuses = {store.status() for store in stores}
    if statuses == {None}:
        return None
    return max((status or Status.DEPRECATED_SUPPORTED for status in statuses), key=list(Status).index)


@dataclass
class SubjectStore:
    """One subject, against the schema of this checkout."""

    name: str
    live: LiveSubject | None
    schema: str
    level: str
    may_revert: bool  # whether an earlier schema is meant as a revert
    publish: Callable[[], None] | None = None  # absent where the caller only looks

    @cached_property
    def is_earlier(self) -> bool:
        """Whether the registry has had this schema, and has moved on."""
        earlier = self.live.versions[:-1] if self.live else ()
        return any(same_schema(version.text, self.schema) for version in earlier)

    def status(self) -> Status | None:
        if self.live is None or self.live.is_current:
            return Status.CURRENT if self.live else None
        if self.is_earlier and not self.may_revert:
            return Status.TOO_NEW
        try:
            refused = bool(
                violations(self.level, json.loads(self.schema), [json.loads(v.text) for v in self.live.versions])
            )
        except ValueError:
            refused = True
        return Status.DEPRECATED_UNSUPPORTED if refused else Status.DEPRECATED_SUPPORTED

    def upgrade_possible(self) -> bool:
        return self.status() is Status.DEPRECATED_SUPPORTED

    def upgrade(self) -> None:
        status = self.status()
        if status in (Status.TOO_NEW, Status.DEPRECATED_UNSUPPORTED):
            message = f"{self.name} is {status}: it has changed since this run checked it"
            raise Blocked(error("too-new", None, message, "Another deployment may be under way. Run again."))
        assert self.publish
        self.publish()


@dataclass(frozen=True)
class Support:
    """Which formats of the manifest a release handles. A migration takes one format to the next."""

    current: int = FORMAT
    readable: Collection[int] = ()  # older formats that a deployment can use as they are
    migrations: Mapping[int, Callable[[dict[str, Json]], dict[str, Json]]] = field(default_factory=dict)


SUPPORT = Support()


@dataclass
class ManifestStore:
    """The stack's manifest, against this release. `stored` is empty before the first deployment."""

    stored: dict[str, Json]
    support: Support = SUPPORT

    @property
    def _format(self) -> int:
        written = self.stored.get("format")
        return int(written) if isinstance(written, int | float) else 0

    def status(self) -> Status | None:
        if not self.stored or self._format == self.support.current:
            return Status.CURRENT if self.stored else None
        if self._format > self.support.current:
            return Status.TOO_NEW
        return Status.DEPRECATED_SUPPORTED if self._format in self.support.readable else Status.DEPRECATED_UNSUPPORTED

    def upgrade_possible(self) -> bool:
        steps = range(self._format, self.support.current)
        readable = self.support.readable
        return bool(self.stored and steps) and all(
            step in self.support.migrations or step in readable for step in steps
        )

    def upgrade(self) -> None:
        if self.status() in (None, Status.CURRENT):
            return
        if not self.upgrade_possible():
            raise self._refusal()
        upgraded = self.stored
        for step in range(self._format, self.support.current):
            upgraded = self.support.migrations.get(step, dict)(upgraded) | {"format": step + 1}
        self.stored = upgraded

    def read(self) -> Manifest:
        """Raises Blocked unless this release can use it."""
        if self.status() in (Status.TOO_NEW, Status.DEPRECATED_UNSUPPORTED):
            raise self._refusal()
        copy = ManifestStore(self.stored, self.support)
        copy.upgrade()
        try:
            return Manifest.model_validate(copy.stored)
        except ValidationError as problem:
            message = f"the stack's manifest is damaged, at {'.'.join(map(str, problem.errors()[0]['loc']))}"
            raise Blocked(
                error("manifest-format", None, message, "Restore the stack's state from its history.")
            ) from None

    def _refusal(self) -> Blocked:
        remedy = "Run `gma-infra refresh`, which migrates it."
        if not self.upgrade_possible():
            remedy = (
                "Upgrade gma-infra." if self.status() is Status.TOO_NEW else "Refresh it with an earlier release first."
            )
        message = f"the manifest is {self.status()}: its format is {self._format}, and ours {self.support.current}"
        return Blocked(error("manifest-format", None, message, remedy))
