"""The keys of gma.yaml, of service and access files, and of DataHub's entity registry."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from gma_infra.avro.levels import LEVELS
from gma_infra.findings import Place
from gma_infra.project.document import Document
from gma_infra.project.shape import Many, Shape, matching, refusal, spelled

S = TypeVar("S", bound=Shape, covariant=True)

KINDS = ("MCE", "FMCE", "MAE")
ROLES = {
    "produces": (("Write", "MCE"),),
    "consumes": (("Read", "MAE"),),
    "serves": (("Read", "MCE"), ("Write", "MAE"), ("Write", "FMCE")),
    "monitors": (("Read", "FMCE"),),
}
_IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*"


def _config_text(value: Any) -> Any:
    """Kafka's settings are all text. Pulumi hands over numbers and booleans as such."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ",".join(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str | int | float):
        return str(value).lower() if str(value).lower() in ("true", "false") else str(value)
    return value


def _topic_pattern(pattern: str) -> str:
    rest = re.sub(r"\{(event|entity|aspect|version)\}", "", pattern)
    if re.search(r"[^A-Za-z0-9._-]", rest) or "{event}" not in pattern or "{aspect}" not in pattern:
        raise refusal(
            "needs {event} and {aspect}, and may hold {entity}, {version}, letters, digits, `.`, `_` and `-`",
            'The default is "{event}_{entity}_{aspect}".',
        )
    return pattern


Level = Annotated[str, AfterValidator(spelled(*LEVELS))]
Kind = Annotated[str, AfterValidator(spelled(*KINDS))]
Count = Annotated[int, Field(ge=1, lt=2**31)]
Name = Annotated[str, matching(_IDENTIFIER, "must be letters, digits and _", "Write a name such as CorpUser.")]
GroupName = Annotated[
    str,
    matching(
        r"[^|*\x00-\x1f]+",
        "may not be empty, or hold `|` or `*`",
        "Name it exactly. A prefix needs no `*`, and `|` separates the parts of an ACL's id.",
    ),
]


class Location(Shape):
    """A folder: here, or in another git repository."""

    path: str = "."
    git: str | None = None
    rev: (
        Annotated[str, matching(r"\w[\w./+@-]*", "must name one commit, tag or branch", "Best is a commit id.")] | None
    ) = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"path": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _is_pinned(self) -> Location:
        if bool(self.git) != bool(self.rev):
            raise refusal("needs both `git` and `rev`, or neither", "Write {git: URL, rev: COMMIT, path: FOLDER}.")
        if self.git and (self.path.startswith("/") or ".." in self.path.split("/")):
            raise refusal("needs a `path` inside its repository", "Write it from the repository's top, without `..`.")
        return self


class EventSettings(Shape):
    partitions: Count | None = None
    replication_factor: Annotated[int, Field(ge=1, lt=2**15)] | None = None
    config: dict[Annotated[str, AfterValidator(str.lower)], Annotated[str, BeforeValidator(_config_text)]] = {}


class AspectSettings(EventSettings):
    per_event: dict[Kind, EventSettings] = {}
    compatibility: Level | None = None
    version: Count | None = None
    enabled: bool | None = None
    topics: dict[Kind, str] = {}


class ProjectSettings(Shape):
    models: Many[Location]
    references: Many[Location] = []
    services: Many[Location] | None = None  # None: the folder `services`, if there is one
    foreign_services: Many[Location] = []
    entity_registry: str | None = None
    entities: dict[str, Name] = {}
    events: str = "gma-2020"
    topic_pattern: Annotated[str, AfterValidator(_topic_pattern)] = "{event}_{entity}_{aspect}"
    event_namespace: Annotated[
        str, matching(rf"{_IDENTIFIER}(\.{_IDENTIFIER})*", "must be a dotted name", "The default is com.linkedin.mxe.")
    ] = "com.linkedin.mxe"
    namespace_rewrite: Annotated[str, AfterValidator(spelled("datahub"))] | None = None
    compatibility: Level = "BACKWARD"
    max_schema_bytes: Count = 1_000_000
    aspects: dict[str, AspectSettings] = {}
    retired: Many[str] = []


class ServiceSettings(Shape):
    owner: str | None = None
    produces: Many[str] = []
    consumes: Many[str] = []
    serves: Many[str] = []
    monitors: Many[str] = []
    principal: str | None = None
    group: GroupName | None = None
    group_prefix: GroupName | None = None
    transactional_id_prefix: GroupName | None = None
    stacks: Many[str] | None = None


class AccessSettings(Shape):
    owner: str | None = None
    allow: Many[str] = []


class RegistryEntity(Shape):
    model_config = ConfigDict(extra="ignore")

    name: Name
    key_aspect: str | None = None
    aspects: Many[str] = []


class EntityRegistry(Shape):
    model_config = ConfigDict(extra="ignore")

    entities: Many[RegistryEntity]


@dataclass(frozen=True)
class Declared(Generic[S]):
    """Settings together with the file that holds them. `name` is a service's, a stack's or an access file's."""

    name: str
    settings: S
    document: Document

    def place(self, *path: str | int, key: bool = False) -> Place:
        return self.document.place(*path, key=key)
