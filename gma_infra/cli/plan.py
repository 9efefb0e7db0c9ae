from gma_infra.cli.common import HERE, Format, FormatOption, ProjectOption, StackOption, load_plan, show


def plan(project: ProjectOption = HERE, stack: StackOption = None, format: FormatOption = Format.TEXT) -> None:
    """List aspects, topics, subjects and ACLs."""
    from gma_infra.render.plan import plan_json, plan_text

    planned = load_plan(project, stack)
    if format is Format.JSON:
        print(plan_json(planned))
    else:
        show(plan_text(planned))
