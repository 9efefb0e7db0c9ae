"""Doc comments, cleaned the way Pegasus cleans them."""

import re

_BLANKS = " \t\r\f\v\x1c\x1d\x1e\x1f"
_MARGIN = re.compile(r"^[ \t\r\f\v]*\* ?", re.MULTILINE)
_ENTITY = re.compile(r"&(?:([A-Za-z0-9]{1,10})|#([0-9]{1,7})|#[xX]([0-9A-Fa-f]{1,6}));")


def clean(text: str) -> str:
    """One pass over what stands between `/**` and `*/`."""
    lines = text.rstrip("\n").split("\n")
    if not lines[0].strip(_BLANKS):
        del lines[0]
    if lines and not lines[-1].strip(_BLANKS):
        del lines[-1]
    text = "\n".join(lines)
    if "*" in text:
        text = _MARGIN.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return text if text.strip(_BLANKS + "\n") else ""


def _character(entity: re.Match[str]) -> str:
    from html.entities import name2codepoint  # HTML 4, as in Pegasus; few docs need it

    name, decimal, hexadecimal = entity.groups()
    code = name2codepoint.get(name) if name else int(decimal) if decimal else int(hexadecimal, 16)
    return entity[0] if code is None or code > 0x10FFFF else chr(code)
