"""Code for a service, and the care taken of its folder."""

import json
import os
import shlex
import sys

import pytest
from ruamel.yaml import YAML
from support.awkward import add_awkward
from support.projects import ROOT, STAMP, USER_INFO, Project, cli, run

USE = """
import decimal, io, json, fastavro
from _1_odd_job_events import GROUP, corp_user_odd as odd

value: odd.Odd = {
    "from": "a", "class": 1, "id": 1, "tree": {"label": "t", "children": [{"label": "u"}]}, "choice": {"b": 1},
    "aliased": {"two": "x", "fieldDiscriminator": "two"}, "counts": {}, "kind": "A",
    "raw": b"", "price": decimal.Decimal("1.50"),
}
event: odd.MetadataAuditEvent = {"urn": "u", "newValue": value}
fastavro.schemaless_writer(io.BytesIO(), json.loads(odd.MAE.schema), event)
print(GROUP, odd.MAE.subject, odd.ABOUT["owner"])
print(odd.request_path("urn:li:dataset:(urn:li:x,a/b c?#,PROD)", from_2="é", fields=["a", "b"]))
"""


@pytest.fixture
def out(tmp_path):
    return Project(tmp_path / "out")


def generate(project, out, *arguments):
    return project.cli("generate", "--out", out.path, *arguments)


def test_a_service_gets_only_what_it_uses(project, out, tmp_path):
    generate(project, out, "--service", "ldap-ingestion", "--stack", "dev").ok()
    files = out.files()
    event = "com/linkedin/mxe/corpUser/corpUserInfo/MetadataChangeEvent"
    assert [name for name in files if "/mxe/" in name and name.endswith(".pdl")] == [f"src/main/pegasus/{event}.pdl"]
    assert not [name for name in files if "chart" in name.lower()]
    assert "dev.MCE_CorpUser_CorpUserInfo-value" in out.read("ldap_ingestion_events/corp_user_corp_user_info.py")
    cli("avro", "--models", out.path / "src/main/pegasus", "--out", tmp_path / "avro").ok()  # it builds alone
    assert (tmp_path / "avro" / f"{event.replace('/', '.')}.avsc").read_bytes() == files[f"src/main/avro/{event}.avsc"]
    generate(project, out, "--service", "ldap").failed(2, "ldap-ingestion")


def test_generated_code_passes_strict_mypy_and_runs(project, out):
    generate(add_awkward(project), out, "--service", "1 odd-job").ok()
    out.write("use.py", USE).write("misuse.py", USE.replace('"kind": "A"', '"kind": "C"'))
    checked = run(sys.executable, "-m", "mypy", "--strict", "--no-error-summary", "use.py", "misuse.py", cwd=out.path)
    assert [line.partition(":")[0] for line in checked.out.splitlines()] == ["misuse.py"], checked.out
    assert run(sys.executable, "use.py", cwd=out.path).ok().out.splitlines() == [
        "1 odd-job MAE_CorpUser_Odd-value @acme/odd",
        "odd/urn%3Ali%3Adataset%3A%28urn%3Ali%3Ax%2Ca%2Fb%20c%3F%23%2CPROD%29/%C3%A9?fields=a&fields=b",
    ]


def test_output_is_the_same_in_every_process(project, tmp_path):
    add_awkward(project)
    for seed in ("1", "2"):
        for flags in ("--service metadata-service", "--sql spark --asyncapi"):
            command = (sys.executable, "-m", "gma_infra", "generate", "--out", tmp_path / seed, *flags.split())
            run(*command, cwd=project.path, env=os.environ | {"PYTHONHASHSEED": seed}).ok()
    assert Project(tmp_path / "1").files() == Project(tmp_path / "2").files()


def test_check_finds_missing_changed_and_obsolete_files(project, out):
    service = ("--service", "lineage-crawler")
    generate(project, out, *service, "--check").failed(1, "is missing")
    assert out.files() == {}
    generate(project, out, "--service", "search-indexer").ok()
    generate(project, out, *service).ok()
    for name, content in out.files().items():
        out.write(name, content.replace(b"\n", b"\r\n"))
    generate(project, out, *service, "--check").ok()
    generate(project.add_field(STAMP, "why: optional string"), out, *service, "--check").failed(
        1, "ChangeStamp.pdl", "out of date"
    )
    project.edit("services/lineage-crawler.yaml", ", Chart.ChartInfo", "")
    generate(project, out, *service, "--check").failed(1, "no longer generated")
    generate(project, out, *service).ok()
    generate(project, out, *service, "--check").ok()
    assert "lineage_crawler_events/chart_chart_info.py" not in out.files()
    assert "src/main/pegasus/com/linkedin/chart/ChartInfo.pdl" in out.files()  # the other service still needs it


def test_a_file_of_the_users_is_never_overwritten_or_deleted(project, out):
    before = out.write("ldap_ingestion_events/__init__.py", "mine").files()
    generate(project, out, "--service", "ldap-ingestion").failed(2, "did not write this file")
    assert out.files() == before
    out.write(".gma-generated.json", json.dumps({"events": {"../project/gma.yaml": "0"}}))
    generate(project, out).failed(2, "damaged")


def test_the_pre_commit_hooks(project, monkeypatch):
    monkeypatch.chdir(project.path)
    check, fresh = (shlex.split(hook["entry"])[1:] for hook in YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml"))
    cli(*fresh).failed(1)
    cli("generate").ok()
    assert (cli(*check).code, cli(*fresh).code) == (0, 0)
    project.add_field(USER_INFO, "x: Nothing")
    cli(*check).failed(2)
