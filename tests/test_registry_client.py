"""Confluent and Karapace cannot be had for tests, so a stub plays their documented behaviour."""

import json
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from support.registry_stub import RegistryStub

from gma_infra.findings import BadInput, Blocked, Unreachable
from gma_infra.live import transport
from gma_infra.live.logins import RegistryLogin
from gma_infra.live.registry import Registry
from gma_infra.live.transport import ATTEMPTS, Transport

FIRST = json.dumps({"type": "record", "name": "R", "namespace": "a", "aliases": ["a.Old"], "fields": []})
SECOND = json.dumps(json.loads(FIRST) | {"doc": "only the doc differs"})


@pytest.fixture(params=["confluent", "karapace"])
def stub(request):
    with RegistryStub(request.param) as stub:
        yield stub


@pytest.fixture
def pauses(monkeypatch):
    clock = type("Clock", (), {"monotonic": staticmethod(transport.time.monotonic)})
    taken = []
    clock.sleep = taken.append
    monkeypatch.setattr(transport, "time", clock)
    return taken


def client(stub, timeout=10, **login):
    return Registry(Transport(RegistryLogin(stub.url, **login), timeout))


def test_a_reprinted_schema_is_the_same_and_a_new_doc_is_not(stub):
    registry = client(stub)
    assert registry.latest("s") is None and registry.level("s") is None
    assert [registry.publish("s", text, "FULL").number for text in (FIRST, FIRST, SECOND)] == [1, 1, 2]
    assert registry.level("s") == "FULL"
    writes = [method for method, _ in stub.requests if method != "GET"]
    assert writes == ["PUT", "POST", "PUT", "PUT", "POST"]  # the level is in force before the schema is judged


def test_an_earlier_schema_is_registered_again_only_on_purpose(stub):
    registry = client(stub)
    for text in (FIRST, SECOND):
        registry.publish("s", text, "NONE")
    with pytest.raises(Blocked, match="kept version 2"):
        registry.publish("s", FIRST, "NONE")
    assert json.loads(registry.publish("s", FIRST, "NONE", supersedes=2).text)["gma.revision"] == 3
    assert registry.publish("s", FIRST, "NONE").number == 3
    assert [version.number for version in registry.history("s")] == [1, 2, 3]


def test_a_delete_is_soft_and_can_be_repeated(stub):
    registry = client(stub)
    registry.publish("a/b c", FIRST, "NONE")
    registry.delete("a/b c")
    registry.delete("a/b c")
    assert stub.requests[-1] == ("DELETE", "/subjects/a%2Fb%20c")
    assert registry.publish("a/b c", FIRST, "NONE").number == 2


def test_writes_go_one_at_a_time(stub):
    registry = client(stub)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: registry.publish(f"s{n}", FIRST, "NONE"), range(16)))
    assert (len(stub.subjects), stub.most_writing) == (16, 1)


@pytest.mark.parametrize(("status", "code"), [(409, 409), (409, 40901), (409, 0), (422, 403), (422, 42209)])
def test_a_refusal_is_known_by_its_status(stub, status, code):
    missing = 404, {}, {"error_code": 40401}
    stub.faults = [missing, (200, {}, {}), (status, {}, {"error_code": code, "message": "the reason"})]
    with pytest.raises(Blocked, match="the reason"):
        client(stub).publish("s", FIRST, "FULL")
    assert len(stub.requests) == 3


@pytest.mark.parametrize("status", [404, 200])
def test_a_web_page_is_not_taken_for_a_missing_subject(stub, status):
    stub.faults = [(status, {}, "<html>a proxy</html>")]
    with pytest.raises(Unreachable, match="as a registry would"):
        client(stub).latest("s")


def test_retries_honour_retry_after_and_end(stub, pauses):
    stub.faults = [(429, {"Retry-After": "7"}, {}), (503, {}, ""), (500, {"Retry-After": "soon"}, {})]
    assert client(stub).global_level() == "BACKWARD"
    assert pauses == [7, 0.2, 0.4]
    stub.faults = [(503, {}, "")] * (ATTEMPTS + 1)
    with pytest.raises(Unreachable, match="HTTP 503"):
        client(stub).global_level()
    assert len(stub.faults) == 1
    stub.faults = [(429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}, {})]
    with pytest.raises(Unreachable, match="asks for a pause"):
        client(stub).global_level()


def test_a_silent_server_times_out(stub, pauses):
    stub.faults = [None] * ATTEMPTS
    with pytest.raises(Unreachable, match="timed out") as failure:
        client(stub, timeout=0.1).global_level()
    assert "gma:registryUrl" in failure.value.findings[0].remedy


@pytest.mark.parametrize(
    ("login", "header"), [({"username": "u", "password": "pw"}, "Basic dTpwdw=="), ({"token": "t0k"}, "Bearer t0k")]
)
def test_basic_and_bearer_logins(stub, login, header):
    stub.authorization = header
    assert client(stub, **login).global_level() == "BACKWARD"
    with pytest.raises(Unreachable) as failure:
        client(stub, username="u", password="wrong-one").global_level()
    assert "gma:registryPassword" in failure.value.findings[0].remedy
    assert "wrong-one" not in repr(failure.value.findings)


def test_a_login_can_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("GMA_REGISTRY_TOKEN", "ambient")
    assert RegistryLogin.of({"registryUrl": "https://r.invalid"}).token == "ambient"
    assert RegistryLogin.of({"registryUrl": "https://r.invalid", "registryToken": "own"}).token == "own"


def test_mutual_tls_with_pem_or_paths(tmp_path, pauses):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    own = authority.issue_cert("deployer.invalid")
    blobs = {"ca_cert": authority.cert_pem, "client_cert": own.cert_chain_pems[0], "client_key": own.private_key_pem}
    pems = {key: blob.bytes().decode() for key, blob in blobs.items()}
    for key, blob in blobs.items():
        blob.write_to_path(tmp_path / key)
    with RegistryStub(tls=context) as stub:
        assert client(stub, **pems).global_level() == "BACKWARD"
        assert client(stub, **{key: str(tmp_path / key) for key in blobs}).global_level() == "BACKWARD"
        for partial in ({"ca_cert": pems["ca_cert"]}, pems | {"ca_cert": None}):
            with pytest.raises(Unreachable):
                client(stub, **partial).global_level()
        with pytest.raises(BadInput, match="cannot be loaded"):
            client(stub, ca_cert=str(tmp_path / "absent"))
