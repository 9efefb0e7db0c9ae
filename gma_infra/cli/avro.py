from pathlib import Path

import click

from gma_infra.cli.common import FOLDER, project_option, show
from gma_infra.findings import BadInput, Finding, count


@click.command()
@click.option("--models", multiple=True, required=True, metavar="DIR", help="A folder of PDL. Repeat it for each.")
@click.option("--out", type=FOLDER, required=True, metavar="DIR", help="Where to write <full name>.avsc.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@project_option
def avro(models: tuple[str, ...], out: Path, names: tuple[str, ...], project: Path) -> None:
    """Translate PDL records to Avro, as Pegasus does.

    Writes each top-level record, or those named. Needs no project, and goes on past a bad file.
    """
    from gma_infra.workspace.translation import translate_folders
    from gma_infra.workspace.tree import Folder
    from gma_infra.workspace.writing import write_all

    findings: list[Finding] = []
    schemas = translate_folders(Folder(project), models, names, findings)
    write_all(out, {f"{name}.avsc": text + "\n" for name, text in schemas.items()})
    show(f"Wrote {count(len(schemas), 'schema')} to {out}.")
    if findings:
        raise BadInput(*findings)
