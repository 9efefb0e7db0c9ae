"""The offline commands on DataHub's models, against Pegasus and against each other."""

import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import GMA_INFRA, datahub, judge, medians, missed, once

from gma_infra.sandbox.toolchain import pegasus_jars

MODELS = datahub() / "pegasus"


def project(folder, copies):
    """DataHub, and further copies of it under other namespaces, aspect names and entities."""
    folder.mkdir()
    registry = (datahub() / "entity-registry.yml").read_text("utf-8")
    entities = re.search(r"^entities:\n(.*?)^events:", registry, re.DOTALL | re.MULTILINE)[1]
    listed = ""
    for copy in range(copies):
        root, suffix = f"com{copy or ''}", f"_{copy}" if copy else ""
        for path in MODELS.rglob("*.pdl"):
            text = re.sub(r"\bcom\.(?=linkedin|datahub)", f"{root}.", path.read_text("utf-8"))
            text = re.sub(r'(@Aspect\s*=\s*\{[^}]*?"name"\s*:\s*"\w+)', rf"\g<1>{suffix}", text)
            target = folder / "models" / root / path.relative_to(MODELS / "com")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(re.sub(r"@Aspect.EntityUrns.*", "", text) if copy else text, "utf-8")
        listed += re.sub(r"^(\s*- (?:name: )?\w+)", rf"\g<1>{suffix}", entities, flags=re.MULTILINE)
    (folder / "entities.yml").write_text(f"entities:\n{listed}", "utf-8")
    (folder / "gma.yaml").write_text("models: [models]\nentityRegistry: entities.yml\n")
    return folder


def changed_copy(project, folder):
    """A repository with three stacks, in which one aspect has gained a field."""
    shutil.copytree(project, folder)
    shutil.copytree(Path(__file__).parents[1] / "stacks", folder / "stacks")
    for command in ("init", "add .", "-c user.name=benchmark -c user.email=benchmark@example.invalid commit -m base"):
        once(["git", "-C", folder, *command.split()])
    path = folder / "models/com/linkedin/identity/CorpUserInfo.pdl"
    path.write_text(path.read_text("utf-8").rpartition("}")[0] + "  desk: optional string\n}\n", "utf-8")
    return folder


def translation(work, command):
    """Each run writes to an empty folder."""
    shutil.rmtree(work / "out", ignore_errors=True)
    return once(command)


def refusal(work, name, files):
    (work / name).mkdir()
    for file, text in files.items():
        (work / name / file).write_text(text)
    return partial(once, [GMA_INFRA, "avro", "--models", work / name, "--out", work / "out"], expect=2)


def main(work):
    one, ten = project(work / "one", 1), project(work / "ten", 10)
    generator = "com.linkedin.data.avro.generator.AvroSchemaGenerator"
    pegasus = [
        "java",
        "-cp",
        f"{pegasus_jars()}/*",
        f"-Dgenerator.resolver.path={MODELS}",
        generator,
        work / "out",
        MODELS,
    ]
    doubling = "typeref T{0} = map[string, union[array[T{1}], map[string, T{1}]]]"
    defaults = "record T{0} {{ a: T{1} = {{}} b: T{1} = {{}} }}"
    refusals = {
        "size": {"R.pdl": "record R {}" + " " * 50_000_000},
        "nesting": {"R.pdl": "record R { a: " + "array[" * 150_000},
        "a chain": {"T0.pdl": "record T0 {}"} | {f"T{n}.pdl": f"record T{n} {{ a: T{n - 1} }}" for n in range(1, 2000)},
        "expansion": {"T0.pdl": "record T0 {}"} | {f"T{n}.pdl": doubling.format(n, n - 1) for n in range(1, 60)},
        "defaults": {"T0.pdl": "record T0 {}"} | {f"T{n}.pdl": defaults.format(n, n - 1) for n in range(1, 60)},
    }
    cost = medians(
        {
            "Pegasus": partial(translation, work, pegasus),
            "avro": partial(translation, work, [GMA_INFRA, "avro", "--models", MODELS, "--out", work / "out"]),
            "plan": partial(once, [GMA_INFRA, "plan", "--project", one]),
            "plan as JSON": partial(once, [GMA_INFRA, "plan", "--project", one, "--format", "json"]),
            "diff": partial(once, [GMA_INFRA, "diff", "HEAD", "--project", changed_copy(one, work / "changed")]),
            "python": partial(once, [sys.executable, "-c", "pass"]),
            "--help": partial(once, [GMA_INFRA, "--help"]),
        }
    )
    cost |= medians({"plan, ten times the models": partial(once, [GMA_INFRA, "plan", "--project", ten])}, rounds=3)
    refused = medians({f"refusing {name}": refusal(work, name, files) for name, files in refusals.items()}, rounds=1)
    plan, tenfold = cost["plan"], cost["plan, ten times the models"]
    judge("Pegasus / avro", cost["Pegasus"].seconds / cost["avro"].seconds, at_least=2)
    judge("plan / Pegasus", plan.seconds / cost["Pegasus"].seconds, at_most=1.5)
    judge("plan as JSON / Pegasus", cost["plan as JSON"].seconds / cost["Pegasus"].seconds, at_most=1.5)
    judge("plan, MB", max(plan.megabytes, cost["plan as JSON"].megabytes), at_most=300)
    judge("diff / plan", cost["diff"].seconds / plan.seconds, at_most=2.5)
    judge("ten times the models, time", tenfold.seconds / plan.seconds, at_most=12)
    judge("ten times the models, memory", tenfold.megabytes / plan.megabytes, at_most=12)
    judge("--help less bare Python, s", cost["--help"].seconds - cost["python"].seconds, at_most=0.25)
    judge("slowest refusal, s", max(each.seconds for each in refused.values()), at_most=1)


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
sys.exit(bool(missed))
