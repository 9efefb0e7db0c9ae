"""Keeps a folder of generated files. A ledger in it says which are ours, so that no other is ever overwritten."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gma_infra.findings import BadInput, Finding, Place, error
from gma_infra.workspace.tree import Folder
from gma_infra.workspace.writing import write_all

LEDGER = ".gma-generated.json"
_NO_LIMIT = 2**31


class Output:
    """`kind` names one kind of output, so that several can share a folder."""

    def __init__(self, folder: Path, kind: str, files: Mapping[str, str]) -> None:
        self._folder, self._kind, self._files = folder, kind, files
        self._tree = Folder(folder, label=f"{folder}/")
        self._ledger = self._read_ledger()
        self._found = {name: self._digest_on_disk(name) for name in (*files, *self._ledger.get(kind, ()))}
        self._wanted = {name: _digest(text.encode()) for name, text in sorted(files.items())}

    def stale(self) -> list[Finding]:
        states = {name: "is missing" if not self._found[name] else "is out of date" for name in self._differing()}
        states |= dict.fromkeys(self._obsolete(), "is no longer generated")
        remedy = "Run the same command without --check."
        return [error("stale", self._place(name), f"this file {state}", remedy) for name, state in states.items()]

    def write(self) -> int:
        """Returns how many files changed."""
        ours = {name for names in self._ledger.values() for name in names}
        differing, obsolete = self._differing(), self._obsolete()
        if theirs := [name for name in differing if self._found[name] and name not in ours]:
            message, remedy = (
                "gma-infra did not write this file, and will not overwrite it",
                "Move it, or change --out.",
            )
            raise BadInput(*(error("not-generated", self._place(name), message, remedy) for name in theirs))
        ledger = json.dumps(self._ledger | {self._kind: self._wanted}, indent=1, sort_keys=True) + "\n"
        write_all(self._folder, {LEDGER: ledger} | {name: self._files[name] for name in differing})
        for name in obsolete:
            (self._folder / name).unlink()
        return len(differing) + len(obsolete)

    def _differing(self) -> list[str]:
        return [name for name, digest in self._wanted.items() if self._found[name] != digest]

    def _obsolete(self) -> list[str]:
        """One that somebody has edited since is no longer ours to delete."""
        others = {name for kind, names in self._ledger.items() if kind != self._kind for name in names}
        earlier = self._ledger.get(self._kind, {}).items()
        return [n for n, digest in earlier if n not in self._wanted and n not in others and self._found[n] == digest]

    def _place(self, name: str) -> Place:
        return Place(self._tree.shown(name))

    def _digest_on_disk(self, name: str) -> str | None:
        content = self._tree.read(name, _NO_LIMIT)
        return None if content is None else _digest(content)

    def _read_ledger(self) -> dict[str, dict[str, str]]:
        try:
            ledger = {
                kind: dict(names) for kind, names in json.loads(self._tree.text(LEDGER, _NO_LIMIT) or "{}").items()
            }
            paths = [PurePosixPath(name) for names in ledger.values() for name in names]
            if not any(path.is_absolute() or ".." in path.parts for path in paths):
                return ledger
        except (ValueError, TypeError, AttributeError):
            pass
        remedy = "Restore it, or delete it together with the files that were generated."
        raise BadInput(error("not-generated", self._place(LEDGER), "this list of generated files is damaged", remedy))


def _digest(content: bytes) -> str:
    """A checkout may have changed the line endings."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
