"""The sandbox and the package, as a user gets them."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import pytest
from support.projects import ROOT, Project, run

from gma_infra.sandbox import toolchain
from gma_infra.sandbox.servers import Servers

BIN = Path(sys.executable).parent


@pytest.fixture
def sandbox(project):
    def sandbox(*arguments, command=BIN / "gma-infra", **variables):
        return run(command, "sandbox", *arguments, cwd=project.path, env=os.environ | variables)

    sandbox.servers = Servers(project.path / ".gma-sandbox")
    yield sandbox
    sandbox.servers.down()


def only(folder, *tools):
    """A PATH that holds only these programs."""
    folder.mkdir()
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool))
    return str(folder)


def test_the_demo_runs_and_the_data_outlives_a_busy_port(project, sandbox):
    shutil.copytree(ROOT / "examples", project.path / "examples")
    project.commit()
    sandbox("run", "--", "true").failed(3, "not running", "gma-infra sandbox up")
    sandbox("up").ok()
    sandbox("run", "--", "pulumi", "up", "--yes", "--skip-preview").ok()
    demo = sandbox("run", "--", "python", "examples/demo.py").ok().out
    assert "someone@example.com" in demo
    assert "Topic authorization failed" in demo
    assert "sasl.username=someone" in sandbox("login", "someone").ok().out
    assert sandbox("run", "--", "sh", "-c", "echo $GMA_SANDBOX_USERNAME; exit 7").failed(7).out == "admin\n"
    assert project.git("status", "--porcelain") == ""

    port = sandbox.servers.endpoints().broker_port
    sandbox("down").ok()
    assert not sandbox.servers.broker.pid and not sandbox.servers.registry.pid
    with socket.create_server(("127.0.0.1", port)):
        assert f"Port {port} is busy" in sandbox("up").ok().err
    steps = sandbox("run", "--", "pulumi", "preview", "--json").ok().json()["steps"]
    assert {step["op"] for step in steps if "pulumi:providers:" not in step["urn"]} == {"same"}
    assert "MCE_Chart_ChartInfo" in sandbox.servers.endpoints().cluster().shapes()
    sandbox("down", "--wipe").ok()
    assert not sandbox.servers.folder.exists()


def test_each_missing_tool_is_named(tmp_path, sandbox, endpoints):
    cache = tmp_path / "cache"
    sandbox("up", PATH=only(tmp_path / "nothing")).failed(3, "`java`", "Install Java 17")
    path = only(tmp_path / "java", "java")
    sandbox("up", PATH=path, XDG_CACHE_HOME=str(cache)).failed(3, "`mvn`", "Install Maven")
    assert [entry for entry in (cache / "gma-infra").iterdir() if entry.is_dir()] == []
    for folder in (toolchain.kafka_jars(), toolchain.kafka_jars().with_name(f"apicurio-{toolchain.APICURIO}")):
        (cache / "gma-infra" / folder.name).symlink_to(folder)
    sandbox("up", PATH=path, XDG_CACHE_HOME=str(cache)).failed(3, "Install Pulumi")
    assert not sandbox.servers.folder.exists()


def test_a_server_that_dies_is_reported_and_the_other_is_stopped(project, sandbox, endpoints):
    project.write(".gma-sandbox/broker-data/meta.properties", "version=nonsense\n")
    sandbox("up").failed(3, "the broker stopped while starting", "broker.log")
    assert str(sandbox.servers.folder) not in run("ps", "-eww", "-o", "args").out


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_in_an_empty_folder(tmp_path, project, sandbox, source):
    checkout = Project(tmp_path / "checkout")
    shutil.copytree(ROOT / "gma_infra", checkout.path / "gma_infra", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", checkout.path)
    if source == "wheel":
        run(BIN / "uv", "build", "--wheel", cwd=checkout.path).ok()
        [requirement] = checkout.path.glob("dist/*.whl")
    else:
        requirement = f"git+file://{checkout.path}@{checkout.commit()}"
    tools = tmp_path / "tools"
    run(BIN / "uv", "venv", "--python", sys.executable, tools).ok()
    run(BIN / "uv", "pip", "install", "--python", tools, "--constraint", ROOT / "requirements.lock", requirement).ok()
    shutil.rmtree(project.path)
    project.path.mkdir()
    command = tools / "bin" / "gma-infra"
    run(command, "init", cwd=project.path).ok()
    assert str(requirement) in project.read("pyproject.toml")
    if source == "git":  # as a team would go on; the other way runs without the project's own environment
        run(BIN / "uv", "sync", "--python", sys.executable, cwd=project.path, env=os.environ | {"VIRTUAL_ENV": ""}).ok()
    sandbox("up", command=command).ok()
    sandbox("run", "--", "pulumi", "up", "--yes", "--skip-preview", command=command).ok()
    planned = json.loads(run(command, "plan", "--format", "json", cwd=project.path).ok().out)["topics"]
    assert set(sandbox.servers.endpoints().cluster().shapes()) == {topic["name"] for topic in planned} != set()
