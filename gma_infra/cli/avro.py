from pathlib import Path
from typing import Annotated

import typer

from gma_infra.cli.common import HERE, ProjectOption, show
from gma_infra.findings import BadInput, Finding, count


def avro(
    models: Annotated[list[Path], typer.Option(metavar="DIR", help="A folder of PDL. Repeat it for each folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write <full name>.avsc.")],
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these records.")] = None,
    project: ProjectOption = HERE,
) -> None:
    """Translate PDL records to Avro, as Pegasus does. Needs no project, and goes on past a bad file."""
    from gma_infra.workspace.translation import translate_folders
    from gma_infra.workspace.tree import Folder
    from gma_infra.workspace.writing import write_all

    findings: list[Finding] = []
    schemas = translate_folders(Folder(project), [folder.as_posix() for folder in models], names or (), findings)
    write_all(out, {f"{name}.avsc": text + "\n" for name, text in schemas.items()})
    show(f"Wrote {count(len(schemas), 'schema')} to {out}.")
    if findings:
        raise BadInput(*findings)
