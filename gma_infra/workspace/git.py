"""Asks git about a project's repository. Nothing here changes a work tree or an index."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from gma_infra.findings import Unreachable, error

# A hook's environment points git at the hook's own repository, whatever folder it runs in.
_REPOSITORY_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


def git_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    return kept | {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}


def run_git(folder: Path, *arguments: str, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            ["git", "-C", str(folder), *arguments],
            env=git_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=timeout,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as problem:
        reason = "it took too long" if isinstance(problem, subprocess.TimeoutExpired) else problem.strerror
        raise Unreachable(error("git", None, f"git {arguments[0]} failed: {reason}", "Check that git works.")) from None


def ask_git(folder: Path, *arguments: str) -> str | None:
    """The output, or None if git says no."""
    answer = run_git(folder, *arguments)
    return answer.stdout.rstrip("\n") if answer.returncode == 0 else None


def commit_of(folder: Path, revision: str) -> str | None:
    return ask_git(folder, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def head_commit(folder: Path) -> str | None:
    """None outside a repository, and where git is not installed."""
    try:
        return commit_of(folder, "HEAD")
    except Unreachable:
        return None


def path_in_repository(folder: Path) -> str:
    """`sub/folder/`, or "" at the top of a repository and outside any. The folder need not exist yet."""
    folder = folder.resolve()
    top = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)
    return "".join(f"{part}/" for part in folder.relative_to(top).parts)


def descends(folder: Path, commit: str | None) -> bool:
    """Whether HEAD is, or descends from, this commit. False too where git cannot tell, as in a shallow clone."""
    known = commit and head_commit(folder) and commit_of(folder, commit)
    return bool(known) and ask_git(folder, "merge-base", "--is-ancestor", str(known), "HEAD") is not None
