"""Random Python functions, with `ast` as the judge."""

import ast
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fingerprints.memory import capture

ATOMS = st.sampled_from(["p", "q", "one", "two", "outside", "1", "2.5", "'a'", "b'a'", "None", "f'{p!r}'"])
EXPRESSION_SHAPES = [
    *(f"({{}} {operator} {{}})" for operator in ("+", "-", "*", "**", "|", "&", "and", "or", "<", "in", "is not")),
    *("(not {})", "(-{})", "({},)", "({}, {})", "[{}, {}]", "{{{}: {}}}", "({}).a", "({})[{}]", "({})[{}:]"),
    *("g({}, k={})", "g(*{})", "({} if {} else q)", "(lambda: {})", "[{} for each in {}]", "(await {})"),
]
EXPRESSIONS = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(EXPRESSION_SHAPES), inner, inner), max_leaves=5
)
STATEMENT_SHAPES = ["one = {}", "two += {}", "return {}", "g({})", "assert {}, {}", "one, two = {}", "raise {}"]
STATEMENTS = st.builds(str.format, st.sampled_from(STATEMENT_SHAPES), EXPRESSIONS, EXPRESSIONS)


@st.composite
def functions(draw):
    lines = ["async def f(p, q):", "    one = two = start()"]
    for statement in draw(st.lists(STATEMENTS, min_size=1, max_size=3)):
        header = draw(st.sampled_from(["", "if {}:", "while {}:", "for one in {}:"]))
        lines += [f"    {header.format(draw(EXPRESSIONS))}", f"        {statement}"] if header else [f"    {statement}"]
    return "\n".join(lines) + "\n"


def fingerprint(text):
    found = capture({"a.py": text})
    assert not found.broken
    return found.fingerprint


@settings(max_examples=200)
@given(functions())
def test_printing_the_tree_afresh_and_renaming_locals_is_silent(text):
    assert fingerprint(ast.unparse(ast.parse(text))) == fingerprint(text)
    assert fingerprint(re.sub(r"\b(one|each)\b", r"\1_renamed", text)) == fingerprint(text)


@settings(max_examples=200)
@given(functions(), st.data())
def test_dropping_parentheses_differs_exactly_when_the_tree_does(text, data):
    start = data.draw(st.sampled_from([index for index, character in enumerate(text) if character == "("]))
    end = next(end for end in range(start + 1, len(text)) if text.count("(", start, end) == text.count(")", start, end))
    edited = f"{text[:start]} {text[start + 1 : end - 1]} {text[end:]}"
    try:
        is_same = ast.dump(ast.parse(edited)) == ast.dump(ast.parse(text))
    except SyntaxError:
        return
    now = capture({"a.py": edited})
    assert (now.fingerprint == fingerprint(text) and not now.broken) == is_same
