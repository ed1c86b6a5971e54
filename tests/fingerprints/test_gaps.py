"""Valid code that a grammar rejects. The samples are invented; « and » mark the part that it can't read."""

import re

import pytest

from bicameral.locator.languages.engine.code_file import CodeFile
from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import changes, same_code

FILES = {
    "py": "def above():\n    return 1\n%s\ndef below():\n    return 2\n",
    "ts": "function above() {}\n\n%s\nfunction below() {}\n",
    "tsx": "function above() {}\n\n%s\nfunction below() {}\n",
    "go": "package p\nfunc above() {}\n%s\nfunc below() {}\n",
    "rs": "fn above() {}\n\n%s\nfn below() {}\n",
    "java": "class A {\nvoid above() {}\n%s\nvoid below() {}\n}\n",
    "cs": "class A {\nvoid above() {}\n%s\nvoid below() {}\n}\n",
}
REJECTED = [
    ("py", "def f[«Row = dict»](rows):\n    return rows[:25]"),
    ("py", "class f[«T: int = bool, *Ts = *tuple[int], **P = [int]»]:\n    size = 1"),
    ("py", "def f(x):\n    if x:\n        y = («x.\n    b»)\n    return y"),
    ("py", "def f(x):\n    return {«**d for d in x if f'{d['a  b']}'»}"),
    ("ts", "function f(db) {\n  return «db.raw<{ id: string }[]>`age > 45 ${db.n}`»;\n}"),
    ("ts", "const f = «styled.div<{\n  wide: boolean\n}>`color: red`»;"),
    ("ts", 'function f() {\n  let rows: Map<{ id: string }[], «import("a").B[]»>;\n}'),
    ("ts", 'function f() {\n  let rows: Map<\n    A extends\n      B ? C : D, «import("a").B[]»>;\n}'),
    ("rs", "fn f() {\n    let x = «become g(compare!(a, b, <))»;\n}"),
    ("tsx", "async function f(y) {\n  for («await using x of y») { go(<b>it's :) {x}</b>, /[(]/); }\n}"),
    ("go", 'func f() T {\n\treturn T{A: «new(16)», B: new("a b")}\n}'),
    ("go", "func (s S) f«[T any]»(x T) T {\n\treturn x\n}"),
    ("rs", "«pub safe» fn f<'a>(x: &'a u8) -> char { '(' }"),
    ("rs", "fn f<«T: [const] Add»>(x: T) -> u8 {\n    1\n}"),
    ("java", "int f(P p) {\n  if («p instanceof P.Card(int cents)») return cents / 40;\n  return 0;\n}"),
    ("java", "int f(P p) {\n  return switch (p) {\n    «case A _, B _» -> 2;\n    default -> 3;\n  };\n}"),
    ("cs", 'int f(int x) {\n  return «x |> Twice($"{x:N} {"("}")»;\n}'),
]


def captured(suffix, code):
    path, text = f"a.{suffix}", FILES[suffix] % re.sub("[«»]", "", code)
    named = [symbol.name for symbol in CodeFile(path, text).symbols if symbol.own_name == "f"]
    return capture({path: text}, name=named[0]) if named else None


@pytest.mark.parametrize(("suffix", "code"), REJECTED)
def test_the_symbol_and_its_neighbours_are_whole(suffix, code):
    found, height = captured(suffix, code), code.count("\n")
    assert found.code.gaps and not found.broken
    assert found.exact_text == re.sub("[«»]", "", code)
    starts = {symbol.own_name: symbol.start_line for symbol in found.code.symbols}
    assert (starts["above"] < 3, starts["f"], starts["below"]) == (True, 3, 4 + height)


@pytest.mark.parametrize(("suffix", "code"), REJECTED)
def test_no_edit_of_a_token_is_missed(suffix, code):
    stored = captured(suffix, code).to_json()
    for token in re.compile(r"\w+|  (?=b'\])|\S").finditer(code, code.index("«") + 1, code.index("»")):
        for new in ("", "z9", "-"):
            edited = code[: token.start()] + new + code[token.end() :]
            now = captured(suffix, edited)
            assert now is None or now.broken or changes(stored, now), edited


@pytest.mark.parametrize(("suffix", "code"), REJECTED)
def test_layout_and_comments_are_harmless(suffix, code):
    comment = "  # why\n" if suffix == "py" else " /* why */ "
    now = captured(suffix, code.replace("»", comment))
    assert same_code(captured(suffix, code).to_json(), now) and not now.broken


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        ("py", "def f[T = int](a):\n    return g(a"),
        ("py", "def f[T = int](a):\n    return 'a"),
        ("py", "def f[T = int](a):"),
        ("py", "def f(a)\n    return a"),
        *(("py", f"def f(a):\n    return a {sign}") for sign in ("<", ">", ">=", ">>")),
        ("py", "def f(a):\n    b = a >\n    return b"),
        ("py", "def f(a):\n    return 0 < a <"),
        ("ts", "function f(a) {\n  return a >;\n}"),
        ("ts", "function f(a) {\n  const b: Set<Set<A>> = a\n  return b >\n}"),
        ("rs", "fn f(a: u8) -> bool {\n    a >\n}"),
        ("java", "boolean f(int a) {\n  return a >=;\n}"),
        ("py", "def f(a):\n<<<<<<< ours\n    return 1\n=======\n    return 2\n>>>>>>> theirs"),
        ("ts", "function f() {\n<<<<<<< ours\n  a()\n=======\n  b()\n>>>>>>> theirs\n}"),
        ("ts", "function f() {\n  return `a;\n}"),
        ("ts", "function f() {\n  const a = ;\n}"),
        ("tsx", "function f() {\n  return <a>R&D;\n}"),
        ("go", "func f() *int {\n\treturn new(16 +)\n}"),
        ("go", "func f() *int {\n\treturn new(16)"),
        ("rs", "fn f() -> u8"),
        ("java", "int f()"),
        ("java", "void f() {\n  int a = 1\n  int b = 2;\n}"),
        ("cs", "void f() {\n  g(a.);\n}"),
    ],
)
def test_unfinished_code_is_still_broken(suffix, code):
    found = captured(suffix, code)
    assert found is None or found.broken
    assert CodeFile(f"a.{suffix}", FILES[suffix] % code).has_errors or found.broken


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f[T = Sizes.BIG](): pass\nclass Sizes:\n    BIG = 5\n"),
        ("a.ts", "function f(db) { return db.raw<{ a: B }[]>`${MOST}`; }\nconst MOST = 5;\n"),
        ("a.ts", "function f() { return SQL; }\nconst SQL = db.raw<{ a: B }[]>`limit 5`;\n"),
        ("a.go", "package p\nfunc f() *int { return most }\nvar most = new(5)\n"),
        ("a.go", "package p\nfunc f() *int { return most }\nvar (\n\tleast = new(1)\n\tmost = new(2 + 5)\n)\n"),
        ("a.rs", "fn f() -> u8 { MOST }\nconst MOST: u8 = become 5;\n"),
    ],
)
def test_a_constant_in_or_behind_a_gap_is_watched(path, text):
    before, now = capture({path: text}), capture({path: text.replace("5", "6")})
    assert before.code.gaps and not before.broken and not now.broken
    [change] = changes(before.to_json(), now)
    assert " changed" in change.phrase and "6" in change.phrase


def test_a_statement_with_a_gap_that_leaves_its_block_is_a_change():
    code = "def f(a):\n    if a:\n        g()\n        lazy import json"
    assert changes(captured("py", code).to_json(), captured("py", code.replace("    lazy", "lazy")))


def test_a_go_file_need_not_end_with_a_line_feed():
    found = capture({"a.go": "package p\ntype Note struct{ Reason string }"})
    assert (found.broken, found.code.gaps, found.end_line) == (False, (), 2)


def test_a_call_that_a_mask_hides_is_one_that_could_not_be_followed():
    found = capture({"a.ts": "function f(db) { return db.raw<{ a: B }[]>`${most()}`; }\nfunction most() {}\n"})
    assert "most" in [found.spelling_of(call) for call in found.calls]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f[T = int]():\n    return 1\n\ndef g():\n    h(1)\n    return 2\n\ndef h(a): pass\n"),
        ("a.go", "package p\n\nfunc f() *int {\n\treturn new(1)\n}\n\nfunc g() {\n\th(1)\n}\n"),
    ],
)
def test_an_open_bracket_in_another_function_leaves_a_gap_as_it_was(path, text):
    now = capture({path: text.replace("h(1)", "h(1")})
    assert now.code.has_errors and not now.broken
    assert now.fingerprint == capture({path: text}).fingerprint
