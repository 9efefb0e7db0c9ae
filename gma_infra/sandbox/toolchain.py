"""Fetches Kafka and Apicurio with Maven, and finds Pulumi or builds it with Go."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from gma_infra.findings import Unreachable, error
from gma_infra.render.progress import progress
from gma_infra.workspace.cache import cached

KAFKA = "4.4.0"
APICURIO = "2.3.1.Final"
PULUMI = "3.277.0"
LANGUAGE_HOST = "3.68.0"  # the last that can be had as a Go module
PEGASUS = "27.7.18"
JAVA = 17
_INSTALL_PULUMI = "https://www.pulumi.com/docs/install/"
_SDK = "github.com/pulumi/pulumi/sdk/v3"


def tool(name: str, remedy: str) -> str:
    if path := shutil.which(name):
        return path
    raise Unreachable(error("sandbox", None, f"the sandbox needs `{name}`, which is not on PATH", remedy))


def java() -> str:
    remedy = f"Install Java {JAVA} or later."
    path = tool("java", remedy)
    said = subprocess.run([path, "-version"], capture_output=True, text=True, check=False)
    version = re.search(r'version "(\d+)', said.stderr + said.stdout)
    if not version or int(version[1]) < JAVA:
        raise Unreachable(error("sandbox", None, f"{path} is not Java {JAVA} or later", remedy))
    return path


def jars(name: str, artifacts: Sequence[str]) -> Path:
    """A folder with these `group:artifact:version` and all that they need."""

    def fetch(folder: Path) -> None:
        template = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
        listed = "".join(template.format(*artifact.split(":")) for artifact in artifacts)
        _maven(name, listed, "dependency:copy-dependencies", f"-DoutputDirectory={folder}")

    return cached(name, fetch)


def kafka_jars() -> Path:
    return jars(f"kafka-{KAFKA}", [f"org.apache.kafka:kafka_2.13:{KAFKA}", "org.slf4j:slf4j-simple:1.7.36"])


def pegasus_jars() -> Path:
    """LinkedIn's own translator, which the tests and benchmarks compare ours with."""
    return jars(f"pegasus-{PEGASUS}", [f"com.linkedin.pegasus:data-avro-generator:{PEGASUS}"])


def registry_jar() -> Path:
    def fetch(folder: Path) -> None:
        artifact = f"-Dartifact=io.apicurio:apicurio-registry-app:{APICURIO}:tar.gz:all"
        _maven(f"apicurio-{APICURIO}", "", "dependency:copy", artifact, f"-DoutputDirectory={folder}")
        [archive] = folder.glob("*.tar.gz")
        _run([tool("tar", "Install tar."), "-xzf", archive.name], str(folder))
        archive.unlink()

    return next(cached(f"apicurio-{APICURIO}", fetch).rglob("*-runner.jar"))


def pulumi() -> Path:
    if found := shutil.which("pulumi"):
        return Path(found).absolute()
    return cached(f"pulumi-{PULUMI}-host-{LANGUAGE_HOST}", _build_pulumi) / "pulumi"


def _maven(name: str, dependencies: str, *goal: str) -> None:
    maven = tool("mvn", "Install Maven, which fetches Kafka and the registry once.")
    with tempfile.TemporaryDirectory() as work, progress(f"Fetching {name} with Maven"):
        Path(work, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>gma</groupId><artifactId>fetch</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        _run([maven, "--batch-mode", "--quiet", *goal], work)


def _build_pulumi(folder: Path) -> None:
    if not (go := shutil.which("go")):
        message = "the sandbox needs `pulumi`, and neither it nor Go, to build it, is on PATH"
        raise Unreachable(error("sandbox", None, message, f"Install Pulumi: {_INSTALL_PULUMI}"))
    programs = {
        "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi": PULUMI,
        f"{_SDK}/python/cmd/pulumi-language-python": LANGUAGE_HOST,
    }
    doing = f"Building Pulumi with Go, once, in about ten minutes. Installing it is quicker: {_INSTALL_PULUMI}"
    with progress(doing):
        for package, version in programs.items():
            with tempfile.TemporaryDirectory() as work:  # each program needs a module of its own
                _run([go, "mod", "init", "build"], work)
                _run([go, "get", "-tool", f"{package}@v{version}"], work)
                flags = f"-s -w -X {_SDK}/go/common/version.Version=v{version}"
                _run([go, "build", "-buildvcs=false", "-ldflags", flags, "-o", f"{folder}/", package], work)
                if version == LANGUAGE_HOST:
                    sdk = _run([go, "list", "-m", "-f", "{{.Dir}}", _SDK], work).strip()
                    script = "pulumi-language-python-exec"
                    Path(shutil.copyfile(Path(sdk, "python", "cmd", script), folder / script)).chmod(0o755)


def _run(command: Sequence[str], folder: str) -> str:
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if done.returncode:
        said = "\n".join((done.stdout + done.stderr).strip().splitlines()[-8:])
        message = f"`{Path(command[0]).name} {' '.join(command[1:4])}` failed"
        raise Unreachable(error("sandbox", None, message, f"{said}\nCheck the network, and run this again."))
    return done.stdout
