"""Where the cluster and the registry have moved away from what the stack deployed."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from gma_infra.findings import Finding, Severity, listing, warning
from gma_infra.plan.manifest import Manifest
from gma_infra.plan.observed import Observed
from gma_infra.plan.types import Acl, Plan, subject_of
from gma_infra.review.admission import Admission
from gma_infra.review.settings import differences

_RESTORE = "Run `gma-infra refresh`, then deploy. After an interrupted run, deploying is enough."


def missing(stored: Manifest, observed: Observed, plan: Plan, severity: Severity) -> Iterator[Finding]:
    """What the manifest and the plan both name, and the servers lack."""
    topics = [topic.name for aspect in plan.all_aspects for topic in aspect.topics if topic.name in stored.topics]
    cluster = observed.cluster
    lost = {"subject": [name for name in map(subject_of, topics) if name not in observed.registry.subjects]}
    if cluster.acls is not None:
        granted = set(stored.acls)
        lost["topic"] = [name for name in topics if name not in cluster.names]
        lost["ACL"] = [str(acl) for acl in plan.acls if acl.id in granted and acl not in cluster.acls]
    for kind, names in lost.items():
        if names:
            yield Finding(
                "missing", severity, None, f"missing {kind}{'s' * (len(names) > 1)}: {listing(names, 20)}", _RESTORE
            )


def altered(admission: Admission, observed: Observed, plan: Plan) -> Iterator[Finding]:
    """Differences that no edit explains, since the plan is what was deployed."""
    stored = admission.stored.topics
    claims = {topic.name: topic for aspect in admission.kept for topic in aspect.topics}
    for aspect in plan.all_aspects:
        for topic in aspect.topics:
            if topic.name not in stored or stored[topic.name].digest != claims[topic.name].digest:
                continue
            live, subject = observed.cluster.topics.get(topic.name), observed.registry.subjects.get(topic.subject)
            found = (
                [(topic.name, told) for told in differences(topic.settings, live)]
                if live and claims[topic.name].lags
                else []
            )
            if subject and not subject.is_current:
                found.append(
                    (topic.subject, f"its latest version, {subject.latest.number}, is not the deployed schema")
                )
            if subject and subject.level != aspect.compatibility:
                found.append((topic.subject, f"compatibility: {aspect.compatibility} to {subject.level or 'unset'}"))
            for name, how in found:
                yield warning(
                    "altered", aspect.events.place, f"{name} was altered: {how}", f"Declare it, or undo it: {_RESTORE}"
                )


def reaching(acls: Iterable[Acl], topics: Collection[str]) -> dict[Acl, list[str]]:
    """The bindings that apply to any of these topics, prefixes and wildcards included."""
    found = {}
    for acl in sorted(acl for acl in acls if acl.resource_type == "Topic"):
        is_exact = acl.pattern == "Literal" and acl.resource_name != "*"
        candidates = [acl.resource_name] if is_exact else topics
        if covered := [name for name in candidates if name in topics and acl.covers("Topic", name)]:
            found[acl] = covered
    return found


def opens_events(acl: Acl) -> bool:
    """Whether a binding bears on who reads or writes. A deployer's own rights over a prefix do not."""
    return acl.operation in ("Read", "Write", "All")


def strays(stored: Manifest, observed: Observed, plan: Plan) -> Iterator[Finding]:
    ours = {*stored.acls, *(acl.id for acl in plan.acls)}
    live = observed.cluster.acls or frozenset()
    for acl, topics in reaching(live, stored.topics).items():
        if acl.id not in ours and (opens_events(acl) or acl.resource_name in stored.topics):
            message = f"{acl} is not this stack's, and applies to {listing(topics, 3)}"
            yield warning(
                "stray-acl", None, message, "Declare it in a service file and adopt it, or delete it by hand."
            )
