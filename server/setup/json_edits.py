"""Editing JSON where it stands, so that its owner's layout, order and comments survive."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from bicameral.server.setup.piece import Unparsable

MAX_DEPTH = 100

Steps = Sequence[str | int]  # keys and positions, from the top

_GAP = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*)?")
_CLOSERS = {"{": "}", "[": "]"}


class _Node(NamedTuple):
    value: Any
    start: int
    end: int
    members: list["_Member"]


class _Member(NamedTuple):
    step: str | int
    start: int  # of its key, if it has one
    node: _Node
    comma: int | None


def read(text: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed, as they are in VS Code's files."""
    value: dict[str, Any] = _document(text).value if text.strip() else {}
    return value


def require_strict(text: str) -> None:
    """For a host that allows neither, and so would ignore the file with whatever we added to it."""
    read(text)
    try:
        json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        raise _invalid(text, error.pos, "this file can hold no comment or trailing comma") from None


def put(text: str, steps: Steps, value: Any) -> str:
    """Set a value, making whatever leads to it. The position past a list's end appends to it."""
    text = text if text.strip() else "{}\n"
    node = _document(text)
    for depth, step in enumerate(steps):
        if not isinstance(node.value, dict if isinstance(step, str) else list):
            kind = "an object" if isinstance(step, str) else "a list"
            raise Unparsable(f"`{steps[depth - 1]}` must be {kind}", _line(text, node.start))
        if (member := _member(node, step)) is None:
            for inner in reversed(steps[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _insert(text, node, step, value)
        node = member.node
    return text[: node.start] + _written(text, value, _margin(text, node.start)) + text[node.end :]


def delete(text: str, steps: Steps) -> str:
    parent = _document(text)
    for step in steps[:-1]:
        parent = _existing(parent, step).node
    member = _existing(parent, steps[-1])
    position = parent.members.index(member)
    start = len(text[: member.start].rstrip())
    comma = member.comma
    if comma is None and position:
        comma = parent.members[position - 1].comma
    cuts = [(start, member.node.end), *([] if comma is None else [(comma, comma + 1)])]
    # What follows on this line must not slide into a comment on the line above.
    gap = text[parent.members[position - 1].node.end if position else parent.start : start]
    if "//" in gap.rpartition("\n")[2] and not re.match(r",?\s*?\n", text[member.node.end :]):
        cuts[0] = (member.start, member.node.end)
    inside_end = parent.end - 1
    for cut_start, cut_end in sorted(cuts, reverse=True):
        text, inside_end = text[:cut_start] + text[cut_end:], inside_end - (cut_end - cut_start)
    is_blank = not text[parent.start + 1 : inside_end].strip()
    return text[: parent.start + 1] + text[inside_end:] if is_blank else text


def _insert(text: str, parent: _Node, step: str | int, value: Any) -> str:
    key = f"{json.dumps(step)}: " if isinstance(step, str) else ""
    if not parent.members:
        outer = _margin(text, parent.start)
        margin, end = outer + _indent(text), parent.end - 1
        comments = text[parent.start + 1 : end].rstrip()
        return (
            f"{text[: parent.start + 1]}{comments}\n{margin}{key}{_written(text, value, margin)}\n{outer}{text[end:]}"
        )
    last = parent.members[-1]
    after = last.node.end if last.comma is None else last.comma + 1
    before, trailing = (text[:after] + ",", "") if last.comma is None else (text[:after], ",")
    if "\n" not in text[parent.start : last.start]:
        return f"{before} {key}{json.dumps(value)}{trailing}{text[after:]}"
    margin, line_end = _margin(text, last.start), _skip(_REST_OF_LINE, text, after)
    return f"{before}{text[after:line_end]}\n{margin}{key}{_written(text, value, margin)}{trailing}{text[line_end:]}"


def _written(text: str, value: Any, margin: str) -> str:
    return json.dumps(value, indent=_indent(text)).replace("\n", f"\n{margin}")


def _indent(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _member(node: _Node, step: str | int) -> _Member | None:
    """Of two with one key, the later counts."""
    return next((member for member in reversed(node.members) if member.step == step), None)


def _existing(node: _Node, step: str | int) -> _Member:
    member = _member(node, step)
    assert member, step
    return member


def _document(text: str) -> _Node:
    node = _parse(text, _skip(_GAP, text, 0), 0)
    if (end := _skip(_GAP, text, node.end)) < len(text):
        raise _invalid(text, end, "more follows the closing bracket")
    if not isinstance(node.value, dict):
        raise Unparsable("it must hold a JSON object", _line(text, node.start))
    return node


def _parse(text: str, start: int, depth: int) -> _Node:
    if depth > MAX_DEPTH:
        raise Unparsable(f"it nests more than {MAX_DEPTH} levels deep", _line(text, start))
    if (closer := _CLOSERS.get(text[start : start + 1])) is None:
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except ValueError:
            raise _invalid(text, start, "expected a value") from None
        return _Node(value, start, end, [])
    members: list[_Member] = []
    position = _skip(_GAP, text, start + 1)
    while not text.startswith(closer, position):
        if members and members[-1].comma is None:
            raise _invalid(text, position, f"expected a comma or {closer}")
        step, value_start = _key(text, position) if closer == "}" else (len(members), position)
        node = _parse(text, value_start, depth + 1)
        after = _skip(_GAP, text, node.end)
        members.append(_Member(step, position, node, after if text.startswith(",", after) else None))
        position = after if members[-1].comma is None else _skip(_GAP, text, after + 1)
    values = {member.step: member.node.value for member in members}
    return _Node(values if closer == "}" else list(values.values()), start, position + 1, members)


def _key(text: str, position: int) -> tuple[str | int, int]:
    """With where its value starts."""
    if not text.startswith('"', position):
        raise _invalid(text, position, "expected a key in double quotes")
    key = _parse(text, position, 0)
    if not text.startswith(":", colon := _skip(_GAP, text, key.end)):
        raise _invalid(text, colon, "expected a colon")
    return key.value, _skip(_GAP, text, colon + 1)


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _invalid(text: str, position: int, cause: str) -> Unparsable:
    return Unparsable(f"it is not valid JSON ({cause})", _line(text, position))


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
