"""Where each language finds what a region reads. In each case, the value written as 41 must count."""

import pytest

from bicameral.locator.fingerprint.capture import capture_lines
from tests.fingerprints.memory import MemoryFiles, capture
from tests.fingerprints.verdicts import same_code

GO = "package p\n%s\nfunc f() { g(%s) }\n"
JAVA = "package p; %s class A { %s void f() { g(%s); } }"
CSHARP = "%s namespace P; class A { %s void f() { g(%s); } }"
CASES = {
    "java: set by the constructor": {"A.java": "class A { A() { this.k = 41; } int k; int f() { return k; } }"},
    "java: injected": {"A.java": 'class A { @Value("${k:41}") int k; int f() { return k; } }'},
    "c#: set by the constructor": {"A.cs": "class A { readonly int k; A() { k = 41; } int f() => k; }"},
    "java: set by a constructor that takes its type": {
        "A.java": JAVA % ("", "Span k; A(Span other) { Span n = Span.of(1); this.k = Span.of(41); }", "k")
    },
    "java: injected into the constructor": {
        "A.java": JAVA % ("", 'int k; A(@Value("${k:41}") int k) { this.k = k; }', "k")
    },
    "java: set by a block": {"A.java": JAVA % ("", "Map k = m(); { k.put(1, 41); }", "k")},
    "java: set by a block above it": {"A.java": JAVA % ("", "static { A.K = 41; } static int K;", "K")},
    "java: built in a static block's variable": {
        "A.java": JAVA % ("", "static Map K; static { int n = 41; Map m = m(); m.put(1, n); K = frozen(m); }", "K")
    },
    "c#: set by a constructor that takes its type": {
        "A.cs": CSHARP % ("", "Span k; A(Span other) { k = Span.Of(41); }", "k")
    },
    "c#: set to a constant": {"A.cs": CSHARP % ("", "const int Most = 41; int k; A() { k = Most; }", "k")},
    "c#: set by an arrow": {"A.cs": CSHARP % ("", "int k; A() => k = 41;", "k")},
    "c#: a parameter's default": {"A.cs": CSHARP % ("", "int k; A(int n = 41) { k = n; }", "k")},
    "c#: a primary constructor's default": {"A.cs": "class A(int n = 41) { int k = n; int f() => k; }"},
    "c#: set by a static constructor above it": {
        "A.cs": CSHARP % ("", "static A() { var m = M(); m.Add(41); A.K = m; } static Map K;", "K")
    },
    "go: through a variable of init": {"a.go": GO % ("var k int\nfunc init() { n := 41; k = n }", "k")},
    "go: chosen in init": {"a.go": GO % ("var k int\nfunc init() { if cores() > 41 { k = 2 } }", "k")},
    "go: by a case in init": {"a.go": GO % ("var k int\nfunc init() { switch cores() { case 41: k = 2 } }", "k")},
    "go: filled in init": {"a.go": GO % ("var k M\nfunc init() { for _, n := range []int{41} { k[n] = 1 } }", "k")},
    "go: past a comment in its package clause": {
        "a.go": "package /* ours */ a\nfunc f() int { return K }\n",
        "b.go": "package // ours\na\nconst K = 41\n",
    },
    "c#: past a comment before its class's name": {
        "A.cs": CSHARP % ("", "", "L.K"),
        "L.cs": "class /**/ L { int K = 41; }",
    },
    "js: exported, and then set for some": {
        "a.js": 'const b = require("./b"); function f() { g(b.K) }',
        "b.js": "module.exports = { K: 41 }; if (quick) module.exports.K = 1",
    },
    "js class: a renamed option's default": {
        "a.js": "class A { constructor({ k: n = 41 }) { this.k = n } f() { g(this.k) } }"
    },
    "ts: an ambient enum": {"a.ts": "declare const enum E { K = 41 }\nfunction f() { g(E.K) }"},
    "ts: an ambient constant": {
        "a.ts": 'import { K } from "./b"; function f() { g(K) }',
        "b.ts": "export declare const K = 41",
    },
    "ts: an import alias": {"a.ts": "namespace N { export const K = 41 }\nimport L = N.K\nfunction f() { g(L) }"},
    "js: filled by a loop": {"a.js": "const K = []; for (let i = 0; i < 41; i++) K.push(i); function f() { g(K) }"},
    "js: chosen by a switch": {"a.js": "let K = 1; switch (tier) { case 41: K = 2 } function f() { g(K) }"},
    "js class: an option's default": {"a.js": "class A { constructor({ k = 41 }) { this.k = k } f() { g(this.k) } }"},
    "c: in a header": {
        "src/a.c": '#include "b.h"\nint f() { return K; }\n',
        "src/b.h": '#include "b.h"\n#include "lib/c.h"\n',
        "include/lib/c.h": "#define K 41\n",
    },
    "go: another package's function": {
        "a.go": GO % ('import k "m/v41x"', "k.G()"),
        "go.mod": "module m",
        "v41x/g.go": "package k\nfunc G() int { return 1 }\n",
        "v42x/g.go": "package k\nfunc G() int { return 2 }\n",
    },
    "rust: another module's function": {
        "src/a.rs": "use crate::v41::g;\nfn f() { g() }",
        "src/v41.rs": "pub fn g() { check() }",
        "src/v42.rs": "pub fn g() {}",
    },
    "go: set in init": {"a.go": GO % ("var k int\nfunc init() { k = 41 }", "k")},
    "go: key of a named map": {"a.go": GO % ("const k = 41\ntype M map[int]int", "M{k: 1}")},
    "go: for another platform": {"a.go": GO % ("const k = 1", "k"), "b_linux.go": "package p\nconst k = 41\n"},
    "go: embedded file": {"a.go": GO % ("//go:embed 41.txt\nvar k string", "k")},
    "go: package not named after its folder": {
        "a.go": GO % ('import "x.org/m/v2/caps"', "limits.K"),
        "go.mod": "module x.org/m/v2\n",
        "caps/a.go": "package limits\nconst K = 41\n",
    },
    "go: no go.mod": {"a.go": GO % ('import "m/b"', "b.K"), "b/a.go": "package b\nconst K = 41\n"},
    "go: dot import": {
        "a.go": GO % ('import . "m/b"', "K"),
        "go.mod": "module m\n",
        "b/a.go": "package b\nvar K = 41\n",
    },
    "rust: glob of the parent": {"src/a.rs": "use super::*; fn f() { K }", "src/lib.rs": "mod a; const K: u8 = 41;"},
    "rust: re-exported and renamed": {
        "src/a/b.rs": "fn f() { use crate::L; m! { a: L } }",
        "src/lib.rs": "mod a; mod c; pub use self::c::inner::K as L;",
        "src/c.rs": "pub mod inner { pub static K: u8 = 41; }",
    },
    "rust: of an imported type": {
        "src/main.rs": "mod b; use b::T; fn f() { m! { a: T::K } }",
        "src/b.rs": "struct T; impl T { const K: u8 = 41; }",
    },
    "rust: no mod line": {"x/src/a/b.rs": "use crate::c::d::K; fn f() { K }", "x/src/c/d.rs": "const K: u8 = 41;"},
    "rust: lazy static": {"a.rs": "lazy_static! { static ref K: Vec<u8> = vec![41]; }\nfn f() { K.len() }"},
    "rust: in a pattern": {"a.rs": "const K: u8 = 41; fn f() { match g() { 0..=K => 1 } }"},
    "rust: variant that is cast": {"a.rs": "enum E { A = 41, B }\nfn f() { E::B as u8 }"},
    "java: nested class": {"A.java": JAVA % ("", "static class B { static int K = 41; }", "B.K")},
    "java: on this": {"A.java": JAVA % ("", "final int k = 41;", "this.k")},
    "java: same package": {"A.java": JAVA % ("", "", "B.K.length()"), "B.java": "package p; class B { S K = s(41); }"},
    "java: in full": {"A.java": JAVA % ("", "", "q.r.B.K"), "x/B.java": "package q.r; class B { int K = 41; }"},
    "java: static wildcard": {
        "A.java": JAVA % ("import static q.B.C.*;", "", "K"),
        "q/B.java": "package q; class B { interface C { int K = 41; } }",
    },
    "java: imported nested class": {
        "A.java": JAVA % ("import q.B.C;", "", "C.K"),
        "q/B.java": "package q; class B { interface C { int K = 41; } }",
    },
    "java: all of an enum": {"A.java": JAVA % ("", "enum E { V(41) }", "E.values()")},
    "c#: using static": {
        "a/A.cs": CSHARP % ("using static Q.B;", "", "K"),
        "z/B.cs": "namespace Q; class B { int K = 41; }",
    },
    "c#: in full": {"a/A.cs": CSHARP % ("", "", "Q.R.B.K"), "z/B.cs": "namespace Q.R { class B { int K => 41; } }"},
    "c#: alias": {"a/A.cs": CSHARP % ("using C = Q.B;", "", "C.K"), "z/B.cs": "namespace Q; class B { int K = 41; }"},
    "c#: in an else branch": {
        "A.cs": CSHARP % ("", "\n#if D\nconst int K = 1;\n#else\nconst int K = 41;\n#endif\n", "K")
    },
    "c: enumerator by position": {"a.c": "enum { A = 41, B };\nint f() { return B; }\n"},
    "c: macro in a macro": {"a.c": "#define A 41\n#define B (A + 1)\nint f() { return B; }\n"},
    "yaml: merge of a merge": {"a.yaml": "a: &a {k: 41}\nb: &b {<<: *a}\nf: {<<: [*b]}\n"},
}


@pytest.mark.parametrize("name", CASES)
def test_a_constant_counts(name):
    symbol = "A.f" if name.startswith(("java", "c#", "js class")) else "f"
    verified = capture(CASES[name], name=symbol).to_json()
    assert same_code(verified, capture({path: f"\n\n{text}" for path, text in CASES[name].items()}, name=symbol))
    changed = capture({path: text.replace("41", "42") for path, text in CASES[name].items()}, name=symbol)
    assert not changed.broken
    assert not same_code(verified, changed)


@pytest.mark.parametrize(
    ("path", "text", "symbol"),
    [
        ("A.java", JAVA % ("", "static int K, L; static { int n = 41; L = n; int m = 1; K = m; }", "K"), "A.f"),
        ("A.java", JAVA % ("", "int k; A(int n) { this.k = n + 41; }", "k"), "A.f"),
        ("A.cs", CSHARP % ("", "int k; A(int n = 1, int m = 41) { k = n; }", "k"), "A.f"),
        ("a.go", GO % ("var k, l int\nfunc init() { n := 41; if ok { k = 1; l = n } }", "k"), "f"),
        ("a.go", GO % ("var k, l int\nfunc init() { var err error; l, err = g(41); k, err = g(1) }", "k"), "f"),
        ("A.cs", CSHARP % ("", "int k; A() { Read(out var n41); k = n41; }", "k"), "A.f"),
        ("A.cs", CSHARP % ("", "int k; A(P p) { var (n41, m) = p; k = n41; }", "k"), "A.f"),
        ("a.js", "let K, L; switch (tier) { case 41: L = 2; break; case 1: K = 2 } function f() { g(K) }", "f"),
    ],
)
def test_what_sets_another_value_does_not_count(path, text, symbol):
    verified = capture({path: text}, name=symbol).to_json()
    assert same_code(verified, capture({path: text.replace("41", "42")}, name=symbol))


@pytest.mark.parametrize(
    ("path", "text", "constructor"),
    [
        ("A.cs", "class B { int k = 5; } class A : B { %s int f() => k; }", "A(int n = 41) { k = n; }"),
        (
            "a.js",
            "class B { k = 5 } class A extends B { %s f() { g(this.k) } }",
            "constructor({k = 41}) { this.k = k }",
        ),
    ],
)
def test_a_verdict_holds_if_its_rules_saw_only_the_inherited_value(path, text, constructor):
    verified = capture({path: text % ""}, name="A.f").to_json() | {"rules": 3}
    assert same_code(verified, capture({path: text % constructor}, name="A.f"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", "package p\nfunc f() { const limit = 41\ng(limit)\n}\n"),
        ("a.rs", "fn f() {\nconst LIMIT: u8 = 41;\ng(LIMIT);\n}\n"),
        ("A.java", "class A { void f() {\nfinal int limit = 41;\ng(limit);\n} }\n"),
        ("A.cs", "class A { void f() {\nconst int limit = 41;\ng(limit);\n} }\n"),
        ("a.yaml", "a: &a 41\nb:\n  c: *a\n"),
    ],
)
def test_lines_read_a_constant_above_them(path, text):
    def third_line(text):
        files = MemoryFiles({path: text})
        return capture_lines(files, files.code(path), 3, 3)

    assert not same_code(third_line(text).to_json(), third_line(text.replace("41", "42")))


@pytest.mark.parametrize(
    ("path", "text", "symbol"),
    [
        ("a.go", "package p\nconst (\nA = iota\n/**/\nB\n)\n", "B"),
        ("A.cs", "enum E { A, /**/ B }", "E.B"),
        ("a.rs", "#[repr(u8)] enum E { A, /**/ B }", "E.B"),
    ],
)
def test_a_bound_constant_keeps_its_position(path, text, symbol):
    inserted = text.replace("/**/", "N" if path == "a.go" else "N,")
    assert not same_code(capture({path: text}, name=symbol).to_json(), capture({path: inserted}, name=symbol))


@pytest.mark.parametrize(
    "texts",
    [
        {"a.go": GO % ("", "k"), "b.go": "package p\nconst k = 4 +\n"},
        {"src/a.rs": "fn f() { crate::K }", "src/lib.rs": "mod a;\nconst K: u8 = ;\n"},
        {"A.java": "class A {\nstatic final int K = (;\nvoid f() { g(K); }\n}"},
        {"A.cs": "class A {\nconst int K = (;\nvoid f() { g(K); }\n}"},
    ],
)
def test_a_half_typed_constant_is_not_taken_for_a_change(texts):
    assert capture(texts, name="A.f" if next(iter(texts)).startswith("A") else "f").broken
