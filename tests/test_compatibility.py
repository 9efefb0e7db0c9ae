import copy
import io
import json
import random

import fastavro
import pytest
from support.projects import STAMP

from gma_infra.avro import LEVELS, incompatibilities, violations
from gma_infra.workspace.load import load
from gma_infra.workspace.tree import Folder

PRIMITIVES = ["boolean", "int", "long", "float", "double", "bytes", "string"]


def record(name, **fields):
    entries = [
        {"name": key, **(v if isinstance(v, dict) and "default" in v else {"type": v})} for key, v in fields.items()
    ]
    return {"type": "record", "name": name, "fields": entries}


def test_javas_verdict_on_every_pair(corpora):
    pairs = [json.loads(line) for line in (corpora / "avro-compat.jsonl").read_text("utf-8").splitlines()]
    assert len(pairs) == 1498
    assert [p["mutation"] for p in pairs if (not incompatibilities(p["reader"], p["writer"])) != p["compatible"]] == []


def test_a_fault_inside_an_optional_record_is_named_by_its_fields():
    reader, writer = (record("R", home=["null", record("Address", zip=kind)]) for kind in ("int", "string"))
    [fault] = incompatibilities(reader, writer)
    assert (fault.kind, str(fault)) == (
        "TYPE_MISMATCH",
        "home.zip: it is written as string, and the reader requires int",
    )


def test_a_fault_has_the_line_of_its_pdl(project):
    before = load(Folder(project.path)).plan.aspects[0].topic("MAE").event.schema
    after = load(Folder(project.add_field(STAMP, "reason: string").path)).plan
    [fault] = incompatibilities(after.aspects[0].topic("MAE").event.schema, before, after.project.origins.locate)
    assert (fault.path, str(fault.place)) == ("oldValue.edited.reason", f"{STAMP}:{project.line(STAMP, 'reason')}")


@pytest.mark.parametrize(
    ("reader", "kind"),
    [
        (record("R", a={"type": "int", "default": "1"}), "INVALID_DEFAULT"),
        (record("R", a={"type": "int", "default": 1, "aliases": ["b"]}), "AMBIGUOUS_ALIAS"),
        (record("R", a="Unknown"), "INVALID_SCHEMA"),
    ],
)
def test_what_java_throws_on_is_incompatible(reader, kind):
    assert [fault.kind for fault in incompatibilities(reader, record("R", a="int", b="int"))] == [kind]


def test_a_long_chain_of_references_needs_no_recursion():
    def chain(first):
        types = [record("T0", x=first), *(record(f"T{n}", x=f"T{n - 1}") for n in range(1, 3000))]
        return record(
            "R", **{f"f{n}": {"type": ["null", type_], "default": None} for n, type_ in enumerate(types)}, last="T2999"
        )

    reader = json.loads(json.dumps(chain("int")).replace('"name": "f', '"name": "g'))
    assert [fault.reader_type for fault in incompatibilities(reader, chain("long"))] == ["T0"]


@pytest.mark.parametrize(
    ("history", "new", "refusing"),
    [
        (["int"], "long", "FORWARD FORWARD_TRANSITIVE FULL FULL_TRANSITIVE"),
        (["long"], "int", "BACKWARD BACKWARD_TRANSITIVE FULL FULL_TRANSITIVE"),
        (["long", "int"], "int", "BACKWARD_TRANSITIVE FULL_TRANSITIVE"),
        (["int", "long"], "long", "FORWARD_TRANSITIVE FULL_TRANSITIVE"),
        ([], "int", ""),
    ],
)
def test_the_seven_levels(history, new, refusing):
    earlier = [record("R", a=kind) for kind in history]
    assert [level for level in LEVELS if violations(level, record("R", a=new), earlier)] == refusing.split()


def random_type(dice, depth=0, in_union=False):
    kind = dice.choice(["record", "enum", "fixed", "array", "map", "union", *["plain"] * (2 + depth * 2)])
    name = f"N{dice.randrange(10**9)}"
    if kind == "record" or not depth:
        return record(name, **{f"f{n}": random_type(dice, depth + 1) for n in range(dice.randint(1, 3))})
    if kind == "union" and not in_union:
        return ["null", random_type(dice, depth + 1, in_union=True)]
    if kind in ("array", "map"):
        return {"type": kind, "items" if kind == "array" else "values": random_type(dice, depth + 1)}
    named = {"enum": {"symbols": ["A", "B", "C"]}, "fixed": {"size": 2}}
    return {"type": kind, "name": name, **named[kind]} if kind in named else dice.choice(PRIMITIVES)


def mutated(dice, schema):
    if isinstance(schema, list):
        return dice.choice([[mutated(dice, branch) for branch in schema]] * 6 + [schema[1], schema[::-1]])
    if isinstance(schema, str):
        return dice.choice(PRIMITIVES) if schema != "null" and dice.random() < 0.25 else schema
    schema = copy.deepcopy(schema)
    for key in {"items", "values"} & schema.keys():
        schema[key] = mutated(dice, schema[key])
    for field in schema.get("fields", ()):
        field["type"] = mutated(dice, field["type"])
        if dice.random() < 0.1:
            field |= {"name": field["name"] + "x", "aliases": [field["name"]] * dice.randrange(2)}
        if dice.random() < 0.1 and not isinstance(field["type"], list):
            field["type"] = ["null", field["type"]]
    if dice.random() < 0.3:
        match schema["type"]:
            case "record":
                schema["fields"] = [
                    *schema["fields"][1:],
                    {"name": "new", "type": "int", **dice.choice([{}, {"default": 1}])},
                ]
            case "enum":
                schema |= dice.choice(
                    [{"symbols": ["A"]}, {"symbols": ["A"], "default": "A"}, {"symbols": list("DCBA")}]
                )
            case "fixed":
                schema["size"] = 3
    return schema


def datum(dice, schema):
    if isinstance(schema, list):
        return datum(dice, dice.choice(schema))
    if isinstance(schema, str):  # bytes are valid UTF-8, since they may be read as a string
        return {"null": None, "boolean": True, "int": 7, "long": 2**40, "bytes": "é".encode(), "string": "é"}.get(
            schema, 0.5
        )
    match schema["type"]:
        case "record":
            return {field["name"]: datum(dice, field["type"]) for field in schema["fields"]}
        case "array":
            return [datum(dice, schema["items"])]
        case "map":
            return {"key": datum(dice, schema["values"])}
    return dice.choice(schema["symbols"]) if schema["type"] == "enum" else b"x" * schema["size"]


def test_fastavro_reads_whatever_is_called_compatible():
    dice, verdicts = random.Random(1), []
    for _ in range(1000):
        first = random_type(dice)
        for reader, writer in ((second := mutated(dice, first), first), (first, second)):
            verdicts.append(not incompatibilities(reader, writer))
            for _ in range(10 * verdicts[-1]):
                buffer = io.BytesIO()
                fastavro.schemaless_writer(buffer, writer, datum(dice, writer))
                read = fastavro.schemaless_reader(io.BytesIO(buffer.getvalue()), writer, reader)
                assert read.keys() == {field["name"] for field in reader["fields"]}
    assert min(verdicts.count(True), verdicts.count(False)) > 500
