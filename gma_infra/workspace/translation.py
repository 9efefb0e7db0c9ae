"""Folders of PDL to Avro, without a project."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gma_infra.avro.translate import Translator, schema_text
from gma_infra.findings import BadInput, Finding, Place, error, suggestion
from gma_infra.pdl.models import Models
from gma_infra.pdl.schema import Module, Named, Record
from gma_infra.workspace.models import read_modules, repeated_types
from gma_infra.workspace.tree import Tree


def translate_folders(
    tree: Tree, folders: Sequence[str], names: Sequence[str], findings: list[Finding]
) -> dict[str, str]:
    """The schema of each top-level record, or of those named, by full name. A bad file costs only its dependants."""
    modules: list[Module] = []
    for folder in folders:
        if (files := tree.files(folder)) is None:
            raise BadInput(error("missing-path", Place(folder), "there is no such folder", "Correct --models."))
        modules += read_modules(tree, folder, files, keep_cr=True)
    if not modules:
        raise BadInput(error("missing-path", Place(folders[0]), "there is no .pdl file here", "Correct --models."))
    models = Models(modules)
    wanted = list(dict.fromkeys(_named(models, names, findings))) if names else modules
    repeats = repeated_types(wanted)
    findings += (*models.problems(wanted), *repeats.values())
    translator = Translator(models)
    schemas = {}
    for module in wanted:
        if isinstance(module.top, Record) and models.is_sound(module) and module not in repeats:
            try:
                schemas[module.top.full_name] = schema_text(translator.translate(module.top))
            except BadInput as failure:
                findings += failure.findings
    return schemas


def _named(models: Models, names: Sequence[str], findings: list[Finding]) -> Iterator[Module]:
    tops = {m.top.full_name: m for m in reversed(models.modules) if isinstance(m.top, Named)}
    records = [name for name, module in tops.items() if isinstance(module.top, Record)]
    for name in names:
        if name in tops and isinstance(tops[name].top, Record):
            yield tops[name]
        elif unparsed := models.unparsed(name):
            yield from unparsed
        else:
            same = [record for record in records if record.endswith(f".{name}")]
            remedy = suggestion(same[0] if same else name, records, "Give a record's full name.")
            findings.append(error("pdl-unknown-type", None, f"no file declares the record {name}", remedy))
