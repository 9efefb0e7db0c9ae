"""Folders in other git repositories: fetched once, and read from the user's cache afterwards."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from gma_infra.findings import BadInput, Finding, Place, Unreachable, error, warning
from gma_infra.workspace.cache import cached, locked
from gma_infra.workspace.git import commit_of, run_git
from gma_infra.workspace.revision import Revision, git_objects
from gma_infra.workspace.tree import Folder, Tree

FETCH_SECONDS = 600
_ENDINGS = (".pdl", ".yaml", ".yml")
_WHOLE_HISTORY = ("--depth=2147483647", "+refs/heads/*:refs/remotes/all/*", "+refs/tags/*:refs/tags/*")


def remote_tree(project: Path, url: str, rev: str, path: str, place: Place, findings: list[Finding]) -> Tree:
    """A tree that holds the folder `path` as `rev` has it, if it does."""
    source = url if ":" in url.partition("/")[0] else str((project / url).resolve())
    repository = cached(f"git-{_digest(source)}", _create)
    with locked(repository / "gma.lock"):
        commit = _Fetcher(repository, source, place, findings).commit(rev)

    def export(folder: Path) -> None:
        with git_objects(repository) as objects:
            revision = Revision(repository, "", commit, objects, use_disk=False)
            files = revision.files(path)
            if files is not None:
                (folder / path).mkdir(parents=True, exist_ok=True)
            for name in (f"{path}/{file}" for file in files or () if file.lower().endswith(_ENDINGS)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(revision.read(name) or b"")

    name = re.split(r"[/:]", url.rstrip("/"))[-1].removesuffix(".git")
    return Folder(cached(f"files-{commit}-{_digest(path)}", export), label=f"{name}@{commit[:7]}:")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:20]


def _create(folder: Path) -> None:
    run_git(folder, "init", "--quiet", "--bare")
    run_git(folder, "config", "gc.auto", "0")  # a commit that was pinned once stays usable offline


class _Fetcher:
    def __init__(self, repository: Path, source: str, place: Place, findings: list[Finding]) -> None:
        self._repository, self._source, self._place, self._findings = repository, source, place, findings
        self._shown = _without_login(source)

    def commit(self, rev: str) -> str:
        if pinned := self._pinned(rev):
            return pinned
        ref = f"refs/gma/{_digest(rev)}"
        failure = self._fetch("--depth=1", f"+{rev}:{ref}")
        is_absent = bool(failure and re.search("couldn't find remote ref|not our ref|unadvertised", failure))
        if is_absent and re.fullmatch(r"[0-9a-fA-F]{7,64}", rev):  # a server hands out no commit by a short name
            self._fetch(*_WHOLE_HISTORY)
        if pinned := self._pinned(rev):
            return pinned
        commit = None if is_absent else commit_of(self._repository, ref)
        if commit is None and is_absent:
            message = f"{self._shown} has no revision {rev}"
            raise BadInput(error("missing-path", self._place, message, "Correct `rev`, or push that commit."))
        if commit is None:
            message = f"{self._shown} cannot be fetched, and {rev} is not in the cache: {failure}"
            raise Unreachable(error("git", self._place, message, "Check that `git ls-remote` works with this URL."))
        stale = ", and could not be fetched, so the cached copy is used" if failure else ""
        message = f"{rev} of {self._shown} can move{stale}; what is deployed could then change with no review"
        self._findings.append(warning("moving-rev", self._place, message, f"Pin it: `rev: {commit}`."))
        return commit

    def _pinned(self, rev: str) -> str | None:
        commit = commit_of(self._repository, rev) if re.fullmatch(r"[0-9a-fA-F]{7,64}", rev) else None
        return commit if commit and commit.startswith(rev.lower()) else None

    def _fetch(self, depth: str, *refspecs: str) -> str | None:
        """What git said, if it failed."""
        command = ("fetch", "--quiet", "--no-tags", depth, "--", self._source, *refspecs)
        done = run_git(self._repository, *command, timeout=FETCH_SECONDS)
        return _without_login(" ".join(done.stderr.split())[:300]) if done.returncode else None


def _without_login(text: str) -> str:
    return re.sub(r"://[^/@\s]*@", "://", text)
