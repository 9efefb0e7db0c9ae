"""Files as people save and mistype them."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.projects import CHART_INFO, STAMP, USER_INFO, Project, cli, run
from support.random_models import RandomModel

from gma_infra.avro.translate import Translator
from gma_infra.findings import BadInput
from gma_infra.pdl.cursor import RESERVED
from gma_infra.pdl.limits import MAX_FILE_BYTES, MAX_NESTING
from gma_infra.pdl.models import Models
from gma_infra.pdl.parser import parse
from gma_infra.pdl.schema import Record
from gma_infra.pdl.source import Source
from gma_infra.project.document import read_yaml
from gma_infra.project.settings import ProjectSettings
from gma_infra.project.shape import validate

SERVICE = "services/ldap-ingestion.yaml"
SAVED = {
    "byte order mark": lambda name, text: (name, "\ufeff" + text),
    "CRLF": lambda name, text: (name, text.replace("\n", "\r\n")),
    "blank lines": lambda name, text: (name, "\n\n" + text.replace("\n\n", "\n  \n\n") + "\n\n"),
    "CR": lambda name, text: (name, text.replace("\n", "\r")),
    "no last newline": lambda name, text: (name, text.rstrip()),
    ".yml": lambda name, text: (name.replace(".yaml", ".yml"), text),
    "capital endings": lambda name, text: (
        re.sub(r"^((?:models|services)/.*)(\.\w+)$", lambda m: m[1] + m[2].upper(), name),
        text,
    ),
    "document markers": lambda name, text: (name, f"---\n{text}...\n" if name.endswith(".yaml") else text),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_saved_give_the_same_plan(project, tmp_path, way):
    other = Project(tmp_path / "prøject ü")
    for name, content in project.files().items():
        other.write(*SAVED[way](name, content.decode()))
    assert other.plan("--stack", "prod") == project.plan("--stack", "prod")


@pytest.mark.parametrize(
    ("file", "clean", "typed"),
    [
        ("gma.yaml", "[models]", "models"),
        ("gma.yaml", "[models]", "./models/"),
        ("gma.yaml", "BACKWARD", "backward"),
        ("gma.yaml", "compatibility:", "retired:\nCompatibility:"),
        ("gma.yaml", "2592000000", '"2592000000"'),
        ("gma.yaml", "Dataset.*", "DATASET.*"),
        (SERVICE, "[CorpUser.CorpUserInfo]", "corpuser.corpuserinfo"),
        (SERVICE, "[CorpUser.CorpUserInfo]", "\n  - &a CorpUser.CorpUserInfo\n  - *a"),
        ("stacks/Pulumi.prod.yaml", "partitions: 6", 'partitions: "6"'),
    ],
)
def test_other_spellings_give_the_same_plan(project, file, clean, typed):
    before = project.plan("--stack", "prod")
    assert project.edit(file, clean, typed).plan("--stack", "prod") == before


@pytest.mark.parametrize("typed", ["true", "True", '"true"'])
def test_a_boolean_setting_is_kafkas_text(project, typed):
    project.append("gma.yaml", f"      preallocate: {typed}\n      cleanup.policy: [compact, delete]\n")
    config = project.plan()["topics"][-1]["config"]
    assert (config["preallocate"], config["cleanup.policy"]) == ("true", "compact,delete")


def test_non_ascii_docs_and_folders(project):
    project.edit(USER_INFO, "What the", "Größe 名前 😀").edit("gma.yaml", "[models]", "[modèles]")
    (project.path / "models").rename(project.path / "modèles")
    assert "Größe 名前 😀" in str(project.plan()["subjects"])


@pytest.mark.parametrize(
    ("file", "clean", "typed", "pointed_at", "advice"),
    [
        (
            USER_INFO,
            '"com.linkedin.common.urn.CorpUserUrn"',
            "“com.linkedin.common.urn.CorpUserUrn”",
            "“",
            'quotes: "com.linkedin',
        ),
        (USER_INFO, "active: boolean", "active: boolean;", ";", "Remove the `;`"),
        (USER_INFO, "active: boolean", "active:\u00a0boolean", "\u00a0", "no-break space"),
        (USER_INFO, "active: boolean", "active: Boolean", "Boolean", "Did you mean boolean?"),
        (USER_INFO, "active: boolean", "record: boolean", "record:", "write it `record`"),
        (USER_INFO, "active: boolean", "active: ChangeStamp", "ChangeStamp", "import com.linkedin.common.ChangeStamp"),
        (USER_INFO, "record CorpUserInfo", "recrod CorpUserInfo", "recrod", "Did you mean record?"),
        (
            CHART_INFO,
            "common.ChangeStamp",
            "comon.ChangeStamp",
            "com.linkedin.comon",
            "mean com.linkedin.common.ChangeStamp?",
        ),
        (SERVICE, "produces:", "produces: []\nproduces:", "produces: [C", "the first is on line 2"),
        (SERVICE, "produces:", "produce:", "produce:", "Did you mean produces?"),
        (SERVICE, "CorpUserInfo]", "CorpUsrInfo]", "CorpUser.", "Did you mean CorpUser.CorpUserInfo?"),
        (SERVICE, "CorpUser.CorpUserInfo", "“CorpUser.*”", "“", 'quotes: "CorpUser.*"'),
        (SERVICE, '"@acme/identity"', "@acme/identity", "@acme", "in quotes"),
        (SERVICE, "produces: ", "produces:\u00a0", "\u00a0", "no-break space"),
        ("stacks/Pulumi.dev.yaml", "  gma:topicPrefix", "\u00a0 gma:topicPrefix", "\u00a0", "no-break space"),
        ("stacks/Pulumi.dev.yaml", "config:", "gma:partitions: 2\nconfig:", "gma:part", "under `config:`"),
        ("gma.yaml", "BACKWARD", "BACKWARDS", "BACKWARDS", "Did you mean BACKWARD?"),
        ("gma.yaml", "Dataset.*", "Datasets.*", "Datasets", "Did you mean Dataset.*?"),
        ("gma.yaml", "    config:", "    confg:", "confg", "Did you mean config?"),
        ("gma.yaml", "    config:", "    segment.ms: 5\n    config:", "segment", "go under `config`"),
        ("gma.yaml", "[models]", '["a\\0"]', '"a', "no usable character"),
        ("gma.yaml", "2592000000", "30d", "retention.ms", "whole number"),
        ("stacks/Pulumi.prod.yaml", "partitions: 24", "partitions: many", "many", "whole number"),
    ],
)
def test_a_mistake_is_one_error_with_a_caret(project, file, clean, typed, pointed_at, advice):
    said = project.edit(file, clean, typed).cli("check").failed(2, advice).err
    head, source, caret, *_ = said.splitlines()
    assert said.count("error[") == 1, said
    assert source[caret.index("^") :].startswith(pointed_at)
    line = int(re.search(rf"{file}:(\d+):", head)[1])
    assert source.endswith(project.read(file).split("\n")[line - 1])


def test_a_file_in_the_wrong_folder(project):
    project.write("models/com/linkedin/ChangeStamp.pdl", project.read(STAMP)).remove(STAMP)
    project.cli("check").failed(2, f"{CHART_INFO}:3", "wrong folder", "to com/linkedin/common/ChangeStamp.pdl")


def test_a_link_to_a_folder_that_is_gone_is_no_empty_folder(project):
    (project.path / "services/team").symlink_to("../elsewhere")
    assert project.problems() == [("unreadable", "services/team", None)]


def test_a_stacks_aspects_may_be_json_text_as_pulumi_config_set_writes_it(project):
    project.append("stacks/Pulumi.staging.yaml", """  gma:aspects: '{"*": {"partitions": 2}}'\n""")
    assert {topic["partitions"] for topic in project.plan("--stack", "staging")["topics"]} == {2}
    project.write("stacks/Pulumi.dev.yaml", "config: [a]").cli("check").failed(2, "a mapping under `config`")


def test_all_problems_come_in_one_run(project):
    project.edit(USER_INFO, "active: boolean", "active: boolean;").add_field(USER_INFO, "x: Nothing")
    project.edit(SERVICE, "owner:", "ownr:").append(SERVICE, "consumes: [No.Such]\n")
    project.append("stacks/Pulumi.dev.yaml", "  gma:partitions: 0\n").write("services/x.yaml", "é".encode("latin-1"))
    assert sorted(rule for rule, _, _ in project.problems()) == [
        *("bad-value", "encoding", "pdl-syntax", "pdl-unknown-type", "unknown-address", "unknown-key")
    ]


def chain(length, body):
    files = {f"T{n}.pdl": body.format(n=n, before=f"T{n - 1}") for n in range(1, length)}
    return files | {"T0.pdl": "record T0 {}", "R.pdl": f"record R {{ a: T{length - 1} = {{}} }}"}


@pytest.mark.parametrize(
    "files",
    [
        {"R.pdl": "record R {}" + " " * MAX_FILE_BYTES},
        {"R.pdl": "record R { a: " + "array[" * 50_000},
        {"R.pdl": "@a = " + "[" * 50_000},
        {"R.pdl": "@a" + ".a" * 50_000 + " record R {}"},
        chain(2000, "record T{n} {{ a: optional {before} }}"),
        chain(2000, "record T{n} includes {before} {{}}"),
        chain(2000, "typeref T{n} = {before}"),
        chain(40, "typeref T{n} = map[string, union[array[{before}], map[string, {before}]]]"),
        chain(40, "record T{n} {{ a: {before} = {{}} b: {before} = {{}} }}"),
    ],
    ids=["size", "types", "values", "path", "records", "includes", "typerefs", "expansion", "defaults"],
)
def test_models_past_a_limit_are_refused(tmp_path, files):
    folder = Project(tmp_path / "in")
    for name, text in files.items():
        folder.write(name, text)
    cli("avro", "--models", folder.path, "--out", tmp_path / "out", "R").failed(2, "error[limit]")


@pytest.mark.parametrize("link", ["optional {}", "union[null, array[{}]]", "union[one: {}]"])
def test_the_deepest_model_allowed_still_plans(project, link):
    for depth in range(MAX_NESTING, 0, -1):
        for n in range(depth):
            project.write(
                f"models/acme/T{n}.pdl",
                f"namespace acme record T{n} {{ a: {link.format(f'T{n - 1}' if n else 'int')} }}",
            )
        result = project.aspect("Deep", f"a: T{depth - 1}").cli("plan", "--format", "json")
        if not result.code:
            break
        result.failed(2, "error[limit]")
    assert depth > 30


@pytest.mark.parametrize(
    "text",
    ["a: " + "[" * 5000, "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))],
)
def test_yaml_past_a_limit_is_refused(project, text):
    assert [rule for rule, _, _ in project.write(SERVICE, text).problems()] == ["limit"]


def outcome(text):
    module = parse(Source("R.pdl", "R.pdl", text))
    models = Models([module])
    if not models.is_sound(module):
        return models.problems([module])
    try:
        return Translator(models).translate(module.top) if isinstance(module.top, Record) else module.top
    except BadInput as failure:
        return failure.findings


WORDS = [
    *sorted(RESERVED),
    *"{}[]:=@.,;`“\n",
    *("int", "string", "R", "A", "a.b", "avro", "aliases", "order", "{}", "[]"),
]
WORDS += ['"', '"x"', '"\\', "`a`", "/*", "*/", "/**", "/**/", "//", "1", "-1.5", "1e999", "007"]


@settings(max_examples=1500)
@given(st.one_of(st.text(), st.lists(st.sampled_from(WORDS)).map(lambda words: "record R { a: " + " ".join(words))))
def test_any_text_gives_a_schema_or_a_finding(text):
    assert outcome(text)


@settings(max_examples=1500)
@given(st.integers(0, 10**6), st.lists(st.tuples(st.floats(0, 0.999), st.sampled_from(["", *WORDS])), max_size=2))
def test_a_damaged_model_gives_a_schema_or_a_finding(seed, edits):
    words = list(RandomModel(seed).files.values())[-1].split(" ")
    for position, word in edits:
        words[int(position * len(words))] = word
    assert outcome(" ".join(words))


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from([*"[]{}:,-?&*!|>'\"%@\t\0é ", "\n", ": ", "\n  ", "<<", "models", "aspects", "a", "1", "---"])
    )
)
def test_any_yaml_gives_settings_or_a_finding(pieces):
    findings = []
    try:
        assert validate(ProjectSettings, read_yaml("gma.yaml", "".join(pieces), findings), findings) or findings
    except BadInput as failure:
        assert failure.findings[0].place.line


@pytest.mark.parametrize(
    "command", ["--help", "plan", "check", "diff .", "who *", "generate --out out", "avro --models models --out out"]
)
def test_offline_commands_import_no_client(project, command):
    log = run(sys.executable, "-X", "importtime", "-m", "gma_infra", *command.split(), cwd=project.path).ok().err
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "gma_infra" in imported
    assert not imported & {"pulumi", "pulumi_kafka", "confluent_kafka", "grpc", "httpx"}
