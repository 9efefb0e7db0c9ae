"""What `up` and `adopt` show before they ask."""

from __future__ import annotations

import io
from collections.abc import Sequence

from ruamel.yaml import YAML

from gma_infra.findings import count, listing
from gma_infra.render.terminal import paint, printable, table
from gma_infra.review.adoption import Adoption
from gma_infra.review.workload import Workload

MOST = 30


def _capped(lines: Sequence[str]) -> list[str]:
    return [*lines[:MOST], *[f"  and {len(lines) - MOST:,} more"] * (len(lines) > MOST)]


def workload_text(workload: Workload) -> str:
    lines = _capped([printable(f"  + {acl}") for acl in workload.granted])
    lines += _capped([printable(f"  - {acl}") for acl in workload.revoked])
    lines = [paint("Access", "bold"), *lines, ""] if lines else []
    if workload.deleted_topics:
        lines.append(paint(f"Deletes {listing(workload.deleted_topics, MOST)}, with all their events.", "red"))
    totals = f"{workload.created:,} to create or import, {workload.updated:,} to update"
    return "\n".join([*lines, f"{totals}, {count(len(workload.revoked), 'ACL')} to revoke."])


def adoption_text(adoption: Adoption) -> str:
    totals = f"{len(adoption.existing):,} topics and subjects, and {count(len(adoption.bindings), 'binding')}"
    rows = sorted(adoption.existing.items(), key=lambda row: row[1] == "as planned")
    lines = [paint(f"To take over: {totals}", "bold"), *_capped(table(rows))]
    lines += _capped([printable(f"  {acl}") for acl in adoption.bindings])
    if adoption.unknown_principals:
        lines += ["", paint("These have access and no service file. Their ACLs are left alone.", "bold")]
        described = {
            principal: listing(str(acl).removeprefix(f"{principal} ") for acl in acls)
            for principal, acls in adoption.unknown_principals.items()
        }
        lines += table(list(described.items()))
    return "\n".join(lines)


def declaration_text(adoption: Adoption, stack_file: str, has_entries: bool) -> str:
    """The stack's own `aspects` win over all else, so that is where they go, last."""
    text = io.StringIO()
    YAML(typ="rt").dump({"config": {"gma:aspects": adoption.to_declare}}, text)
    where = "at the end of `gma:aspects`, merging any entry that is there" if has_entries else "under `config`"
    lines = text.getvalue().splitlines()[1 + has_entries :]
    return "\n".join([paint(f"Paste this into {stack_file}, {where}:", "bold"), "", *map(printable, lines)])
