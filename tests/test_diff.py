import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt
from support.projects import CHART_INFO, ROOT, STAMP, UPSTREAM, USER_INFO, Project, run

from gma_infra.avro import incompatibilities


@pytest.fixture
def project(project):
    project.commit()
    return project


def review(project, base="HEAD", *arguments):
    return project.cli("diff", base, "--format", "json", *arguments).json()


def paths(result):
    return {aspect["address"]: [field["path"] for field in aspect["fields"]] for aspect in result["aspects"]}


def test_no_change(project):
    assert project.cli("diff", "HEAD").ok().out.startswith("Safe to approve: no topic, schema or grant changes.")
    result = review(project)
    assert (result["aspects"], result["unchanged"], result["grants"]) == ([], 3, {"added": [], "removed": []})


def test_an_optional_field_affects_only_its_aspects_services(project):
    result = review(project.add_field(USER_INFO, "team: optional string"), "HEAD", "--stack", "dev")
    [aspect] = result["aspects"]
    assert (aspect["change"], aspect["breaking"], result["unchanged"], result["findings"]) == ("changed", False, 2, [])
    assert aspect["fields"] == [{"path": "team", "change": "added", "detail": "added (optional string)"}]
    assert aspect["subjects"] == [f"dev.{kind}_CorpUser_CorpUserInfo-value" for kind in ("MCE", "FMCE", "MAE")]
    assert {"name": "ldap-ingestion", "role": "produces", "owner": "@acme/identity"} in aspect["services"]
    assert "lineage-crawler" not in str(aspect["services"])
    assert "2 aspects and 1 service. One shared topic would have exposed 5 services" in project.cli("diff", "HEAD").out


@pytest.mark.parametrize(
    ("old", "new", "details", "breaking"),
    [
        ("email: optional string", "", ["removed (optional string)"], False),
        ("email: optional string", "email: string", ["changed from optional string to string"], True),
        ("email: optional string", '@aliases = ["email"] mail: optional string', ["was renamed from email"], False),
        ("active: boolean", "active: int", ["changed from boolean to int"], True),
        ("has left", "is gone", ["has a new doc"], False),
        ("email:", "@pii email:", ["has other values for @pii"], False),
    ],
)
def test_kinds_of_field_change(project, old, new, details, breaking):
    [aspect] = review(project.edit(USER_INFO, old, new))["aspects"]
    assert ([field["detail"] for field in aspect["fields"]], aspect["breaking"]) == (details, breaking)


def test_a_shared_type_is_told_once(project):
    result = review(project.add_field(STAMP, "why: string"))
    assert paths(result) == {"Chart.ChartInfo": ["edited.why"], "Dataset.UpstreamLineage": ["upstreams.observed.why"]}
    assert [(f["file"], f["line"]) for f in result["findings"]] == [(STAMP, project.line(STAMP, "why"))]
    assert (
        "ChangeStamp > Upstream > Dataset.UpstreamLineage"
        in project.cli("diff", "HEAD").failed(1, "--all-breaking").out
    )


def test_a_typeref_is_blamed_for_all_its_fields(project):
    urn = "models/com/linkedin/common/urn/DatasetUrn.pdl"
    result = review(project.edit(urn, "= string", "= long"))
    assert {(item["file"], item["line"]) for item in result["edits"] + result["findings"]} == {(urn, 6)}
    assert len(result["findings"]) == 1


def test_an_included_record_is_blamed_unless_the_include_is_new(project):
    project.write("models/acme/Base.pdl", "namespace acme\nrecord Base {\n  a: optional int\n}\n").commit()
    for name in (USER_INFO, CHART_INFO):
        project.edit(name, "Info {", "Info includes acme.Base {")
    assert {edit["file"] for edit in review(project)["edits"]} == {USER_INFO, CHART_INFO}
    project.commit()
    [edit] = review(project.add_field("models/acme/Base.pdl", "b: optional int"))["edits"]
    assert (edit["subject"], edit["line"], len(edit["aspects"])) == ("Base.b", 4, 2)


def test_a_new_symbol_names_its_readers_and_the_order(project):
    [finding] = review(project.edit(UPSTREAM, "JOINED", "JOINED SAMPLED FILTERED"))["findings"]
    assert "UpstreamKind gains SAMPLED and FILTERED" in finding["message"]
    assert finding["message"].endswith("Read by failure-alerts, metadata-service and search-indexer")
    assert finding["remedy"].endswith("failure-alerts and search-indexer, then metadata-service, then lineage-crawler.")


def test_stacks_may_disagree_on_a_verdict(project):
    project.append("stacks/Pulumi.dev.yaml", "      compatibility: NONE\n").commit()
    result = review(project.add_field(USER_INFO, "badge: int"))
    assert [(f["rule"], f["message"].partition(",")[0]) for f in result["findings"]] == [
        ("breaking-change", "in prod and staging"),
        ("old-events", "in dev"),
    ]
    assert not review(project, "HEAD", "--stack", "dev")["aspects"][0]["breaking"]


def test_a_glob_picks_up_a_new_aspect(project):
    result = review(project.aspect("Size", entity="Dataset"), "HEAD", "--stack", "prod")
    added = [acl for acl in project.plan("--stack", "prod")["acls"] if acl["resourceName"].endswith("_Size")]
    assert (result["grants"], len(added)) == ({"added": added, "removed": []}, 5)
    assert "+ search-indexer consumes Dataset.Size, through Dataset.*" in project.cli("diff", "HEAD").ok().out


def test_a_rename_that_keeps_principal_and_group_changes_no_grant(project):
    project.write("services/a.yaml", "principal: User:p\ngroup: g\nconsumes: [Chart.*, Dataset.*]").commit()
    project.remove("services/a.yaml").write(
        "services/x/b.yaml", "principal: User:p\ngroup: g\nconsumes: [Dataset.*, Chart.*]"
    )
    assert review(project)["grants"] == {"added": [], "removed": []}
    assert len(review(project.remove("services/x"))["grants"]["removed"]) == 7


def test_a_change_of_principal_shows_both(project):
    said = project.append("services/ldap-ingestion.yaml", "principal: User:other").cli("diff", "HEAD").ok().out
    assert said.count("+ ldap-ingestion, as User:other, produces CorpUser.CorpUserInfo") == 1
    assert "- ldap-ingestion, as User:dev-ldap-ingestion, produces CorpUser.CorpUserInfo (in dev)" in said


def test_a_removed_aspect_is_named_as_the_cause_of_unmatched_addresses(project):
    project.remove(CHART_INFO).cli("diff", "HEAD").failed(2, "[unretired-removal]", "Chart.ChartInfo matches no aspect")


def test_a_branch_behind_its_target_deletes_nothing(project):
    start = project.git("rev-parse", "HEAD")
    project.aspect("Newer").commit()
    project.git("tag", "v2")
    project.git("checkout", "--quiet", "-b", "feature", start)
    project.add_field(USER_INFO, "team: optional string")
    before = project.files()
    for base in ("main", "v2", start[:8]):
        assert paths(review(project, base)) == {"CorpUser.CorpUserInfo": ["team"]}
    assert project.files() == before


def test_a_subfolder_with_linked_ignored_and_outside_models(tmp_path):
    repository, project = Project(tmp_path / "repository"), Project.example(tmp_path / "repository/infra/käfka")
    (project.path / "models/com/linkedin/chart").rename(repository.path / "chart")
    (project.path / "models/com/linkedin/chart").symlink_to("../../../../../chart")
    for folder in ("../shared", "ignored", str(tmp_path / "outside")):
        name = f"T{len(folder)}"
        project.write(f"{folder}/{name}.pdl", f"record {name} {{}}").edit("gma.yaml", "[models", f"[models, {folder}")
    project.append(".gitignore", "ignored/\n")
    repository.commit()
    assert review(project)["findings"] == []
    project.add_field(CHART_INFO, "rows: int")
    assert paths(review(project)) == {"Chart.ChartInfo": ["rows"]}
    said = project.cli("diff", "HEAD", "--format", "github").failed(1).out
    assert said.startswith(
        f"::error title=breaking-change,file=infra/käfka/{CHART_INFO},line={project.line(CHART_INFO, 'rows')},"
    )


def test_a_folder_as_base(project, tmp_path):
    other = Project.example(tmp_path / "other").add_field(USER_INFO, "team: optional string")
    assert review(other, project.path)["aspects"][0]["fields"][0]["change"] == "added"
    other.cli("diff", "main").failed(2, "not in a git repository")
    project.cli("diff", "mian").failed(2, "Did you mean main?")
    project.cli("diff", "--", "--output=x").failed(2, "neither a revision nor a folder")


def test_a_shallow_clone_says_how_to_deepen(project, tmp_path):
    project.git("checkout", "--quiet", "-b", "feature")
    project.aspect("Extra").commit()
    run("git", "clone", "--quiet", "--depth=1", "--no-single-branch", project.path.as_uri(), tmp_path / "clone").ok()
    for base in ("origin/main", "HEAD~1"):
        Project(tmp_path / "clone").cli("diff", base).failed(2, "fetch-depth: 0")


def test_a_base_without_a_project_or_with_a_broken_one(tmp_path):
    project = Project(tmp_path)
    project.commit()
    Project.example(tmp_path)
    assert [aspect["change"] for aspect in review(project)["aspects"]] == ["added"] * 3
    project.edit(USER_INFO, "record", "recrod").commit()
    project.cli("diff", "HEAD", "--format", "markdown").failed(2, "cannot be reviewed", "Did you mean record?")
    result = review(project.edit(USER_INFO, "recrod", "record").add_field(CHART_INFO, "rows: int"))
    assert [(a["change"], a["breaking"]) for a in result["aspects"]] == [("changed", True), ("unknown", False)]
    project.write("gma.yaml", "models: [").commit()
    assert {a["change"] for a in review(project.write("gma.yaml", "models: models"))["aspects"]} == {"unknown"}


def test_users_text_stays_text(project):
    nasty = "</details><img src=x> @everyone #1 [a](http://x.invalid) `<b>` ``` **b** |\\n::add-mask::x ##[error]y"
    project.add_field(USER_INFO, 'note: string = "a"').commit()
    project.edit(USER_INFO, '"a"', f'"{nasty}"').write(
        'services/a"] <i>.yaml', f'owner: "{nasty}"\nconsumes: CorpUser.*'
    )
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(project.cli("diff", "HEAD", "--format", "markdown").ok().out)
    )
    assert set(re.findall(r"<(\w+)", html)) <= {
        "h3",
        "p",
        "br",
        "ul",
        "li",
        "code",
        "pre",
        "strong",
        "details",
        "summary",
    }
    assert html.count("<details") == html.count("</details>") == 3
    assert not re.search(r"[@#]\w|://|<strong>b<", re.sub(r"<code.*?</code>", "", html, flags=re.DOTALL))
    assert "&lt;img src=x&gt;" in html
    project.write("services/::error::x.yaml", "consumes: CorpUser.*")
    log = project.cli("diff", "HEAD", "--format", "github").ok().out
    assert [line.split()[0] for line in log.splitlines() if line.strip().startswith("::")] == ["::warning"]
    assert "##[" not in log


def test_the_readme_shows_a_real_review(tmp_path):
    project = Project.example(tmp_path, whole=True)
    project.commit()
    project.edit(UPSTREAM, "    AGGREGATED\n", "    AGGREGATED\n    SAMPLED\n")
    assert (
        f"$ gma-infra diff main --stack prod\n{project.cli('diff', 'main', '--stack', 'prod').ok().out}```"
        in (ROOT / "README.md").read_text()
    )


def test_datahubs_audit_stamp_is_one_short_item(datahub, corpora, tmp_path):
    changed = Project(tmp_path / "changed").write("gma.yaml", re.sub(r"\[.*\]", "[own]", datahub.read("gma.yaml")))
    shutil.copytree(corpora / "datahub/pegasus", changed.path / "own", copy_function=shutil.copyfile)
    changed.add_field("own/com/linkedin/common/AuditStamp.pdl", "why: optional string")
    result = review(changed, datahub.path)
    assert (len(result["edits"]), result["findings"]) == (1, [])
    assert 250 < len(result["aspects"]) == 599 - result["unchanged"] < 300
    assert len(changed.cli("diff", datahub.path).ok().out.splitlines()) < 35


@pytest.mark.parametrize("level", ["BACKWARD", "FULL"])
def test_five_years_of_datahub(corpora, tmp_path, level):
    """Both sides get one entity for every aspect name that they share."""
    roots = [corpora / name / "pegasus" for name in ("datahub-2021", "datahub")]
    pattern = r'@Aspect\s*=\s*\{[^}]*?"name"\s*:\s*"(\w+)"'
    names = [{n for p in root.rglob("*.pdl") for n in re.findall(pattern, p.read_text("utf-8"))} for root in roots]
    registry = json.dumps(
        {"entities": [{"name": e, "aspects": sorted(names[0] & names[1])} for e in ("one", "two", "three")]}
    )
    old, new = (
        Project(tmp_path / root.parent.name)
        .write("gma.yaml", f"models: {root}\nentityRegistry: e.yml\ncompatibility: {level}")
        .write("e.yml", registry)
        for root in roots
    )
    before, after = ({s["name"]: s["schema"] for s in project.plan()["subjects"]} for project in (old, new))
    result = review(new, old.path)
    changed = [aspect for aspect in result["aspects"] if aspect["change"] == "changed"]
    for aspect in changed:
        assert aspect["fields"]
        pairs = [(after[name], before[name]) for name in aspect["subjects"]]
        pairs += [pair[::-1] for pair in pairs if level == "FULL"]
        assert aspect["breaking"] == any(incompatibilities(*pair) for pair in pairs)
    assert {name for a in changed for name in a["subjects"]} == {
        n for n in before.keys() & after.keys() if before[n] != after[n]
    }
    assert {aspect["breaking"] for aspect in changed} == {level == "FULL", False}
    assert len(new.cli("diff", old.path).out.splitlines()) < 250
    markdown = new.cli("diff", old.path, "--format", "markdown").out
    assert len(markdown) < 65_536
    assert "Left out for size" in markdown
