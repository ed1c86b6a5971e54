"""The comparison passes additions, and fails on what would break a user."""

import pytest

from tests.compatibility.commands import read
from tests.compatibility.mcp import read_schema
from tests.compatibility.surface import Surface, breaks

HELP = """\
Usage: bicameral check [OPTIONS] ID [PATH]...

  Report drift.

Options:
  --base [REF]          The base.
  --format [text|json]  The format, which is
                        text by default.
  -y, --yes             Ask nothing.
"""
REPLY = {"passed": True, "decisions": [{"id": "d-1", "lines": [1, 2], "answer": None}]}
TEXT = {"type": "string"}
SCHEMA = {"properties": {"query": TEXT, "kind": {"enum": ["a", "b"]}}, "required": ["query"]}


def changes(record, old, new):
    before, after = Surface(), Surface()
    record(before, "it", old)
    record(after, "it", new)
    return [each.removeprefix("it: ") for each in breaks(before.entries, after.entries)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  -y,", "  --staged  New.\n  -y,", []),
        ("text|json", "text|json|markdown", []),
        (" ID ", " [NAME] ", []),
        ("-y, ", "", ["no longer takes -y"]),
        ("text|json", "text|sarif", ["--format no longer accepts json"]),
        ("[REF]", "REF", ["--base no longer accepts flag"]),
        ("--yes ", "--yes WHO ", ["-y no longer accepts flag", "--yes no longer accepts flag"]),
        ("by default.", "by default.  [required]", ["now needs --format"]),
        ("[PATH]...", "PATH...", ["now needs argument 2"]),
        ("[PATH]...", "[PATH]", ["no longer takes more of argument 2"]),
    ],
)
def test_a_changed_command(old, new, expected):
    assert changes(read, HELP, HELP.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        ({"id": "d-1", "lines": [1, 2], "answer": "Yes", "findings": []}, []),
        ({"id": "d-1", "lines": [1, 2]}, ["no longer gives decisions[].answer"]),
        ({"id": 1, "lines": [1, 2], "answer": None}, ["decisions[].id was string, and is number"]),
        ({"id": "d-1", "lines": [1, None], "answer": None}, ["decisions[].lines[] was number, and is null number"]),
    ],
)
def test_a_changed_reply(decision, expected):
    assert changes(Surface.gives, REPLY, REPLY | {"decisions": [decision]}) == expected


@pytest.mark.parametrize(
    ("properties", "required", "expected"),
    [
        ({"filter": {"type": "object", "properties": {"by": TEXT}, "required": ["by"]}}, [], []),
        ({"query": {"anyOf": [TEXT, {"type": "array"}]}}, ["query"], []),
        ({"limit": {"type": "integer"}}, ["query", "limit"], ["now needs limit"]),
        ({"query": {"type": "array"}}, ["query"], ["query no longer accepts string"]),
        ({"kind": {"enum": ["a"]}}, ["query"], ["kind no longer accepts b"]),
    ],
)
def test_a_changed_tool(properties, required, expected):
    schema = {"properties": SCHEMA["properties"] | properties, "required": required}
    assert changes(read_schema, SCHEMA, schema) == expected


def test_a_removed_command_and_a_changed_effect():
    frozen = {"why": {}, "check": {"does": {"exit status": 1}}}
    present = {"rule": {}, "check": {"does": {"exit status": 2}}}
    assert breaks(frozen, present) == ["why is gone", "check: exit status was 1, and is 2"]
