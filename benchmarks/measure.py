"""Times whole processes, and prints ratios against their targets."""

import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

GMA_INFRA = Path(sys.executable).parent / "gma-infra"
missed = []


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def datahub():
    if "GMA_CORPORA" not in os.environ:
        sys.exit("Set GMA_CORPORA; see docs/development.md.")
    return Path(os.environ["GMA_CORPORA"], "datahub").resolve()


# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHER = """
import os, sys, time
start = time.perf_counter()
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


def once(command, expect=0, **options):
    with tempfile.TemporaryFile() as log:
        watched = [sys.executable, "-S", "-c", _WATCHER, *map(str, command)]
        said = subprocess.check_output(watched, stderr=log, stdin=subprocess.DEVNULL, **options)
        seconds, peak, code = map(float, said.split())
        if code != expect:
            log.seek(0)
            sys.exit(f"{command} exited {code}:\n{log.read().decode()[-3000:]}")
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def medians(runs, rounds=7):
    """`runs` maps a name to a function that measures once. They take turns, so that noise falls on all alike."""
    costs = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            costs[name].append(run())
    found = {}
    for name, each in costs.items():
        found[name] = Cost(statistics.median(c.seconds for c in each), statistics.median(c.megabytes for c in each))
        print(f"  {name}: {found[name]}", flush=True)
    return found


def judge(what, value, at_most=None, at_least=None):
    met = value <= at_most if at_most else value >= at_least
    target = f"at most {at_most}" if at_most else f"at least {at_least}"
    print(f"{what}: {value:.2f} ({target}){'' if met else '  MISSED'}", flush=True)
    if not met:
        missed.append(what)
