"""The GitHub Actions workflow that `init` writes."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support.projects import Project, run, unavailable

from gma_infra.workspace.cache import cached

ACTIONLINT = "v1.7.7"
WORKFLOW = ".github/workflows/gma-infra-kafka-infra.yml"
FAKE_GH = '#!/bin/sh\ncase "$*" in *--jq*) printf "$EXISTING";; *) echo "$*" >> "$RUNNER_TEMP/calls";; esac\n'


@pytest.fixture
def repository(tmp_path):
    repository = Project(tmp_path / "repository")
    repository.commit()
    Project(repository.path / "deep/kafka infra").cli("init").ok()
    repository.commit()
    return repository


def actionlint():
    def install(folder):
        package = f"github.com/rhysd/actionlint/cmd/actionlint@{ACTIONLINT}"
        run("go", "install", package, env=os.environ | {"GOBIN": str(folder)}).ok()

    if not (shutil.which("actionlint") or shutil.which("go")):
        unavailable("neither actionlint nor Go is on PATH")
    return shutil.which("actionlint") or cached(f"actionlint-{ACTIONLINT}", install) / "actionlint"


def test_actionlint_accepts_it(repository):
    run(actionlint(), WORKFLOW, cwd=repository.path).ok()
    repository.edit(WORKFLOW, "matrix.stack", "matrix.stak")
    run(actionlint(), WORKFLOW, cwd=repository.path).failed(1, "stak")


@pytest.mark.parametrize(
    ("existing", "call"), [("", "issues/5/comments"), ("7\\n", "PATCH repos/o/r/issues/comments/7")]
)
def test_the_review_job_comments_and_then_fails(repository, tmp_path, existing, call):
    workflow = YAML(typ="safe").load(repository.read(WORKFLOW))
    job = workflow["jobs"]["review"]
    assert "secrets." not in str(job)
    project = Project(repository.path / workflow["defaults"]["run"]["working-directory"])
    project.add_field("models/com/example/CorpUserInfo.pdl", "badge: int")
    tools = Project(tmp_path / "tools").write("gh", FAKE_GH).write("uv", '#!/bin/sh\nshift\nexec "$@"\n')
    for tool in tools.path.iterdir():
        tool.chmod(0o755)
    variables = (
        os.environ | job["env"] | {"BASE": "main", "NUMBER": "5", "GITHUB_REPOSITORY": "o/r", "EXISTING": existing}
    )
    variables |= {"RUNNER_TEMP": str(tools.path), "GITHUB_STEP_SUMMARY": str(tmp_path / "summary")}
    variables["PATH"] = f"{tools.path}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    scripts = [step["run"] for step in job["steps"] if "run" in step]
    assert [run("bash", "-eo", "pipefail", "-c", s, cwd=project.path, env=variables).code for s in scripts] == [
        0,
        0,
        0,
        1,
    ]
    assert tools.read("review.md").startswith(f"{job['env']['MARK']}\n### ❌ Do not merge")
    assert [call in line for line in tools.read("calls").splitlines()] == [True]
