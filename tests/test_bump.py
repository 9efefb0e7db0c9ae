"""bump, freeze and retirement, as far as files and reviews go."""

import json
import shutil
from pathlib import Path

import pytest
from support.projects import CHART_INFO, STAMP, USER_INFO, grants

ADDRESS = "CorpUser.CorpUserInfo"
TOPIC = "MAE_CorpUser_CorpUserInfo"
FROZEN = f"frozen/{ADDRESS}@1"


@pytest.fixture
def project(project):
    project.commit()
    return project


@pytest.fixture
def bumped(project):
    project.add_field(USER_INFO, "badge: int").cli("bump", ADDRESS.lower()).ok()
    return project


def schemas(project):
    return {subject["name"].removesuffix("-value"): subject["schema"] for subject in project.plan()["subjects"]}


def review(project):
    result = project.cli("diff", "HEAD", "--format", "json").json()
    return [(a["address"], a["change"], a["breaking"]) for a in result["aspects"]], [
        f["rule"] for f in result["findings"]
    ]


def test_bump_keeps_the_old_topics_beside_the_new(project):
    before = schemas(project)
    project.add_field(USER_INFO, "badge: int").cli("bump", ADDRESS).ok()
    after = schemas(project)
    assert {name: after[name] for name in before} == before
    assert "badge" in str(after[f"{TOPIC}_v2"])
    assert {TOPIC, f"{TOPIC}_v2"} <= {name for _, _, name, _ in grants(project.plan(), "search-indexer")}
    assert review(project) == ([(f"{ADDRESS}@2", "added", False)], [])
    assert "+ badge added" in project.cli("diff", "HEAD").out


def test_a_second_bump_needs_the_second_version_committed(bumped):
    before = bumped.files()
    bumped.cli("bump", "Chart.*", ADDRESS).failed(2, f"HEAD has no {ADDRESS}@2")
    assert bumped.files() == before
    bumped.commit()
    bumped.add_field(USER_INFO, "desk: int").commit()
    bumped.cli("bump", ADDRESS, "--from", "HEAD~1").ok()
    assert ["desk" in str(schemas(bumped)[f"{TOPIC}_v{n}"]) for n in (2, 3)] == [False, True]


def test_all_breaking_bumps_only_what_must_be(project):
    assert "No change" in project.cli("bump", "--all-breaking").ok().out
    project.add_field(STAMP, "why: string").add_field(USER_INFO, "team: optional string").cli(
        "bump", "--all-breaking"
    ).ok()
    assert sorted(path.name for path in (project.path / "frozen").iterdir()) == [
        "Chart.ChartInfo@1",
        "Dataset.UpstreamLineage@1",
    ]
    assert review(project)[1] == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("models: models # why", f"models: models # why\naspects:\n  {ADDRESS}: {{version: 2}}\n"),
        ("\ufeffmodels: models\r\n", f"\ufeffmodels: models\r\naspects:\r\n  {ADDRESS}: {{version: 2}}\r\n"),
        ("aspects: # none\nmodels: models", f"aspects: # none\n  {ADDRESS}: {{version: 2}}\nmodels: models"),
        ("aspects: {} # none\nmodels: models", f"aspects: {{{ADDRESS}: {{version: 2}}}} # none\nmodels: models"),
        ("{models: models}", f"{{aspects: {{{ADDRESS}: {{version: 2}}}}, models: models}}"),
        *(
            (
                f"models: models\naspects:\n    # why\n    {ADDRESS.upper()}:{old}",
                f"models: models\naspects:\n    # why\n    {ADDRESS.upper()}:{new}",
            )
            for old, new in [
                (" {partitions: 2} # two", " {version: 2, partitions: 2} # two"),
                (" {version: 1, partitions: 2}", " {version: 2, partitions: 2}"),
                ("\n     # two\n     partitions: 2\n", "\n     version: 2\n     # two\n     partitions: 2\n"),
                ("\n     version: '1'  # first\n", "\n     version: 2  # first\n"),
            ]
        ),
    ],
)
def test_bump_changes_only_the_version_in_gma_yaml(project, before, after):
    project.write("gma.yaml", before).cli("bump", ADDRESS).ok()
    assert project.files()["gma.yaml"].decode() == after


@pytest.mark.parametrize("entries", [f"  {ADDRESS}: &a {{partitions: 2}}\n  Chart.*: *a\n", "  '*': {version: 1}\n"])
def test_bump_refuses_an_edit_that_it_cannot_be_sure_of(project, entries):
    before = project.append("gma.yaml", entries).files()
    project.cli("bump", ADDRESS).failed(2, "error[edit] gma.yaml")
    assert project.files() == before


def test_bump_writes_nothing_if_it_cannot_write_all(project):
    before = project.write("frozen/Dataset.UpstreamLineage@1", "in the way").files()
    project.cli("bump", "*").failed(2, "cannot be written")
    assert project.files() == before


def test_settings_and_grants_can_name_one_version(bumped):
    bumped.append("gma.yaml", f"  {ADDRESS}@2: {{partitions: 4}}\n  CorpUser.*: {{topics: {{MAE: audit}}}}\n")
    bumped.edit("services/ldap-ingestion.yaml", ADDRESS, f"{ADDRESS}@2")
    assert {t["name"]: t["partitions"] for t in bumped.plan()["topics"] if "audit" in t["name"]} == {
        "audit": 1,
        "audit_v2": 4,
    }
    assert [name for _, _, name, _ in grants(bumped.plan(), "ldap-ingestion")] == ["MCE_CorpUser_CorpUserInfo_v2"]
    bumped.edit("services/ldap-ingestion.yaml", "@2", "@3").cli("plan").failed(2, f"versions are {ADDRESS}@1 and")


def test_retiring_is_refused_while_a_service_names_it(bumped):
    bumped.commit()
    bumped.edit("services/ldap-ingestion.yaml", ADDRESS, f"{ADDRESS}@1").append(
        "gma.yaml", f"retired: [{ADDRESS}@1, No.Such]"
    )
    assert bumped.problems() == [("retired-in-use", "services/ldap-ingestion.yaml", 2)]
    bumped.edit("services/ldap-ingestion.yaml", "@1", "")
    assert TOPIC in schemas(bumped)
    assert TOPIC not in {name for _, _, name, _ in grants(bumped.plan())}
    assert review(bumped) == ([(f"{ADDRESS}@1", "retired", False)], ["retirement"])
    bumped.commit()
    assert review(bumped.remove("frozen")) == ([(f"{ADDRESS}@1", "removed", False)], ["topic-deletion"])


def test_raising_a_version_by_hand_is_a_removal(project):
    assert review(project.append("gma.yaml", f"  {ADDRESS}: {{version: 2}}"))[1] == ["unretired-removal"]


def test_freeze_keeps_the_topics_of_a_record_that_is_gone(project):
    before = project.plan()
    project.remove(CHART_INFO).cli("freeze", "Chart.ChartInfo").ok()
    assert (project.plan(), review(project)) == (before, ([], []))
    project.cli("freeze", ADDRESS).ok()
    assert project.add_field(USER_INFO, "badge: int").problems() == [("frozen", USER_INFO, 8)]
    assert project.plan() == before


def test_frozen_schemas_may_be_laid_out_anew_but_not_damaged(bumped):
    before = bumped.plan()
    pretty = json.dumps(json.loads(bumped.read(f"{FROZEN}/MAE.avsc")), indent=2)
    assert bumped.write(f"{FROZEN}/MAE.avsc", "\ufeff" + pretty.replace("\n", "\r\n")).plan() == before
    bumped.write(f"{FROZEN}/MAE.avsc", pretty[:300]).cli("plan").failed(2, "MAE.avsc:", "damaged")
    bumped.remove(f"{FROZEN}/MAE.avsc").cli("plan").failed(2, "MAE.avsc", "missing")
    bumped.edit(f"{FROZEN}/aspect.yaml", "format: 1", "format: 2").cli("plan").failed(2, "Upgrade gma-infra")


def test_schemas_frozen_in_format_1_open_whole(project):
    fixture = Path(__file__).parent / "fixtures" / "format-1" / "frozen"
    shutil.copytree(fixture, project.path / "frozen")
    assert schemas(project)["MAE_CorpUser_Old"] == json.loads((fixture / "CorpUser.Old@1" / "MAE.avsc").read_text())
