"""Checks a document against the keys that it may have, and words the problems for its author."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails, PydanticCustomError

from gma_infra.findings import Finding, error, listing, suggestion
from gma_infra.project.document import Document, Path

T = TypeVar("T")
S = TypeVar("S", bound="Shape")

Many = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
"""A list, of which a single item may be written without brackets."""

_EXPECTED = {
    "string_type": "text",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "dict_type": "a mapping of keys to values",
    "model_type": "a mapping of keys to values",
}


def refusal(message: str, remedy: str) -> PydanticCustomError:
    """What a validator raises. The message follows the key's name."""
    return PydanticCustomError("refusal", "{message}", {"message": message, "remedy": remedy})


def matching(pattern: str, message: str, remedy: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(pattern, value):
            raise refusal(message, remedy)
        return value

    return AfterValidator(check)


def spelled(*choices: str) -> Callable[[str], str]:
    """Accepts one of `choices` in any letter case."""

    def check(value: str) -> str:
        for choice in choices:
            if choice.lower() == value.lower():
                return choice
        raise refusal(f"cannot be {value[:60]}", suggestion(value, choices, f"Use one of {', '.join(choices)}."))

    return check


class Shape(BaseModel):
    """Keys are camelCase and matched in any letter case. A key without a value counts as absent."""

    model_config = ConfigDict(alias_generator=to_camel, frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def spellings(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return {} if data is None else data
        known = {key.lower(): key for key in cls.spellings()}
        entries: dict[str, Any] = {}
        for written, value in data.items():
            key = known.get(written.lower()) or str(written)
            if key in entries:
                raise refusal(f"has the key {key} twice, in different letter case", "Merge the two.")
            if value is not None or key.lower() not in known:
                entries[key] = value
        if cls.model_config["extra"] == "forbid":
            entries = {
                key: value if key.lower() in known else _Unknown(cls.spellings()) for key, value in entries.items()
            }
        return entries


class _Unknown(list[str]):
    """Takes the place of an unknown key's value, to carry the valid keys to the error."""


def validate(shape: type[S], document: Document, findings: list[Finding]) -> S | None:
    """The document less its faulty keys, so that the rest can be checked in the same run; None if that fails too."""
    try:
        return shape.model_validate(document.data)
    except ValidationError as failure:
        problems = failure.errors()
    findings += (_explain(document, problem) for problem in problems)
    data = document.data
    for problem in problems:
        data = _without(data, problem["loc"])
    try:
        return shape.model_validate(data)
    except ValidationError:
        return None


def _without(data: Any, path: Path) -> Any:
    if not isinstance(data, dict) or not path:
        return data
    key = next((key for key in data if key.lower() == str(path[0]).lower()), None)
    if len(path) > 1 and key is not None and isinstance(data[key], dict):
        return data | {key: _without(data[key], path[1:])}
    return {other: value for other, value in data.items() if other != key}


def _explain(document: Document, problem: ErrorDetails) -> Finding:
    path, kind, context = problem["loc"], problem["type"], problem.get("ctx", {})
    name = next((part for part in reversed(path) if isinstance(part, str) and part != "[key]"), "this file")
    if kind == "extra_forbidden":
        keys = problem["input"]
        remedy = suggestion(name, keys, f"The keys here are {listing(keys, 20)}.")
        if "config" in keys and "." in name:
            remedy = "Kafka's topic settings go under `config`."
        return error("unknown-key", document.place(*path, key=True), f"there is no key {name}", remedy)
    if kind == "missing":
        message, remedy = "is required", f"Add `{name}:`."
    elif kind == "refusal":
        message, remedy = context["message"], context["remedy"]
    elif kind in _EXPECTED:
        message, remedy = f"must be {_EXPECTED[kind]}", f"Write {_EXPECTED[kind]} here."
    else:
        message, remedy = problem["msg"].removeprefix("Input "), "Change the value."
    return error("bad-value", document.place(*path, key="[key]" in path), f"{name} {message}", remedy)
