"""Reads a project's YAML files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from typing import TypeVar

from gma_infra.findings import BadInput, Finding, Place, error
from gma_infra.project.document import Document, read_yaml
from gma_infra.project.settings import Declared
from gma_infra.project.shape import Shape, validate
from gma_infra.workspace.tree import Tree

S = TypeVar("S", bound=Shape)
YAML_ENDINGS = (".yaml", ".yml")


def find_yaml(tree: Tree, stem: str) -> str | None:
    found = [stem + ending for ending in YAML_ENDINGS if tree.read(stem + ending) is not None]
    if len(found) > 1:
        message = f"both {tree.shown(found[0])} and {tree.shown(found[1])} exist"
        raise BadInput(error("name-clash", Place(tree.shown(found[1])), message, "Remove one."))
    return found[0] if found else None


def read_document(tree: Tree, path: str, findings: list[Finding], private: bool = False) -> Document:
    return read_yaml(tree.shown(path), tree.text(path) or "", findings, private)


def read_declared(shape: type[S], tree: Tree, path: str, findings: list[Finding]) -> Declared[S] | None:
    try:
        return declared_from(shape, path, tree.shown(path), tree.text(path) or "", findings)
    except BadInput as failure:
        findings += failure.findings
        return None


def declared_from(shape: type[S], path: str, shown: str, text: str, findings: list[Finding]) -> Declared[S] | None:
    document = read_yaml(shown, text, findings)
    settings = validate(shape, document, findings)
    return Declared(posixpath.splitext(posixpath.basename(path))[0], settings, document) if settings else None


def read_folder(
    shape: type[S], tree: Tree, folder: str, files: Iterable[str], findings: list[Finding]
) -> Iterator[Declared[S]]:
    for file in files:
        if file.lower().endswith(YAML_ENDINGS) and (read := read_declared(shape, tree, f"{folder}/{file}", findings)):
            yield read
