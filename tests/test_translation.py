"""Our Avro against Pegasus's."""

import json
import re
from pathlib import Path

import pytest
from support.projects import ROOT, Project, cli, run
from support.random_models import RandomModel

from gma_infra.sandbox import toolchain

RECORDS = {"datahub": 593, "datahub-2021": 189, "gma": 138, "gma-2020": 9, "restli": 77}
REFUSED_QUIRKS = {
    "trailing_decl": "pdl-syntax",
    "empty_comment_swallows": "pdl-syntax",
    "default_int_frac": "pdl-default",
    "default_int_big": "pdl-default",
    "alias_in_plain_union": "avro-union",
    "alias_name_clash": "name-clash",
    "prop_collides": "avro-property",
}


def schemas(folder):
    return {path.stem: json.loads(path.read_text("utf-8")) for path in folder.glob("*.avsc")}


def exactly(schema):
    """Python takes 1 for 1.0 and for True; Java does not."""
    return json.dumps(schema, sort_keys=True)


def without(schema, keys):
    if isinstance(schema, dict):
        return {key: without(value, keys) for key, value in schema.items() if key not in keys}
    return [without(item, keys) for item in schema] if isinstance(schema, list) else schema


@pytest.mark.parametrize("name", RECORDS)
def test_every_record_of_a_corpus(corpora, tmp_path, name):
    result = cli("avro", "--project", corpora / name / "pegasus", "--models", ".", "--out", tmp_path)
    ours, expected = schemas(tmp_path), schemas(corpora / name / "expected")
    assert len(expected) == RECORDS[name]
    assert ours.keys() == expected.keys()
    assert [name for name in expected if exactly(ours[name]) != exactly(expected[name])] == []
    rejected = {row.split("\t")[1] for row in (corpora / name / "rejected.tsv").read_text().splitlines()[1:]}
    assert set(re.findall(r"^error\[.*?\] (.*?):\d", result.err, re.MULTILINE)) == rejected
    assert result.code == (2 if rejected else 0)


def test_every_small_case(corpora, tmp_path):
    cases = json.loads((corpora / "pdl-cases.json").read_text("utf-8"))
    assert len(cases) == 198
    for case in cases:
        name, folder = case["name"], Project(tmp_path / case["name"])
        for path, text in case["files"].items():
            folder.write(f"in/{path}", text)
        result = cli("avro", "--models", folder.path / "in", "--out", folder.path / "out")
        written = schemas(folder.path / "out")
        ours = written.get(case["entry"].removesuffix(".pdl").replace("/", "."), written.get("NoNs"))
        if name == "bom":
            assert ours["fields"] == []
        elif case["status"] == "OK" and name not in REFUSED_QUIRKS:
            assert exactly(ours) == exactly(json.loads(case["avsc"])), name
        else:
            assert ours is None, name
            assert re.search(rf"error\[{REFUSED_QUIRKS.get(name, '.*')}\] .*\.pdl:\d", result.failed(2).err), name


def test_random_models_against_a_real_pegasus(tmp_path):
    """The newest Pegasus on Maven is older than the one that we match, so what changed since is left out.

    It lets a typeref pass on other properties, mistranslates an included union with aliases, and refuses more.
    """
    models = [RandomModel(seed) for seed in range(1000)]
    models = [model for model in models if not {"includes", "m0:"} <= set(re.findall("includes|m0:", str(model.files)))]
    folder = Project(tmp_path / "in")
    for model in models:
        for path, text in model.files.items():
            folder.write(path, text)
    names = [f"{model.namespace}.R" for model in models]
    driver = Path(__file__).parent / "support" / "Translate.java"
    lines = run("java", "-cp", f"{toolchain.pegasus_jars()}/*", driver, folder.path, *names).ok().out.splitlines()
    cli("avro", "--models", folder.path, "--out", tmp_path / "out", *names)
    ours, custom = schemas(tmp_path / "out"), ("a", "b", "java", "deprecated", "symbolProperties", "deprecatedSymbols")
    theirs = {
        n: json.loads(line) for n, line in zip(names, lines, strict=True) if line != "refused" and '"alias"' not in line
    }
    assert len(theirs) > 500
    assert [n for n in theirs if exactly(without(ours.get(n), custom)) != exactly(without(theirs[n], custom))] == []


def test_events_have_the_structure_of_gmas_own_in_2020(corpora, tmp_path):
    project = Project(tmp_path / "project").write("gma.yaml", "models: models")
    source = corpora / "gma-2020" / "pegasus"
    for path in source.rglob("*.pdl"):
        if "mxe" not in path.parts:
            project.write(f"models/{path.relative_to(source)}", path.read_bytes())
    project.cli("generate", "--out", tmp_path / "out").ok()
    expected = list((source / "com/linkedin/mxe").rglob("*.pdl"))
    assert len(expected) == 3
    for path in expected:
        ours = tmp_path / "out" / path.relative_to(source)
        words = [re.sub(r"/\*.*?\*/", "", file.read_text(), flags=re.DOTALL).split() for file in (ours, path)]
        assert words[0] == words[1]


def test_the_docs_list_each_refused_quirk():
    page = (ROOT / "docs" / "pdl.md").read_text()
    assert [name for name in REFUSED_QUIRKS if f"`{name}`" not in page] == []
