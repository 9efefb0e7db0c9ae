"""The `gma:index:Manifest` resource. It lives only in the stack's state; its Check turns a proposal into a record."""

from __future__ import annotations

import json
from collections.abc import Callable

from pydantic import TypeAdapter

from gma_infra.live.registry import Registry
from gma_infra.plan.manifest import NAME, Manifest
from gma_infra.providers.protocol import Diff, Handler, Properties
from gma_infra.review.proposal import Proposal
from gma_infra.review.recording import record

PROPOSAL = TypeAdapter(Proposal)


class Manifests(Handler):
    def __init__(self, registry: Callable[[], Registry]) -> None:
        self._registry = registry
        self.stored_json: str | None = None  # what the last run stored, once Check has seen it

    def check(self, old_inputs: Properties, inputs: Properties) -> Properties:
        self.stored_json = json.dumps(old_inputs)
        return record(Manifest.model_validate(old_inputs), PROPOSAL.validate_json(inputs["proposal"])).stored()

    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff:
        """The engine stores the new inputs even if nothing differs, which is how `leftovers` shrinks unseen."""
        paths = _changes(old_inputs, inputs, "format", "clusterId", "commit", "acls")
        old, new = old_inputs["topics"], inputs["topics"]
        paths |= {f"topics[{json.dumps(name)}]": kind for name, kind in _changes(old, new, *(old | new)).items()}
        return Diff(paths)

    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]:
        return NAME, _state(inputs)

    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        return inputs, _state(inputs)

    def delete(self, id_: str) -> None:
        """There is nothing outside the state."""


def _state(inputs: Properties) -> Properties:
    """For a run in which `--target` keeps Check from seeing the inputs."""
    return {"record": json.dumps(inputs | {"leftovers": {}}, sort_keys=True, separators=(",", ":"))}


def _changes(old: Properties, new: Properties, *keys: str) -> dict[str, str]:
    changed = (key for key in keys if old.get(key) != new.get(key))
    return {key: "ADD" if key not in old else "UPDATE" if key in new else "DELETE" for key in changed}
