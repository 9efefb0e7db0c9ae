"""Deploys DataHub's aspects to local servers: ours against plain Pulumi, and against a bare program."""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from measure import GMA_INFRA, datahub, judge, missed, once
from ruamel.yaml import YAML

from gma_infra.sandbox import environment
from gma_infra.sandbox.servers import Servers

ROOT = Path(__file__).parents[1]
ALL = 599
SERVICES = {"ingest": "produces", "store": "serves", "search": "consumes", "alerts": "monitors"}
# The program reports its own peak, since it is no direct child of ours.
PROGRAM = """
import atexit, pathlib, resource
from gma_infra.deploy.program import main
atexit.register(lambda: pathlib.Path("peak").write_text(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)))
main()
"""


def first_aspects(count):
    """DataHub's entity registry, cut after so many aspects. Those that have an annotation come first."""
    entities = YAML(typ="safe").load(datahub() / "entity-registry.yml")["entities"]
    kept = []
    for entity in sorted(entities, key=lambda entity: entity["name"].lower() not in ("corpuser", "corpgroup")):
        aspects = list(dict.fromkeys(entity.get("aspects") or ()))[:count]
        count -= len(aspects)
        kept.append({"name": entity["name"], "aspects": aspects})
    return {"entities": kept}


@contextmanager
def stack(count):
    """A project of so many aspects, 13 resources each, with servers of its own. Yields a timer of commands."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        shutil.copy(ROOT / "Pulumi.yaml", folder)
        (folder / "__main__.py").write_text(PROGRAM)
        (folder / "entities.yml").write_text(json.dumps(first_aspects(count)))
        (folder / "gma.yaml").write_text(f"models: {datahub()}/pegasus\nentityRegistry: entities.yml\n")
        (folder / "services").mkdir()
        for service, role in SERVICES.items():
            (folder / "services" / f"{service}.yaml").write_text(f'{role}: "*"\n')
        environment.prepare(folder)
        servers = Servers(folder / environment.FOLDER)
        try:
            endpoints, _ = servers.up()
            environment.configure_stack(folder, endpoints)
            options = {"cwd": folder, "env": environment.environment(folder, endpoints)}

            def timed(what, *command):
                seconds = once(command, **options).seconds
                print(f"  {count} aspects, {what}: {seconds:.1f} s", flush=True)
                return seconds

            yield timed, folder, options
        finally:
            servers.down()


def peak(folder):
    return int((folder / "peak").read_text()) / (2**20 if sys.platform == "darwin" else 2**10)


def become_bare(folder, options):
    """The bare program has no manifest, so its state has none."""
    state = json.loads(subprocess.check_output(["pulumi", "stack", "export"], **options))
    resources = state["deployment"]["resources"]
    resources[:] = [each for each in resources if each["type"] != "gma:index:Manifest"]
    declared = [each for each in resources if each["custom"] and not each["type"].startswith("pulumi:")]
    (folder / "resources.json").write_text(
        json.dumps([{k: v for k, v in r.items() if k != "stackTrace"} for r in declared])
    )
    (folder / "state.json").write_text(json.dumps(state))
    once(["pulumi", "stack", "import", "--file", "state.json"], **options)
    shutil.copy(Path(__file__).with_name("bare.py"), folder / "__main__.py")


def main():
    preview = ("pulumi", "preview", "--expect-no-changes")
    first, previews = {}, {}
    for count in (60, 100, 300, ALL):
        with stack(count) as (timed, folder, options):
            first[count] = timed("gma-infra up", GMA_INFRA, "up", "--yes")
            peaks = [peak(folder)]
            previews[count] = timed("pulumi preview", *preview)
            if count == ALL:
                peaks.append(peak(folder))
                status = timed("gma-infra status", GMA_INFRA, "status")
                become_bare(folder, options)
                bare = timed("pulumi preview of the bare program", *preview)
    with stack(100) as (timed, _, _):
        plain = timed("pulumi up", "pulumi", "up", "--yes")
    judge("first deployment / preview", first[ALL] / previews[ALL], at_most=4)
    judge("pulumi up / gma-infra up, at 100 aspects", plain / first[100], at_least=4)
    judge("our preview / the bare program's", previews[ALL] / bare, at_most=1.2)
    judge("the program's peak, MB", max(peaks), at_most=500)
    judge("status / preview", status / previews[ALL], at_most=0.25)
    growth = (
        f"a first deployment {first[ALL] / first[60]:.1f} times, a preview {previews[ALL] / previews[60]:.1f} times"
    )
    print(f"From 60 to {ALL} aspects: {growth}")


main()
sys.exit(bool(missed))
