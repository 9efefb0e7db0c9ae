"""How a live stack stands, as text and as JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from gma_infra.findings import Finding, count, listing
from gma_infra.render.findings import finding_json
from gma_infra.render.terminal import finding_text, paint, printable, table
from gma_infra.render.wording import SIGNS
from gma_infra.review.status import AspectStatus
from gma_infra.review.stores import MetadataStore, Status

MOST = 40
_MEANINGS = {
    None: "not deployed",
    Status.CURRENT: "",
    Status.DEPRECATED_SUPPORTED: "`up` makes it current",
    Status.DEPRECATED_UNSUPPORTED: "no upgrade in place; only `bump`",
    Status.TOO_NEW: "the registry holds a later version than this checkout",
}


def status_text(
    stack: str, manifest: MetadataStore, aspects: Sequence[AspectStatus], findings: Sequence[Finding]
) -> str:
    tally = Counter(aspect.status or "not deployed" for aspect in aspects)
    totals = listing(f"{number:,} {status}" for status, number in tally.items())
    upgrade = "; `gma-infra refresh` upgrades it" * manifest.upgrade_possible()
    lines = [paint(f"Stack {stack}", "bold"), f"Manifest: {manifest.status() or 'none yet'}{upgrade}"]
    lines.append(f"{count(len(aspects), 'aspect')}" + (f": {totals}" if totals else ""))
    notable = [a for a in aspects if len(aspects) <= 10 or a.status is not Status.CURRENT or a.is_pending]
    rows = table([(a.aspect.label, a.status or "-", _remark(a)) for a in notable[:MOST]])
    for row, aspect in zip(rows, notable, strict=False):
        lines += (row, *_fields(aspect))
    lines += [f"  and {len(notable) - MOST:,} more; --format json lists them"] * (len(notable) > MOST)
    lines += (f"\n{finding_text(finding)}" for finding in findings[:MOST])
    lines += [f"\nand {len(findings) - MOST:,} more findings; --format json lists them"] * (len(findings) > MOST)
    return "\n".join(lines)


def _remark(status: AspectStatus) -> str:
    aspect = status.aspect
    state = "retired" if aspect.retired else "" if aspect.enabled else "not enabled, and kept"
    pending = "`up` changes its settings" if status.is_pending else ""
    return "; ".join(filter(None, (state, _MEANINGS[status.status] or pending)))


def _fields(status: AspectStatus) -> Iterator[str]:
    yield from (printable(f"    {SIGNS[field.kind]} {field.path} {field.detail}") for field in status.fields[:5])
    if len(status.fields) > 5:
        yield f"    and {len(status.fields) - 5} more"


def status_json(manifest: MetadataStore, aspects: Sequence[AspectStatus], findings: Sequence[Finding]) -> str:
    entries = [
        {
            "address": status.aspect.label,
            "status": status.status,
            "upgradePossible": status.upgrade_possible,
            "version": status.aspect.version,
            "retired": status.aspect.retired,
            "pending": status.is_pending,
            "services": [{"name": grant.service.name, "role": grant.role} for grant in status.aspect.grants],
        }
        for status in aspects
    ]
    head = {"status": manifest.status(), "upgradePossible": manifest.upgrade_possible()}
    return json.dumps({"manifest": head, "aspects": entries, "findings": list(map(finding_json, findings))}, indent=2)
