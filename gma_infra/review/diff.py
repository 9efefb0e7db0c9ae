"""Reviews the plans of a checkout against those of a base, stack by stack, and tells each thing once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from gma_infra.findings import Finding, Place, in_order, listing
from gma_infra.plan.build import oversized
from gma_infra.plan.types import Acl, AspectPlan, Plan, Service
from gma_infra.review.lifecycle import review_removal, review_stack, review_state
from gma_infra.review.result import Affected, AspectChange, GrantChange, Review
from gma_infra.review.schemas import SchemaReviewer, SchemaVerdict
from gma_infra.review.settings import changed_settings, review_level, review_size, review_topic
from gma_infra.review.tally import Tally


def review_plans(
    base: str, pairs: Sequence[tuple[Plan | None, Plan]], findings: Iterable[Finding] = (), is_whole: bool = True
) -> Review:
    """Each pair is one stack before, if it existed, and after. Unless `is_whole`, parts of the base were unreadable."""
    origins = next((old.project.origins for old, _ in pairs if old), None)
    reviewer = _Reviewer(SchemaReviewer(origins, pairs[0][1].project.origins, base), is_whole)
    for old, new in pairs:
        reviewer.stack(old, new)
    stacks = [new.stack.name for _, new in pairs]
    told = [
        finding if where == stacks else replace(finding, message=f"in {listing(where)}, {finding.message}")
        for finding, where in reviewer.findings.items()
    ]
    keys = {aspect.key for _, new in pairs for aspect in new.aspects}
    return Review(
        base=base,
        stacks=stacks,
        aspects=sorted(reviewer.aspects.values(), key=lambda change: (not change.breaking, change.label)),
        edits=[edit for edit in reviewer.schemas.edits if edit.reaches],
        grants=dict(sorted(reviewer.grants.items(), key=lambda item: (not item[0].added, item[0]))),
        added_acls=sorted(reviewer.acls[True]),
        removed_acls=sorted(reviewer.acls[False]),
        findings=in_order([*findings, *told]),
        unchanged=len(keys - {key for key, _ in reviewer.aspects}),
        services={grant.service.name for _, new in pairs for aspect in new.aspects for grant in aspect.grants},
    )


def counterparts(old: Plan | None, new: Plan) -> Iterator[tuple[AspectPlan | None, AspectPlan | None]]:
    """Aspects are the same if they have one address and version, or else the same topics."""
    left = {aspect.key.lower(): aspect for aspect in old.aspects} if old else {}
    pairs = [(left.pop(aspect.key.lower(), None), aspect) for aspect in new.all_aspects]
    by_topic = {aspect.topics[0].name: key for key, aspect in left.items()}
    for before, after in pairs:
        yield before or left.pop(by_topic.get(after.topics[0].name, ""), None), after
    yield from ((before, None) for before in left.values())


class _Reviewer:
    def __init__(self, schemas: SchemaReviewer, is_whole: bool) -> None:
        self.schemas = schemas
        self._is_whole = is_whole
        self.aspects: dict[tuple[str, str], AspectChange] = {}
        self.findings: dict[Finding, list[str]] = {}
        self.grants: dict[GrantChange, dict[str, list[str]]] = {}
        self.acls: dict[bool, set[Acl]] = {True: set(), False: set()}  # added, removed

    def stack(self, old: Plan | None, new: Plan) -> None:
        name, tally = new.stack.name, Tally()
        for before, after in counterparts(old, new):
            if before and after:
                self._kept(before, after, new, tally)
            elif before:
                tally.add(before, review_removal(before))
                self._note(before, name, "removed", SchemaVerdict(breaking=not before.retired), topics=True)
            elif after and after.is_wanted:
                self._added(after, old, new, tally)
        for finding in (*tally.findings(), *oversized(new, new.aspects), *(review_stack(old, new) if old else ())):
            self.findings.setdefault(finding, []).append(name)
        self._grants(new, old, added=True)
        if old:
            self._grants(old, new, added=False)

    def _added(self, aspect: AspectPlan, old: Plan | None, plan: Plan, tally: Tally) -> None:
        """A new version has topics of its own, so it breaks nothing; but say how it differs from the last."""
        fields = SchemaVerdict().fields
        if aspect.version > 1 and old:
            earlier = [other for other in old.aspects if other.address == aspect.address]
            fields = self.schemas.fields(aspect, _differing(earlier[-1], aspect)) if earlier else ()
        tally.extend(aspect, review_size(aspect, plan.project.config.settings.max_schema_bytes))
        self._note(
            aspect, plan.stack.name, "added" if self._is_whole else "unknown", SchemaVerdict(fields), topics=True
        )

    def _kept(self, old: AspectPlan, new: AspectPlan, plan: Plan, tally: Tally) -> None:
        verdict = SchemaVerdict()
        if schemas := _differing(old, new):
            verdict = self.schemas.review(
                new, {kind: [text] for kind, text in schemas.items()}, new.compatibility, tally
            )
            tally.extend(new, review_size(new, plan.project.config.settings.max_schema_bytes))
        state = list(review_state(old, new))
        settings = list(changed_settings(old, new))
        tally.extend(new, state)
        if settings:
            for before, after in zip(old.topics, new.topics, strict=True):
                tally.extend(new, review_topic(before.settings, after))
            tally.extend(new, review_level(old.compatibility, new))
        change = "disabled" if not new.enabled else "changed"
        if old.retired != new.retired:
            change = "retired" if new.retired else "restored"
        if schemas or settings or state or change != "changed":
            only_level = all(setting.startswith(("compatibility", "@")) for setting in settings)
            noted = self._note(new, plan.stack.name, change, verdict, topics=bool(state) or not only_level)
            kinds = schemas if old.compatibility == new.compatibility else [t.event.kind for t in new.topics]
            noted.subjects.update((new.topic(kind).subject, None) for kind in kinds)
            noted.topics.update((new.topic(kind).name, None) for kind in schemas)
            noted.services |= _affected(old)
            for setting in settings:
                noted.settings.setdefault(setting, []).append(plan.stack.name)

    def _note(self, aspect: AspectPlan, stack: str, change: str, verdict: SchemaVerdict, topics: bool) -> AspectChange:
        fresh = AspectChange(aspect.label, change, aspect.compatibility, aspect.events.about)
        noted = self.aspects.setdefault((aspect.key, change), fresh)
        if verdict.breaking:
            noted.breaking, noted.level = True, aspect.compatibility
        noted.fields = noted.fields or verdict.fields
        noted.services |= _affected(aspect)
        noted.stacks.append(stack)
        noted.topics.update((topic.name, None) for topic in aspect.topics if topics)
        noted.subjects.update((topic.subject, None) for topic in aspect.topics if change in ("added", "removed"))
        return noted

    def _grants(self, plan: Plan, other: Plan | None, added: bool) -> None:
        """The ACLs that only `plan` has, and the lines of its service files that ask for them."""
        only = set(plan.acls) - set(other.acls if other else ())
        self.acls[added] |= only
        found: dict[tuple[GrantChange, str], None] = {}
        principals = _notable_principals(plan, other)

        def change_of(service: Service, role: str, through: str, place: Place) -> GrantChange:
            return GrantChange(added, service.name, role, through, principals.get(service.name, ""), place)

        for aspect in plan.aspects if only else ():
            for grant in aspect.grants:
                if not only.isdisjoint(aspect.acls_of(grant)):
                    through = grant.written if grant.is_glob else ""
                    found[change_of(grant.service, grant.role, through, grant.place), aspect.label] = None
        for acl, service in plan.service_acls.items():
            if acl in only:
                what = "group" if acl.resource_type == "Group" else "transactional id"
                name = f"{what} {acl.shown_name}"
                found[change_of(service, "uses", "", service.place), name] = None
        for change, target in found:
            self.grants.setdefault(change, {}).setdefault(target, []).append(plan.stack.name)


def _notable_principals(plan: Plan, other: Plan | None) -> dict[str, str]:
    """Those that a service's name does not tell: set in its file, or not the same in both plans."""
    others = {service.name: service.principal for service in other.services} if other else {}
    return {
        service.name: service.principal
        for service in plan.services
        if {plan.stack.settings.principal_of(service.name), others.get(service.name, service.principal)}
        != {service.principal}
    }


def _differing(old: AspectPlan, new: AspectPlan) -> dict[str, str]:
    pairs = zip(old.topics, new.topics, strict=True)
    return {before.event.kind: before.event.text for before, after in pairs if before.event.text != after.event.text}


def _affected(aspect: AspectPlan) -> set[Affected]:
    return {Affected(grant.service.name, grant.role, grant.service.owner or "") for grant in aspect.grants}
