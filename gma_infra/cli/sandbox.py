import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gma_infra.cli.common import project_option, show
from gma_infra.findings import BadInput, Place, error

if TYPE_CHECKING:
    from gma_infra.sandbox.servers import Servers

sandbox = click.Group("sandbox", help="Run a local Kafka broker, registry and Pulumi stack.")


def _servers(project: Path) -> "Servers":
    from gma_infra.sandbox.environment import FOLDER
    from gma_infra.sandbox.servers import Servers

    return Servers(project.resolve() / FOLDER)


@sandbox.command()
@project_option
def up(project: Path) -> None:
    """Start the servers on loopback, and select the stack `local`."""
    from gma_infra.sandbox import environment, toolchain
    from gma_infra.workspace.cache import locked
    from gma_infra.workspace.files import find_yaml
    from gma_infra.workspace.tree import Folder

    if not find_yaml(Folder(project), "Pulumi"):
        remedy = "Run `gma-infra init`, or name the project's folder with --project."
        raise BadInput(error("no-project", Place(str(project / "Pulumi.yaml")), "there is no Pulumi.yaml here", remedy))
    project, servers = project.resolve(), _servers(project)
    for find in (
        toolchain.java,
        toolchain.kafka_jars,
        toolchain.registry_jar,
        toolchain.pulumi,
    ):  # the quick ones first
        find()
    environment.prepare(project)
    with locked(servers.folder / "lock"):
        was_running = bool(servers.broker.pid and servers.registry.pid)
        endpoints, busy = servers.up()
        try:
            environment.configure_stack(project, endpoints)
        except BaseException:
            if not was_running:
                servers.down()
            raise
    for port in busy:
        show(f"Port {port} is busy, so the sandbox moved to a free one. The next `pulumi up` records that.", err=True)
    show(f"Kafka     {endpoints.bootstrap}\nRegistry  {endpoints.registry_url}")
    show("The stack `local` is selected. Deploy to it with: gma-infra sandbox run -- pulumi up")


@sandbox.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- CMD...")
@project_option
def run(command: tuple[str, ...], project: Path) -> None:
    """Run a command in the project's folder, with the sandbox's PATH and variables."""
    from gma_infra.sandbox.environment import environment

    variables = environment(project.resolve(), _servers(project).endpoints())
    os.chdir(project)
    try:
        os.execvpe(command[0], command, variables | {"PWD": os.getcwd()})
    except OSError as problem:
        raise BadInput(error("sandbox", None, f"{command[0]} cannot be run: {problem.strerror}", "Check it.")) from None


@sandbox.command()
@click.argument("name")
@project_option
def login(name: str, project: Path) -> None:
    """Make a login for the principal User:NAME, and print its client settings."""
    for key, value in _servers(project).endpoints().login(name).items():
        show(f"{key}={value}")


@sandbox.command()
@click.option("--wipe", is_flag=True, help="Also delete the topics, subjects and stack state.")
@project_option
def down(project: Path, wipe: bool) -> None:
    """Stop the servers. Their data stays."""
    servers = _servers(project)
    servers.down()
    if wipe and servers.folder.exists():
        shutil.rmtree(servers.folder)
    show("The sandbox is stopped" + (", and its data deleted." if wipe else ". Its data is kept; --wipe deletes it."))
