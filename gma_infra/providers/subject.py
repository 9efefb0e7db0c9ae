"""The `gma:index:Subject` resource. It updates in place, and is never replaced.

Beside `name`, `schema` and `compatibility`, the program may pass what it saw in the registry: `supersedes`, the
latest version if that is not `schema`; and one input for each changed field, for the preview to show.
"""

from __future__ import annotations

import json
from collections.abc import Callable

from gma_infra.avro.identity import same_schema
from gma_infra.live.observe import read_subject
from gma_infra.live.registry import Registry
from gma_infra.providers.protocol import Diff, Handler, Properties
from gma_infra.review.stores import SubjectStore

TYPE = "gma:index:Subject"
_LASTING = ("name", "schema", "compatibility")


class Subjects(Handler):
    def __init__(self, registry: Callable[[], Registry]) -> None:
        self._registry = registry
        self.checked: set[str] = set()
        self.unfinished: set[str] = set()

    def check(self, old_inputs: Properties, inputs: Properties) -> Properties:
        self.checked.add(inputs["name"])
        return inputs

    def diff(self, state: Properties, old_inputs: Properties, inputs: Properties) -> Diff:
        paths = {"compatibility": "UPDATE"} if state["compatibility"] != inputs["compatibility"] else {}
        is_behind = "supersedes" in inputs and inputs["supersedes"] != state.get("superseded")
        if is_behind or old_inputs["schema"] != inputs["schema"]:
            fields = [key for key in inputs if key not in (*_LASTING, "supersedes")]
            paths |= {f"[{json.dumps(key)}]": "ADD" for key in fields} or {"schema": "UPDATE"}
        return Diff(paths)

    def create(self, inputs: Properties, preview: bool) -> tuple[str, Properties]:
        name, level, supersedes = inputs["name"], inputs["compatibility"], inputs.get("supersedes")
        state = {"name": name, "compatibility": level}
        if not preview:
            registry, schema = self._registry(), inputs["schema"]

            def publish() -> None:
                state["version"] = registry.publish(name, schema, level, supersedes).number

            self.unfinished.add(name)
            live = read_subject(registry, name, schema)
            may_revert = live is not None and live.latest.number == supersedes
            SubjectStore(name, live, schema, level, may_revert, publish).upgrade()
            self.unfinished.remove(name)
        return name, state | ({"superseded": supersedes} if supersedes else {})

    def read(self, id_: str, inputs: Properties) -> tuple[Properties, Properties] | None:
        latest = self._registry().latest(id_)
        if latest is None:
            return None
        state = {"name": id_, "compatibility": self._registry().level(id_) or ""}
        schema = inputs["schema"] if same_schema(inputs.get("schema", ""), latest.text) else latest.text
        return state | {"schema": schema}, state | {"version": latest.number}

    def delete(self, id_: str) -> None:
        self._registry().delete(id_)
