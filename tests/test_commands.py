import json

import pytest
from support.projects import USER_INFO, Project, cli


def test_generated_pdl_translates_to_the_generated_avro(project, tmp_path):
    project.cli("generate", "--out", tmp_path / "events").ok()
    cli("avro", "--models", tmp_path / "events", "--models", project.path / "models", "--out", tmp_path / "avro").ok()
    schemas = list((tmp_path / "events").rglob("*.avsc"))
    assert len(schemas) == 9
    for path in schemas:
        name = ".".join(path.relative_to(tmp_path / "events").parts)
        assert (tmp_path / "avro" / name).read_text() == path.read_text()


def test_generate_writes_nothing_on_bad_input_or_a_blocked_path(project, tmp_path):
    out = Project(tmp_path / "out").write("com/linkedin/mxe/dataset", "a file where a folder is due")
    project.cli("generate", "--out", out.path).failed(2, "cannot be written")
    project.add_field(USER_INFO, "x: Nothing").cli("generate", "--out", out.path).failed(2, "no type")
    assert list(out.files()) == ["com/linkedin/mxe/dataset"]


def test_avro_goes_on_past_a_bad_file(tmp_path):
    files = Project(tmp_path).write("m/Good.pdl", "record Good {}").write("m/Bad.pdl", "record Bad {")
    files.write("m/Uses.pdl", "record Uses { bad: Bad }")
    failure = cli("avro", "--models", tmp_path / "m", "--out", tmp_path / "all").failed(2, "Bad.pdl:1")
    assert failure.err.count("error[") == 1
    assert [path.name for path in (tmp_path / "all").iterdir()] == ["Good.avsc"]
    cli("avro", "--models", tmp_path / "m", "--out", tmp_path / "one", "Good").ok()
    assert json.loads(files.read("one/Good.avsc")) == {"type": "record", "name": "Good", "fields": []}
    cli("avro", "--models", tmp_path / "m", "--out", tmp_path / "one", "Goood").failed(2, "Did you mean Good?")


@pytest.mark.parametrize("folder", ["metadata", "kafka", "Änderungen 2", "2024"])
def test_init_makes_a_project_that_checks(tmp_path, folder):
    project = Project(tmp_path / folder)
    project.cli("init").ok()
    assert project.problems() == []
    assert len(project.plan("--stack", "prod")["topics"]) == 3
    before = project.files()
    project.cli("init").ok()
    assert project.files() == before


def test_init_keeps_an_existing_repositorys_files(tmp_path):
    project = Project(tmp_path).write(".gitignore", "build").write("pyproject.toml", "[project]\n")
    project.write("models/Own.pdl", "record Own {}")
    assert "uv add" in project.cli("init").ok().out
    assert project.read("pyproject.toml") == "[project]\n"
    assert project.read(".gitignore").startswith("build\n.venv/\n")
    assert [name for name in project.files() if name.startswith(("models/", "services/"))] == ["models/Own.pdl"]


def test_init_leaves_another_program_alone(tmp_path):
    project = Project(tmp_path).write("Pulumi.yaml", "name: network\nruntime: go\n")
    project.cli("init").failed(2, "another program")
    assert list(project.files()) == ["Pulumi.yaml"]


def test_no_project_and_no_stack(project, tmp_path):
    cli("plan", "--project", tmp_path / "absent").failed(2, "gma-infra init")
    project.cli("plan", "--stack", "prd").failed(2, "Did you mean prod?")


def test_a_cache_that_cannot_be_made_is_no_traceback(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.path / "gma.yaml"))
    project.append("gma.yaml", "references: {git: ../other, rev: main}").cli("plan").failed(2, "Not a directory")
