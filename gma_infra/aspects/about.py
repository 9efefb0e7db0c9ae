"""`@gmaInfra`: what an aspect says of itself. GMA's generator refuses unknown keys under `@gma`, hence the name."""

from __future__ import annotations

import re

from gma_infra.aspects.annotations import conforms
from gma_infra.aspects.aspect import About
from gma_infra.findings import Finding, error
from gma_infra.pdl.schema import Named

_FORM = {"owner": str, "description": str, "tags": [str], "uriTemplate": str, "attributes": dict}
_VARIABLE = r"\w+(?:\.\w+)*(?::[1-9][0-9]{0,3}|\*)?"
_URI_TEMPLATE = re.compile(  # RFC 6570
    rf"""(?:[^\x00-\x20\x7f"%<>\\^`{{|}}]|%[0-9A-Fa-f]{{2}}|\{{[+#./;?&]?{_VARIABLE}(?:,{_VARIABLE})*\}})*""", re.ASCII
)


def read_about(named: Named, findings: list[Finding]) -> About:
    written = named.properties.get("gmaInfra", {})
    if isinstance(written, dict) and isinstance(written.get("tags"), str):
        written = written | {"tags": [written["tags"]]}
    if not conforms(named, written, _FORM, ("gmaInfra",), findings):
        return About()
    template = written.get("uriTemplate")
    valid = _URI_TEMPLATE.match(template or "")
    if template is not None and valid and (not template or valid.end() < len(template)):
        message = f"@gmaInfra.uriTemplate is no RFC 6570 template, from character {valid.end() + 1} on"
        place = named.property_place("gmaInfra", "uriTemplate")
        findings.append(error("annotation", place, message, 'Write one like "corpUsers/{urn}/info".'))
    tags = tuple(dict.fromkeys(written.get("tags", ())))
    return About(written.get("owner"), written.get("description"), tags, template, written.get("attributes", {}))
