"""The manifest that a run stores before it writes anything else."""

from __future__ import annotations

from collections.abc import Callable

from gma_infra.plan.manifest import Leftovers, Manifest, TopicEntry
from gma_infra.review.proposal import AspectClaim, Proposal


def kept_aspects(stored: Manifest, proposal: Proposal) -> list[AspectClaim]:
    """An aspect that is retired or not enabled is never created, but a stack that has it keeps it."""
    owned = stored.owned_topics()
    return [a for a in proposal.aspects if a.is_wanted or any(topic.name in owned for topic in a.topics)]


def record(stored: Manifest, proposal: Proposal, is_there: Callable[[str], bool]) -> Manifest:
    """`is_there` says whether a topic that the plan lacks, or its subject, still exists."""
    topics, config = {}, {}
    acls = set(proposal.service_acls)
    for aspect in kept_aspects(stored, proposal):
        acls.update(aspect.acls)
        for topic in aspect.topics:
            entry = TopicEntry(aspect=aspect.key, retired=aspect.retired, config=topic.config_keys, digest=topic.digest)
            topics[topic.name] = entry
            if dropped := stored.managed_config(topic.name) & topic.undeclared.keys():
                config[topic.name] = sorted(dropped)
    leftovers = Leftovers(
        topics=sorted(filter(is_there, stored.owned_topics() - topics.keys())),
        acls=sorted((stored.owned_acls() - acls) & (proposal.live_acls or set())),
        config=config,
    )
    cluster_id = proposal.cluster_id or stored.cluster_id
    manifest = Manifest(
        format=stored.format,
        cluster_id=cluster_id,
        commit=stored.commit,
        topics=topics,
        acls=sorted(acls),
        leftovers=leftovers,
    )
    return manifest if manifest.declares_the_same(stored) else manifest.model_copy(update={"commit": proposal.commit})
