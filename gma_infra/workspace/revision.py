"""A project's files as a git revision has them, read from git's objects alone."""

from __future__ import annotations

import posixpath
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gma_infra.findings import BadInput, Place, error, suggestion
from gma_infra.pdl.limits import MAX_FILE_BYTES
from gma_infra.workspace.git import ask_git, commit_of, git_environment
from gma_infra.workspace.tree import Folder, Tree

_DEEPEN = "Fetch the history: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout."


@contextmanager
def open_base(project: Path, base: str, merge_base: bool = True) -> Iterator[Tree]:
    """A folder, or a revision. With `merge_base`, the point where HEAD left that revision's line.

    That way a branch which is behind its target is not blamed for lacking the target's later changes.
    """
    prefix = ask_git(project, "rev-parse", "--show-prefix") if project.is_dir() else None
    commit = commit_of(project, base) if prefix is not None else None
    if commit is None or prefix is None:
        if not Path(base).is_dir():
            raise _unknown(project, base, prefix is not None)
        yield Folder(Path(base))
        return
    if merge_base:
        commit = ask_git(project, "merge-base", commit, "HEAD")
        if commit is None:
            remedy = _DEEPEN if _is_shallow(project) else "Name a revision from this branch's history, or a folder."
            raise BadInput(error("base", None, f"no commit here is an ancestor of both {base} and HEAD", remedy))
    with git_objects(project) as objects:
        yield Revision(project, prefix, commit, objects)


def git_objects(folder: Path) -> subprocess.Popen[bytes]:
    command = ["git", "-C", str(folder), "cat-file", "--batch", "--follow-symlinks"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=git_environment())


def _is_shallow(project: Path) -> bool:
    return ask_git(project, "rev-parse", "--is-shallow-repository") == "true"


def _unknown(project: Path, base: str, in_git: bool) -> BadInput:
    if not in_git:
        message = f"{base} is not a folder, and {project} is not in a git repository"
        return BadInput(error("base", None, message, "Name another project's folder, or commit this one."))
    names = (ask_git(project, "for-each-ref", "--format=%(refname:short)") or "").split()
    remedy = _DEEPEN if _is_shallow(project) else suggestion(base, names, "Fetch it first.")
    if f"origin/{base}" in names:
        remedy = f"Did you mean origin/{base}?"
    return BadInput(error("base", None, f"{base} is neither a revision nor a folder", remedy))


class Revision(Tree):
    """With `use_disk`, what git does not keep (a path outside the repository, or one that it ignores) is read there."""

    def __init__(
        self, project: Path, prefix: str, commit: str, objects: subprocess.Popen[bytes], use_disk: bool = True
    ) -> None:
        self.root = project
        self._prefix = prefix
        self._top = project.resolve().as_posix().removesuffix("/" + prefix.rstrip("/"))
        self._commit = commit
        self._objects = objects
        self._disk = Folder(project)
        self._use_disk = use_disk

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        kind, _, content = self._object(path)
        return content if kind == "blob" else self._disk.read(path, limit) if self._is_on_disk(path, kind) else None

    def files(self, folder: str) -> list[str] | None:
        return self._files(folder, set())

    def _files(self, folder: str, visited: set[str]) -> list[str] | None:
        kind, tree, _ = self._object(folder)
        if kind != "tree":
            return self._disk.files(folder) if self._is_on_disk(folder, kind) else None
        if tree in visited:  # a link to a folder above it
            return []
        found = []
        for entry in (ask_git(self.root, "ls-tree", "-r", "-z", "--full-tree", tree) or "").split("\0")[:-1]:
            details, _, name = entry.partition("\t")
            if "/." in f"/{name}":
                continue
            if details.startswith("160000"):
                raise _submodule(f"{folder}/{name}")
            linked = self._files(f"{folder}/{name}", visited | {tree}) if details.startswith("120000") else None
            found += [name] if linked is None else [f"{name}/{inner}" for inner in linked]
        return sorted(found)

    def _object(self, path: str) -> tuple[str, str, bytes]:
        """The kind, id and content of what is at `path`."""
        inside = posixpath.relpath(posixpath.join(self._top, self._prefix, path), self._top)
        if inside.partition("/")[0] == ".." or "\n" in inside:
            return "outside", "", b""
        assert self._objects.stdin and self._objects.stdout
        self._objects.stdin.write(
            f"{self._commit}:{'' if inside == '.' else inside}\n".encode(errors="surrogateescape")
        )
        self._objects.stdin.flush()
        words = self._objects.stdout.readline().decode(errors="replace").split()
        if not words or not words[-1].isdigit():
            return "missing", "", b""
        content = self._objects.stdout.read(int(words[-1]) + 1)[:-1]
        return ("outside" if words[0] == "symlink" else words[-2]), words[0], content

    def _is_on_disk(self, path: str, kind: str) -> bool:
        if kind == "outside" or not self._use_disk or not (self.root / path).exists():
            return kind == "outside" and self._use_disk
        holder = self.root / path if (self.root / path).is_dir() else (self.root / path).parent
        if ask_git(holder, "rev-parse", "--show-toplevel") != ask_git(self.root, "rev-parse", "--show-toplevel"):
            raise _submodule(path)
        return ask_git(self.root, "check-ignore", "--", path) is not None


def _submodule(path: str) -> BadInput:
    message = "this is in another repository, whose earlier state is not known here"
    return BadInput(error("base", Place(path), message, "List it in gma.yaml as {git, rev, path} instead."))
