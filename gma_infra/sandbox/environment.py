"""A Pulumi that keeps to the sandbox: its own home, state, passphrase and plugins, and the stack `local`."""

from __future__ import annotations

import os
import shlex
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from gma_infra.findings import BadInput, Place, Unreachable, error
from gma_infra.project.stack import LOCAL
from gma_infra.sandbox import toolchain
from gma_infra.sandbox.servers import ADMIN, Endpoints
from gma_infra.workspace.stacks import StackFiles
from gma_infra.workspace.tree import Folder

FOLDER = ".gma-sandbox"
_PASSPHRASE = "sandbox"  # it guards only the broker's password, which lies beside the state anyway
_FOREIGN = ("PULUMI_ACCESS_TOKEN", "PULUMI_STACK", "PULUMI_CONFIG_PASSPHRASE_FILE")


def make_folder(project: Path) -> Path:
    """Git ignores it, whatever the project's own .gitignore says."""
    folder = project / FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    return folder


def environment(project: Path, endpoints: Endpoints) -> dict[str, str]:
    folder = project / FOLDER
    plugins = os.environ.get("GMA_KAFKA_PLUGIN_DIR")
    if plugins and not Path(plugins, "pulumi-resource-kafka").is_file():
        message = f"GMA_KAFKA_PLUGIN_DIR is {plugins}, which has no pulumi-resource-kafka"
        raise BadInput(error("sandbox", None, message, "Correct it, or unset it to use the stand-in."))
    first = [Path(plugins).absolute()] if plugins else []
    path = [*first, folder / "bin", Path(sys.executable).parent, os.environ.get("PATH", ""), toolchain.pulumi().parent]
    return {name: value for name, value in os.environ.items() if name not in _FOREIGN} | {
        "PATH": os.pathsep.join(map(str, path)),
        "PULUMI_HOME": str(folder / "pulumi-home"),
        "PULUMI_BACKEND_URL": f"file://{folder / 'state'}",
        "PULUMI_CONFIG_PASSPHRASE": _PASSPHRASE,
        "PULUMI_PYTHON_CMD": sys.executable,
        "PULUMI_SKIP_UPDATE_CHECK": "true",
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        "PULUMI_DISABLE_REGISTRY_RESOLVE": "true",
        "GMA_SANDBOX_BOOTSTRAP": endpoints.bootstrap,
        "GMA_SANDBOX_REGISTRY": endpoints.registry_url,
        "GMA_SANDBOX_USERNAME": ADMIN,
        "GMA_SANDBOX_PASSWORD": endpoints.password,
    }


def prepare(project: Path) -> None:
    """Put both plugins where the engine will look for them."""
    folder = make_folder(project)
    for name in ("bin", "state"):
        (folder / name).mkdir(exist_ok=True)
    _script(folder / "bin" / "pulumi-resource-kafka", "gma_infra.providers.kafka")
    _link_venv(project / ".venv")


def configure_stack(project: Path, endpoints: Endpoints, stack: str = LOCAL) -> None:
    """Select the stack and point it at the servers. Its other settings stay."""

    def pulumi(*arguments: str, given: str = "") -> None:
        command = [str(toolchain.pulumi()), "--non-interactive", *arguments]
        variables = environment(project, endpoints)
        done = subprocess.run(
            command, cwd=project, env=variables, input=given, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise Unreachable(error("sandbox", None, f"`pulumi {' '.join(arguments[:2])}` failed", done.stderr.strip()))

    (project / StackFiles(Folder(project)).folder).mkdir(parents=True, exist_ok=True)
    settings = {f"kafka:{key}": value for key, value in endpoints.kafka_settings().items()}
    password = settings.pop("kafka:saslPassword")
    settings["gma:registryUrl"] = endpoints.registry_url
    pulumi("stack", "select", "--create", "--secrets-provider=passphrase", stack)
    pulumi("config", "set-all", *(f"--plaintext={key}={value}" for key, value in settings.items()))
    pulumi("config", "set", "--secret", "kafka:saslPassword", given=password)


def _script(path: Path, module: str) -> None:
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {module} "$@"\n', "utf-8")
    path.chmod(0o755)


def _link_venv(folder: Path) -> None:
    """Pulumi.yaml names `.venv`. Before any `uv sync`, make one that borrows the packages of this installation."""
    plugin = folder / "bin" / "pulumi-resource-gma"
    if not folder.exists():
        venv.create(folder, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
        ours = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
        (packages / "gma-sandbox.pth").write_text("".join(f"import site; site.addsitedir({path!a})\n" for path in ours))
        (folder / ".gitignore").write_text("*\n")
        _script(plugin, "gma_infra.providers.gma")
    elif not plugin.exists():
        message = "gma-infra is not installed in this environment, where Pulumi looks for it"
        raise BadInput(error("sandbox", Place(str(folder)), message, "Run `uv sync`, or remove the folder."))
