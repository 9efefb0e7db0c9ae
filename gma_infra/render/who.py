"""Who can read and write some aspects."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from gma_infra.findings import listing
from gma_infra.plan.types import Acl, AspectPlan, Grant
from gma_infra.project.settings import ROLES
from gma_infra.render.plan import acl_json
from gma_infra.render.terminal import paint, printable, table
from gma_infra.review.drift import reaching


def who_text(aspects: Sequence[AspectPlan], live: Collection[Acl] | None) -> str:
    lines = []
    for aspect in aspects:
        state = "  retired" if aspect.retired else "" if aspect.enabled else "  not enabled"
        lines += ["", paint(aspect.label, "bold") + state]
        lines += (printable(f"  {line}") for line in aspect.events.about.lines())
        if access := aspect.access:
            allowed = listing(access.settings.allow, 20) or "nobody"
            lines.append(
                printable(f"  guarded by {access.settings.owner or 'its owner'} in {access.place()}: allows {allowed}")
            )
        lines += table([_row(grant) for grant in aspect.grants]) or ["  no service uses it"]
        if live is not None:
            lines += [
                "  On the cluster:",
                *table([(str(acl), how) for acl, how in _live(aspect, live).items()], "    "),
            ]
    return "\n".join(lines[1:])


def _live(aspect: AspectPlan, live: Collection[Acl]) -> dict[Acl, str]:
    found = dict.fromkeys(reaching(live, [topic.name for topic in aspect.topics]), "undeclared")
    return found | {acl: "declared" if acl in live else "missing" for acl in aspect.acls}


def _row(grant: Grant) -> tuple[str, ...]:
    rights = ", ".join(f"{operation.lower()}s {kind}" for operation, kind in ROLES[grant.role])
    service = grant.service
    return service.name, rights, service.owner or "", service.principal, f"{grant.place}  {grant.role}: {grant.written}"


def who_json(aspects: Sequence[AspectPlan], live: Collection[Acl] | None) -> str:
    return json.dumps({"aspects": [_aspect_json(aspect, live) for aspect in aspects]}, indent=2)


def _aspect_json(aspect: AspectPlan, live: Collection[Acl] | None) -> dict[str, object]:
    services = [
        {
            "name": grant.service.name,
            "role": grant.role,
            "owner": grant.service.owner,
            "file": grant.place.file,
            "line": grant.place.line,
            "acls": [acl_json(acl) for acl in aspect.acls_of(grant)],
        }
        for grant in aspect.grants
    ]
    access = aspect.access
    guard = access and {"file": access.document.file, "owner": access.settings.owner, "allow": access.settings.allow}
    found: dict[str, object] = {"address": aspect.label, "access": guard, "services": services}
    found |= aspect.events.about.by_key()
    if live is not None:
        extra = [
            acl_json(a) | {"host": a.host, "permission": a.permission, "state": how}
            for a, how in _live(aspect, live).items()
        ]
        found["live"] = extra
    return found
