import pytest
from support.projects import grants


def topics(plan):
    return {topic.pop("name"): topic for topic in plan["topics"]}


def test_each_aspect_has_three_topics_and_subjects(project):
    plan = project.plan()
    addresses = ["Chart.ChartInfo", "CorpUser.CorpUserInfo", "Dataset.UpstreamLineage"]
    assert [aspect["address"] for aspect in plan["aspects"]] == addresses
    names = [f"{kind}_{address.replace('.', '_')}" for address in addresses for kind in ("MCE", "FMCE", "MAE")]
    assert list(topics(plan)) == names
    assert [subject["name"] for subject in plan["subjects"]] == [f"{name}-value" for name in names]
    assert project.cli("plan").ok().out.endswith("3 aspects, 9 topics, 9 subjects, 22 ACLs\n")


@pytest.mark.parametrize(
    ("service", "expected"),
    [
        ("produces: [Chart.ChartInfo]", ["Write Topic MCE"]),
        ("consumes: [chart.CHARTINFO, Chart.*]", ["Read Topic MAE", "Read Group app"]),
        ("serves: Chart.*", ["Read Topic MCE", "Write Topic MAE", "Write Topic FMCE", "Read Group app"]),
        ("monitors: [Chart.ChartInfo@1]\ngroup: g", ["Read Topic FMCE", "Read Group g"]),
        ("consumes: [Chart.*]\ngroupPrefix: p.", ["Read Topic MAE", "Read Group p. Prefixed"]),
        ("produces: [Chart.*]\ntransactionalIdPrefix: t.", ["Write Topic MCE", "Write TransactionalID t. Prefixed"]),
        ("group: unused\ntransactionalIdPrefix: unused", []),
        ("", []),
    ],
)
def test_roles_get_the_smallest_sets(project, service, expected):
    project.write("services/app.yaml", service)
    found = {
        " ".join(acl).replace("_Chart_ChartInfo", "").removesuffix(" Literal") for acl in grants(project.plan(), ":app")
    }
    assert found == set(expected)


def test_services_with_one_principal_share_its_bindings(project):
    for name in ("a", "b"):
        project.write(f"services/{name}.yaml", "principal: User:shared\ngroup: g\nconsumes: [Chart.*]")
    assert len([acl for acl in project.plan()["acls"] if acl["principal"] == "User:shared"]) == 2


def test_later_settings_win(project):
    project.append("gma.yaml", "  Dataset.UpstreamLineage: {partitions: 9}\n  Chart.*: {partitions: 2}\n")
    prod = topics(project.plan("--stack", "prod"))
    assert [prod[f"MAE_{name}"]["partitions"] for name in ("CorpUser_CorpUserInfo", "Chart_ChartInfo")] == [6, 2]
    assert prod["MAE_Dataset_UpstreamLineage"] == {
        "partitions": 24,
        "replicationFactor": 3,
        "config": {"min.insync.replicas": "2", "retention.ms": "2592000000"},
    }
    dev = project.plan("--stack", "dev")
    assert topics(dev)["dev.MAE_Dataset_UpstreamLineage"]["config"] == {"retention.ms": "86400000"}
    assert grants(dev, "User:dev-ldap-ingestion") == {("Write", "Topic", "dev.MCE_CorpUser_CorpUserInfo", "Literal")}


def test_a_service_may_be_limited_to_stacks(project):
    project.append("services/ldap-ingestion.yaml", "stacks: [dev]\n")
    assert grants(project.plan("--stack", "dev"), "ldap-ingestion")
    assert not grants(project.plan("--stack", "staging"), "ldap-ingestion")


def test_name_clashes_name_both_sources(project):
    project.aspect("Extra").append("gma.yaml", "  CorpUser.Extra: {topics: {MCE: MCE.Chart.ChartInfo}}\n")
    project.cli("plan").failed(
        2, "`.` and `_` alike", f"gma.yaml:{project.line('gma.yaml', 'Extra')}", "ChartInfo.pdl:9"
    )


def test_two_records_with_one_name_clash(project):
    project.aspect("CorpUserInfo").cli("plan").failed(2, "acme/CorpUserInfo.pdl:3", "identity/CorpUserInfo.pdl:10")


def test_one_type_in_two_folders_clashes(project):
    stamp = "com/linkedin/common/ChangeStamp.pdl"
    project.write(f"more/{stamp}", project.read(f"models/{stamp}")).edit("gma.yaml", "[models]", "[models, more]")
    project.cli("plan").failed(2, f"more/{stamp}:8", f"models/{stamp}:8")


def test_a_topic_name_may_have_249_characters(project):
    project.aspect("A" * (249 - len("FMCE_CorpUser_"))).plan()
    project.cli("plan", "--stack", "dev").failed(2, "253 characters", "models/acme/AAA", "stacks/Pulumi.dev.yaml:7")


@pytest.mark.parametrize("principal", ["User:a|b", "User:*", "no-type"])
def test_a_principal_names_exactly_one_client(project, principal):
    project.write("services/app.yaml", f"consumes: [Chart.*]\nprincipal: {principal}")
    assert project.problems() == [("principal", "services/app.yaml", 2)]


def test_a_bad_template_names_the_service_and_the_stack(project):
    project.edit("stacks/Pulumi.dev.yaml", "User:dev-", "User:dev|")
    project.cli("check").failed(2, "services/ldap-ingestion.yaml", "stacks/Pulumi.dev.yaml:8")


def test_a_prefix_that_opens_another_services_group_draws_a_warning(project):
    project.write("services/app.yaml", "consumes: [Chart.*]\ngroupPrefix: meta")
    assert "also covers metadata-service's Group" in project.cli("plan").ok().err


def test_a_plain_credential_is_refused_and_not_shown(project):
    project.append("stacks/Pulumi.dev.yaml", "  kafka:saslPassword: hunter2\n  gma:registryPasword: hunter2\n")
    project.edit("stacks/Pulumi.prod.yaml", "https://", "https://me:hunter2@")
    failure = project.cli("check").failed(2, "--secret kafka:saslPassword", "gma:registryPassword?", "without a login")
    assert "hunter2" not in failure.text


def test_a_missing_folder_is_one_error(project):
    assert project.remove("models").problems() == [("missing-path", "gma.yaml", 2)]


def test_all_of_datahub(datahub):
    plan = datahub.plan()
    assert len({aspect["address"] for aspect in plan["aspects"]}) == len(plan["aspects"]) == 599
    assert len(plan["topics"]) == len(plan["subjects"]) == 1797
    assert not [aspect for aspect in plan["aspects"] if aspect["address"] == "Dataset.DatasetKey"]
