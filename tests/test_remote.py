"""Folders in other git repositories."""

import pytest
from support.projects import STAMP, Project

OWN = """namespace o
@gma.aspect.entity.urn = "com.linkedin.common.urn.ChartUrn"
record Own { stamp: com.linkedin.common.ChangeStamp }"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def central(project):
    project.commit()
    return project


@pytest.fixture
def team(tmp_path, central):
    team = Project(tmp_path / "team").write("models/o/Own.pdl", OWN)

    def pin(rev, url=central.path.as_uri()):  # noqa: B008
        place = f'git: "{url}", rev: "{rev}"'
        return team.write(
            "gma.yaml",
            f"models: models\nreferences: {{{place}, path: models}}\nforeignServices: {{{place}, path: services}}",
        )

    team.pin = pin
    return pin(central.git("rev-parse", "HEAD"))


def test_references_deploy_nothing_and_foreign_services_get_only_topics(team):
    plan = team.plan()
    assert [aspect["address"] for aspect in plan["aspects"]] == ["Chart.Own"]
    assert {acl["resourceType"] for acl in plan["acls"]} == {"Topic"}
    assert {acl["principal"] for acl in plan["acls"]} == {
        "User:metadata-service",
        "User:search-indexer",
        "User:failure-alerts",
    }
    assert team.problems() == []


def test_an_own_service_gets_its_group_for_another_projects_aspect(team):
    team.write("services/reader.yaml", "consumes: Dataset.UpstreamLineage")
    assert [acl["resourceType"] for acl in team.plan()["acls"] if acl["principal"] == "User:reader"] == ["Group"]


def test_models_can_be_remote_too(team, central):
    team.write(
        "gma.yaml", f"models: {{git: ../project, rev: '{central.git('rev-parse', '--short=9', 'HEAD')}', path: models}}"
    )
    assert (team.plan()["subjects"], team.problems()) == (central.plan()["subjects"], [])


def test_a_pinned_commit_works_offline_and_a_branch_warns(team, central):
    pinned, first = central.git("rev-parse", "HEAD"), team.plan()
    moved = central.add_field(STAMP, "why: optional string").commit()
    assert team.plan() == first
    assert f"Pin it: `rev: {moved}`" in team.pin("main").cli("check").ok().err
    second = team.plan()
    central.path.rename(central.path.with_name("offline"))
    assert team.plan() == second != first
    assert "cached copy" in team.cli("check").ok().err
    assert team.pin(pinned).plan() == first
    team.pin("never-fetched").cli("plan").failed(3, "gma.yaml:2", "not in the cache")


def test_raising_the_rev_blames_the_shared_type(team, central):
    team.commit()
    commit = central.add_field(STAMP, "why: string").commit()
    result = team.pin(commit).cli("diff", "HEAD", "--format", "json").failed(1).json()
    assert [(f["file"], f["line"]) for f in result["findings"]] == [
        (f"project@{commit[:7]}:{STAMP}", central.line(STAMP, "why"))
    ]
    assert result["aspects"][0]["fields"][0]["path"] == "stamp.why"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('rev: "', 'rev: "no-', "has no revision"),
        ('rev: "', 'rev: "--upload-pack=x ', "must name one"),
        ("path: models", "path: modles", "there is no folder"),
        ("path: models", "path: ../../..", "inside its repository"),
        ("rev:", "branch:", "there is no key branch"),
    ],
)
def test_a_faulty_location(team, old, new, said):
    team.edit("gma.yaml", old, new).cli("plan").failed(2, "gma.yaml:2", said)


def test_a_link_out_of_the_other_repository_is_not_followed(team, central, tmp_path):
    Project(tmp_path / "private").write("leak.yaml", "consumes: '*'")
    (central.path / "services/linked").symlink_to(tmp_path / "private")
    assert "User:leak" not in str(team.pin(central.commit()).plan())
