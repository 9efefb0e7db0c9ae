"""Renders an aspect's three events as PDL, from our Jinja2 templates or the project's."""

from __future__ import annotations

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from jinja2 import DictLoader, Environment, StrictUndefined, TemplateNotFound, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment

from gma_infra.aspects.aspect import Aspect
from gma_infra.findings import BadInput, Place, error
from gma_infra.pdl.cursor import RESERVED
from gma_infra.pdl.schema import PRIMITIVES

BUILT_IN = ("gma-2020", "gma-current")
_FOLDER = Path(__file__).parent / "templates"
_RECORDS = {"MCE": "MetadataChangeEvent", "FMCE": "FailedMetadataChangeEvent", "MAE": "MetadataAuditEvent"}
_UNION_PREFIXES = {"MCE": "MCE", "FMCE": "FailedMCE", "MAE": "MAE"}
_IMPORTS = "\0imports\0"


@dataclass(frozen=True)
class TypeName:
    full_name: str

    @property
    def name(self) -> str:
        return self.full_name.rpartition(".")[2]


def event_name(aspect: Aspect, kind: str, base_namespace: str) -> TypeName:
    """The full name that GMA's generator gives this event."""
    namespace = f"{base_namespace}.{_lower_first(aspect.entity)}"
    if aspect.members:
        return TypeName(f"{namespace}.{_UNION_PREFIXES[kind]}{aspect.type.name}")
    return TypeName(f"{namespace}.{_lower_first(aspect.type.name)}.{_RECORDS[kind]}")


class Templates:
    def __init__(self, folder: str, files: Mapping[str, str], environment: type[Environment]) -> None:
        self._folder = folder
        self._files = files
        self._environment = environment(
            loader=DictLoader(files),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )

    @classmethod
    def built_in(cls, name: str) -> Templates:
        paths = {"FMCE.pdl.j2": "FMCE.pdl.j2", "union/FMCE.pdl.j2": "FMCE.pdl.j2"}
        for file in ("MCE.pdl.j2", "MAE.pdl.j2"):
            paths |= {file: f"{name}/{file}", f"union/{file}": f"union/{file}"}
        return cls(name, {key: (_FOLDER / path).read_text("utf-8") for key, path in paths.items()}, Environment)

    @classmethod
    def of_project(cls, folder: str, files: Mapping[str, str]) -> Templates:
        """Sandboxed, since a review runs the templates of a pull request."""
        return cls(folder, files, SandboxedEnvironment)

    def render(self, aspect: Aspect, kind: str, base_namespace: str) -> str:
        event = event_name(aspect, kind, base_namespace)
        namespace = event.full_name.rpartition(".")[0]
        members = [TypeName(member.full_name) for member in aspect.members or ()]
        inline = [name for member in members for name in (f"Proposed{member.name}", f"{member.name}Audit")]
        imports = _Imports(namespace, [event.name, *inline])
        file = f"{'union/' if members else ''}{kind}.pdl.j2"
        try:
            text = self._environment.get_template(file).render(
                namespace=_escaped(namespace),
                record=event.name,
                entity=aspect.entity,
                aspect=TypeName(aspect.type.full_name),
                urn=TypeName(aspect.urn_type),
                delta=aspect.delta and TypeName(aspect.delta.full_name),
                members=members,
                change_event=event_name(aspect, "MCE", base_namespace),
                use=imports.use,
                imports=_IMPORTS,
            )
        except Exception as problem:  # a template is the user's code, and may raise anything
            raise self._failure(file, problem) from None
        return text.replace(_IMPORTS, "\n".join(imports.lines))

    def _failure(self, file: str, problem: Exception) -> BadInput:
        if isinstance(problem, TemplateNotFound):
            message, remedy = f"there is no template {problem.name}", "Add it, or choose gma-2020 or gma-current."
            return BadInput(error("template", Place(self._folder), message, remedy))
        frames = [frame for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == "<template>"]
        line = (frames[-1].lineno or 0) if frames else 0
        if isinstance(problem, TemplateSyntaxError):
            file, line = problem.name or file, problem.lineno
        text = "".join(self._files[file].split("\n")[line - 1 : line])
        place = Place(f"{self._folder}/{file}", line, 1, text)
        return BadInput(error("template", place, f"the template failed: {problem}", "Correct the template."))


class _Imports:
    """Imports each type that a template uses, unless its short name is taken."""

    def __init__(self, namespace: str, declared: list[str]) -> None:
        self._namespace = namespace
        self._meanings = dict.fromkeys([*PRIMITIVES, *declared], "")
        self.lines: dict[str, None] = {}

    def use(self, type_: TypeName | str) -> str:
        full_name = type_ if isinstance(type_, str) else type_.full_name
        namespace, _, short = full_name.rpartition(".")
        if self._meanings.setdefault(short, full_name) != full_name:
            return _escaped(full_name)
        if namespace and namespace != self._namespace:
            self.lines[f"import {_escaped(full_name)}"] = None
        return _escaped(short)


def _escaped(name: str) -> str:
    parts = name.split(".")
    return name if RESERVED.isdisjoint(parts) else ".".join(f"`{p}`" if p in RESERVED else p for p in parts)


def _lower_first(name: str) -> str:
    return name[0].lower() + name[1:]
