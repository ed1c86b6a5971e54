from textwrap import dedent

from bicameral.ledger.sources.one_source import read_source
from tests.support import DATA

SAMPLES = DATA / "sources"


def read(text, name="source"):
    return read_source(dedent(text).lstrip("\n").encode(), name)


def sample(name):
    return read_source((SAMPLES / name).read_bytes(), name)


def texts(document, kind="decision"):
    return [statement.text for statement in document.statements if statement.kind == kind]


def turns(document):
    return [(turn.speaker, turn.place.timestamp, turn.text) for turn in document.passages if turn.speaker]


def adr(status="Accepted", decision="We will use Redis.", title="1. Cache", more=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Context\n\nIt is slow. {more}\n\n## Decision\n\n{decision}\n"
