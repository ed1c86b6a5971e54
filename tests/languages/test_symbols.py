import pytest

from bicameral.locator.languages.engine.code_file import CodeFile

OUTLINES = {
    "a.go": (
        "package p\nconst A, B = 1, 2\ntype I interface{ M() }\nfunc (c *C[T]) F() { const local = 1 }\n"
        "var G = func() {}\nfunc init() {}\nfunc init() {}\n",
        "constant A, constant B, class I, method I.M, method C.F, function G, function init, function init#2",
    ),
    "a.rs": (
        "mod m { pub const K: u8 = 1; }\nenum E { V }\nimpl<T> From<u8> for &a::S<T> { fn from() {} }\n"
        "impl S { fn new() { fn inner() {} } }\nmacro_rules! mac { () => {} }\n",
        "constant m.K, class E, constant E.V, method S.fromFrom<u8>, method S.new, function S.new.inner, function mac",
    ),
    "A.java": (
        "class A { static final int K = 1, L = 2; int plain; A() {}\n"
        "void f(final List< ? extends T > a, int b[], @N String... c) {} enum E { V; void g() {} } }",
        "class A, constant A.K, constant A.L, method A.A(), method A.f(List<?extends T>, int[], String...), "
        "class A.E, constant A.E.V, method A.E.g()",
    ),
    "A.cs": (
        "namespace N { class A { const int K = 1; int P { get; set; } int Q => 1; ~A() {}\n"
        "void F<T>(ref int a, params string[] b) {} public static A operator +(A a, A b) => a; } }",
        "class A, constant A.K, constant A.P, method A.Q, method A.~A(), method A.F<T>(ref int, string[]), "
        "method A.operator +(A, A)",
    ),
    "a.c": (
        "#define K 1\ntypedef struct s { int a; } T;\nenum { V };\nstatic int *f(struct s a) { int b = 1; }\n",
        "constant K, class T, constant V, function f",
    ),
    "a.cpp": (
        "namespace n { class C { int g(int a) const { } }; void C::h(int a = 1) {} }\n",
        "class n.C, method n.C.g(int) const, method n.C.h(int)",
    ),
    "a.rb": ("module A::B\nK = 1\ndef self.f; end\nend\n", "class A.B, constant A.B.K, method A.B.fself"),
    "a.php": ("<?php const K = 1; trait T { function f() {} }\n", "constant K, class T, method T.f"),
    "a.kt": ("object O {\nval k = 1\nfun S.f(a: Int = 1) {}\n}\n", "class O, constant O.k, method O.fS(Int)"),
    "a.swift": (
        "extension C {\nvar p: Int { 1 }\ninit(_ a: Int) {}\n}\n",
        "class C, method C.p, method C.init(_: Int)",
    ),
    "a.scala": ("trait T { val k = 1\ndef f(a: Int)(b: S): Int }\n", "class T, constant T.k, method T.f(Int)(S)"),
    "a.sh": ("export K=1\nA=1 run\nfunction f { b=1; }\n", "constant K, function f"),
    "a.lua": ("local K = 1\nfunction M:f() end\nlocal g = function() end\n", "constant K, method M.f, function g"),
    "a.sql": (
        'create table if not exists s."T" (a int, primary key (a), constraint c check (a > 1));\n'
        "create trigger t after insert on s begin if a then b; end if; end;\ncreate unique index i on s (a);\n",
        "class s.T, constant s.T.a, constant s.T.c, function t, class i",
    ),
    "a.tf": (
        'resource "a" "b" {\n  c { d = 1 }\n}\n',
        "class resource.a.b, class resource.a.b.c, constant resource.a.b.c.d",
    ),
    "a.yaml": (
        '"a b": [{c: 1}]\non: 1\n---\non: 2\n---\nkind: Job\nmetadata: {name: x}\n',
        "key a b, key a b.0, key a b.0.c, key on, key on#2, key kindJob/x, key metadataJob/x, key metadata.nameJob/x",
    ),
    "a.json": ('{"a": {"b": 1}, "c": [1], "a": 2}', "key c, key a"),
    "a.toml": (
        "a.b = 1\n[[r]]\nc = 1\n[r.d]\n[[r]]\n",
        "key a, key a.b, key r, key r.0, key r.0.c, key r.0.d, key r.1",
    ),
}


@pytest.mark.parametrize("path", OUTLINES)
def test_outline(path):
    text, expected = OUTLINES[path]
    symbols = CodeFile(path, text).symbols
    assert ", ".join(f"{symbol.kind} {symbol.name}{symbol.signature}" for symbol in symbols) == expected


@pytest.mark.parametrize(
    ("path", "text", "lines"),
    [
        ("a.go", "package p\n// Why.\n//go:embed a.txt\nvar f string\n", (3, 4)),
        ("a.rs", "/// Why.\n#[a]\n// So.\n#[b]\nfn f() {}\n", (2, 5)),
        ("a.rb", "F = <<~E.strip\n  a\nE\nG = 1\n", (1, 3)),
        ("a.yaml", "f:\n  a: 1\n\n  # Below.\ng: 1\n", (1, 2)),
        ("a.toml", "[f]\na = 1\n\n# Below.\n[g]\n", (1, 2)),
        ("a.sql", "create procedure f as\nselect 1;\nselect 2;\nGO\nselect 3;\n", (1, 3)),
    ],
)
def test_extent(path, text, lines):
    symbol = CodeFile(path, text).symbols[0]
    assert (symbol.start_line, symbol.end_line) == lines
