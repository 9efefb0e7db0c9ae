import pytest
from support.projects import USER_INFO, Project

URN = "com.linkedin.common.urn.CorpUserUrn"
ANNOTATION = f'@gma.aspect.entity.urn = "{URN}"'


def addresses(project):
    return [aspect["address"] for aspect in project.plan()["aspects"]]


def fields(project, subject):
    schema = next(entry["schema"] for entry in project.plan()["subjects"] if entry["name"] == f"{subject}-value")
    return {field["name"]: field for field in schema["fields"]}


@pytest.fixture
def lower_case_urn(tmp_path):
    urn = 'namespace c\n@java.class = "c.urn.CorpuserUrn"\ntyperef CorpuserUrn = string'
    return Project(tmp_path).write("gma.yaml", "models: models\n").write("models/c/CorpuserUrn.pdl", urn)


def annotate(project, name, urn):
    return project.write(f"models/c/{name}.pdl", f'namespace c\n@gma.aspect.entity.urn = "{urn}"\nrecord {name} {{}}')


@pytest.mark.parametrize(
    "annotation",
    [
        f'@gma.aspect.entity = {{"urn": "{URN}"}}',
        f'@gma = {{"aspect": {{"entity": {{"urn": "{URN}"}}, "column": {{"name": "c"}}}}, "model": "ASPECT"}}',
        f'@gma.aspect.entities = [{{"urn": "{URN}"}}]',
        f'@Aspect.EntityUrns = ["{URN}"]',
        f'{ANNOTATION} @Aspect.EntityUrns = ["{URN}"]',
    ],
)
def test_every_form_of_annotation(project, annotation):
    before = addresses(project)
    assert addresses(project.edit(USER_INFO, ANNOTATION, annotation)) == before


def test_one_record_on_several_entities(project):
    project.aspect("Status", above='@gma.aspect.entities = [{"urn": "com.linkedin.common.urn.ChartUrn"}]\n')
    assert {"Chart.Status", "CorpUser.Status"} <= set(addresses(project))


@pytest.mark.parametrize(
    ("annotation", "advice"),
    [
        (f'@gma.aspect.entity.urm = "{URN}"', "Did you mean urn?"),
        (f'@gma.aspects.entity.urn = "{URN}"', "Did you mean aspect?"),
        (f'@GMA.aspect.entity.urn = "{URN}"', "Write @gma."),
        ("@gma.aspect.entity = {}", "has no urn"),
        (f'@gma.aspect.entity = "{URN}"', "must be an object"),
        ('@gma.aspect.entity.urn = "com.linkedin.common.urn.CorpUsrUrn"', f"Did you mean {URN}?"),
        ('@gma.aspect.entity.urn = "CorpUserUrn"', f"Did you mean {URN}?"),
        ('@gma.aspect.entity.urn = "com.linkedin.common.ChangeStamp"', "does not name an entity"),
    ],
)
def test_a_faulty_annotation_is_one_error_at_its_line(project, annotation, advice):
    project.edit(USER_INFO, ANNOTATION, annotation)
    assert project.cli("plan").failed(2, f"{USER_INFO}:8", advice).err.count("error[") == 1


@pytest.mark.parametrize(
    ("urn", "address"),
    [("c.CorpuserUrn", "Corpuser.A"), ("c.urn.CorpuserUrn", "Corpuser.A"), ("c.urn.CorpUserUrn", "CorpUser.A")],
)
def test_the_entity_is_spelled_as_the_annotation_spells_it(lower_case_urn, urn, address):
    assert addresses(annotate(lower_case_urn, "A", urn)) == [address]


def test_entities_settles_two_spellings(lower_case_urn):
    project = annotate(annotate(lower_case_urn, "A", "c.CorpuserUrn"), "B", "c.urn.CorpUserUrn")
    project.write("models/c/C.pdl", 'namespace c\n@Aspect.name = "cee"\nrecord C {}')
    project.write("entities.yml", "entities:\n  - {name: corpuser, aspects: [cee]}")
    project.append("gma.yaml", "entityRegistry: entities.yml\n").cli("plan").failed(
        2, "c/A.pdl:2", "c/B.pdl:2", "entities:"
    )
    project.append("gma.yaml", "entities: {c.CorpuserUrn: CorpUser}")
    assert addresses(project) == ["CorpUser.A", "CorpUser.B", "CorpUser.C"]


def test_an_annotation_wins_over_the_entity_registry(lower_case_urn):
    project = annotate(lower_case_urn, "A", "c.CorpuserUrn").edit(
        "models/c/A.pdl", "record", '@Aspect.name = "a" record'
    )
    project.write("entities.yml", "entities:\n  - {name: corpuser, aspects: [a]}\n  - {name: chart, aspects: [a]}")
    project.append("gma.yaml", "entityRegistry: entities.yml\n")
    assert fields(project, "MCE_Corpuser_A")["urn"]["java"] == {"class": "c.urn.CorpuserUrn"}
    assert fields(project, "MCE_Chart_A")["urn"]["java"] == {"class": "com.linkedin.common.urn.Urn"}
    project.append("entities.yml", "\n  - {name: tag, aspects: [aa]}").cli("plan").failed(
        2, "entities.yml:4", "mean a?"
    )


def test_references_resolve_imports_and_deploy_nothing(project):
    project.remove("services").write("gma.yaml", "models: own\nreferences: models\n")
    project.write(
        "own/o/Own.pdl", f"namespace o\n{ANNOTATION}\nrecord Own {{ info: com.linkedin.identity.CorpUserInfo }}"
    )
    project.write("models/Unused.pdl", "record Unused { broken")
    assert addresses(project) == ["CorpUser.Own"]


def test_default_events_have_the_fields_of_december_2020(project):
    assert list(fields(project, "MCE_CorpUser_CorpUserInfo")) == ["auditHeader", "urn", "proposedValue"]
    assert list(fields(project, "MAE_CorpUser_CorpUserInfo")) == ["auditHeader", "urn", "oldValue", "newValue"]
    assert list(fields(project, "FMCE_CorpUser_CorpUserInfo")) == ["auditHeader", "metadataChangeEvent", "error"]


@pytest.mark.parametrize("name", ["Map", "MetadataChangeEvent", "KafkaAuditHeader", "CorpUserUrn"])
def test_awkward_aspect_names_still_make_events(project, name):
    project.aspect(name, "mine: int")
    value = fields(project, f"MCE_CorpUser_{name}")["proposedValue"]["type"][1]
    assert (value["namespace"], value["name"], value["fields"][0]["name"]) == ("acme", name, "mine")
