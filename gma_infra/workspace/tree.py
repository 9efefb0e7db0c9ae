"""Where a project's files come from. Paths are relative to the project, with forward slashes."""

from __future__ import annotations

import os
import posixpath
from abc import ABC, abstractmethod
from pathlib import Path

from gma_infra.findings import BadInput, Place, error
from gma_infra.pdl.limits import MAX_FILE_BYTES


class Tree(ABC):
    root: Path  # the project's folder on disk

    @abstractmethod
    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """None if there is no such file. More than `limit` bytes may be cut short."""

    @abstractmethod
    def files(self, folder: str) -> list[str] | None:
        """The files below a folder, relative to it and in order, hidden ones aside. None if it does not exist."""

    def shown(self, path: str) -> str:
        """The path as messages name it."""
        return posixpath.normpath(path)

    def text(self, path: str, limit: int = MAX_FILE_BYTES) -> str | None:
        content = self.read(path, limit)
        if content is None:
            return None
        if len(content) > limit:
            message = f"this file is larger than {limit:,} bytes"
            raise BadInput(error("limit", Place(self.shown(path)), message, "Split it."))
        try:
            return content.decode("utf-8-sig")
        except UnicodeDecodeError as problem:
            place = Place(self.shown(path), content.count(b"\n", 0, problem.start) + 1)
            raise BadInput(error("encoding", place, "this file is not UTF-8", "Save it as UTF-8.")) from None


class Folder(Tree):
    def __init__(self, root: Path, label: str = "") -> None:
        self.root = root
        self._label = label

    def shown(self, path: str) -> str:
        return self._label + super().shown(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        full = os.path.join(self.root, path)
        try:
            with open(full, "rb") as file:
                return file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)
        except OSError as problem:
            if os.path.lexists(full):
                raise self._unreadable(path, problem) from None
            return None

    def files(self, folder: str) -> list[str] | None:
        top = os.path.join(self.root, folder, "")
        if not os.path.isdir(top):
            return None

        def refuse(problem: OSError) -> None:  # skipping a folder would look like deleting its aspects
            raise self._unreadable(os.path.relpath(problem.filename, self.root), problem)

        found: list[str] = []
        visited = set()
        for here, folders, names in os.walk(top, onerror=refuse, followlinks=True):
            status = os.stat(here)
            if (status.st_dev, status.st_ino) in visited:
                folders.clear()
                continue
            visited.add((status.st_dev, status.st_ino))
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            prefix = os.path.join(here, "")[len(top) :].replace(os.sep, "/")
            found += (prefix + name for name in names if not name.startswith("."))
            for name in (name for name in names if "." not in name):  # it may be a link to a folder that is gone
                try:
                    os.stat(os.path.join(here, name))
                except OSError as problem:
                    refuse(problem)
        return sorted(found)

    def _unreadable(self, path: str, problem: OSError) -> BadInput:
        message = f"this cannot be read: {problem.strerror}"
        return BadInput(error("unreadable", Place(self.shown(path)), message, "Mend or remove it."))
