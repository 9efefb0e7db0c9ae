"""Reviews a change to an aspect's schemas. The old ones may come from a revision or from a registry."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from gma_infra.aspects.origins import Origins
from gma_infra.avro.changes import Change, changes
from gma_infra.avro.compatibility import Incompatibility, incompatibilities
from gma_infra.avro.levels import BACKWARD, FORWARD, directions, is_transitive
from gma_infra.findings import Place, error, listing, warning
from gma_infra.pdl.schema import Json
from gma_infra.plan.types import AspectPlan
from gma_infra.review.blame import blame
from gma_infra.review.tally import Tally

_ENVELOPE = ("metadataChangeEvent", "proposedValue", "oldValue", "newValue")
_MEANINGS = {  # facet -> rule, what Avro will do, remedy
    "decimal": ("decimal-change", "reads the same digits as another number", "Add a new field instead."),
    "unit": ("unit-change", "reads the same number in the new unit", "Add a new field instead."),
    "namespace": (
        "namespace-move",
        "accepts it, but generated classes and union branches go by full name",
        "Regenerate and deploy the readers first.",
    ),
    "default": (
        "default-change",
        "fills in a missing value differently for old and new readers",
        "Check that nothing relies on the old default.",
    ),
}


@dataclass
class Edit:
    """One change to the models, with each aspect that it reaches and the types on the way there."""

    subject: str
    kind: str
    detail: str
    place: Place | None
    reaches: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class FieldChange:
    path: str  # from the aspect's record; from the event's, for the fields around it
    kind: str
    detail: str


@dataclass(frozen=True)
class SchemaVerdict:
    fields: tuple[FieldChange, ...] = ()
    breaking: bool = False


class SchemaReviewer:
    """Keeps what it has compared, since every stack has the same schemas."""

    def __init__(self, old: Origins | None, new: Origins, bump_from: str) -> None:
        self._old, self._new, self._bump_from = old, new, bump_from
        self._edits: dict[tuple[str, str, Place | None], Edit] = {}
        self._changes = cache(lambda old, new: changes(_parsed(old), _parsed(new)))
        self._faults = cache(lambda reader, writer: incompatibilities(_parsed(reader), _parsed(writer)))

    @property
    def edits(self) -> list[Edit]:
        return sorted(
            self._edits.values(), key=lambda edit: (-len(edit.reaches), edit.place or Place(""), edit.subject)
        )

    def fields(self, aspect: AspectPlan, before: Mapping[str, str]) -> tuple[FieldChange, ...]:
        """What changed since `before`, which maps a kind of event to its old schema."""
        found: dict[FieldChange, None] = {}
        for change, edit in self._edited(aspect, before):
            chain = change.chain
            name = aspect.events.type.rpartition(".")[2]
            edit.reaches.setdefault(aspect.label, chain[: chain.index(name) + 1] if name in chain else chain)
            detail = f"{change.member} {change.detail}" if change.facet == "symbol" else change.detail
            kind = change.kind if change.facet == "field" else "changed"
            found.update((FieldChange(_relative(path) or name, kind, detail), None) for path in change.paths)
        return tuple(found)

    def review(
        self, aspect: AspectPlan, history: Mapping[str, Sequence[str]], level: str, tally: Tally
    ) -> SchemaVerdict:
        """`history` maps each kind of event that changes to its earlier schemas, the oldest first."""
        before = {kind: texts[-1] for kind, texts in history.items()}
        edits: dict[tuple[str, str], Edit] = {}
        for change, edit in self._edited(aspect, before):
            edits.setdefault((change.new_type, change.member), edit)
            if change.facet in _MEANINGS:
                rule, effect, remedy = _MEANINGS[change.facet]
                tally.add(aspect, warning(rule, edit.place, f"{edit.subject} {edit.detail}; Avro {effect}", remedy))
        causes: dict[tuple[str, Place | None], dict[str, str]] = {}  # an edit -> a direction -> what fails in it
        for kind, texts in history.items():
            text = aspect.topic(kind).event.text
            for old in reversed(texts if is_transitive(level) else texts[-1:]):
                for direction, pair in ((BACKWARD, (text, old)), (FORWARD, (old, text))):
                    is_latest = old is texts[-1]
                    for fault in self._faults(*pair) if is_latest or direction in directions(level) else ():
                        cause = self._cause(fault, direction, edits, aspect)
                        since = "" if is_latest else " (against an earlier version than the latest)"
                        causes.setdefault(cause, {}).setdefault(direction, fault.message + since)
        verdicts = [self._judge(aspect, *cause, failures, level, tally) for cause, failures in causes.items()]
        return SchemaVerdict(self.fields(aspect, before), any(verdicts))

    def _edited(self, aspect: AspectPlan, before: Mapping[str, str]) -> Iterator[tuple[Change, Edit]]:
        for kind, old in before.items():
            try:
                found = self._changes(old, aspect.topic(kind).event.text)
            except ValueError:  # a registry may hold something other than Avro; the compatibility check says so
                continue
            for change in found:
                subject, detail, place = blame(change, self._old, self._new)
                edit = Edit(subject, change.kind, detail, place)
                yield change, self._edits.setdefault((subject, detail, place), edit)

    def _cause(
        self, fault: Incompatibility, direction: str, edits: Mapping[tuple[str, str], Edit], aspect: AspectPlan
    ) -> tuple[str, Place | None]:
        type_name = fault.reader_type if direction == BACKWARD else fault.writer_type
        edit = edits.get((type_name, fault.member))
        if edit and fault.kind == "MISSING_ENUM_SYMBOLS":  # all that one enum gains, or loses, is one cause
            alike = {key[1]: other for key, other in edits.items() if key[0] == type_name and other.kind == edit.kind}
            verb = "gains" if edit.kind == "added" else "loses"
            return f"{type_name.rpartition('.')[2]} {verb} {listing(alike)}", next(iter(alike.values())).place
        if edit:
            return f"{edit.subject} {edit.detail}", edit.place
        subject = ".".join(filter(None, (type_name.rpartition(".")[2], fault.member))) or "the schema"
        return f"{subject} differs", self._new.locate(type_name, fault.member) or aspect.events.place

    def _judge(
        self, aspect: AspectPlan, cause: str, place: Place | None, failures: dict[str, str], level: str, tally: Tally
    ) -> bool:
        who = {BACKWARD: "new readers cannot read old events", FORWARD: "old readers cannot read new events"}
        if refused := [direction for direction in directions(level) if direction in failures]:
            message = f"{cause}. {level} forbids that, since {who[refused[0]]}: {failures[refused[0]]}"
            tally.add(aspect, error("breaking-change", place, message, ""), self._way_out)
            return True
        effect = "; ".join(f"{who[direction]} ({why})" for direction, why in failures.items())
        rule = "old-readers" if FORWARD in failures else "old-events"
        advice = _no_order if len(failures) == 2 else _readers_first if FORWARD in failures else _writers_first
        tally.add(aspect, warning(rule, place, f"{cause}. {level} allows it, but {effect}", ""), advice)
        return False

    def _way_out(self, aspects: Sequence[AspectPlan]) -> tuple[str, str]:
        which = aspects[0].address if len(aspects) == 1 else "--all-breaking"
        return "", (
            "Keep the old form (a new field needs `optional` or a default),"
            f" or start a new version with `gma-infra bump {which} --from {self._bump_from}`."
        )


def _parsed(text: str) -> Json:
    """Protobuf, say, becomes None, which is no schema."""
    try:
        return json.loads(text)
    except ValueError:
        return None


def _relative(path: tuple[str, ...]) -> str:
    start = int(path[:1] == _ENVELOPE[:1])
    return ".".join(path[start + 1 :] if path[start : start + 1] and path[start] in _ENVELOPE[1:] else path[start:])


def _with_role(aspects: Sequence[AspectPlan], *roles: str) -> list[str]:
    return sorted({grant.service.name for aspect in aspects for grant in aspect.grants if grant.role in roles})


def _stages(aspects: Sequence[AspectPlan]) -> list[str]:
    """Services from the last reader of an event back to its first writer."""
    serving = _with_role(aspects, "serves")
    reading = [name for name in _with_role(aspects, "consumes", "monitors") if name not in serving]
    writing = [name for name in _with_role(aspects, "produces") if name not in (*serving, *reading)]
    return [listing(names, 8) for names in (reading, serving, writing) if names]


def _read_by(aspects: Sequence[AspectPlan]) -> str:
    return f". Read by {listing(_with_role(aspects, 'consumes', 'monitors', 'serves'), 8) or 'no declared service'}"


def _readers_first(aspects: Sequence[AspectPlan]) -> tuple[str, str]:
    return _read_by(aspects), "Roll out readers before writers: " + ", then ".join(
        ["this change", *_stages(aspects)]
    ) + "."


def _writers_first(aspects: Sequence[AspectPlan]) -> tuple[str, str]:
    order = ", then ".join(["this change", *reversed(_stages(aspects))])
    return _read_by(aspects), f"Roll out writers first, and each reader once it is past the old events: {order}."


def _no_order(aspects: Sequence[AspectPlan]) -> tuple[str, str]:
    return _read_by(aspects), "No order of rollout is safe. Start a new version with `gma-infra bump` instead."
