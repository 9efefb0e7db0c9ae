"""Turns service and access files into grants, and into the smallest sets of ACLs that serve them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from gma_infra.findings import Finding, Place, error, suggestion, warning
from gma_infra.plan.addresses import Catalog, Selector, Version
from gma_infra.plan.types import Acl, AspectPlan, Grant, Project, Service
from gma_infra.project.settings import ROLES, AccessSettings, Declared, ServiceSettings
from gma_infra.project.stack import Stack

_PRINCIPAL = re.compile(r"[A-Za-z]+:(?!\*$)[^|\x00-\x1f]+")


class Grants:
    """Works out, on construction, who may do what in one stack."""

    def __init__(
        self,
        project: Project,
        stack: Stack,
        aspects: Mapping[Version, AspectPlan],
        catalog: Catalog,
        findings: list[Finding],
    ) -> None:
        self._stack = stack
        self._aspects = aspects
        self._catalog = catalog
        self._findings = findings
        self.access: dict[Version, Declared[AccessSettings]] = {}
        self.of_aspect: dict[Version, list[Grant]] = {version: [] for version in aspects}
        self.services: list[Service] = []
        self.service_acls: dict[Acl, Service] = {}
        names = {service.name.lower(): service.name for service in (*project.services, *project.foreign_services)}
        for file in project.access:
            self._restrict(file, names)
        for files, foreign in ((project.services, False), (project.foreign_services, True)):
            for service in files:
                stacks = service.settings.stacks
                if stacks is None or not stack.name or stack.name.lower() in map(str.lower, stacks):
                    self._add(service, foreign)
        findings += _overlaps(self.service_acls)

    def _restrict(self, file: Declared[AccessSettings], services: Mapping[str, str]) -> None:
        for version in self._catalog.require(Selector.parse(file.name), Place(file.document.file, 1), self._findings):
            if (first := self.access.setdefault(version, file)) is not file:
                message = f"{file.document.file} and {first.document.file} both guard {version[0]}"
                self._findings.append(error("name-clash", file.place(), message, "Merge them."))
        for index, name in enumerate(file.settings.allow):
            if name.lower() not in services:
                remedy = suggestion(name, services.values(), "Remove it, or whoever adds that file gains access.")
                message = f"no service is called {name}"
                self._findings.append(warning("unknown-service", file.place("allow", index), message, remedy))

    def _add(self, file: Declared[ServiceSettings], foreign: bool) -> None:
        service = self._service(file, foreign)
        self.services.append(service)
        operations: set[str] = set()
        for role, rights in ROLES.items():
            for index, written in enumerate(getattr(file.settings, role)):
                selector = Selector.parse(written)
                grant = Grant(service, role, written, selector.is_glob, file.place(role, index))
                if self._grant(grant, selector) or self._catalog.is_elsewhere(selector):
                    operations.update(operation for operation, _ in rights)
        if foreign:  # its groups and transactional ids belong to its own project
            return
        if "Read" in operations:
            pattern = "Prefixed" if service.group_is_prefix else "Literal"
            self.service_acls.setdefault(Acl(service.principal, "Read", "Group", service.group, pattern), service)
        if operations and (prefix := service.transactional_id_prefix):
            self.service_acls.setdefault(
                Acl(service.principal, "Write", "TransactionalID", prefix, "Prefixed"), service
            )

    def _service(self, file: Declared[ServiceSettings], foreign: bool) -> Service:
        settings = file.settings
        principal = settings.principal or self._stack.settings.principal_of(file.name)
        if not _PRINCIPAL.fullmatch(principal):
            place, template = file.place("principal"), self._stack.place("principalTemplate")
            made_from = "" if settings.principal else f", made from the name of {place.file} and from {template},"
            message = f"the principal {principal}{made_from} is not one Type:name without `|`"
            remedy = "Write it like User:name. `|` separates the parts of an ACL's id, and User:* is everyone."
            self._findings.append(error("principal", place, message, remedy))
        if settings.group and settings.group_prefix:
            message = "a service has a group or a groupPrefix, not both"
            self._findings.append(error("bad-value", file.place("groupPrefix", key=True), message, "Remove one."))
        group = settings.group_prefix or settings.group or file.name
        if re.search(r"[|*]", group):
            message = f"the service's name, {group}, cannot be its group"
            self._findings.append(error("bad-value", file.place(), message, "Rename the file without `|` or `*`."))
        is_prefix, transactional = bool(settings.group_prefix), settings.transactional_id_prefix
        return Service(file.name, settings.owner, principal, file.place(), group, is_prefix, transactional, foreign)

    def _grant(self, grant: Grant, selector: Selector) -> bool:
        """Give the grant to each aspect that its address means. True if there is any."""
        name = grant.service.name
        matches = self._catalog.require(selector, grant.place, [] if grant.service.foreign else self._findings)
        current = [version for version in matches if not self._aspects[version].retired]
        if matches and not current and not selector.is_glob:
            retired_at = self._aspects[matches[0]].place_of("retired")
            message = f"{name} still {grant.role} {grant.written}, which {retired_at} retires"
            self._findings.append(error("retired-in-use", grant.place, message, "Move the service off it first."))
        open_to_it = [version for version in current if self._admits(version, grant)]
        if current and not open_to_it and selector.is_glob:
            message = f"{grant.written} grants nothing: every aspect that it matches has an access file"
            self._findings.append(warning("access", grant.place, message, "Name the aspect, and be listed there."))
        enabled = [version for version in open_to_it if self._aspects[version].enabled]
        for version in enabled:
            self.of_aspect[version].append(grant)
        return bool(enabled)

    def _admits(self, version: Version, grant: Grant) -> bool:
        file = self.access.get(version)
        if file is None or grant.is_glob:
            return file is None
        name = grant.service.name
        if name.lower() in map(str.lower, file.settings.allow):
            return True
        owner = file.settings.owner or "its owner"
        message = f"{name} may not use {version[0]}: {file.document.file} does not list it"
        self._findings.append(error("access", grant.place, message, f"Ask {owner} to add {name} to `allow` there."))
        return False


def _overlaps(acls: Mapping[Acl, Service]) -> Iterator[Finding]:
    """A prefix is a plain string prefix, so `search` also opens the group `search-admin`."""
    covering: list[Acl] = []
    for acl in sorted(acls, key=lambda acl: (acl.resource_type, acl.resource_name, acl.pattern != "Prefixed")):
        covering = [prefix for prefix in covering if prefix.covers(acl.resource_type, acl.resource_name)]
        if wider := next((prefix for prefix in covering if prefix.principal != acl.principal), None):
            message = (
                f"{acls[wider].name}'s prefix {wider.resource_name} also covers {acls[acl].name}'s"
                f" {acl.resource_type} {acl.resource_name}"
            )
            yield warning("prefix-overlap", acls[wider].place, message, "End the prefix with a separator of its own.")
        if acl.pattern == "Prefixed" and len(covering) < 10:
            covering.append(acl)
