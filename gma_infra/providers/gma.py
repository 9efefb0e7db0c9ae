"""The `gma` plugin: schema subjects, and the manifest."""

from __future__ import annotations

from importlib.metadata import version

from gma_infra.live.logins import REGISTRY_KEYS, RegistryLogin
from gma_infra.live.registry import Registry
from gma_infra.live.transport import Transport
from gma_infra.plan import manifest
from gma_infra.providers import subject
from gma_infra.providers.manifest import Manifests
from gma_infra.providers.protocol import Plugin, Properties, once, serve

GET_RUN = "gma:index:getRun"


class Gma(Plugin):
    def __init__(self) -> None:
        self.version = version("gma-infra")
        registry = once(lambda: Registry(Transport(RegistryLogin.of(self.settings))))
        self._subjects = subject.Subjects(registry)
        self._manifests = Manifests(registry)
        self.handlers = {subject.TYPE: self._subjects, manifest.TYPE: self._manifests}
        self.functions = {GET_RUN: self._run}

    def check_settings(self, settings: Properties) -> Properties:
        """Pulumi passes every `gma:*` key. The rest are the program's, and must not make the provider change."""
        return {key: value for key, value in settings.items() if key in REGISTRY_KEYS}

    def _run(self) -> Properties:
        """What the program cannot see for itself: what Check was given, and what `--target` kept from it."""
        return {
            "stored": self._manifests.stored_json,
            "checkedSubjects": len(self._subjects.checked),
            "failedSubjects": sorted(self._subjects.unfinished),
        }


def main() -> None:
    serve(Gma())


if __name__ == "__main__":
    main()
