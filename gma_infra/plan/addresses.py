"""Addresses: `Entity.Aspect`, a glob such as `Dataset.*`, or one version, `Entity.Aspect@1`. Case is ignored."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from gma_infra.findings import Finding, Place, error, listing, nearest

_MOST_SUGGESTIONS = 200  # each one compares an address with every aspect


@dataclass(frozen=True)
class Selector:
    written: str
    pattern: str
    version: int | None

    @classmethod
    def parse(cls, written: str) -> Selector:
        versioned = re.fullmatch(r"(.*)@([0-9]{1,9})", written.strip())
        pattern = (versioned[1] if versioned else written.strip()).lower().replace("[", "[[]")
        return cls(written, pattern, int(versioned[2]) if versioned else None)

    @property
    def is_glob(self) -> bool:
        return "*" in self.pattern or "?" in self.pattern

    def matches(self, address: str, version: int | None = None) -> bool:
        wrong_version = None not in (self.version, version) and self.version != version
        return not wrong_version and fnmatchcase(address.lower(), self.pattern)


Version = tuple[str, int]  # an address as it is spelled, and a version


class Catalog:
    """The aspects that an address can mean."""

    def __init__(
        self,
        versions: Iterable[Version],
        elsewhere: Sequence[str] = (),
        unreadable: Sequence[str] = (),
        is_whole: bool = True,
    ) -> None:
        self._versions: dict[str, list[Version]] = {}
        for version in versions:
            self._versions.setdefault(version[0].lower(), []).append(version)
        self._elsewhere = {address.lower(): address for address in elsewhere}
        self._unreadable = [name.lower() for name in unreadable]
        self._is_whole = is_whole
        self._suggestions = 0

    def select(self, selector: Selector) -> list[Version]:
        names = [n for n in self._versions if selector.matches(n)] if selector.is_glob else [selector.pattern]
        found = (version for name in names for version in self._versions.get(name, ()))
        return [version for version in found if selector.version in (None, version[1])]

    def is_elsewhere(self, selector: Selector) -> bool:
        """Whether it names an aspect under `references`."""
        return any(map(selector.matches, self._elsewhere)) if selector.is_glob else selector.pattern in self._elsewhere

    def require(self, selector: Selector, place: Place | None, findings: list[Finding]) -> list[Version]:
        """Like `select`, but an address that means nothing is an error."""
        found = self.select(selector)
        aspect = selector.pattern.rpartition(".")[2]
        if found or self.is_elsewhere(selector) or any(fnmatchcase(name, aspect) for name in self._unreadable):
            return found
        if self._is_whole:
            message = f"{selector.written[:200]} matches no aspect"
            findings.append(error("unknown-address", place, message, self._remedy(selector)))
        return found

    def _remedy(self, selector: Selector) -> str:
        if versions := self._versions.get(selector.pattern):
            return f"Its versions are {listing(f'{address}@{number}' for address, number in versions)}."
        self._suggestions += 1
        if self._suggestions <= _MOST_SUGGESTIONS:
            known = [*(versions[0][0] for versions in self._versions.values()), *self._elsewhere.values()]
            if selector.is_glob:
                known = [f"{address.partition('.')[0]}.*" for address in known]
            whole = (a for a in known if selector.pattern in a.lower().split("."))
            if meant := next(whole, None) or nearest(selector.pattern, known):
                return f"Did you mean {meant}?"
        return "`gma-infra plan` lists the addresses. For another project's aspect, add its models to `references`."
