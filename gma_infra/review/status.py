"""A live stack against this checkout: version status, drift, and what a deployment would do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from gma_infra.findings import Finding, Severity, in_order, listing
from gma_infra.plan.observed import Observed
from gma_infra.plan.types import AspectPlan, Plan
from gma_infra.review import drift
from gma_infra.review.admission import Admission
from gma_infra.review.live import LiveReview, subject_stores
from gma_infra.review.schemas import FieldChange
from gma_infra.review.stores import Status, worst


@dataclass(frozen=True)
class AspectStatus:
    aspect: AspectPlan
    status: Status | None
    fields: tuple[FieldChange, ...]
    is_pending: bool  # a deployment would change its topics or subjects

    @property
    def upgrade_possible(self) -> bool:
        return self.status is Status.DEPRECATED_SUPPORTED


@dataclass(frozen=True)
class Standing:
    plan: Plan
    observed: Observed
    review: LiveReview
    admission: Admission

    def aspects(self) -> list[AspectStatus]:
        kept = {claim.key for claim in self.admission.kept}
        before, after = self.admission.stored.topics, self.admission.manifest.topics
        return [
            AspectStatus(
                aspect,
                worst(subject_stores(aspect, self.observed, self.admission.is_forward)),
                self.review.fields.get(aspect.key, ()),
                any(before.get(topic.name) != after.get(topic.name) for topic in aspect.topics),
            )
            for aspect in self.plan.all_aspects
            if aspect.key in kept
        ]

    def findings(self, missing: Severity) -> list[Finding]:
        """To a deployment, what is missing is only a warning: it may be about to create it."""
        admission, seen = self.admission, (self.observed, self.plan)
        if any(admission.wrong_servers()):
            return admission.findings
        drifted = (*drift.missing(admission.stored, *seen, missing), *drift.altered(admission, *seen))
        return in_order([*admission.findings, *drifted])

    def remarks(self) -> list[Finding]:
        """What is worth knowing, and has no bearing on a deployment."""
        if any(self.admission.wrong_servers()):
            return []
        return [*drift.strays(self.admission.stored, self.observed, self.plan), *self._old_versions()]

    def _old_versions(self) -> Iterator[Finding]:
        newest = {aspect.address: aspect.version for aspect in self.plan.aspects}
        for aspect in self.plan.aspects:
            if aspect.version < newest[aspect.address] and not aspect.retired:
                users = [f"{grant.service.name} ({grant.role} {grant.written})" for grant in aspect.grants]
                message = f"{aspect.label} is still used by {listing(users, 20) or 'no service'}"
                remedy = f"As each moves, give it {aspect.address}@{newest[aspect.address]}. Then retire {aspect.key}."
                yield Finding("old-version", Severity.NOTE, aspect.events.place, message, remedy)
