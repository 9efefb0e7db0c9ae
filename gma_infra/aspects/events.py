"""Makes each aspect's events: PDL from the templates, then Avro from the same translator as any model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fastavro import parse_schema
from fastavro.schema import SchemaParseException, UnknownType

from gma_infra.aspects.aspect import Aspect, Event, EventSet
from gma_infra.aspects.origins import Origins
from gma_infra.aspects.templates import Templates, event_name
from gma_infra.avro.translate import Translator, schema_text
from gma_infra.findings import BadInput, Finding, error
from gma_infra.pdl.models import Models, expected_path
from gma_infra.pdl.parser import parse
from gma_infra.pdl.schema import Module, Record
from gma_infra.pdl.source import Source
from gma_infra.project.settings import KINDS, ProjectSettings

GENERATED = "<generated>"
BUILT_IN = "<gma-infra>"
_SUPPORT = Path(__file__).parent / "support"


def make_events(
    aspects: Sequence[Aspect], models: Models, templates: Templates, settings: ProjectSettings, findings: list[Finding]
) -> tuple[list[EventSet], Origins]:
    modules: dict[str, list[Module]] = {}
    for aspect in aspects:
        try:
            modules[aspect.address] = [_module(aspect, kind, models, templates, settings) for kind in KINDS]
        except BadInput as failure:
            findings += failure.findings
    generated = [module for three in modules.values() for module in three if module.source.path.startswith(GENERATED)]
    layer = Models([*generated, *_support(models)], models)
    translator = Translator(layer)
    sets = []
    for aspect in (aspect for aspect in aspects if aspect.address in modules):
        try:
            files = zip(KINDS, modules[aspect.address], strict=True)
            events = tuple(_event(aspect, kind, module, layer, translator, settings) for kind, module in files)
        except BadInput as failure:
            findings += (_blame(finding, aspect) for finding in failure.findings)
        else:
            sets.append(EventSet(aspect.address, aspect.type.full_name, events, aspect.place, aspect.about))
    return sets, Origins(layer, {rewrite_namespaces(name, settings): t for name, t in translator.types.items()})


def rewrite_namespaces(text: str, settings: ProjectSettings) -> str:
    """DataHub renames by replacing text in the .avsc, so docs and Java classes change too."""
    if not settings.namespace_rewrite:
        return text
    parts = text.split("com.linkedin.avro2pegasus.")
    return "com.linkedin.".join(part.replace("com.linkedin.", "com.linkedin.pegasus2avro.") for part in parts)


def _module(aspect: Aspect, kind: str, models: Models, templates: Templates, settings: ProjectSettings) -> Module:
    """The event as the models hold it, so that existing producers find their schema; or else a new one."""
    name = event_name(aspect, kind, settings.event_namespace).full_name
    if held := models.find(name):
        return held[1]
    path = expected_path(name)
    return parse(Source(f"{GENERATED}/{path}", path, templates.render(aspect, kind, settings.event_namespace)))


def _support(models: Models) -> Iterator[Module]:
    """The types that events need and the models do not define."""
    for file in sorted(_SUPPORT.glob("*.pdl")):
        if not models.find(file.stem) and not models.unparsed(file.stem):
            path = expected_path(file.stem)
            yield parse(Source(f"{BUILT_IN}/{path}", path, file.read_text("utf-8")))


def _event(
    aspect: Aspect, kind: str, module: Module, models: Models, translator: Translator, settings: ProjectSettings
) -> Event:
    if not models.is_sound(module):
        raise BadInput(*models.problems([module]))
    if not isinstance(module.top, Record):
        message = f"the {kind} of {aspect.address}, {module.source.path}, is not a record"
        raise BadInput(error("template", aspect.place, message, "Make it declare one record."))
    schema = translator.translate(module.top)
    try:
        parse_schema(schema, _write_hint=False)
    except (SchemaParseException, UnknownType, KeyError, TypeError, ValueError) as problem:
        message = f"Pegasus's translation of {aspect.address} is not valid Avro: {str(problem)[:300]}"
        raise BadInput(error("avro-invalid", aspect.place, message, "Change what the message names.")) from None
    name = rewrite_namespaces(module.top.full_name, settings)
    return Event(kind, name, rewrite_namespaces(schema_text(schema), settings), module)


def _blame(finding: Finding, aspect: Aspect) -> Finding:
    """A fault in generated text is shown there, with the aspect that it was made for."""
    if finding.place and finding.place.file.startswith(GENERATED):
        return replace(finding, message=f"{finding.message} (in an event of {aspect.address}, {aspect.place})")
    return finding
