"""The example of several repositories, on one broker."""

from support.projects import ROOT, Project, run
from support.stacks import receive

TEAM, STEWARDSHIP = "Team_TeamInfo", "Dataset_Stewardship"


def test_three_projects_share_a_cluster(stack, tmp_path):
    run("sh", ROOT / "examples/repositories/run.sh", tmp_path / "all", stack.prefix, env=stack.env).ok()
    central, identity, datasets = (Project(tmp_path / "all" / name) for name in ("central", "identity", "datasets"))

    def up(project):
        return run("pulumi", "up", "--yes", "--skip-preview", cwd=project.path, env=stack.env)

    def all_but(aspect):
        topics, acls, versions = stack.holdings()
        return {n: (t, versions[n]) for n, t in topics.items() if aspect not in n}, {
            a for a in acls if aspect not in a.resource_name
        }

    for aspect, service in ((TEAM, "identity-store"), (STEWARDSHIP, "dataset-store")):
        stack.send(stack.topic("MAE", aspect), aspect.encode(), service)
        assert receive(stack.login("catalog"), stack.topic("MAE", aspect), "catalog") == aspect.encode()
    before = stack.holdings()
    assert len(before[0]) == 9

    identity.write(
        "models/com/acme/datasets/Stewardship.pdl", datasets.read("models/com/acme/datasets/Stewardship.pdl")
    )
    up(identity).failed(None, "[not-ours]", stack.topic("MAE", STEWARDSHIP))
    assert stack.holdings() == before

    others, pinned = all_but(TEAM), central.git("rev-parse", "HEAD~1")
    raised = central.add_field("models/com/acme/common/Contact.pdl", "phone: optional string").commit()
    identity.remove("models/com/acme/datasets").write("gma.yaml", identity.read("gma.yaml").replace(pinned, raised))
    assert f"Contact.phone added (optional string)  central@{raised[:7]}:" in identity.cli("diff", "HEAD").ok().out
    up(identity).ok()
    assert (stack.versions(stack.topic("MAE", TEAM)), all_but(TEAM)) == ([1, 2], others)

    up(identity.append("gma.yaml", "retired: [Team.*]\n")).ok()
    up(identity.remove("models/com").remove("services")).ok()
    assert stack.holdings()[0].keys() == others[0].keys()
    assert all_but(TEAM) == (others[0], {acl for acl in others[1] if not acl.principal.endswith("identity-store")})
    stack.send(stack.topic("MAE", STEWARDSHIP), b"later", "dataset-store")
    assert receive(stack.login("catalog"), stack.topic("MAE", STEWARDSHIP), "catalog") == b"later"
