"""Gathers findings about many aspects, so that one cause is told once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from gma_infra.findings import Finding, listing
from gma_infra.plan.types import AspectPlan

Advice = Callable[[Sequence[AspectPlan]], tuple[str, str]]  # more message, and the remedy


class Tally:
    def __init__(self) -> None:
        self._aspects: dict[tuple[Finding, Advice | None], dict[str, AspectPlan]] = {}

    def add(self, aspect: AspectPlan, finding: Finding, advice: Advice | None = None) -> None:
        """`advice` words what depends on all the aspects that share the finding."""
        self._aspects.setdefault((finding, advice), {})[aspect.label] = aspect

    def extend(self, aspect: AspectPlan, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.add(aspect, finding)

    def findings(self) -> list[Finding]:
        found = []
        for (finding, advice), aspects in self._aspects.items():
            more, remedy = advice(list(aspects.values())) if advice else ("", finding.remedy)
            found.append(replace(finding, message=f"{listing(aspects, 3)}: {finding.message}{more}", remedy=remedy))
        return found
