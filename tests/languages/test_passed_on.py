"""Places where code passes a function on or reads a property. In each case, the helper's 41 must count."""

import pytest

from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import same_code, stored_of

AROUND = {
    "a.rs": ("fn g() -> u8 { 41 }\nfn f(s: S) -> F { %s }", "f"),
    "A.cs": ("class A { D G { get { return D(41); } } void f(R r) { %s } }", "A.f"),
}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("a.rs", "g"),
        ("a.rs", "return g;"),
        ("a.rs", "s.handler = g;"),
        ("a.rs", "let h = if s.ok { g } else { other }; h()"),
        ("A.cs", "for (; G;) h();"),
        ("A.cs", "using (G) h();"),
        ("A.cs", "try {} catch (E) when (G) {}"),
        ("A.cs", "h(r with { X = G });"),
        ("A.cs", "D[] all = [G];"),
        ("A.cs", "h(from x in G select x);"),
        ("A.cs", "h(from x in r let y = G select y);"),
    ],
)
def test_it_is_a_helper(path, body):
    around, symbol = AROUND[path]
    verified = stored_of(capture({path: around % body}, name=symbol))
    assert same_code(verified, capture({path: "\n" + around % body}, name=symbol))
    assert not same_code(verified, capture({path: around.replace("41", "42") % body}, name=symbol))


def test_the_member_that_a_copy_sets_is_no_helper():
    around, symbol = AROUND["A.cs"]
    assert not stored_of(capture({"A.cs": around % "h(r with { G = 1 });"}, name=symbol)).get("helpers")
