"""What `gma-infra up` and `adopt` ask of the Pulumi program.

The orders are a file that exists only while the command runs, so a variable left set by accident means nothing.
And no order can delete anything: the one that stops the program early makes it fail.
"""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

VARIABLE = "GMA_INFRA_ORDERS"
MANIFEST_STORED = "the manifest is stored; this run ends here, on purpose, and the next one deploys"


@dataclass(frozen=True)
class Orders:
    adopted: list[str] | None = None  # topics, subjects and bindings to take over
    manifest_only: bool = False
    reviewed: bool = False  # the command has shown the warnings already

    @classmethod
    def received(cls) -> Orders:
        try:
            return cls(**json.loads(Path(os.environ[VARIABLE]).read_bytes()))
        except (KeyError, OSError, ValueError, TypeError):
            return cls()

    @contextmanager
    def given(self) -> Iterator[dict[str, str]]:
        """Yields the variables that carry them."""
        with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
            json.dump(asdict(self), file)
            file.flush()
            yield {VARIABLE: file.name}
