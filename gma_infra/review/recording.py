"""The manifest that a run stores before it writes anything else."""

from __future__ import annotations

from gma_infra.plan.manifest import Leftovers, Manifest, TopicEntry
from gma_infra.review.proposal import AspectClaim, Proposal


def kept_aspects(stored: Manifest, proposal: Proposal) -> list[AspectClaim]:
    """An aspect that is retired or not enabled is never created, but a stack that has it keeps it."""
    return [
        aspect
        for aspect in proposal.aspects
        if (aspect.enabled and not aspect.retired) or any(topic.name in stored.topics for topic in aspect.topics)
    ]


def record(stored: Manifest, proposal: Proposal) -> Manifest:
    topics, config = {}, {}
    acls = set(proposal.service_acls)
    for aspect in kept_aspects(stored, proposal):
        acls.update(aspect.acls)
        for topic in aspect.topics:
            entry = TopicEntry(
                aspect=aspect.key, retired=aspect.retired, config=aspect.config_keys, digest=topic.digest
            )
            topics[topic.name] = entry
            if dropped := stored.managed_config(topic.name) & topic.undeclared.keys():
                config[topic.name] = sorted(dropped)
    revoked = (stored.owned_acls() - acls) & (proposal.live_acls or set())
    manifest = Manifest(
        cluster_id=proposal.cluster_id or stored.cluster_id,
        commit=stored.commit,
        topics=topics,
        acls=sorted(acls),
        leftovers=Leftovers(acls=sorted(revoked), config=config),
    )
    return manifest if manifest.declares_the_same(stored) else manifest.model_copy(update={"commit": proposal.commit})
