"""Promise 7: an interrupted `up` converges when it is run again."""

import os
import signal
import socket
import time

import pytest
from support.stacks import CHART, eventually, kill_when, running

from gma_infra.plan.types import Acl


def assert_converged(stack):
    plan = stack.project.plan("--stack", "local")
    topics, acls, versions = stack.holdings()
    assert {name: held[1:] for name, held in topics.items()} == {t["name"]: (1, t["config"]) for t in plan["topics"]}
    assert acls == {Acl(*acl.values()) for acl in plan["acls"]}
    assert set(map(tuple, versions.values())) == {(1,)}
    assert stack.changes() == set()


@pytest.fixture
def stack(stack):
    """Large enough to be caught in the middle."""
    for number in range(5):
        stack.project.aspect(f"Extra{number}")
    return stack


def has_topic(stack):
    return any(name.startswith(stack.prefix) for name in stack.cluster.shapes())


def test_killed_among_subjects_then_topics_then_acls(stack):
    kill_when(stack, lambda: stack.versions(stack.topic("MCE", CHART)))
    kill_when(stack, lambda: has_topic(stack))
    first = stack.topics()
    for topic in first:
        stack.send(topic)
    stack.up("--target", "**::manifest").ok()  # which must import nothing
    granted = len(stack.acls())
    kill_when(stack, lambda: len(stack.acls()) > granted)
    stack.up("--continue-on-error").ok()
    assert_converged(stack)
    assert first.items() <= stack.topics().items()
    assert all(stack.records(topic) == [b"record"] for topic in first)


@pytest.mark.parametrize("which", ["registry", "broker"])
def test_a_server_stops_midway(stack, servers, which):
    with running(stack) as process:
        eventually(lambda: stack.versions(stack.topic("MCE", CHART)) if which == "registry" else has_topic(stack), 60)
        os.kill(getattr(servers, which).pid, signal.SIGKILL)
        assert process.wait(120) != 0
    assert "Traceback" not in (stack.project.path.parent / "up.log").read_text()
    servers.up()
    stack.cluster = stack.endpoints.cluster()
    stack.up().ok()
    assert_converged(stack)


def test_an_interrupted_program_deletes_nothing(deployed):
    """Ctrl-C, and a failed step, end the program through its own exit."""
    stack, before = deployed, deployed.holdings()
    interrupt = (
        "import gma_infra.deploy.program as p, os\np.acl_resource = lambda *_: os.kill(os.getpid(), 2) or time.sleep(9)"
    )
    stack.project.edit("__main__.py", "\nmain()", f"\nimport time\n{interrupt}\nmain()")
    stack.up("--continue-on-error").failed(None)
    assert stack.holdings() == before


def test_a_wrong_address_or_password_fails_soon_and_names_its_setting(stack):
    settings = stack.project.read(stack.file)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        for key, value, lines, env in (
            ("kafka:saslPassword", None, 2, {"KAFKA_SASL_PASSWORD": "not-the-password"}),
            ("kafka:bootstrapServers", [address], 1, {}),
            ("gma:registryUrl", f"http://{address}", 1, {}),
        ):
            stack.project.write(stack.file, settings)
            stack.set(key, value, lines)
            start = time.monotonic()
            assert "not-the-password" not in stack.up(env=env).failed(None, key).text
            assert time.monotonic() - start < 30  # a promised time-out, not a measure of speed
    assert stack.holdings() == ({}, set(), {})
