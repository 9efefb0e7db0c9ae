"""A stack's configuration as Pulumi resolves it, and the plan and the clients that follow from it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gma_infra.findings import Blocked, Finding, error
from gma_infra.live.cluster import Cluster
from gma_infra.live.logins import KafkaLogin, RegistryLogin, section
from gma_infra.live.observe import observe_cluster
from gma_infra.live.registry import Registry
from gma_infra.live.transport import Transport
from gma_infra.plan.observed import LiveCluster
from gma_infra.plan.types import Plan
from gma_infra.workspace.load import Loaded, load_stacks
from gma_infra.workspace.stacks import StackFiles
from gma_infra.workspace.tree import Folder


@dataclass(frozen=True)
class LiveStack:
    project: Path
    name: str
    config: Mapping[str, str] = field(repr=False)  # with secrets decrypted
    secret: Collection[str]

    def load(self) -> Loaded:
        tree = Folder(self.project)
        findings: list[Finding] = []
        return load_stacks(tree, [StackFiles(tree).configured(self.name, self.config, self.secret, findings)], findings)

    def observe_cluster(self, plan: Plan, may_write: bool) -> LiveCluster | None:
        """None if only the official provider can perform the stack's login, and the stack accepts that."""
        login = KafkaLogin(section(self.config, "kafka"))
        found = observe_cluster(plan, Cluster(login), may_write) if login.is_usable else None
        if not (found and found.cluster_id) and not plan.stack.settings.skip_cluster_id_check:
            why = "the broker gives none" if found else f"gma-infra cannot log in with {login.mechanism}"
            message = f"the cluster's id cannot be read, since {why}; so a wrong address would go unnoticed"
            raise Blocked(
                error("cluster-id", None, message, "To waive that check, set gma:skipClusterIdCheck to true.")
            )
        return found

    def registry(self) -> Registry:
        return Registry(Transport(RegistryLogin.of(section(self.config, "gma"))))
