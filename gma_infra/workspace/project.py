"""Reads everything that a project declares."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence

from gma_infra.aspects.discovery import discover
from gma_infra.aspects.events import make_events
from gma_infra.aspects.templates import BUILT_IN, Templates
from gma_infra.findings import BadInput, Finding, Place, error, errors, suggestion, warning
from gma_infra.pdl.models import Models
from gma_infra.pdl.schema import Module
from gma_infra.plan.types import Project
from gma_infra.project.settings import (
    AccessSettings,
    Declared,
    EntityRegistry,
    Location,
    ProjectSettings,
    ServiceSettings,
)
from gma_infra.workspace.files import find_yaml, read_declared, read_folder
from gma_infra.workspace.frozen import read_frozen
from gma_infra.workspace.models import read_modules, repeated_types
from gma_infra.workspace.remote import remote_tree
from gma_infra.workspace.tree import Tree


def read_project(tree: Tree, findings: list[Finding]) -> Project:
    """Reads past as many problems as it can, adding them to `findings`. Raises BadInput if it cannot go on."""
    path = find_yaml(tree, "gma")
    if path is None:
        remedy = "Run `gma-infra init`, or name the project's folder with --project."
        raise BadInput(error("no-project", Place(tree.shown("gma.yaml")), "there is no gma.yaml here", remedy))
    config = read_declared(ProjectSettings, tree, path, findings)
    if config is None:
        raise BadInput(*findings)
    return _Reader(tree, config, findings).project()


class _Reader:
    def __init__(self, tree: Tree, config: Declared[ProjectSettings], findings: list[Finding]) -> None:
        self._tree = tree
        self._config = config
        self._settings = config.settings
        self._findings = findings

    def project(self) -> Project:
        findings, settings = self._findings, self._settings
        own = self._modules("models", settings.models)
        models = Models([*own, *self._modules("references", settings.references)])
        registry, templates = self._registry(), self._templates()
        is_whole = not any(finding.rule == "missing-path" for finding in findings)
        findings += (*models.problems(own), *repeated_types(own).values())
        found = discover(models, set(own), self._config, registry, findings)
        event_sets, origins = make_events(found.aspects, models, templates, settings, findings)
        made = {events.address for events in event_sets}
        failed = [*found.broken, *(aspect.address for aspect in found.aspects if aspect.address not in made)]
        event_sets += read_frozen(self._tree, {events.address: events for events in event_sets}, findings)
        files = [finding.place.file for finding in errors(findings) if finding.place]
        unreadable = [address.partition(".")[2] for address in failed]
        unreadable += (posixpath.basename(file)[:-4] for file in files if file.lower().endswith(".pdl"))
        if not (event_sets or errors(findings)):
            remedy = 'Put @gma.aspect.entity.urn = "<URN type>" above a record, or set entityRegistry.'
            findings.append(warning("no-aspects", self._config.place("models"), "the models hold no aspect", remedy))
        usual = [Location(path="services")] if self._tree.files("services") is not None else []
        services = self._services("services", usual if settings.services is None else settings.services)
        foreign = self._services("foreignServices", settings.foreign_services)
        findings += _repeated_services([*services, *foreign])
        access = list(read_folder(AccessSettings, self._tree, "access", self._tree.files("access") or (), findings))
        return Project(
            self._config, event_sets, origins, services, foreign, access, found.elsewhere, unreadable, is_whole
        )

    def _folders(self, key: str, locations: Sequence[Location]) -> Iterator[tuple[Tree, str, list[str]]]:
        for index, location in enumerate(locations):
            tree, place = self._tree, self._config.place(key, index)
            if location.git and location.rev:
                try:
                    tree = remote_tree(tree.root, location.git, location.rev, location.path, place, self._findings)
                except BadInput as failure:
                    self._findings += failure.findings
                    continue
            if (files := tree.files(location.path)) is None:
                self._missing(f"folder {tree.shown(location.path)}", place)
            else:
                yield tree, location.path, files

    def _missing(
        self, what: str, place: Place, remedy: str = "Paths start at gma.yaml's folder, or at the top of `git`."
    ) -> None:
        self._findings.append(error("missing-path", place, f"there is no {what}", remedy))

    def _modules(self, key: str, locations: Sequence[Location]) -> list[Module]:
        return [module for folder in self._folders(key, locations) for module in read_modules(*folder)]

    def _services(self, key: str, locations: Sequence[Location]) -> list[Declared[ServiceSettings]]:
        folders = self._folders(key, locations)
        return [service for folder in folders for service in read_folder(ServiceSettings, *folder, self._findings)]

    def _registry(self) -> Declared[EntityRegistry] | None:
        path = self._settings.entity_registry
        if path and self._tree.read(path) is None:
            self._missing(f"file {path}", self._config.place("entityRegistry"))
            return None
        return read_declared(EntityRegistry, self._tree, path, self._findings) if path else None

    def _templates(self) -> Templates:
        name = self._settings.events
        if name.lower() in BUILT_IN:
            return Templates.built_in(name.lower())
        files = self._tree.files(name)
        if files is None:
            remedy = suggestion(name, BUILT_IN, "Use gma-2020, gma-current or a folder of templates.")
            self._missing(f"folder of templates {name}", self._config.place("events"), remedy)
            return Templates.built_in(BUILT_IN[0])
        texts = {file: self._tree.text(f"{name}/{file}") or "" for file in files if file.endswith(".j2")}
        return Templates.of_project(self._tree.shown(name), texts)


def _repeated_services(services: list[Declared[ServiceSettings]]) -> Iterator[Finding]:
    firsts: dict[str, Declared[ServiceSettings]] = {}
    for service in services:
        if (first := firsts.setdefault(service.name.lower(), service)) is not service:
            message = f"{service.document.file} and {first.document.file} are both the service {service.name}"
            yield error("name-clash", service.place(), message, "Merge them, or rename one.")
