"""Decides whether a run may write anything, by weighing its proposal against the stored manifest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, cached_property

from gma_infra.findings import Finding, Severity, count, error, in_order, listing, warning
from gma_infra.plan.addresses import Selector
from gma_infra.plan.manifest import Manifest
from gma_infra.plan.types import Acl, subject_of
from gma_infra.review.lifecycle import KEEP_THE_NAME, RETIRE_FIRST, retirement
from gma_infra.review.proposal import Proposal, TopicClaim
from gma_infra.review.recording import kept_aspects, record

FETCH = "Merge it in; in a shallow clone, fetch the history."


class Admission:
    """`descends` says whether HEAD is or descends from a commit; `has_subject` asks the registry."""

    def __init__(
        self,
        stored: Manifest,
        proposal: Proposal,
        descends: Callable[[str | None], bool],
        has_subject: Callable[[str], bool],
    ) -> None:
        self.stored, self.proposal = stored, proposal
        self._descends, self._has_subject = descends, cache(has_subject)
        self.kept = kept_aspects(stored, proposal)
        self._topics = {topic.name: topic for aspect in self.kept for topic in aspect.topics}
        self._owned = stored.owned_topics()

    @cached_property
    def is_forward(self) -> bool:
        return self._descends(self.stored.commit)

    @cached_property
    def manifest(self) -> Manifest:
        """What to store, if no finding is an error."""
        return record(self.stored, self.proposal, self._is_there)

    @cached_property
    def findings(self) -> list[Finding]:
        if elsewhere := list(self.wrong_servers()):  # then all else that was observed means nothing
            return elsewhere
        checks = (self._history(), self._removals(), self._strangers(), self._settings_by_hand())
        return in_order(finding for check in checks for finding in check)

    @cached_property
    def strangers(self) -> list[str]:
        """The topics, subjects and bindings that the plan needs, that exist, and that this stack did not create."""
        topics = [topic for name, topic in self._topics.items() if name not in self._owned]
        acls = {*self.proposal.service_acls, *(acl for aspect in self.kept for acl in aspect.acls)}
        return [
            *(topic.name for topic in topics if topic.exists),
            *(subject_of(topic.name) for topic in topics if topic.has_subject),
            *sorted((acls - self.stored.owned_acls()) & (self.proposal.live_acls or set())),
        ]

    def set_by_hand(self, topic: TopicClaim) -> dict[str, str]:
        managed = self.stored.managed_config(topic.name)
        return {key: value for key, value in topic.undeclared.items() if key not in managed}

    def wrong_servers(self) -> Iterator[Finding]:
        ours, found = self.stored.cluster_id, self.proposal.cluster_id
        if ours and found and ours != found and not self.proposal.skip_cluster_id_check:
            message = f"this stack was deployed to the cluster {ours}, and kafka:bootstrapServers leads to {found}"
            yield error(
                "wrong-cluster", None, message, "Correct the address. Another cluster needs a stack of its own."
            )
            return
        # Subjects are registered before any topic is made, so a live topic proves that there were some.
        lasting = [name for name, entry in self.stored.topics.items() if not entry.retired]
        if self.proposal.adopted is None and not self.proposal.live_topics.isdisjoint(lasting):
            claims = {name: claim.has_subject for name, claim in self._topics.items() if name in self.stored.topics}
            if not any(claims.values()) and not any(
                self._has_subject(subject_of(n)) for n in lasting if n not in claims
            ):
                message = "the registry at gma:registryUrl holds none of this stack's subjects"
                remedy = "Correct the address. If it has really lost them, `gma-infra adopt` registers them anew."
                yield error("wrong-registry", None, message, remedy)

    def _is_there(self, topic: str) -> bool:
        return topic in self.proposal.live_topics or self._has_subject(subject_of(topic))

    def _history(self) -> Iterator[Finding]:
        commit, findings = self.stored.commit, self.proposal.findings
        if self.proposal.forward_only and commit and not self.is_forward:
            message = f"this stack is forwardOnly, and HEAD does not descend from the deployed commit, {commit[:12]}"
            yield error("not-forward", None, message, FETCH)
        yield from findings.get("", ())
        earlier = [aspect for aspect in self.kept if aspect.is_earlier]
        for aspect in self.kept:
            yield from findings.get(aspect.key, ()) if not aspect.is_earlier or self.is_forward else ()
        if earlier and self.is_forward:
            message = f"{listing((a.label for a in earlier), 3)}: this goes back to an earlier schema, as a new version"
            yield Finding("revert", Severity.NOTE, earlier[0].place, message)
        elif earlier:
            message = f"{listing((a.label for a in earlier), 3)}: too_new, as the registry has moved past this schema"
            remedy = (
                f"The deployed commit is {commit[:12]}. {FETCH} To go back, commit a revert on top of it."
                if commit
                else ("Bring the models up to date. Going back on purpose needs git, and a deployment from a commit.")
            )
            yield error("too-new", earlier[0].place, message, remedy)

    def _removals(self) -> Iterator[Finding]:
        planned = {aspect.key.lower() for aspect in self.proposal.aspects}
        gone: dict[str, dict[str, None]] = {"renamed": {}, "unretired": {}, "deleted": {}}
        for name, entry in self.stored.topics.items():
            if name not in self._topics and self._is_there(name):
                how = "deleted" if entry.retired and self._means_to_delete(entry.aspect) else "unretired"
                gone["renamed" if entry.aspect.lower() in planned else how][entry.aspect] = None
        in_use = {entry.aspect for entry in self.stored.topics.values() if not entry.retired}
        if retiring := [aspect.label for aspect in self.kept if aspect.retired and aspect.key in in_use]:
            yield retirement(None, listing(retiring, 3) + ": it")
        if aspects := gone["renamed"]:
            yield error(
                "topic-renamed", None, f"{listing(aspects, 3)}: its topics would get other names", KEEP_THE_NAME
            )
        if aspects := gone["unretired"]:
            message = f"{listing(aspects, 3)}: this checkout lacks it, and its retirement is not deployed"
            yield error("unretired-removal", None, message, f"If this is an old branch, merge first. {RETIRE_FIRST}")
        if aspects := gone["deleted"]:
            message = f"{listing(aspects, 3)}: its topics and all their events will be deleted"
            yield warning("topic-deletion", None, message, "To keep them, restore its model or its frozen schemas.")

    def _means_to_delete(self, key: str) -> bool:
        """A branch from before a retired aspect existed lacks it too, but does not mean it."""
        address, _, version = key.partition("@")
        is_listed = any(Selector.parse(written).matches(address, int(version)) for written in self.proposal.retired)
        return is_listed or self.stored.commit is None or self.is_forward

    def _strangers(self) -> Iterator[Finding]:
        if names := [name for name in self.strangers if name not in (self.proposal.adopted or ())]:
            shown = listing((str(Acl.from_id(name)) if "|" in name else name for name in names), 6)
            message = f"the plan has {count(len(names), 'object')} that this stack did not create: {shown}"
            remedy = "If no other stack or project manages them, take them over with `gma-infra adopt`."
            yield error("not-ours", None, message, remedy)
        if self.proposal.live_acls is None:
            message = "this login cannot list ACLs, so a binding that someone else made would be taken over unseen"
            yield warning("cluster-id", None, message, "Check that no other stack grants the same.")

    def _settings_by_hand(self) -> Iterator[Finding]:
        """The provider's update and import both send the whole config, which erases whatever it does not mention."""
        for aspect in self.kept:
            for topic in aspect.topics:
                if by_hand := self.set_by_hand(topic):
                    settings = listing((f"{key}={value}" for key, value in by_hand.items()), 10)
                    remedy = f"Declare it under `config` for {aspect.label}, or remove it from the topic."
                    if topic.lags or len(by_hand) < len(topic.undeclared) or topic.name not in self._owned:
                        message = f"updating {topic.name} would erase {settings}, which was set by hand"
                        yield error("undeclared-setting", aspect.place, message, remedy)
                    else:
                        message = f"{topic.name} has {settings}, set by hand; the topic is left alone"
                        yield warning("undeclared-setting", aspect.place, message, remedy)
