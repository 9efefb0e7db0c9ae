import pytest
from support.projects import Project, grants

GUARDED = "CorpUser.CorpUserCredentials"


@pytest.fixture
def project(tmp_path):
    return Project.example(tmp_path, whole=True)


def principals(project):
    return {acl["principal"] for acl in project.plan()["acls"] if "Credentials" in acl["resourceName"]}


def test_no_glob_reaches_a_guarded_aspect_even_for_a_listed_service(project):
    assert principals(project) == {"User:auth-service"}
    project.edit("services/auth-service.yaml", GUARDED, "CorpUser.CorpUserCred*")
    assert principals(project) == grants(project.plan(), "auth-service") == set()
    assert project.problems() == [("access", "services/auth-service.yaml", 2)]


def test_a_service_cannot_approve_itself(project):
    project.write("services/spy.yaml", f"consumes: [{GUARDED}]").cli("plan").failed(
        2, "spy.yaml:1", "Ask @acme/security"
    )
    project.edit(f"access/{GUARDED}.yaml", "[auth-service]", "[auth-service, spy]")
    assert principals(project) == {"User:auth-service", "User:spy"}


def test_a_misnamed_access_file_is_an_error_and_an_empty_one_closes(project):
    project.remove(f"access/{GUARDED}.yaml").write("access/CorpUser.CorpUserCredential.yaml", "")
    project.cli("plan").failed(2, f"Did you mean {GUARDED}?")
    project.remove("access").remove("services/auth-service.yaml").write(f"access/{GUARDED.lower()}.yml", "")
    assert principals(project) == set()


def test_an_unknown_service_in_allow_draws_a_warning(project):
    project.edit(f"access/{GUARDED}.yaml", "[auth-service]", "[auth-service, serch-indexer]")
    assert "Did you mean search-indexer?" in project.cli("check").ok().err


def test_who_gives_the_line_of_each_grant(project):
    [aspect] = project.cli("who", "dataset.*", "--stack", "dev", "--format", "json").ok().json()["aspects"]
    reader = aspect["services"][-1]
    assert [service["role"] for service in aspect["services"]] == ["monitors", "produces", "serves", "consumes"]
    assert (reader["file"], reader["line"]) == ("services/search-indexer.yaml", 2)
    assert [acl["resourceName"] for acl in reader["acls"]] == ["dev.MAE_Dataset_UpstreamLineage"]
    assert "guarded by @acme/security" in project.cli("who", GUARDED).ok().out
    project.cli("who", "Chart.ChartInf").failed(2, "Did you mean Chart.ChartInfo?")
