"""Findings for programs: JSON, and GitHub's annotations."""

from __future__ import annotations

from gma_infra.findings import Finding
from gma_infra.pdl.schema import Json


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
