"""Freezes an aspect's schemas as a revision had them, and starts its next version."""

from __future__ import annotations

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gma_infra.avro.levels import violations
from gma_infra.findings import BadInput, Finding, error, errors
from gma_infra.plan.build import build_plan, select
from gma_infra.plan.topics import number_versions
from gma_infra.plan.types import AspectPlan, Plan, Project
from gma_infra.project.settings import ProjectSettings
from gma_infra.project.stack import NO_STACK
from gma_infra.workspace.edits import with_value
from gma_infra.workspace.files import declared_from
from gma_infra.workspace.frozen import frozen_files
from gma_infra.workspace.git import head_commit
from gma_infra.workspace.project import read_project
from gma_infra.workspace.revision import open_base
from gma_infra.workspace.stacks import StackFiles
from gma_infra.workspace.tree import Folder, Tree


@dataclass(frozen=True)
class Outcome:
    files: dict[str, str]  # to write, gma.yaml last
    said: list[str]


def freeze(project: Path, addresses: Sequence[str], revision: str | None) -> Outcome:
    """By default as HEAD has them, since the record may be gone already. Outside git, as they are now."""
    source = revision or ("HEAD" if head_commit(project) else str(project))
    tree, outcome = Folder(project), Outcome({}, [])
    for aspect in _selected(_plan_at(project, source), addresses):
        if tree.files(f"frozen/{aspect.key}"):
            outcome.said.append(f"{aspect.key} is frozen already.")
        else:
            outcome.files.update(frozen_files(aspect.events, aspect.version))
            outcome.said.append(f"Froze {aspect.key} from {source}. Its topics stay, whatever becomes of its record.")
    return outcome


def bump(project: Path, addresses: Sequence[str], revision: str, all_breaking: bool) -> Outcome:
    tree = Folder(project)
    now = _read(tree)
    earlier = {aspect.key: aspect for aspect in _plan_at(project, revision).all_aspects}
    chosen = _selected(build_plan(now, NO_STACK, []), addresses) + (
        _breaking(tree, now, earlier) if all_breaking else []
    )
    models = {events.address: events for events in now.event_sets if events.frozen_version is None}
    current = dict(sorted(number_versions(now, [])))  # each address's highest version
    outcome, problems, raised = Outcome({}, []), [], {}
    for address in dict.fromkeys(aspect.address for aspect in chosen):
        key = f"{address}@{current[address]}"
        if address not in models or (key not in earlier and not tree.files(f"frozen/{key}")):
            why = f"{revision} has no {key}" if address in models else f"{address} has no record"
            remedy = (
                "A version that was never deployed can simply be edited. Otherwise, give --from the deployed revision."
            )
            problems.append(error("bump", None, f"there is nothing to bump: {why}", remedy))
            continue
        raised[address] = current[address] + 1
        outcome.said.append(f"{address} is now at version {raised[address]}; {key} lives on in frozen/.")
        if not tree.files(f"frozen/{key}"):
            outcome.files.update(frozen_files(earlier[key].events, current[address]))
            if [event.text for event in earlier[key].events.events] == [event.text for event in models[address].events]:
                outcome.said.append(
                    f"  Both versions are alike. If {revision} already has the change, use an earlier --from."
                )
    if problems:
        raise BadInput(*problems)
    outcome.files.update(_raised(tree, now, raised) if raised else {})
    return outcome


def _read(tree: Tree) -> Project:
    """Addresses are left unchecked, since a service may already name the version to come."""
    findings: list[Finding] = []
    project = read_project(tree, findings)
    if errors(findings):
        raise BadInput(*findings)
    return project


def _plan_at(project: Path, revision: str) -> Plan:
    with open_base(project, revision, merge_base=False) as tree:
        try:
            return build_plan(_read(tree), NO_STACK, [])
        except BadInput as failure:
            raise BadInput(*(replace(f, message=f"in {revision}, {f.message}") for f in failure.findings)) from None


def _selected(plan: Plan, addresses: Sequence[str]) -> list[AspectPlan]:
    return list({aspect.key: aspect for address in addresses for aspect in select(plan, address)}.values())


def _breaking(tree: Tree, project: Project, earlier: dict[str, AspectPlan]) -> list[AspectPlan]:
    """Those that any stack's level forbids."""
    files = StackFiles(tree)
    findings: list[Finding] = []
    stacks = [files.read(name, findings) for name in files.shared] or [NO_STACK]
    if errors(findings):
        raise BadInput(*findings)
    aspects = (aspect for stack in stacks if stack for aspect in build_plan(project, stack, []).aspects)
    return [
        aspect
        for aspect in {(each.key, each.compatibility): each for each in aspects if each.key in earlier}.values()
        if any(
            old.text != new.text and violations(aspect.compatibility, new.schema, [old.schema])
            for old, new in zip(earlier[aspect.key].events.events, aspect.events.events, strict=True)
        )
    ]


def _raised(tree: Tree, project: Project, versions: dict[str, int]) -> dict[str, str]:
    file = project.config.document.file
    text = tree.text(file) or ""
    for address, version in reversed(versions.items()):
        text = with_value(file, text, ("aspects", address, "version"), str(version))
    config = declared_from(ProjectSettings, file, file, text, [])
    numbered = number_versions(replace(project, config=config), []) if config else {}
    if overridden := [address for address, version in versions.items() if (address, version) not in numbered]:
        message = f"a later entry under `aspects` sets the version of {overridden[0]}"
        raise BadInput(error("edit", project.config.place("aspects"), message, "Set versions by exact address only."))
    return {file: "\ufeff" * (tree.read(file) or b"").startswith(codecs.BOM_UTF8) + text}
