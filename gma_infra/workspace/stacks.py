"""Finds a project's stack files, and reads them without Pulumi and without decrypting anything."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from gma_infra.findings import BadInput, Finding, Place, error, listing, suggestion
from gma_infra.project.document import Document
from gma_infra.project.stack import LOCAL, Stack, read_stack, written_config
from gma_infra.workspace.files import find_yaml, read_document
from gma_infra.workspace.tree import Tree


class StackFiles:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @cached_property
    def _program(self) -> Document:
        path = find_yaml(self._tree, "Pulumi")
        return read_document(self._tree, path, [], private=True) if path else Document("Pulumi.yaml")

    @cached_property
    def folder(self) -> str:
        data = self._program.data
        return str(data.get("stackConfigDir") or ".") if isinstance(data, dict) else "stacks"

    @cached_property
    def paths(self) -> dict[str, str]:
        files = self._tree.files(self.folder) or ()
        matches = (re.fullmatch(r"Pulumi\.([^/]+)\.ya?ml", file) for file in files)
        return {match[1]: f"{self.folder}/{match[0]}" for match in matches if match}

    @property
    def shared(self) -> list[str]:
        """The names of all stacks but the sandbox's."""
        return [name for name in self.paths if name != LOCAL]

    def read(self, name: str, findings: list[Finding]) -> Stack | None:
        """The stack as its file has it, over any values in Pulumi.yaml."""
        name = name.rpartition("/")[2]
        if name not in self.paths:
            known = f"The stacks are {listing(self.paths, 10)}." if self.paths else "Run `pulumi stack init`."
            remedy = "Run `gma-infra sandbox up`." if name == LOCAL else suggestion(name, self.paths, known)
            findings.append(error("unknown-stack", Place(self._path(name)), f"there is no stack {name}", remedy))
            return None
        try:
            document = self._document(name, findings)
        except BadInput as failure:
            findings += failure.findings
            return None
        config, secret = written_config(document)
        shared, _ = written_config(self._program)
        for key, value in shared.items():
            config.setdefault(key, value["value"] if isinstance(value, dict) and "value" in value else value)
        return read_stack(name, document, config, secret, findings)

    def configured(
        self, name: str, config: Mapping[str, Any], secret: Collection[str], findings: list[Finding]
    ) -> Stack | None:
        """The stack as Pulumi itself has resolved it."""
        name = name.rpartition("/")[2]
        return read_stack(name, self._document(name, findings), config, secret, findings)

    def _path(self, name: str) -> str:
        return self._tree.shown(self.paths.get(name, f"{self.folder}/Pulumi.{name}.yaml"))

    def _document(self, name: str, findings: list[Finding]) -> Document:
        if name not in self.paths:
            return Document(self._path(name))
        return read_document(self._tree, self.paths[name], findings, private=True)
