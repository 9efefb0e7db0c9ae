"""A review as text and as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TypeVar

from gma_infra.findings import Severity
from gma_infra.render import wording
from gma_infra.render.findings import finding_json
from gma_infra.render.plan import acl_json
from gma_infra.render.terminal import finding_text, paint, printable, table
from gma_infra.review.result import AspectChange, Review

T = TypeVar("T")
MOST = 40  # items in a section
IN_FULL = 5  # with more aspects than this, each gets one line
_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", None: "green"}


def review_text(review: Review, everything: bool = False) -> str:
    def section(title: str, items: Sequence[T], most: int = MOST) -> Iterator[T]:
        lines.extend(["", paint(title, "bold")] if items else [])
        yield from items if everything else items[:most]
        if len(items) > most and not everything:
            lines.append(f"  and {len(items) - most:,} more; --all lists them")

    severity, verdict = wording.verdict(review)
    lines = [paint(verdict, _COLOURS[severity]), *map(printable, wording.summary(review))]
    for index, finding in enumerate(section("Findings", review.findings, 20)):
        lines += [""] * bool(index) + [finding_text(finding)]
    for edit in section("Edits", review.edits):
        said = f"  {wording.SIGNS[edit.kind]} {edit.subject} {edit.detail}"
        lines += [printable(said) + paint(f"  {edit.place or ''}", "dim"), printable(f"    {wording.reach(edit)}")]
    in_full = everything or len(review.aspects) <= IN_FULL
    for aspect in section("Aspects", review.aspects, 10):
        label = paint(aspect.label, "red" if aspect.breaking else "bold")
        lines.append(f"  {label} {printable(wording.standing(aspect, review))}")
        if in_full:
            told = [
                *wording.details(aspect, review, len(aspect.fields) if everything else 10),
                *wording.touched(aspect),
            ]
            lines += (printable(f"    {line}") for line in told)
            lines += table([(s.name, s.role, s.owner) for s in sorted(aspect.services)], "    ")
    for grant in section("Access", list(review.grants)):
        lines.append(printable(f"  {wording.grant_line(grant, review)}") + paint(f"  {grant.place}", "dim"))
    return "\n".join([*lines, "", wording.untouched(review), paint(wording.scope(review), "dim")])


def _aspect_json(aspect: AspectChange) -> object:
    return {
        "address": aspect.label,
        "change": aspect.change,
        "breaking": aspect.breaking,
        "compatibility": aspect.level,
        "fields": [{"path": field.path, "change": field.kind, "detail": field.detail} for field in aspect.fields],
        "settings": list(aspect.settings),
        "services": [{"name": s.name, "role": s.role, "owner": s.owner or None} for s in sorted(aspect.services)],
        "topics": list(aspect.topics),
        "subjects": list(aspect.subjects),
        "stacks": list(filter(None, aspect.stacks)),
        **aspect.about.by_key(),
    }


def review_json(review: Review) -> str:
    edits = [
        {
            "subject": edit.subject,
            "detail": edit.detail,
            "file": edit.place and edit.place.file,
            "line": edit.place and edit.place.line,
            "aspects": list(edit.reaches),
        }
        for edit in review.edits
    ]
    content = {
        "verdict": wording.verdict(review)[1],
        "aspects": list(map(_aspect_json, review.aspects)),
        "unchanged": review.unchanged,
        "edits": edits,
        "grants": {
            "added": list(map(acl_json, review.added_acls)),
            "removed": list(map(acl_json, review.removed_acls)),
        },
        "findings": list(map(finding_json, review.findings)),
    }
    return json.dumps(content, indent=2)
