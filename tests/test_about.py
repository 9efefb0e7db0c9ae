"""@gmaInfra."""

import pytest
from support.awkward import add_awkward


@pytest.mark.parametrize(
    ("annotation", "advice"),
    [
        ('@gmaInfra.ownr = "a"', "Did you mean owner?"),
        ("@gmaInfra.tags = [1]", "must be a string"),
        ("@gmaInfra.attributes = []", "must be an object"),
        ('@gmaInfra.uriTemplate = "users/{urn"', "from character 7"),
        ('@gmaInfra.uriTemplate = "users/{u-rn}"', "from character 7"),
        ('@gmaInfra.uriTemplate = "all users"', "from character 4"),
        ('@gmainfra.owner = "a"', "Write @gmaInfra."),
        ('@gma.owner = "a"', "@gmaInfra"),
    ],
)
def test_it_is_checked_at_its_line(project, annotation, advice):
    project.aspect("Extra", above=f'@gmaInfra.description = "fine"\n{annotation}\n')
    assert project.problems() == [("annotation", "models/acme/Extra.pdl", 4)]
    project.cli("check").failed(2, advice)


def test_it_shows_in_plan_who_and_diff(project):
    project.commit()
    expected = {"owner": "@acme/odd", "tags": ["pii"], "attributes": {"tier": 1}}
    assert expected.items() <= add_awkward(project).plan()["aspects"][2].items()
    for command in (["plan"], ["who", "*.Odd"], ["diff", "HEAD"]):
        assert "owner: @acme/odd" in project.cli(*command).ok().out
    for command in (["who", "*.Odd"], ["diff", "HEAD"]):
        assert expected.items() <= project.cli(*command, "--format", "json").json()["aspects"][0].items()
    project.commit()
    said = project.edit("models/acme/Odd.pdl", "@acme/odd", "@acme/even").cli("diff", "HEAD").ok().out
    assert "~ @gmaInfra.owner: @acme/odd to @acme/even" in said
