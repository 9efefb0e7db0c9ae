"""Runs the `pulumi` command for one stack."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from gma_infra.findings import BadInput, Blocked, Unreachable, error
from gma_infra.live.stack import LiveStack
from gma_infra.pdl.schema import Json

SKIP_CHECKPOINTS = "PULUMI_SKIP_CHECKPOINTS"
PARALLEL = 256  # the official provider waits for each resource, so few at a time is slow
_IN_SANDBOX = "For the sandbox's stack, put `gma-infra sandbox run --` before this command."


@dataclass(frozen=True)
class Pulumi:
    project: Path
    stack: str

    @classmethod
    def of(cls, project: Path, stack: str | None) -> Pulumi:
        """Of the stack that is named, or else the one that is selected."""
        if not project.is_dir():
            raise BadInput(error("no-project", None, f"there is no folder {project}", "Correct --project."))
        if not shutil.which("pulumi"):
            raise Unreachable(error("pulumi", None, "`pulumi` is not on PATH", f"Install Pulumi. {_IN_SANDBOX}"))
        return cls(project, stack or cls(project, "").ask("stack", "--show-name").strip())

    def live_stack(self) -> LiveStack:
        config = json.loads(self.ask("config", "--json", "--show-secrets"))
        values = {key: entry.get("value", "") for key, entry in config.items()}
        return LiveStack(self.project, self.stack, values, {key for key, entry in config.items() if entry["secret"]})

    def resources(self) -> list[Json]:
        """The stack's state. Its secrets stay encrypted."""
        return json.loads(self.ask("stack", "export"))["deployment"].get("resources") or []

    def refresh(self) -> None:
        """The manifest's Read makes its upgrade. A failure in the preview stops it before the state changes."""
        self.do("refresh", "--yes", "--clear-pending-creates", f"--parallel={PARALLEL}")

    def ask(self, *arguments: str) -> str:
        done = self.call(*arguments, "--non-interactive", capture=True)
        if done.returncode:
            said = done.stderr.strip().removeprefix("error: ")[:500]
            kind = BadInput if "no stack" in said or "Pulumi.yaml" in said else Unreachable
            raise kind(
                error("pulumi", None, f"`pulumi {arguments[0]}` failed: {said}", f"Check --stack. {_IN_SANDBOX}")
            )
        return done.stdout

    def do(self, *arguments: str, variables: Mapping[str, str] | None = None) -> None:
        """With its output shown."""
        if self.call(*arguments, variables=variables).returncode:
            raise Blocked(error("pulumi", None, f"`pulumi {arguments[0]}` did not finish", "Its reason is above."))

    def call(
        self, *arguments: str, variables: Mapping[str, str] | None = None, capture: bool = False
    ) -> subprocess.CompletedProcess[str]:
        ambient = {name: value for name, value in os.environ.items() if name != SKIP_CHECKPOINTS}
        command = ["pulumi", *arguments, *([f"--stack={self.stack}"] if self.stack else [])]
        pipe = subprocess.PIPE if capture else None
        with subprocess.Popen(
            command, cwd=self.project, env=ambient | dict(variables or {}), stdout=pipe, stderr=pipe, encoding="utf-8"
        ) as process:
            while True:
                try:
                    out, err = process.communicate()
                except KeyboardInterrupt:  # Pulumi has had it too, and must be left to store its state
                    continue
                return subprocess.CompletedProcess(command, process.returncode, out, err)
