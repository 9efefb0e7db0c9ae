import sys
from pathlib import Path

import click

from gma_infra.cli.common import format_option, project_option, report_as, show, stack_option
from gma_infra.findings import BadInput, Blocked, errors


@click.command()
@click.argument("base")
@click.option("--all", "everything", is_flag=True, help="Shorten no list in the text.")
@project_option
@stack_option
@format_option("markdown", "github")
def diff(base: str, everything: bool, project: Path, stack: str | None, format: str) -> None:
    """Review the change since BASE.

    BASE is a branch, tag, commit or another project's folder. Reviews every stack unless one is named.
    Needs no cluster and no secret, and exits 1 if the change is blocked.
    """
    from gma_infra.render.markdown import failure_markdown, review_markdown
    from gma_infra.render.review import review_json, review_text
    from gma_infra.workspace.comparison import review_since

    try:
        review = review_since(project, base, stack)
    except BadInput as failure:  # whoever reads the output must learn why there is no review
        if format == "markdown":
            show(failure_markdown(failure.findings))
        elif format != "text":
            report_as(format, failure.findings, project)
        raise
    if format == "github":
        report_as(format, review.findings, project)
    renderers = {"json": review_json, "markdown": review_markdown}
    show(renderers[format](review) if format in renderers else review_text(review, everything))
    sys.exit(Blocked.exit_code if errors(review.findings) else 0)
