"""The files of a new project."""

from __future__ import annotations

import json
import os
import re
from importlib.metadata import distribution
from pathlib import Path

from gma_infra.findings import BadInput, Place, error
from gma_infra.workspace.files import find_yaml
from gma_infra.workspace.git import path_in_repository
from gma_infra.workspace.tree import Folder

_STARTER = Path(__file__).parent / "starter"
_IGNORED = (".venv/", "__pycache__/", "stacks/Pulumi.local.yaml")


def scaffold(project: Path) -> tuple[dict[str, str], list[str]]:
    """The files to write, and what to tell the user about those that exist."""
    project = project.resolve()
    tree = Folder(project)
    name = re.sub(r"[^a-z0-9]+", "-", project.name.lower()).strip("-")[:80]
    name = f"{name or 'metadata'}-stack" if name in ("", "gma", "kafka", "gma-infra", "pulumi") else name
    folder = path_in_repository(project)
    values = {"%NAME%": name, "%FOLDER%": json.dumps(f"./{folder}"), "%REQUIREMENT%": json.dumps(requirement())}
    starter = Folder(_STARTER)
    files = {
        path.removesuffix(".in"): re.sub("|".join(values), lambda key: values[key[0]], starter.text(path) or "")
        for path in starter.files(".") or ()
    }
    # GitHub reads workflows only at the top of a repository.
    workflow = f"{'../' * folder.count('/')}.github/workflows/gma-infra{f'-{name}' if folder else ''}.yml"
    files[workflow] = files.pop("workflow.yml")
    _refuse_another_program(tree)
    notes = []
    has_models = any(path.lower().endswith(".pdl") for path in tree.files("models") or ())
    if has_models or find_yaml(tree, "gma"):  # the sample aspect and its services are for an empty folder only
        files = {path: text for path, text in files.items() if not path.startswith(("models/", "services/"))}
    for path in list(files):
        if any(os.path.lexists(os.path.normpath(project / each)) for each in (path, path.replace(".yaml", ".yml"))):
            del files[path]
            notes.append(f"kept {path}")
    if "pyproject.toml" not in files and "gma-infra" not in (tree.text("pyproject.toml") or ""):
        notes.append(f"Add the dependency with: uv add {values['%REQUIREMENT%']}")
    ignored = tree.text(".gitignore") or ""
    if missing := [line for line in _IGNORED if line not in ignored.splitlines()]:
        files[".gitignore"] = ignored + "\n" * (ignored[-1:] not in ("", "\n")) + "\n".join(missing) + "\n"
    return files, notes


def requirement() -> str:
    """gma-infra is on no package index, so a project takes it from wherever this copy came from."""
    installed = distribution("gma-infra")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"gma-infra=={installed.version}"
    vcs = origin.get("vcs_info")
    return f"gma-infra @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else f"gma-infra @ {origin['url']}"


def _refuse_another_program(tree: Folder) -> None:
    for path, sign in ((find_yaml(tree, "Pulumi"), "name: gma"), ("__main__.py", "gma_infra")):
        if path and sign not in (tree.text(path) or sign):
            remedy = "Use a folder of its own, as in `gma-infra init --project kafka`."
            raise BadInput(error("name-clash", Place(tree.shown(path)), "another program lives here", remedy))
