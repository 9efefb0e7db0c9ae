"""A before-and-after fixture for each rule of the review."""

import ast
import re

import pytest
from support.projects import CHART_INFO, ROOT, STAMP, UPSTREAM, USER_INFO

PROD = "stacks/Pulumi.prod.yaml"
CHART_SETTINGS = "  Dataset.*:"
DECIMAL = '@logicalType = "decimal" @precision = 9 @scale = 2\nsalary: optional bytes'


def nothing(project):
    pass


def edit(*arguments):
    return lambda project: project.edit(*arguments)


def field(text, file=USER_INFO):
    return lambda project: project.add_field(file, text)


def chart(settings):
    return edit("gma.yaml", CHART_SETTINGS, f"  Chart.*: {{{settings}}} # here\n{CHART_SETTINGS}")


def extra(retired=False):
    return lambda project: project.aspect("Extra").append("gma.yaml", "retired: [CorpUser.Extra]\n" * retired)


# rule -> severity, the example before, the change, and the file and text of the line at which it is told
RULES = {
    "breaking-change": ("error", nothing, field("badge: int"), USER_INFO, "badge"),
    "old-readers": ("warning", nothing, edit(UPSTREAM, "JOINED", "JOINED\nSAMPLED"), UPSTREAM, "SAMPLED"),
    "old-events": ("warning", edit("gma.yaml", "BACKWARD", "FORWARD"), field("badge: int"), USER_INFO, "badge"),
    "decimal-change": ("warning", field(DECIMAL), edit(USER_INFO, "scale = 2", "scale = 3"), USER_INFO, "salary"),
    "unit-change": (
        "warning",
        edit(STAMP, "time: long", '@logicalType = "timestamp-millis" time: long'),
        edit(STAMP, "-millis", "-micros"),
        *(STAMP, "time: long"),
    ),
    "namespace-move": (
        "warning",
        field("desk: optional { namespace a record Desk {} }"),
        edit(USER_INFO, "namespace a ", "namespace b "),
        *(USER_INFO, "Desk"),
    ),
    "default-change": ("warning", field("floor: int = 1"), edit(USER_INFO, "= 1", "= 2"), USER_INFO, "floor"),
    "more-partitions": ("warning", nothing, edit(PROD, "partitions: 6", "partitions: 8"), PROD, "partitions: 8"),
    "fewer-partitions": ("error", nothing, edit(PROD, "partitions: 24", "partitions: 12"), PROD, "partitions: 12"),
    "shorter-retention": ("warning", nothing, edit("gma.yaml", "2592000000", "1000"), "gma.yaml", "retention"),
    "cleanup-policy": ("warning", nothing, chart("config: {cleanup.policy: compact}"), "gma.yaml", "# here"),
    "looser-compatibility": ("warning", nothing, chart("compatibility: NONE"), "gma.yaml", "# here"),
    "replication-change": ("warning", nothing, edit(PROD, "Factor: 3", "Factor: 2"), PROD, "Factor"),
    "schema-near-limit": (
        "warning",
        lambda project: project.append("gma.yaml", "maxSchemaBytes: 50000\n"),
        field(f"/** {'x' * 45000} */ note: optional string", CHART_INFO),
        *(CHART_INFO, "@gma"),
    ),
    "schema-size": (
        "error",
        lambda project: project.append("gma.yaml", "maxSchemaBytes: 50000\n"),
        field(f"/** {'x' * 50000} */ note: optional string", CHART_INFO),
        *(CHART_INFO, "@gma"),
    ),
    "topic-renamed": (
        "error",
        nothing,
        edit("stacks/Pulumi.dev.yaml", "x: dev.", "x: d."),
        "stacks/Pulumi.dev.yaml",
        "x: d.",
    ),
    "unretired-removal": ("error", extra(), lambda project: project.remove("models/acme"), "models/acme/Extra.pdl", 2),
    "topic-deletion": (
        "warning",
        extra(True),
        lambda project: project.remove("models/acme"),
        "models/acme/Extra.pdl",
        2,
    ),
    "retirement": ("note", extra(), extra(True), "gma.yaml", "retired"),
    "guard-lifted": ("warning", nothing, edit(PROD, "Only: true", "Only: false"), PROD, "forwardOnly"),
    "stack-removed": ("warning", nothing, lambda project: project.remove(PROD), PROD, None),
    "base-unreadable": ("warning", field("x: Gone"), edit(USER_INFO, "x: Gone", ""), None, None),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_is_told_once_at_its_line(project, rule):
    severity, before, change, file, line = RULES[rule]
    before(project)
    project.commit()
    change(project)
    result = project.cli("diff", "HEAD", "--format", "json")
    line = project.line(file, line) if isinstance(line, str) else line
    assert [(f["rule"], f["severity"], f["file"], f["line"]) for f in result.json()["findings"]] == [
        (rule, severity, file, line)
    ]
    assert result.json()["findings"][0]["remedy"]
    assert result.code == (severity == "error")


def rules_in(*folders):
    """Rule ids are the first argument of error(), warning() and their kin."""
    calls = (
        node
        for folder in folders
        for path in (ROOT / "gma_infra").glob(folder)
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and re.search(r"(error|warning|Finding|report|refuse)$", ast.unparse(node.func))
    )
    return {call.args[0].value for call in calls if call.args and isinstance(call.args[0], ast.Constant)}


def test_every_rule_is_in_the_docs_and_every_rule_of_diff_has_a_fixture():
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs" / "rules.md").read_text(), re.MULTILINE))
    assert documented == rules_in("**/*.py") | RULES.keys()
    of_diff = rules_in("review/schemas.py", "review/settings.py", "review/lifecycle.py", "workspace/comparison.py")
    assert len(of_diff) > 10
    assert of_diff <= RULES.keys()
