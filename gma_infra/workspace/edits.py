"""Sets a value in a YAML file by changing only the characters that must change, so that its comments stay."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from gma_infra.findings import BadInput, error
from gma_infra.project.document import Document, read_yaml


def with_value(file: str, text: str, path: Sequence[str], value: str) -> str:
    """Keys are matched in any letter case. Raises BadInput unless the result says exactly what was intended."""
    document = read_yaml(file, text, [])
    known: list[str] = []
    data = document.data
    for key in path:
        if written := [each for each in (data if isinstance(data, dict) else ()) if each.lower() == key.lower()]:
            known.append(written[-1])
            data = data[written[-1]]
        else:
            break
    full = [*known, *path[len(known) :]]
    try:
        edited = _edited(document, known, full[len(known) :], data, value)
        if read_yaml(file, edited, []).data == _set(document.data, full, value):
            return edited
    except (BadInput, KeyError):  # such as a mapping that an anchor shares
        pass
    message = f"{'.'.join(path[1:])} cannot be set here without changing something else"
    raise BadInput(error("edit", document.place(*known, key=True), message, "Write this entry out, without anchors."))


def _set(data: Any, path: Sequence[str], value: str) -> Any:
    data = data if isinstance(data, dict) else {}
    return data | {path[0]: _set(data.get(path[0]), path[1:], value)} if path else value


def _flow(path: Sequence[str], value: str) -> str:
    key = path[0] if re.fullmatch(r"[\w.]+", path[0]) else json.dumps(path[0])
    return f"{key}: {{{_flow(path[1:], value)}}}" if path[1:] else f"{key}: {value}"


def _edited(document: Document, known: list[str], missing: Sequence[str], data: Any, value: str) -> str:
    lines = list(document.lines)
    ending = "\r" if lines[0].endswith("\r") else ""
    row, column = document.marks[tuple(known)][0] if known else (-1, -2)
    if isinstance(data, dict) and data:
        child_row, child_column = document.marks[(*known, next(iter(data)))][0]
        between = "\n".join([*lines[max(row, 0) : child_row], lines[child_row][:child_column]])
        if "{" in re.sub(r"#.*", "", between):
            line = lines[child_row]
            lines[child_row] = f"{line[:child_column]}{_flow(missing, value)}, {line[child_column:]}"
        elif known:
            lines.insert(row + 1, " " * child_column + _flow(missing, value) + ending)
        else:
            lines[-1:] = [lines[-1] + ending] * bool(lines[-1])
            lines += [f"{missing[0]}:{ending}", f"  {_flow(missing[1:], value)}{ending}", ""]
    else:  # a value to replace, or a key with nothing under it yet
        key, gap, rest = re.split(r"(?<=:)(\s*(?:\{\s*\}|[^\s#,}]+)?)", lines[row][column:], maxsplit=1)
        start, tail = lines[row][:column] + key, rest if gap.strip() else gap + rest
        if not missing:
            lines[row] = f"{start} {value}{tail}"
        elif gap.strip():
            lines[row] = f"{start} {{{_flow(missing, value)}}}{tail}"
        else:
            lines.insert(row + 1, " " * (column + 2) + _flow(missing, value) + ending)
    return "\n".join(lines)
