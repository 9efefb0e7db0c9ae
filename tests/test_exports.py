"""Tables and AsyncAPI."""

import io
import json
import shutil
from decimal import Decimal

import duckdb
import fastavro
import pytest
import sqlglot
from sqlglot import exp
from support.awkward import add_awkward
from support.projects import run, unavailable

from gma_infra.render.columns import row_maker
from gma_infra.workspace.cache import cached

PARSERS = ("@asyncapi/parser@3.6.6", "@asyncapi/avro-schema-parser@3")
VALIDATE = """
const { Parser } = require("@asyncapi/parser"), { AvroSchemaParser } = require("@asyncapi/avro-schema-parser");
const parser = new Parser({ schemaParsers: process.argv[2] ? [AvroSchemaParser()] : [] });
const text = require("fs").readFileSync(process.argv[1], "utf8");
const told = each => `${each.action()} ${each.channels().all()[0].address()}`;
parser.parse(text).then(({ document, diagnostics }) => console.log(JSON.stringify({
  errors: diagnostics.filter(each => each.severity === 0).map(each => each.message),
  operations: document ? document.operations().all().map(told) : [],
})));
"""


def tables(project, dialect, *arguments):
    project.cli("generate", "--sql", dialect, "--out", project.path / dialect, *arguments).ok()
    return {path.stem: path.read_text("utf-8") for path in (project.path / dialect).glob("*.sql")}


def test_duckdb_accepts_all_of_datahub(datahub):
    database = duckdb.connect()
    for text in tables(datahub, "duckdb").values():
        database.execute(text)
    assert database.execute("SELECT count(*), count(comment) FROM duckdb_tables()").fetchone() == (1797, 1797)


def test_unions_maps_recursion_and_empty_records(project, tmp_path):
    database = duckdb.connect()
    database.execute(tables(add_awkward(project), "duckdb", "--stack", "dev")["dev_MAE_CorpUser_Odd"])
    schema = next(s["schema"] for s in project.plan()["subjects"] if s["name"] == "MAE_CorpUser_Odd-value")
    value = {"from": "a", "id": 1, "ID": "upper", "tree": {"label": "t", "children": [{"label": "u"}]}, "marker": {}}
    value |= {"aliased": {"one": 1, "fieldDiscriminator": "one"}, "counts": {"k": [0.5]}, "kind": "B", "raw": b"\0\xff"}
    lines = []
    for choice in (None, 7, "s", ["x"], {"a": 1}, {"b": 2}):
        buffer = io.BytesIO()
        fastavro.schemaless_writer(
            buffer, schema, {"urn": "u", "newValue": value | {"choice": choice, "price": Decimal("1.50")}}
        )
        event = fastavro.schemaless_reader(io.BytesIO(buffer.getvalue()), schema, return_record_name=True)
        lines.append(row_maker(json.dumps(schema))(event))
    (tmp_path / "rows.json").write_text("\n".join(lines))
    database.execute(f"COPY dev_MAE_CorpUser_Odd FROM '{tmp_path}/rows.json'")

    def select(columns):
        return database.execute(f"SELECT {columns} FROM (SELECT newValue AS v FROM dev_MAE_CorpUser_Odd)").fetchall()

    picked = (
        "v.\"from\", v.ID_2, v.tree.children[1] ->> 'label', v.marker, v.aliased.one, v.counts['k'][1], v.raw, v.price"
    )
    assert select(picked)[0] == ("a", "upper", "u", True, 1, 0.5, b"\0\xff", Decimal("1.50"))
    rows = select('v.choice.int, v.choice.string, v.choice."array", v.choice.str.a, v.choice.str_2.b')
    assert [{n: cell for n, cell in enumerate(row) if cell} for row in rows] == [
        {},
        {0: 7},
        {1: "s"},
        {2: ["x"]},
        {3: 1},
        {4: 2},
    ]
    [(comment,)] = database.execute("SELECT comment FROM duckdb_tables()").fetchall()
    assert comment.endswith("Odd's <b>one</b> DROP TABLE x;")


@pytest.mark.parametrize(
    ("dialect", "spelled"), [("spark", "MAP<STRING, ARRAY<DOUBLE>>"), ("trino", "MAP(VARCHAR, ARRAY(DOUBLE))")]
)
def test_other_dialects_are_one_statement_with_its_docs(project, dialect, spelled):
    text = tables(add_awkward(project), dialect)["MAE_CorpUser_Odd"]
    [create] = sqlglot.parse(text, dialect)
    assert [column.name for column in create.this.expressions] == ["auditHeader", "urn", "oldValue", "newValue"]
    assert create.find(exp.SchemaCommentProperty).name.endswith("Odd's <b>one</b> DROP TABLE x;")
    assert spelled in text
    assert '-- oldValue.from: it\'s "quoted"' in text


def test_a_table_that_would_explode_is_refused(project):
    for n in range(40):
        inner = f"T{n - 1}" if n else "int"
        project.write(f"models/acme/T{n}.pdl", f"namespace acme record T{n} {{ a: {inner} b: {inner} }}")
    project.aspect("Big", "a: T39").cli("generate", "--sql", "duckdb", "--out", project.path / "out").failed(
        2, "[limit]"
    )


def validated(path, with_avro="yes"):
    if not shutil.which("npm"):
        unavailable("npm is not on PATH")
    install = ("npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", *PARSERS)
    folder = cached("asyncapi-parser-3.6.6", lambda folder: run(*install, "--prefix", folder).ok())
    return run("node", "-e", VALIDATE, path, with_avro, cwd=folder).ok().json()


def test_the_official_parser_accepts_the_asyncapi(project, tmp_path):
    path = tmp_path / "asyncapi.json"
    project.cli("generate", "--asyncapi", "--out", tmp_path, "--stack", "dev").ok()
    found, words = validated(path), {"Read": "receive", "Write": "send"}
    acls = [acl for acl in project.plan("--stack", "dev")["acls"] if acl["resourceType"] == "Topic"]
    assert found["errors"] == []
    assert sorted(found["operations"]) == sorted(f"{words[acl['operation']]} {acl['resourceName']}" for acl in acls)
    add_awkward(project).cli("generate", "--asyncapi", "--out", tmp_path).ok()
    assert validated(path, with_avro="")["errors"] == []
    channel = json.loads(path.read_text())["channels"]["MAE_CorpUser_Odd"]
    assert (channel["x-gma"]["owner"], "<b>" in channel["description"]) == ("@acme/odd", False)
    path.write_text(path.read_text().replace('"send"', '"publish"'))
    assert validated(path, with_avro="")["errors"]
