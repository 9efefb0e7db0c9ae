"""The way from a project's files to plans that can be acted on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gma_infra.findings import BadInput, Finding, errors, in_order, suggestion, warning
from gma_infra.plan.build import build_plan, oversized
from gma_infra.plan.types import Plan, Project
from gma_infra.project.stack import LOCAL, NO_STACK, Stack
from gma_infra.workspace.project import read_project
from gma_infra.workspace.stacks import StackFiles
from gma_infra.workspace.tree import Tree


@dataclass(frozen=True)
class Loaded:
    plans: list[Plan]
    warnings: list[Finding]

    @property
    def plan(self) -> Plan:
        [plan] = self.plans
        return plan


def load(tree: Tree, stack: str | None = None) -> Loaded:
    """The plan of one stack, or of gma.yaml alone."""
    findings: list[Finding] = []
    return load_stacks(tree, [StackFiles(tree).read(stack, findings) if stack else NO_STACK], findings)


def load_stacks(
    tree: Tree, stacks: Sequence[Stack | None], findings: list[Finding], for_review: bool = False
) -> Loaded:
    """A plan for each stack, or BadInput with every problem. A stack that could not be read is None.

    A review judges sizes itself, and is given addresses that match nothing among the warnings: it may know why.
    """
    project = read_project(tree, findings)
    plans = [build_plan(project, stack or NO_STACK, findings) for stack in stacks or [NO_STACK]]
    findings += _unknown_stacks(project, StackFiles(tree))
    for plan in () if for_review else plans:
        findings += oversized(plan, plan.aspects)
    if any(not for_review or finding.rule != "unknown-address" for finding in errors(findings)):
        raise BadInput(*findings)
    return Loaded(plans, in_order(findings))


def _unknown_stacks(project: Project, files: StackFiles) -> Iterator[Finding]:
    for service in project.services:
        for index, name in enumerate(service.settings.stacks or ()):
            if name.lower() not in (LOCAL, *map(str.lower, files.paths)):
                remedy = suggestion(name, files.paths, f"Add {files.folder}/Pulumi.{name}.yaml, or remove the name.")
                yield warning("unknown-stack", service.place("stacks", index), f"there is no stack {name}", remedy)
