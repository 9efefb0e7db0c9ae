from gma_infra.cli.common import HERE, ProjectOption, show


def init(project: ProjectOption = HERE) -> None:
    """Scaffold a project in an empty or existing repository. No file is overwritten."""
    from gma_infra.workspace.scaffold import scaffold
    from gma_infra.workspace.writing import write_all

    files, notes = scaffold(project)
    write_all(project, files)
    for line in (*(f"wrote {name}" for name in files), *notes):
        show(line)
    show("\nNext: `gma-infra plan`, then `gma-infra sandbox up` and `gma-infra sandbox run -- pulumi up`.")
