"""The `gma:index:Manifest` resource. It lives only in the stack's state.

Its Check is given what the last run stored, before anything is written. It refuses the run, or turns the
program's proposal into the record to store.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from gma_infra.findings import Blocked, errors
from gma_infra.live.registry import Registry
from gma_infra.live.standing import admission_of
from gma_infra.plan.manifest import NAME
from gma_infra.providers.protocol import Diff, Handler, Properties
from gma_infra.review.proposal import Proposal
from gma_infra.review.stores import SUPPORT, ManifestStore, Support

PROPOSAL = TypeAdapter(Proposal)


class Manifests(Handler):
    def __init__(self, registry: Callable[[], Registry], support: Support = SUPPORT) -> None:
        self._registry = registry
        self._support = support
        self.stored_json: str | None = None  # what the last run stored, once Check has seen it

    def check(self, old_inputs: Properties, inputs: Properties) -> Properties:
        stored = ManifestStore(old_inputs, self._support).read()
        admission = admission_of(
            stored, PROPOSAL.validate_json(inputs["proposal"]), Path(inputs["project"]), self._registry()
        )
        if refusals := errors(admission.findings):
            raise Blocked(*refusals)
        self.stored_json = json.dumps(old_inputs)
        return admission.manifest.stored()

    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff:
        """The engine stores the new inputs even if nothing differs, which is how `leftovers` shrinks unseen."""
        paths = _changes(old_inputs, inputs, "format", "clusterId", "commit", "acls")
        old, new = old_inputs.get("topics", {}), inputs.get("topics", {})
        paths |= {f"topics[{json.dumps(name)}]": kind for name, kind in _changes(old, new, *(old | new)).items()}
        return Diff(paths)

    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]:
        return NAME, _state(inputs)

    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        """A refresh runs no program, so the status is checked and the upgrade made here."""
        store = ManifestStore(inputs, self._support)
        store.upgrade()
        return store.stored, _state(store.stored)

    def delete(self, id_: str) -> None:
        """There is nothing outside the state."""


def _state(inputs: Properties) -> Properties:
    """For a run in which `--target` keeps Check from seeing the inputs."""
    record = inputs | {"format": int(inputs["format"]), "leftovers": {}}
    return {"record": json.dumps(record, sort_keys=True, separators=(",", ":"))}


def _changes(old: Properties, new: Properties, *keys: str) -> dict[str, str]:
    changed = (key for key in keys if old.get(key) != new.get(key))
    return {key: "ADD" if key not in old else "UPDATE" if key in new else "DELETE" for key in changed}
