"""The sentences of a review, which the text and the Markdown share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from gma_infra.findings import Severity, count, listing
from gma_infra.review.result import AspectChange, GrantChange, Review
from gma_infra.review.schemas import Edit

SIGNS = {"added": "+", "removed": "-", "changed": "~"}


def verdict(review: Review) -> tuple[Severity | None, str]:
    for severity, sentence in (
        (Severity.ERROR, "Do not merge: a deployment would refuse this. {}: {}."),
        (Severity.WARNING, "This can be deployed, but read {} before you approve: {}."),
    ):
        if rules := [finding.rule for finding in review.findings if finding.severity is severity]:
            return severity, sentence.format(count(len(rules), severity), listing(dict.fromkeys(rules), 3))
    if gaining := sorted({grant.service for grant in review.grants if grant.added}):
        return None, f"Safe to approve, if {listing(gaining, 3)} should gain access."
    if losing := sorted({grant.service for grant in review.grants}):
        return None, f"Safe to approve, if {listing(losing, 3)} should lose access."
    return None, "Safe to approve." if review.aspects else "Safe to approve: no topic, schema or grant changes."


def summary(review: Review) -> list[str]:
    """The two lines after the verdict."""
    kinds: dict[str, list[str]] = {}
    for aspect in review.aspects:
        kinds.setdefault(aspect.change, []).append(aspect.label)
    what = "; ".join(f"{kind} {listing(labels, 3)}" for kind, labels in kinds.items()) or "no aspect changes"
    reach = f" Affects {listing(sorted(review.affected), 5)}." if review.affected else ""
    grants = Counter(grant.added for grant, targets in review.grants.items() for _ in targets)
    access = (
        f"Access: {count(grants[True], 'grant')} added, {grants[False]} removed." if grants else "Access is unchanged."
    )
    return [f"{what[0].upper()}{what[1:]}.{reach}", access]


def untouched(review: Review) -> str:
    line = f"Untouched: {count(review.unchanged, 'aspect')} and {count(len(review.untouched_services), 'service')}."
    if review.edits and review.services:
        line += f" One shared topic would have exposed {count(len(review.services), 'service')} to this change."
    return line


def scope(review: Review) -> str:
    return f"Against {review.base}" + (f", in {listing(review.stacks, 8)}." if any(review.stacks) else ".")


def only_in(stacks: Sequence[str], review: Review) -> str:
    return "" if len(set(stacks)) == len(review.stacks) else f" (in {listing(dict.fromkeys(stacks))})"


def reach(edit: Edit) -> str:
    """The aspects that an edit reaches, with the way to the first few."""
    labels = list(edit.reaches)
    if all(len(chain) == 1 for chain in edit.reaches.values()) and len(labels) <= 3:
        return f"in {listing(labels)}"
    ways = [" > ".join([*_shortened(edit.reaches[label][:-1]), label]) for label in labels[:3]]
    return f"reaches {count(len(labels), 'aspect')}: {'; '.join(ways)}" + (
        f"; and {len(labels) - 3} more" * (len(labels) > 3)
    )


def _shortened(chain: Sequence[str]) -> Sequence[str]:
    return chain if len(chain) < 5 else [*chain[:2], "…", chain[-1]]


def standing(aspect: AspectChange, review: Review) -> str:
    judged = ""
    if aspect.change == "changed" and aspect.subjects:
        judged = f", which {aspect.level} {'forbids' if aspect.breaking else 'allows'}"
    return f"{aspect.change}{judged}{only_in(aspect.stacks, review)}"


def details(aspect: AspectChange, review: Review, most: int) -> Iterator[str]:
    yield from aspect.about.lines()
    for field in aspect.fields[:most]:
        yield f"{SIGNS[field.kind]} {field.path} {field.detail}"
    if len(aspect.fields) > most:
        yield f"and {len(aspect.fields) - most} more changes to fields"
    for setting, stacks in aspect.settings.items():
        yield f"~ {setting}{only_in(stacks, review)}"


def touched(aspect: AspectChange) -> Iterator[str]:
    """Each stack has the same names behind its own prefix, so one stack's stand for all."""
    for noun, names in (("topics", list(aspect.topics)), ("subjects", list(aspect.subjects))):
        shown = sorted(names, key=len)[:1]
        shown = [name for name in names if len(names) <= 3 or _prefix(name) == _prefix(shown[0])][:3]
        if shown:
            yield f"{noun} {', '.join(shown)}" + (
                f" and {len(names) - len(shown)} more in other stacks" * (len(names) > len(shown))
            )


def _prefix(name: str) -> str:
    return min((name.partition(kind)[0] for kind in ("FMCE", "MCE", "MAE")), key=len)


def grant_line(grant: GrantChange, review: Review) -> str:
    targets = [target + only_in(stacks, review) for target, stacks in review.grants[grant].items()]
    through = f", through {grant.through}" if grant.through else ""
    who = f"{grant.service}, as {grant.principal}," if grant.principal else grant.service
    return f"{'+' if grant.added else '-'} {who} {grant.role} {listing(targets, 4)}{through}"
