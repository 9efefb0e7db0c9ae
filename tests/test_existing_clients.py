"""Names and events that an existing installation's clients expect."""

import json
import shutil

import pytest
from support.projects import ROOT, USER_INFO, Project

EVENTS = "com/linkedin/testing/mxe"


def schemas(project):
    return {subject["name"].removesuffix("-value"): subject["schema"] for subject in project.plan()["subjects"]}


def names(schema):
    return [field["name"] for field in schema["fields"]]


def without_docs(schema):
    if isinstance(schema, dict):
        return {key: without_docs(value) for key, value in schema.items() if key != "doc"}
    return list(map(without_docs, schema)) if isinstance(schema, list) else schema


@pytest.fixture
def gma(tmp_path, corpora):
    project = Project(tmp_path).write(
        "gma.yaml", "models: m\nevents: gma-current\neventNamespace: com.linkedin.testing.mxe"
    )
    for path in (corpora / "gma/pegasus").rglob("*.pdl"):
        project.write(f"m/{path.relative_to(corpora / 'gma/pegasus')}", path.read_bytes())
    paths = (corpora / "gma/expected").glob("com.linkedin.testing.mxe.*")
    project.expected = {path.stem: json.loads(path.read_text("utf-8")) for path in paths}
    assert len(project.expected) == 6
    return project


def by_record(project):
    return {f"{schema['namespace']}.{schema['name']}": schema for schema in schemas(project).values()}


def test_gma_current_equals_gmas_own_output_but_for_docs(gma):
    ours = by_record(gma.remove(f"m/{EVENTS}"))
    for name, expected in gma.expected.items():
        assert without_docs(ours[name]) == without_docs(expected)
        assert ours[name]["doc"] != expected["doc"]
    typeref = schemas(gma)["MAE_Foo_TestTyperefAspect"]
    assert typeref["fields"][2]["type"][1]["name"] == "TestModel"


def test_our_support_types_have_gmas_names_fields_and_order(gma):
    for folder in (
        EVENTS,
        "com/linkedin/avro2pegasus",
        "com/linkedin/metadata/events",
        "pegasus/com/linkedin/metadata/events",
    ):
        shutil.move(gma.path / "m" / folder, gma.path / "unused" / folder)
    for path in list((gma.path / "m").rglob("*.pdl")):
        if path.stem not in ("BarUrn", "BarAspect", "AnnotatedAspectBar", "AnotherAspectBar"):
            path.unlink()

    def shape(schema):
        if isinstance(schema, dict):
            return {k: shape(v) for k, v in schema.items() if k not in ("doc", "symbolDocs", "compliance")}
        return list(map(shape, schema)) if isinstance(schema, list) else schema

    ours = by_record(gma)
    assert {name: shape(ours[name]) for name in gma.expected} == {name: shape(e) for name, e in gma.expected.items()}


def test_events_that_the_models_hold_are_used_as_they_are(gma):
    ours = by_record(gma)
    assert {name: ours[name] for name in gma.expected} == gma.expected


def test_a_delta_is_carried_by_gma_2020_only(project):
    project.write("models/acme/Patch.pdl", "namespace acme record Patch {}")
    project.edit(USER_INFO, "record Corp", '@Aspect.Delta = "acme.Patch" record Corp')
    assert names(schemas(project)["MCE_CorpUser_CorpUserInfo"])[2:] == ["proposedValue", "proposedDelta"]
    project.append("gma.yaml", "events: gma-current")
    assert names(schemas(project)["MCE_CorpUser_CorpUserInfo"])[2:4] == ["proposedValue", "changeType"]
    project.edit(USER_INFO, "acme.Patch", "acme.Pach").cli("plan").failed(2, "Did you mean acme.Patch?")


def test_datahubs_names(project):
    project.append("gma.yaml", "  Chart.*: {topics: {mae: ChartAudit}}\nnamespaceRewrite: datahub\n")
    found = schemas(project.append("gma.yaml", 'topicPattern: "{event}_{entity}_{aspect}_v{version}"'))
    assert list(found)[:3] == ["MCE_Chart_ChartInfo_v1", "FMCE_Chart_ChartInfo_v1", "ChartAudit"]
    assert found["ChartAudit"]["namespace"] == "com.linkedin.pegasus2avro.mxe.chart.chartInfo"
    assert found["ChartAudit"]["fields"][0]["type"][1]["namespace"] == "com.linkedin.events"
    project.commit()
    project.add_field(USER_INFO, "badge: int").cli("diff", "HEAD").failed(
        1, f"{USER_INFO}:{project.line(USER_INFO, 'badge')}"
    )
    project.edit("gma.yaml", "{aspect}", "{name}").cli("plan").failed(2, "topicPattern needs")


@pytest.fixture
def templated(project):
    ours = ROOT / "gma_infra/aspects/templates"
    for path in (ours / "FMCE.pdl.j2", *(ours / "gma-2020").iterdir()):
        project.write(f"events/{path.name}", path.read_text())
    return project.append("gma.yaml", "events: events")


def test_a_folder_of_templates_replaces_ours(templated):
    templated.add_field("events/MAE.pdl.j2", 'region: string = "{{ entity | lower }}"')
    assert schemas(templated)["MAE_Chart_ChartInfo"]["fields"][-1] == {
        "name": "region",
        "type": "string",
        "default": "chart",
    }
    templated.remove("events/FMCE.pdl.j2").cli("plan").failed(2, "no template FMCE.pdl.j2")


@pytest.mark.parametrize("fault", ["{{ aspekt }}", "{% if %}", "{{ aspect.__class__.__mro__ }}"])
def test_a_faulty_template_is_one_error_at_its_line(templated, fault):
    templated.add_field("events/MAE.pdl.j2", fault)
    assert templated.problems() == [("template", "events/MAE.pdl.j2", templated.line("events/MAE.pdl.j2", fault))]


def test_one_event_can_have_settings_of_its_own(project):
    project.append(
        "gma.yaml", "    partitions: 3\n    perEvent: {MAE: {partitions: 9, config: {cleanup.policy: compact}}}\n"
    )
    lineage = project.plan()["topics"][-3:]
    assert [(topic["partitions"], len(topic["config"])) for topic in lineage] == [(3, 1), (3, 1), (9, 2)]
    assert [topic["partitions"] for topic in project.plan("--stack", "prod")["topics"][-3:]] == [24] * 3


def test_turning_an_aspect_off_is_no_removal(project):
    project.commit()
    project.append("stacks/Pulumi.dev.yaml", "    Chart.*: {enabled: false}\n")
    assert len(project.plan("--stack", "dev")["topics"]) == 6
    result = project.cli("diff", "HEAD", "--format", "json").ok().json()
    assert [(aspect["change"], aspect["stacks"]) for aspect in result["aspects"]] == [("disabled", ["dev"])]
    assert (len(result["grants"]["removed"]), result["findings"]) == (6, [])
