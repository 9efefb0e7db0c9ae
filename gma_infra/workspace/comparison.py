"""Loads a checkout and its base, and pairs their stacks for a review."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gma_infra.findings import BadInput, Finding, Place, errors, warning
from gma_infra.plan.build import build_plan
from gma_infra.plan.types import Plan
from gma_infra.project.stack import LOCAL, NO_STACK, Stack
from gma_infra.review.diff import review_plans
from gma_infra.review.result import Review
from gma_infra.workspace.files import find_yaml
from gma_infra.workspace.load import load_stacks
from gma_infra.workspace.project import read_project
from gma_infra.workspace.revision import open_base
from gma_infra.workspace.stacks import StackFiles
from gma_infra.workspace.tree import Folder, Tree


def review_since(project: Path, base: str, stack: str | None) -> Review:
    """Of one stack, or of every stack but the sandbox's."""
    tree = Folder(project)
    files = StackFiles(tree)
    findings: list[Finding] = []
    names = [stack] if stack else files.shared
    with open_base(project, base) as earlier:
        head = load_stacks(tree, [files.read(name, findings) for name in names], findings, for_review=True)
        problems: list[Finding] = []
        try:
            olds = _base_plans(earlier, [plan.stack for plan in head.plans], problems)
            gone = [] if stack else [name for name in StackFiles(earlier).shared if name not in names]
        except BadInput as failure:
            if failure.findings[0].rule == "base":
                raise
            olds, gone, problems = [None] * len(head.plans), [], failure.findings
    known = {(finding.rule, finding.message) for finding in problems}
    notes = [finding for finding in head.warnings if (finding.rule, finding.message) not in known]
    notes += (_stack_removed(name, files) for name in gone)
    notes += (_unreadable(base, problem) for problem in errors(problems)[:1])
    review = review_plans(base, list(zip(olds, head.plans, strict=True)), notes, is_whole=not errors(problems))
    if unmatched := errors(head.warnings):
        raise BadInput(*unmatched, *errors(review.findings))
    return review


def _base_plans(tree: Tree, stacks: Sequence[Stack], problems: list[Finding]) -> list[Plan | None]:
    """As much as can be read, so that the change which mends a broken base is still reviewed."""
    if not find_yaml(tree, "gma"):
        return [None] * len(stacks)
    project, files = read_project(tree, problems), StackFiles(tree)
    plans: list[Plan | None] = []
    for stack in stacks:
        earlier = files.read(stack.name, problems) if stack.name in files.paths else None
        if stack is NO_STACK or (stack.name == LOCAL and not earlier):
            earlier = stack
        plans.append(build_plan(project, earlier, problems) if earlier else None)
    return plans


def _unreadable(base: str, problem: Finding) -> Finding:
    message = (
        f"{base} has errors, so what they hide is not compared; the first is at {problem.place}: {problem.message}"
    )
    return warning("base-unreadable", None, message, "Review against the last revision that was deployed.")


def _stack_removed(name: str, files: StackFiles) -> Finding:
    message = f"the stack {name} loses its settings, while its topics and grants stay on its cluster"
    remedy = "Retire and remove its aspects first, or restore the file."
    return warning("stack-removed", Place(f"{files.folder}/Pulumi.{name}.yaml"), message, remedy)
