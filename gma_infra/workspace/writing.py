"""Writes a set of files completely, or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gma_infra.findings import BadInput, Place, error


def write_all(root: Path, files: Mapping[str, str]) -> None:
    """Stage every file beside its place, and only then move them all in, in order."""
    staged: dict[str, str] = {}
    made: list[str] = []
    target = real_root = os.path.realpath(root)
    try:
        for name, text in files.items():
            target = os.path.normpath(os.path.join(real_root, name))
            _make_folder(os.path.dirname(target), made)
            exists = os.path.lexists(target)
            if exists:
                target = os.path.realpath(target)
                os.close(os.open(target, os.O_WRONLY))  # fails now, if it is a folder or read-only
            folder, base = os.path.split(target)
            staged[target] = os.path.join(folder, f".{os.getpid()}-{len(staged)}{base[-8:]}.tmp")
            with open(staged[target], "wb") as file:
                file.write(text.encode("utf-8"))
            if exists:
                shutil.copymode(target, staged[target])
        for target, temporary in staged.items():
            os.replace(temporary, target)
    except BaseException as problem:
        for path in (*staged.values(), *reversed(made)):
            with suppress(OSError):
                (os.rmdir if os.path.isdir(path) else os.unlink)(path)
        if isinstance(problem, OSError):
            message = f"this cannot be written: {problem.strerror}"
            raise BadInput(
                error("unwritable", Place(target), message, "Mend that, or choose another folder.")
            ) from None
        raise


def _make_folder(folder: str, made: list[str]) -> None:
    if folder and not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder), made)
        os.mkdir(folder)
        made.append(folder)
