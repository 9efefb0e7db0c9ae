from pathlib import Path

import click

from gma_infra.cli.common import confirm, project_option, show, stack_option, yes_option
from gma_infra.cli.up import show_review
from gma_infra.findings import Blocked


@click.command()
@project_option
@stack_option
@yes_option
def adopt(project: Path, stack: str | None, yes: bool) -> None:
    """Take over the topics, subjects and ACLs that exist already.

    Deploys the rest of the plan too. Refuses until their live settings are declared, and prints the YAML to paste.
    """
    from gma_infra.live.deployment import deploy
    from gma_infra.live.standing import known_acls, read_stack
    from gma_infra.render.deployment import adoption_text, declaration_text
    from gma_infra.review.adoption import adoption

    reading = read_stack(project, stack, may_write=True)
    known_acls(reading.observed.cluster)
    strangers = reading.standing().admission.strangers
    standing = reading.standing(adopted=strangers)
    if elsewhere := list(standing.admission.wrong_servers()):
        raise Blocked(*elsewhere)
    found = adoption(standing)
    show(adoption_text(found) + "\n")
    if found.findings:
        own = reading.plan.stack
        show(declaration_text(found, own.document.file, bool(own.settings.aspects)) + "\n")
        raise Blocked(*found.findings)
    work = show_review(reading, standing)
    confirm("Take these over, and deploy?", yes)
    if reading.has_lost_something():  # Pulumi would not make again what its state still has
        reading.pulumi.refresh()
    deploy(reading.pulumi, work, strangers)
