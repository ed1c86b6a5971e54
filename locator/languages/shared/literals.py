"""One spelling for each number and string. Whatever isn't understood stays as it was written."""

import re

_INTEGER = re.compile(r"(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)([uil]\w*)?")
_FLOAT = re.compile(r"(\d*)\.?(\d*)(?:e([-+]?\d{1,9}))?([a-z]\w*)?")
_ESCAPE = re.compile(r"\\(u\{[\da-fA-F]{1,6}\}|u[\da-fA-F]{4}|x[\da-fA-F]{2}(?![\da-fA-F])|.)", re.DOTALL)
_SIMPLE_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "'": "'"}
_MAX_NUMBER_LENGTH = 400


def number(text: str) -> str:
    """`1_000` is `0x3E8`, and `1.50` is `15e-1`, but `1` is not `1.0`. A suffix counts, its case doesn't."""
    text = text.lower().replace("_", "")
    if len(text) > _MAX_NUMBER_LENGTH:
        return text
    if match := _INTEGER.fullmatch(text):
        digits, suffix = match.groups("")
        return f"{int(digits, 10 if digits.isdigit() else 0)}{suffix}"
    if not text.startswith("0x") and (match := _FLOAT.fullmatch(text)):
        whole, fraction, exponent, suffix = match.groups("")
        digits = (whole + fraction).rstrip("0")
        power = int(exponent or 0) + len(whole) - len(digits) if digits else 0
        return f"{digits.lstrip('0') or 0}e{power}{suffix}"
    return text


def number_with_octals(text: str) -> str:
    """For languages in which a leading zero means base eight."""
    return number("0o" + text[1:] if re.fullmatch(r"0[0-7_]+[lL]?", text) else text)


def real_number(text: str) -> str:
    """Of Java and C#, in which `1d` is `1.0`."""
    text = text.lower().replace("_", "")
    digits, suffix = (text[:-1], text[-1].strip("d")) if text[-1] in "fd" else (text, "")
    return number(digits + "." if digits.isdigit() else digits) + suffix


def escaped_string(content: str) -> str:
    """The value of a string's content, with each backslash in it still doubled."""
    return _ESCAPE.sub(_character, content) if "\\" in content else content


def raw_string(content: str) -> str:
    """Like `escaped_string`, for content in which a backslash is only a backslash."""
    return content.replace("\\", "\\\\")


def _character(escape: re.Match[str]) -> str:
    body = escape[1]
    if len(body) == 1:
        return _SIMPLE_ESCAPES.get(body, escape[0])
    point = int(body[1:].strip("{}"), 16)
    is_byte = body[0] == "x" and point > 0x7F
    if is_byte or point == 0 or 0xD800 <= point <= 0xDFFF or point > 0x10FFFF:
        return escape[0].lower()
    return raw_string(chr(point))
