"""Names for generated code, where the users' own may be illegal or alike."""

from __future__ import annotations

import re
from collections.abc import Iterable


def plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def snake_case(name: str) -> str:
    return plain(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)).lower()


class Names:
    """Hands out each name once; a repeat gets `_2`, `_3` and so on."""

    def __init__(self, taken: Iterable[str] = (), ignore_case: bool = False) -> None:
        self._fold = str.lower if ignore_case else str
        self._uses = dict.fromkeys(map(self._fold, taken), 1)

    def claim(self, wanted: str) -> str:
        name, key = wanted, self._fold(wanted)
        while self._fold(name) in self._uses:
            self._uses[key] += 1
            name = f"{wanted}_{self._uses[key]}"
        self._uses[self._fold(name)] = 1
        return name
