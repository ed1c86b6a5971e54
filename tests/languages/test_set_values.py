"""Values that constructors and blocks set: older verdicts on them hold, and harmless edits to them are silent."""

import pytest

from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import same_code, stored_of

JAVA = "class A { static int K = 1, L = 2; %s int f() { return K + L; } }"
GO = "package a\nvar k, l = 1, 2\nfunc init() { %s }\nfunc f() int { return k + l }\n"
JS = "let K = [], L = 2\n%s\nfunction f() { g(K, L) }"


def captured(path, text):
    return capture({path: text}, name="f" if path.endswith((".go", ".js")) else "O.A.f" if " O " in text else "A.f")


@pytest.mark.parametrize(
    ("path", "text", "unseen"),
    [
        ("A.cs", "class O { static int k = 41; class A { %s int f() => k; } }", "A() => k = 7;"),
        ("A.cs", "using static L; class L { static int k = 41; } class A { %s int f() => k; }", "A() => k = 7;"),
        ("A.cs", "class Mode { const int Max = 41; } record A(%s) { int f() => Mode.Max; }", "Mode Mode = null"),
        ("A.cs", "enum Mode { Slow = 41 } class A : Lib { %s int f() => Mode.Slow; }", "A() { Mode = Mode.Slow; }"),
        ("A.java", "class O { int k = 41, most; class A { %s int f() { return k; } } }", "A() { k = most; }"),
        ("A.java", "import static lib41.L.k; class A { %s int f() { return k; } }", "A() { k = most; }"),
        ("A.java", JAVA % "static { %s if (c) { n = 3; L = 41; } K = n; }", "int n;"),
        ("a.go", GO % "%s n, l = g(41); k = n", "var n int;"),
        ("a.js", JS % "if (c) { L = 41; %s }", "while (more()) K.push(1)"),
    ],
)
def test_an_older_verdict_holds_and_watches_what_its_rules_saw(path, text, unseen):
    verified = stored_of(captured(path, text % "")) | {"rules": 3}
    assert same_code(verified, captured(path, text % unseen))
    assert not same_code(verified, captured(path, text.replace("41", "42") % unseen))


def test_an_older_verdict_sees_assignments_change_places():
    verified = stored_of(captured("a.go", GO % "k = 3; k = 4")) | {"rules": 3}
    assert not same_code(verified, captured("a.go", GO % "k = 4; k = 3"))


def test_an_older_verdict_holds_if_its_rules_took_locals_for_outside_names():
    top = "import path from 'path'; const base = 1, n = base + 4, most = 41\n"
    function = "function f() { const path = 1, n = 2; return path + n + most } // f\n"
    misread = stored_of(captured("a.js", top + "function f() { return path + n + most }"))
    verified = stored_of(captured("a.js", top + function))
    verified |= {"rules": 3, "constants": misread["constants"], "imports": misread["imports"]}
    assert same_code(verified, captured("a.js", top + function))
    assert not same_code(verified, captured("a.js", top.replace("41", "42") + function))
    assert not same_code(verified, captured("a.js", top.replace(", most = 41", "") + function))


BLOCKS = [
    ("A.java", JAVA % "static { int one = 41; Map two = m(); two.put(one, other); K = frozen(two); }"),
    ("A.java", JAVA % "{ int one = 41, two = 2; K = one - two + other; }"),
    ("A.cs", "class A { static int K; static A() { int one = 41, two = 2; K = one - two + other; } int f() => K; }"),
    ("a.go", GO % "one := 41; two := 2; k = one - two + other"),
    ("a.go", GO % "for one, two := range g(41) { k[one] = two + other }"),
    ("a.js", JS % "for (let one = 0; one < 41; one++) { const two = one * 2; K.push(two + other) }"),
    ("a.js", JS % "for (const [one, two] of g(41)) K.push(one - two + other)"),
]


@pytest.mark.parametrize(("path", "text"), BLOCKS)
def test_the_variables_of_a_block_may_be_renamed(path, text):
    verified, renamed = stored_of(captured(path, text)), text.replace("one", "first").replace("two", "second")
    assert same_code(verified, captured(path, text.replace("two", "second")))
    assert same_code(verified, captured(path, renamed))
    assert not same_code(verified, captured(path, renamed.replace("41", "42")))


@pytest.mark.parametrize(("path", "text"), BLOCKS)
def test_no_real_edit_passes_for_a_rename(path, text):
    verified = stored_of(captured(path, text))
    swapped = (
        text.replace("one", "second", 1).replace("two", "first", 1).replace("one", "first").replace("two", "second")
    )
    for edited in (swapped, text.replace("two", "other"), text.replace("other", "third"), text.replace("two", "z", 1)):
        assert not same_code(verified, captured(path, edited)), edited


def test_another_variable_of_the_block_is_no_new_name():
    verified = stored_of(captured("a.go", GO % "if c { one := 1; two := 2; g(two); k = one }"))
    assert not same_code(verified, captured("a.go", GO % "if c { two := 2; g(two); k = two }"))


@pytest.mark.parametrize(
    ("path", "text", "before", "after"),
    [
        ("a.js", JS % "while (more()) K.push(1)", "push(1)", "push(1);"),
        ("a.js", JS % "if (c) L = 5", "= 5", "= 5;"),
        ("A.cs", "class A { int k; A(int n = 41) { k = n; } int f() => k; }", "= n", "= (n)"),
    ],
)
def test_punctuation_around_a_value_is_harmless(path, text, before, after):
    assert same_code(stored_of(captured(path, text)), captured(path, text.replace(before, after)))


@pytest.mark.parametrize("name", ["[Symbol /* a */ .toStringTag]", "[\nSymbol.toStringTag\n]"])
def test_a_computed_name_is_the_same_in_any_layout(name):
    text, symbol = "class A { get %s() { return 1 } }", "A.[Symbol.toStringTag]"
    verified = stored_of(capture({"a.js": text % "[Symbol.toStringTag]"}, name=symbol))
    assert same_code(verified, capture({"a.js": text % name}, name=symbol))
    assert not same_code(verified, capture({"a.js": text % "[Symbol.species]"}, name="A.[Symbol.species]"))


@pytest.mark.parametrize(
    ("texts", "symbol"),
    [
        ({"a.ts": "function f(s: l%s.S) { g(N.M.K) } namespace N.%sM { export const K = 41 }"}, "f"),
        ({"A.java": "import p.q.L; class A { int f() { return L.K; } }", "L.java": "package p.%sq; class L {}"}, "A.f"),
    ],
)
def test_a_comment_inside_a_dotted_name_is_harmless(texts, symbol):
    plain, commented = ({path: text.replace("%s", gap) for path, text in texts.items()} for gap in ("", "/* a */"))
    assert same_code(stored_of(capture(plain, name=symbol)), capture(commented, name=symbol))
