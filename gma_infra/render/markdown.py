"""A review as a comment for a pull request. Whatever users wrote stays text in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from gma_infra.findings import Finding, Severity, count
from gma_infra.render import wording
from gma_infra.render.terminal import printable
from gma_infra.review.result import AspectChange, Review

# The sections' budgets in bytes add up to less than GitHub's 65,536 characters.
_FINDINGS, _EDITS, _ASPECTS, _ACCESS = 20_000, 10_000, 14_000, 8_000
_LONGEST_TEXT = 700
_OPEN_FINDINGS = 5
_MARKS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️", Severity.NOTE: "💬", None: "✅"}
_PLAIN_CODE = re.compile(r"[\w .,:/@*{}=+-]+")
_ACTIVE = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_LINKS = re.compile(r"[@#](?=\w)|:(?=//|\w+:)|www(?=\.)|GH-(?=\d)", re.IGNORECASE)  # GitHub finds these after rendering


def text(raw: str) -> str:
    """Prose. Only a plain word or command between backticks keeps its markup."""
    raw = printable(raw if len(raw) <= _LONGEST_TEXT else raw[:_LONGEST_TEXT] + "…")
    parts = re.split(f"(`{_PLAIN_CODE.pattern}`)", raw)
    return "".join(part if index % 2 else literal(_LINKS.sub("\\g<0>\u200b", part)) for index, part in enumerate(parts))


def literal(raw: str) -> str:
    """Text that no Markdown renderer takes for markup."""
    escaped = _ACTIVE.sub(r"\\\g<0>", raw)
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("\\`", "&#96;")


def code(raw: str) -> str:
    return text(f"`{raw}`") if _PLAIN_CODE.fullmatch(raw) else text(raw)


def review_markdown(review: Review) -> str:
    severity, verdict = wording.verdict(review)
    head = [f"### {_MARKS[severity]} {text(verdict)}", "  \n".join(map(text, wording.summary(review)))]
    edits = [
        f"- {code(edit.subject)} {text(edit.detail)}, at {code(str(edit.place))}  \n  {text(wording.reach(edit))}"
        for edit in review.edits
    ]
    access = [f"- {_signed(wording.grant_line(grant, review))}, at {code(str(grant.place))}" for grant in review.grants]
    aspects = [_aspect(aspect, review) for aspect in review.aspects]
    blocks = [
        *head,
        *_findings(review.findings),
        _picture(review),
        _folded(f"{count(len(edits), 'edit')} to the models", _within(edits, _EDITS, "edit")),
        _folded(count(len(aspects), "aspect"), _within(aspects, _ASPECTS, "aspect")),
        _folded("Access", _within(access, _ACCESS, "grant"), is_open=len(access) <= 10),
        text(f"{wording.untouched(review)} {wording.scope(review)}"),
    ]
    return "\n\n".join(filter(None, blocks))


def failure_markdown(findings: Sequence[Finding]) -> str:
    return "\n\n".join([f"### {_MARKS[Severity.ERROR]} Do not merge: this cannot be reviewed.", *_findings(findings)])


def _findings(findings: Sequence[Finding]) -> Iterator[str]:
    items = [
        f"- {_MARKS[f.severity]} {code(f.rule)}{f' at {code(str(f.place))}' if f.place else ''}  \n  {text(f.message)}"
        f"  \n  **To do:** {text(f.remedy)}"
        for f in findings
    ]
    kept = _within(items, _FINDINGS, "finding")
    yield "\n".join(kept[:_OPEN_FINDINGS])
    yield _folded(f"{len(items) - _OPEN_FINDINGS} more findings", kept[_OPEN_FINDINGS:])


def _signed(line: str) -> str:
    """A leading + or - would start a list of its own."""
    return f"`{line[0]}`{text(line[1:])}" if line[0] in "+-~" else text(line)


def _aspect(aspect: AspectChange, review: Review) -> str:
    lines = [*map(_signed, wording.details(aspect, review, 8)), *map(text, wording.touched(aspect))][:20]
    services = sorted(aspect.services)
    lines += (f"{code(s.name)} {s.role}" + (f", owned by {code(s.owner)}" if s.owner else "") for s in services[:12])
    lines += [f"and {len(services) - 12} more services"] * (len(services) > 12)
    return "\n".join(
        [f"- **{code(aspect.label)}** {text(wording.standing(aspect, review))}", *(f"  - {x}" for x in lines)]
    )


def _within(items: Sequence[str], budget: int, noun: str) -> list[str]:
    for index, item in enumerate(items):
        budget -= len(item.encode()) + 1
        if budget < 0:
            rest = count(len(items) - index, f"more {noun}")
            return [*items[:index], f"- Left out for size: {rest}. `gma-infra diff --all` lists everything."]
    return list(items)


def _folded(title: str, items: Sequence[str], is_open: bool = False) -> str:
    body = "\n".join(items)
    return body and f"<details{' open' * is_open}><summary>{title}</summary>\n\n{body}\n\n</details>"


def _picture(review: Review) -> str:
    """Changed types, the aspects that they reach and those aspects' services. A crowd becomes one box."""
    reaching = [(edit.subject.partition(".")[0], label) for edit in review.edits for label in edit.reaches]
    using = [(aspect.label, service.name) for aspect in review.aspects for service in sorted(aspect.services)]
    columns = (
        _boxes("t", (name for name, _ in reaching), 3, "type", '["{}"]'),
        _boxes("a", (aspect.label for aspect in review.aspects), 5, "aspect", '(["{}"])'),
        _boxes("s", (name for _, name in using), 6, "service", '[["{}"]]'),
    )
    types, aspects, services = columns
    arrows = [(types[name], aspects.get(label)) for name, label in reaching]
    arrows += ((aspects[label], services[name]) for label, name in using)
    lines = [f"  {start} --> {end}" for start, end in dict.fromkeys(arrows) if end]
    return "\n".join(["```mermaid", "flowchart LR", *lines, "```"]) if lines else ""


def _boxes(column: str, names: Iterable[str], most: int, noun: str, shape: str) -> dict[str, str]:
    unique = list(dict.fromkeys(names))
    shown = len(unique) if len(unique) <= most else most - 1
    crowd = count(len(unique) - shown, f"more {noun}")
    labels = (re.sub(r"[^A-Za-z0-9 ._-]", " ", name.replace("@", " v"))[:40] for name in unique)
    return {
        name: f"{column}{min(index, shown)}{shape.format(label if index < shown else crowd)}"
        for index, (name, label) in enumerate(zip(unique, labels, strict=True))
    }
