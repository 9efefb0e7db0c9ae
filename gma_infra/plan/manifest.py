"""The manifest: what a stack has created, or is about to. Stacks store it, so its format is a promise."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from gma_infra.pdl.schema import Json

FORMAT = 1
TYPE = "gma:index:Manifest"
NAME = "manifest"


class _Stored(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, populate_by_name=True, defer_build=True)


class TopicEntry(_Stored):
    """A topic and its subject."""

    aspect: str  # Entity.Aspect@version
    retired: bool = False
    config: list[str] = []  # the keys of the settings that the stack manages
    digest: str  # of its settings and schema, so that a change to either moves the manifest's commit


class Leftovers(_Stored):
    """What is no longer declared, and is ours until the cluster has lost it. Its shrinking is not a change."""

    topics: list[str] = []
    acls: list[str] = []
    config: dict[str, list[str]] = {}


class Manifest(_Stored):
    format: int = FORMAT
    cluster_id: str | None = None
    commit: str | None = None
    topics: dict[str, TopicEntry] = {}
    acls: list[str] = []
    leftovers: Leftovers = Leftovers()

    def stored(self) -> dict[str, Json]:
        return self.model_dump(by_alias=True, exclude_none=True)

    def declares_the_same(self, other: Manifest) -> bool:
        return all(getattr(self, key) == getattr(other, key) for key in ("format", "cluster_id", "topics", "acls"))

    def owned_topics(self) -> set[str]:
        return {*self.topics, *self.leftovers.topics}

    def owned_acls(self) -> set[str]:
        return {*self.acls, *self.leftovers.acls}

    def managed_config(self, topic: str) -> set[str]:
        entry = self.topics.get(topic)
        return {*(entry.config if entry else ()), *self.leftovers.config.get(topic, ())}
