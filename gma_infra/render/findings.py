"""Findings for programs: JSON, and GitHub's annotations."""

from __future__ import annotations

import posixpath

from gma_infra.findings import Finding, Severity
from gma_infra.pdl.schema import Json
from gma_infra.render.terminal import printable


def finding_json(finding: Finding) -> Json:
    place = finding.place
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "remedy": finding.remedy,
        "file": place.file if place else None,
        "line": (place.line or None) if place else None,
    }


def annotation(finding: Finding, folder: str) -> str:
    """A workflow command. `folder` is the project's path in its repository, from which GitHub counts."""
    properties = {"title": finding.rule}
    if place := finding.place:
        properties["file"] = posixpath.normpath(posixpath.join(folder, place.file))
        properties |= {"line": str(place.line), "col": str(place.column or 1)} if place.line else {}
    listed = ",".join(
        f"{key}={_encoded(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    level = "notice" if finding.severity is Severity.NOTE else finding.severity
    return f"::{level} {listed}::{_encoded(finding.message)}%0A{_encoded(finding.remedy)}"


def _encoded(text: str) -> str:
    return printable(text).replace("%", "%25")
