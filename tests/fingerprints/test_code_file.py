import importlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.locator.fingerprint.capture import capture_lines, capture_symbol
from bicameral.locator.languages import language_for, suffixes_of
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Span
from tests.fingerprints.memory import MemoryFiles, capture
from tests.fingerprints.verdicts import changes, same_code

PYTHON = """\
LIMIT = 5

@decorated
class Café:
    size: int = 1

    def open(self):
        def inner():
            return LIMIT
        return inner
        # left over

def last(a):
    return a + 1
"""

TYPESCRIPT = """\
export const LIMIT = 5, f = async () => 1 // why
export default function () {}
function buildRouting() {
  const local = 1
  const handler = useCallback(() => local)
  function routeHandler() {}
  return { find() {} }
}
class A extends B {
  static N = 1
  constructor() { this.run = () => 1 }
  @Get()
  list(): void {}
}
const api = { users: { get: function named() {} } }
Reply.prototype.send = function () {}
module.exports.parse = x => x
interface Shape { area(): number }
enum E { A = 1 }
namespace N { export function g() {} }
"""


def outline(path, text):
    return [(symbol.name, symbol.kind, symbol.start_line, symbol.end_line) for symbol in CodeFile(path, text).symbols]


def test_python_symbols():
    assert outline("a.py", PYTHON) == [
        ("LIMIT", "constant", 1, 1),
        ("Café", "class", 3, 10),
        ("Café.size", "constant", 5, 5),
        ("Café.open", "method", 7, 10),
        ("Café.open.inner", "function", 8, 9),
        ("last", "function", 13, 14),
    ]
    assert CodeFile("a.py", PYTHON).symbols[1].name_span == Span(4, 6, 4, 10)


def test_typescript_symbols():
    assert outline("a.ts", TYPESCRIPT) == [
        ("LIMIT", "constant", 1, 1),
        ("f", "function", 1, 1),
        ("default", "function", 2, 2),
        ("buildRouting", "function", 3, 8),
        ("buildRouting.handler", "function", 5, 5),
        ("buildRouting.routeHandler", "function", 6, 6),
        ("buildRouting.find", "method", 7, 7),
        ("A", "class", 9, 14),
        ("A.N", "constant", 10, 10),
        ("A.constructor", "method", 11, 11),
        ("A.run", "method", 11, 11),
        ("A.list", "method", 12, 13),
        ("api", "constant", 15, 15),
        ("api.users.get", "method", 15, 15),
        ("Reply.send", "method", 16, 16),
        ("parse", "function", 17, 17),
        ("Shape", "class", 18, 18),
        ("Shape.area", "method", 18, 18),
        ("E", "class", 19, 19),
        ("E.A", "constant", 19, 19),
        ("N.g", "function", 20, 20),
    ]


def test_loading_a_grammar_leaves_the_module_of_the_same_name_alone():
    assert CodeFile("a.json", "{}").tree
    assert importlib.import_module("json").dumps({}) == "{}"


def test_plain_text_has_no_language_and_no_symbols():
    code = CodeFile("notes.py/README", "def f(): pass\n")
    assert (code.language, code.tree, code.symbols, code.has_errors, code.comment_at(1)) == (
        None,
        None,
        (),
        False,
        None,
    )
    assert ".jsx" in suffixes_of(language_for("A.TS").family)


@pytest.mark.parametrize(
    ("path", "text", "line", "expected"),
    [
        ("a.py", "x = 1\n# We chose\n#   five.\ny = 5  # own\n", 3, ("We chose five.", 2, 3)),
        ("a.py", "# above\ny = 5  # own\n", 2, ("own", 2, 2)),
        ("a.py", "y = '# text'\n", 1, None),
        ("a.ts", "/**\n * We chose\n\n * five. */\nlet y\n", 3, ("We chose five.", 1, 4)),
        ("a.ts", "let y\n", 9, None),
    ],
)
def test_comments(path, text, line, expected):
    assert CodeFile(path, text).comment_at(line) == expected


@settings(max_examples=150)
@given(st.sampled_from([("a.py", PYTHON), ("a.ts", TYPESCRIPT)]), st.data())
def test_any_edit_reads_the_same_incrementally_and_is_explained(sample, data):
    path, text = sample
    old = CodeFile(path, text)
    symbols = old.symbols
    start = data.draw(st.integers(0, len(text)))
    typed = data.draw(st.text("ab1é😀 \n(){}[]'\"`=:,.#/@\\<>", max_size=4))
    new_text = text[:start] + typed + text[start + data.draw(st.integers(0, 12)) :]
    edited, fresh = old.edited(new_text), CodeFile(path, new_text)
    assert (edited is None) == bool(fresh.has_errors or fresh.gaps)
    new = edited or fresh
    assert (new.symbols, new.errors, str(new.root)) == (fresh.symbols, fresh.errors, str(fresh.root))
    assert old.symbols == symbols and str(old.root) == str(CodeFile(path, text).root)

    files = MemoryFiles({})
    pairs = [(capture_lines(files, old, 3, 8), capture_lines(files, new, 3, 8))]
    for symbol in symbols:
        pairs += [
            (capture_symbol(files, old, symbol), capture_symbol(files, new, s)) for s in new.symbols_named(symbol.name)
        ]
    for before, after in pairs:
        assert same_code(after.to_json(), after)
        assert bool(changes(before.to_json(), after)) != same_code(before.to_json(), after)


def test_a_released_tree_comes_back_when_needed():
    files = MemoryFiles({"a.py": PYTHON})
    code = files.code("a.py")
    symbol = code.symbols_named("Café.open")[0]
    code.release_tree()
    assert capture_symbol(files, code, symbol).fingerprint == capture({"a.py": PYTHON}, name="Café.open").fingerprint


@pytest.mark.parametrize("slip", ["foo(1,", "x =", "if x", "'abc", "x = [", "  y = 1"])
def test_a_slip_breaks_its_own_function_only(slip):
    text = "def a():\n    return 1\n\ndef b():\n    g()\n    h()\n    return 2\n\ndef c():\n    return 3\n"
    texts = {"a.py": text.replace("    h()\n", f"    {slip}\n    h()\n")}
    assert capture(texts, name="b").broken
    for name in "ac":
        now = capture(texts, name=name)
        assert not now.broken and now.fingerprint == capture({"a.py": text}, name=name).fingerprint


@pytest.mark.parametrize(
    ("path", "template", "opener", "closer"),
    [
        ("a.py", "def f():\n    return BODY\n", "[", "]"),
        ("a.py", "def f():\n    return BODY\n", "(", ")"),
        ("a.py", "def f():\n    return BODY\n", "", " + 1"),
        ("a.py", "def f():\n    return BODY\n", "lambda: ", ""),
        ("a.py", "def f():\n    return BODY\n", "", ".a()"),
        ("a.ts", "function f() { return BODY }\n", "({a: ", "})"),
        ("a.ts", "function f() { return BODY }\n", "g(() => ", ")"),
        ("a.ts", "function f() { BODY }\n", "if (a) b; else ", ""),
        ("a.tsx", "function f() { return BODY }\n", "<a>", "</a>"),
    ],
)
def test_very_deep_nesting_neither_crashes_nor_hides_a_change(path, template, opener, closer):
    old, new = (capture({path: template.replace("BODY", opener * 1500 + core + closer * 1500)}) for core in "xy")
    assert [change.phrase for change in changes(old.to_json(), new)] == ["`x` changed to `y`"]


def test_a_file_is_not_parsed_again_to_tell_that_it_is_sound():
    parses = []
    code = CodeFile("pay.py", "LIMIT = 5\n", parses.append)
    for _ in range(2):
        assert not (code.has_errors or code.gaps)
        code.release_tree()
    assert parses == [code]
