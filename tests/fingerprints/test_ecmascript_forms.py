"""Each pair is two bodies of one function, in every grammar that can spell it."""

import pytest

from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import changes, same_code

HARMLESS = [
    ("return 'a' + // why\n `b` + ('c')", "return 'abc'"),
    ("return p + 'a' + 'b' + q", "return p + 'ab' + q"),
    ("return p.map(a => { return {a} })", "return p.map(a => ({a}))"),
    ("return 'it\\'s'", 'return "it\'s";'),
    ("return '\\x41\\u{1F600}\\d'", "return `A\\uD83D\\uDE00d`"),
    ("return [0XAB, 1.50, .5, 1E3, 1_000, 5., 0x10n]", "return [0xab, 1.5, 0.5, 1e3, 1000, 5.0, 16n,]"),
    ("return /a/ig", "return /a/gi"),
    ("return {'a': 1, 2: p, 'b-c': 3, 'm'() {}}", 'return {a: 1, "2": p, "b-c": 3, m() {},}'),
    ("return a => a", "return (a) => a"),
    ("return async a => ({a})", "return async (a,) => ({a: a})"),
    ("return new X", "return new X()"),
    ("if (p) a(); else b()", "if (p) {\n  a();\n} else {\n  b();\n}"),
    ("if (p) a(); else { if (q) b() }", "if (p) a(); else if (q) b()"),
    ("for (;;) a()\nwhile (p);", "for (;;) { a() }\nwhile (p) {}"),
    ("do a(); while (p)", "do { a() } while (p);"),
    (";[p].map(a);;", "[p].map(a)"),
    ("return p && (q && 1)", "return (\n  p &&\n  q && // why\n  1\n)"),
    ("return p % q * 2 + (p * q)", "return ((p % q) * 2) + p * q"),
    ("a = 1, b = 2", "(a = 1), (b = 2)"),
    ("return (p?.a)?.b + (p.a).b + (p?.c)", "return p?.a?.b + p.a.b + p?.c"),
    ("return `a${ p+1 }b`", "return `a${\n  p + 1\n}b`"),
    ("const a = 1; return {a}", "const b = 1; return {a: b}"),
    ("const {a, b = 1} = p; return a + b", "const {a: x, b: y = 1} = p; return x + y"),
    ("let a = 1; { let a = 2; g(a) } return a", "let a = 1; { let b = 2; g(b) } return a"),
    ("{ var a = 1 } return a", "{ var b = 1 } return b"),
    ("for (const a of p) g(a)", "for (const item of p) g(item)"),
    ("try { g() } catch (e) { h(e) }", "try { g() } catch (error) { h(error) }"),
    ("return p.map(a => a.id)", "return p.map((item) => item.id)"),
    ("function a() {} return a()", "function b() {} return b()"),
]
HARMLESS_TYPES = [
    ("let a: | 'x' | ('y' | 'z')", 'let a: "x" | "y" | "z";'),
    ("let a: {b: 1, 'c'(): void}", "let a: {\n  b: 1;\n  c(): void;\n}"),
    ("return g((p as A), (q!).a)", "return g(p as A, q!.a)"),
    ("const a = 1; let b: typeof a", "const c = 1; let b: typeof c"),
    ("interface I<in A, in out B> {}", "interface I<\n  in A,\n  in out B,\n> {}"),
    ("interface I {\n  a: A;\n  <T>(b: T): T;\n}", "interface I {\n  a: A\n  /** Why. */\n  <T>(b: T): T\n}"),
    ("enum E {'A', B = 1,}", "enum E {A, B = 1}"),
]
HARMLESS_JSX = [
    ("return <a b='c'>\n</a>", "return <a b='c' />"),
    ("return <a b='c'>d e</a>", 'return (\n  <a b="c">\n    d\n    e\n  </a>\n)'),
    ("return <a>b <i/> c</a>", 'return <a>\n  b{" "}\n  <i />{" "}\n  c\n</a>'),
    ("return <a><i/><b/></a>", "return <a>\n  <i/>\n  {/* why */}\n\n  <b/>\n</a>"),
    ("return <a b='&quot;&apos;' c={'d'} />", 'return <a b="&quot;\'" c="d" />'),
    ("return <a>b &amp; c</a>", "return <a>\n  b &amp;\n  c\n</a>"),
    ("const A = p; return <A b={e => g(e)}></A>", "const B = p; return <B b={(event) => g(event)}></B>"),
]

REAL = [
    ("return p * '1' + '2'", "return p * '12'"),
    ("return p + 1 + '2'", "return p + '12'"),
    ("return 'a' + 'b'.length", "return 'ab'.length"),
    ("return p.map(a => { g(a) })", "return p.map(a => g(a))"),
    ("return p == q", "return p === q"),
    ("return p ?? q", "return p || q"),
    ("return p - (q - 1)", "return p - q - 1"),
    ("return p + (q + '')", "return p + q + ''"),
    ("return (p ** q) ** 2", "return p ** q ** 2"),
    ("return (p?.a).b", "return p?.a.b"),
    ("return (p?.a)()", "return p?.a()"),
    ("return p?.a", "return p.a"),
    ("return new (a())()", "return new a()()"),
    ("return (0, p.a)()", "return p.a()"),
    ("g((p, q))", "g(p, q)"),
    ("return [p,,q]", "return [p,q]"),
    ("const [,a] = p; return a", "const [a] = p; return a"),
    ("for (;p;) g()", "for (;;p) g()"),
    ("for (p;;) g()", "for (;p;) g()"),
    ("if (p) a(); b()", "if (p) { a(); b() }"),
    ("if (p); a()", "if (p) a()"),
    ("if (p) { if (q) a() } else b()", "if (p) if (q) a(); else b()"),
    ("a;\n(p)", "a\n(p)"),
    ("return p", "return\np"),
    ("return () => ({})", "return () => {}"),
    ("return 1", "return 1n"),
    ("return 10", "return 010"),
    ("return 1", "return '1'"),
    ("return t`\\x41`", "return t`A`"),
    ("return `a b`", "return `a  b`"),
    ("return /a b/", "return /a  b/"),
    ("return {a: 1}", "return {[a]: 1}"),
    ("'use strict'; g()", "g()"),
    ("let a = 1", "const a = 1"),
    ("const a = 1; return {a}", "const b = 1; return {b}"),
    ("const {a} = p; return a", "const {b} = p; return b"),
    ("const {a = 1} = p; return a", "const {b = 1} = p; return b"),
    ("let a = 1; { let b = 2; g(a) }", "let a = 1; { let a = 2; g(a) }"),
    ("{ let a = 1 } return a", "{ let b = 1 } return b"),
    ("a = 1; return a", "b = 1; return b"),
    ("const a = 1; return eval(p)", "const b = 1; return eval(p)"),
    ("const a = 1; return p.a", "const b = 1; return p.b"),
    ("return p.reduce((a, b) => a)", "return p.reduce((a, b) => b)"),
    ("switch (p) { case 1: a(); break; case 2: b() }", "switch (p) { case 1: a(); case 2: b() }"),
]
REAL_TYPES = [
    ("let a: (A | B)[]", "let a: A | B[]"),
    ("let a: (A | B) & C", "let a: A | B & C"),
    ("let a: (() => A) | B", "let a: () => A | B"),
    ("let a: {b?: 1}", "let a: {b: 1}"),
    ("let a: `x${A}`", "let a: `x${B}`"),
    ("interface I<in A> {}", "interface I<out A> {}"),
    ("return p!", "return p"),
    ("return (p?.a)!.b", "return p?.a!.b"),
    ("const a = 1; let g: (a: 1) => void", "const b = 1; let g: (b: 1) => void"),
    ("namespace N { export const a = 1 }", "namespace N { export const b = 1 }"),
]
REAL_JSX = [
    ("return <a> </a>", "return <a />"),
    ("return <a>b <i/></a>", "return <a>b\n  <i/></a>"),
    ("return <a><i/> <b/></a>", "return <a><i/><b/></a>"),
    ("return <a>b&nbsp;c</a>", "return <a>b c</a>"),
    ("return <a b='c d'/>", "return <a b='c  d'/>"),
    ("return <a b='\\n'/>", "return <a b={'\\n'}/>"),
    ("return <a>{p}</a>", "return <a>p</a>"),
    ("const a = p; return <a/>", "const b = p; return <b/>"),
    ("const A = p; return <A/>", "const a = p; return <a/>"),
]


def cases(plain, typed, jsx):
    groups = ((plain, ("js", "ts", "tsx")), (typed, ("ts", "tsx")), (jsx, ("jsx", "tsx")))
    return [(suffix, *pair) for pairs, suffixes in groups for pair in pairs for suffix in suffixes]


def captures(suffix, *bodies):
    found = [capture({f"a.{suffix}": f"function f(p, q) {{\n{body}\n}}\n"}) for body in bodies]
    assert not any(one.broken for one in found)
    return found


@pytest.mark.parametrize(("suffix", "before", "after"), cases(HARMLESS, HARMLESS_TYPES, HARMLESS_JSX))
def test_a_harmless_edit_keeps_the_fingerprint(suffix, before, after):
    old, new = captures(suffix, before, after)
    assert new.fingerprint == old.fingerprint, changes(old.to_json(), new)
    assert all(word in new.text for word in old.landmarks)


@pytest.mark.parametrize(("suffix", "before", "after"), cases(REAL, REAL_TYPES, REAL_JSX))
def test_a_real_edit_differs(suffix, before, after):
    old, new = captures(suffix, before, after)
    assert not same_code(old.to_json(), new) and not same_code(new.to_json(), old)
    assert changes(old.to_json(), new)


@pytest.mark.parametrize(
    ("template", "is_same"),
    [
        ("function NAME(n) { return NAME(n - 1) }", True),
        ("export const NAME = n => NAME(n - 1)", True),
        ("class A { NAME() { return this.NAME() } }", True),
        ("class A extends B { NAME() {} }", False),
        ("class A implements B { NAME = () => 1 }", False),
        ("class A extends B { private NAME() {} }", True),
        ("const a = { NAME() {} }", True),
        ("register({ NAME() {} })", False),
        ("A.prototype.NAME = function () {}", True),
        ("exports.NAME = function NAME() {}", True),
    ],
)
def test_a_name_counts_only_where_others_may_call_by_it(template, is_same):
    def named(name):
        first = capture({"a.ts": template.replace("NAME", name)})
        return capture({"a.ts": first.code.text}, name=first.code.symbols[-1].name)

    assert same_code(named("save").to_json(), named("store")) == is_same


def test_code_may_go_from_javascript_to_typescript():
    text = "export function f(a, b = 1) { return a + b }\n"
    assert same_code(capture({"a.js": text}).to_json(), capture({"a.ts": text}))
    assert not same_code(capture({"a.js": text}).to_json(), capture({"a.ts": text.replace("+", "-")}))
