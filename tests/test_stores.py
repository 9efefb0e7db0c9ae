"""Version status and upgrades, of the manifest and of subjects."""

import json
from pathlib import Path

import pytest

from gma_infra.findings import Blocked
from gma_infra.plan.observed import LiveSubject, SchemaVersion
from gma_infra.providers.manifest import Manifests
from gma_infra.review.stores import ManifestStore, SubjectStore, Support

STATE = json.loads((Path(__file__).parent / "fixtures" / "format-1" / "state.json").read_text())
[FORMAT_1] = [each["inputs"] for each in STATE["deployment"]["resources"] if each["type"] == "gma:index:Manifest"]


def without_commit(stored):
    return stored | {"commit": None}


def test_format_1_opens_whole():
    assert ManifestStore(FORMAT_1).read().stored() == FORMAT_1


@pytest.mark.parametrize(
    ("support", "status", "possible", "readable"),
    [
        (Support(), "current", False, True),
        (Support(2, [1]), "deprecated_supported", True, True),
        (Support(3, [2], {1: without_commit}), "deprecated_unsupported", True, False),
        (Support(3, [2]), "deprecated_unsupported", False, False),
        (Support(0), "too_new", False, False),
    ],
)
def test_the_manifest_under_other_releases(support, status, possible, readable):
    store, plugin = ManifestStore(FORMAT_1, support), Manifests(None, support)
    assert (store.status(), store.upgrade_possible()) == (status, possible)
    if readable:
        assert store.read().format == support.current
    else:
        with pytest.raises(Blocked, match=status):
            plugin.check(FORMAT_1, {})
    if possible or status == "current":
        refreshed, _ = plugin.read("manifest", FORMAT_1)
        assert ManifestStore(refreshed, support).status() == "current"
        assert (refreshed["topics"], refreshed["commit"] is None) == (FORMAT_1["topics"], bool(support.migrations))
    else:
        with pytest.raises(Blocked, match=status):
            plugin.read("manifest", FORMAT_1)
    assert FORMAT_1["format"] == 1


def test_a_failing_migration_changes_nothing():
    store = ManifestStore(FORMAT_1, Support(3, [], {1: without_commit, 2: lambda stored: stored["absent"]}))
    with pytest.raises(KeyError):
        store.upgrade()
    assert store.stored == FORMAT_1


@pytest.mark.parametrize(
    ("history", "may_revert", "status"),
    [
        ([], False, None),
        (['"int"', '"long"'], False, "current"),
        (['"int"'], False, "deprecated_supported"),
        (['"string"'], False, "deprecated_unsupported"),
        (['syntax = "proto3";'], False, "deprecated_unsupported"),
        (['"long"', '"int"'], False, "too_new"),
        (['"long"', '"int"'], True, "deprecated_supported"),
        (['"long"', '"double"'], True, "deprecated_unsupported"),
    ],
)
def test_a_subject(history, may_revert, status):
    published = []
    live = LiveSubject(tuple(SchemaVersion(*each) for each in enumerate(history, 1)), history[-1:] == ['"long"'])
    store = SubjectStore("s", live if history else None, '"long"', "BACKWARD", may_revert, lambda: published.append(1))
    assert (store.status(), store.upgrade_possible()) == (status, status == "deprecated_supported")
    if status in ("too_new", "deprecated_unsupported"):
        with pytest.raises(Blocked):
            store.upgrade()
        assert not published
    else:
        store.upgrade()
        assert published
