"""A project folder to edit, and the command line to run on it."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from gma_infra.cli import main

ROOT = Path(__file__).parents[2]
USER_INFO = "models/com/linkedin/identity/CorpUserInfo.pdl"
CHART_INFO = "models/com/linkedin/chart/ChartInfo.pdl"
UPSTREAM = "models/com/linkedin/dataset/Upstream.pdl"
STAMP = "models/com/linkedin/common/ChangeStamp.pdl"
KINDS = ("MCE", "FMCE", "MAE")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    def ok(self):
        assert self.code == 0, self.text
        return self

    def failed(self, code, *phrases):
        assert self.code == code if code else self.code != 0, self.text
        assert "Traceback" not in self.text, self.text
        for phrase in phrases:
            assert phrase in self.text, self.text
        return self

    def json(self):
        return json.loads(self.out)


def cli(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["gma-infra", *map(str, arguments)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        pytest.raises(SystemExit) as exit_,
    ):
        main()
    return Result(exit_.value.code or 0, out.getvalue(), err.getvalue())


def run(*command, cwd=None, env=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900
    )
    return Result(done.returncode, done.stdout, done.stderr)


class Project:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    @classmethod
    def example(cls, path, whole=False):
        """Unless `whole`, without the guarded aspect and its service."""
        project = cls(path)
        left_out = shutil.ignore_patterns("Pulumi.local.yaml", *(() if whole else ("*Credentials*", "auth-service*")))
        for folder in ("models", "services", "stacks", "access"):
            shutil.copytree(ROOT / folder, project.path / folder, ignore=left_out)
        for file in ("gma.yaml", "Pulumi.yaml", "__main__.py", ".gitignore"):
            shutil.copy(ROOT / file, project.path)
        return project

    def read(self, name):
        return (self.path / name).read_text("utf-8")

    def write(self, name, content):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def append(self, name, text):
        return self.write(name, self.read(name) + text)

    def edit(self, name, old, new):
        assert old in self.read(name), f"{old!r} is not in {name}"
        return self.write(name, self.read(name).replace(old, new, 1))

    def add_field(self, name, field):
        before, _, after = self.read(name).rpartition("}")
        return self.write(name, f"{before}  {field}\n}}{after}")

    def remove(self, name):
        (shutil.rmtree if (self.path / name).is_dir() else os.unlink)(self.path / name)
        return self

    def aspect(self, name, body="x: int", entity="CorpUser", above=""):
        annotation = f'@gma.aspect.entity.urn = "com.linkedin.common.urn.{entity}Urn"'
        return self.write(
            f"models/acme/{name}.pdl", f"namespace acme\n{annotation}\n{above}record {name} {{\n{body}\n}}\n"
        )

    def line(self, name, text):
        return next(number for number, line in enumerate(self.read(name).split("\n"), 1) if text in line)

    def files(self):
        paths = (path for path in self.path.rglob("*") if path.is_file())
        return {path.relative_to(self.path).as_posix(): path.read_bytes() for path in paths}

    def cli(self, command, *arguments):
        return cli(command, "--project", self.path, *arguments)

    def plan(self, *arguments):
        return self.cli("plan", "--format", "json", *arguments).ok().json()

    def problems(self):
        """Each finding of `check`, as (rule, file, line)."""
        return [(f["rule"], f["file"], f["line"]) for f in self.cli("check", "--format", "json").json()["findings"]]

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
        return run("git", *identity, *arguments, cwd=self.path).ok().out.strip()

    def commit(self):
        if run("git", "rev-parse", cwd=self.path).code:
            self.git("init", "--quiet", "--initial-branch=main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "a change")
        return self.git("rev-parse", "HEAD")


def grants(plan, service=""):
    acls = (acl for acl in plan["acls"] if acl["principal"].endswith(service))
    return {(acl["operation"], acl["resourceType"], acl["resourceName"], acl["pattern"]) for acl in acls}
