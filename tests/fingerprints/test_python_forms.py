"""Each pair is two bodies of one function, or two whole definitions."""

import ast
from textwrap import indent

import pytest

from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import changes, same_code

HARMLESS = [
    ("return 'a'", 'return u"a"'),
    ("return 'it\\'s'", 'return """it\'s"""'),
    ("return 'a\\\\d'", "return R'a\\d'"),
    ("return r'a\\\\'", "return 'a\\\\\\\\'"),
    ("return r'a\\''", 'return "a\\\\\'"'),
    ("return '\\x41\\u00e9\\N{DASH}' '\\101'", "return 'Aé\\\\N{DASH}A'".replace("\\\\N", "\\N")),
    ("return b'\\xAB'", 'return B"\\xab"'),
    ("return 'ab' 'cd'", "return (\n    'a'  # why\n    'bcd'\n)"),
    ("return f'a{p}' 'b{c}'", 'return F"a{p}b{{c}}"'),
    ("return f'{p+1!r:>{q}}'", "return f'{p + 1!r:>{ q }}'"),
    ("return f'a'", "return 'a'"),
    ("return 0XFF, 1E5, 1., .5, 1_000, 2J", "return 255, 1e5, 1.0, 0.50, 1000, 2j"),
    ("return p, q", "return (p, q,)"),
    ("for (a, b) in (p, q): use(a, b)", "for a, b in p, q:\n    use(a, b)"),
    ("(a) = 1; (b, c) = p; return a, b, c", "a = 1\nb, c = p\nreturn a, b, c"),
    ("del (p), q", "del (p, q,)"),
    ("with p as a, q: a()", "with (\n    p as a,\n    q,\n):\n    a()"),
    ("with (p as a): a()", "with p as a: a()"),
    ("class A(): pass", "class A:\n    pass"),
    ("return p[1, 2], p[1,]", "return p[(1, 2)], p[(1,)]"),
    ("return any((a for a in p))", "return any(a for a in p)"),
    ("return p not  in q and \\\n    p is  not q", "return (p not in q and p is not q)"),
    ("from a import (b, c,)\nb(c)", "from a import b, c\nb(c)"),
    ("a: int | None | str = 1", "a: (\n    int\n    | None\n    | str\n) = 1"),
    ("a: dict[str, int] = 1", "a: (dict[\n    str,\n    int,\n]) = 1"),
    ("return await p()", "return await (p())"),
    ("return (p).a.b", "return (p.a).b"),
    ("if p: a()\nelse:\n    if q: b()\n    else: c()", "if p: a()\nelif q: b()\nelse: c()"),
    ("'Why.'", "pass"),
    ("'Why.'\nreturn 1", "return 1  # why"),
    ("match p:\n    case [a, b,]: return a", "match (p):\n    case [x, y]: return x"),
    ("match p:\n    case P(k=a) as w: return a, w", "match p:\n    case P(k=b) as v: return b, v"),
    ("a = 1\nreturn g(a=a).a", "b = 1\nreturn g(a=b).a"),
    ("a = 1\nreturn f'{a}'", "b = 1\nreturn f'{b}'"),
    ("try: p()\nexcept E as e: log(e)", "try: p()\nexcept (E) as error: log(error)"),
    ("return [p for p in p]", "return [a for a in p]"),
    ("if (n := len(p)): return n", "if size := len(p): return size"),
    ("a = 0\ndef g():\n    nonlocal a\n    a += 1\nreturn a", "b = 0\ndef g():\n    nonlocal b\n    b += 1\nreturn b"),
    ("return sorted(p, key=lambda a: a.b)", "return sorted(p, key=lambda item: item.b)"),
    ("a = vars(p)\nreturn a", "b = vars(p)\nreturn b"),
    ("def f(n): return f(n - 1)", "def g(n): return g(n - 1)"),
]

REAL = [
    ("from m import b, a", "from m import a, b"),  # they may be modules, which run in this order
    ("return 'a'", "return b'a'"),
    ("return '\\n'", "return r'\\n'"),
    ("return b'\\u0041'", "return b'A'"),
    ("return 'a', 'b'", "return 'a' 'b'"),
    ("return f'{p}'", "return '{p}'"),
    ("return f'{p=}'", "return f'{p = }'"),
    ("return f'{p:>5}'", "return f'{p: >5}'"),
    ("return f'{p!r}'", "return f'{p!s}'"),
    ("return f'{p:=5}'", "return f'{p:= 5}'"),
    ("a = 1\nreturn f'{a=}'", "b = 1\nreturn f'{b=}'"),
    ("return 1", "return 1.0"),
    ("return p[1]", "return p[1,]"),
    ("return p[1:]", "return p[:1]"),
    ("return p", "return p,"),
    ("a = p", "a, = p"),
    ("g(p, q)", "g((p, q))"),
    ("assert p, q", "assert (p, q)"),
    ("return p - (q - 1)", "return p - q - 1"),
    ("return p | (q | 1)", "return p | q | 1"),
    ("return (p < q) < 1", "return p < q < 1"),
    ("return (-p) ** 2", "return -p ** 2"),
    ("return (await p).a", "return await p.a"),
    ("return await (p ** q)", "return await p ** q"),
    ("return (not p) == q", "return not p == q"),
    ("return (lambda: p)()", "return lambda: p()"),
    ("return (p if q else 1) + 2", "return p if q else 1 + 2"),
    ("return g(*(p or q), 1)", "return g(*p or (q, 1))"),
    ("return [p]", "return (p,)"),
    ("for a in p:\n    if a: g()\nelse: h()", "for a in p:\n    if a: g()\n    else: h()"),
    ("a = 1\nb = 2\nreturn a", "a = 1\nb = 2\nreturn b"),
    ("a = 1\nreturn a", "b = 1\nreturn a"),
    ("a = 1\nreturn len(a)", "len = 1\nreturn len(len)"),
    ("a = 1\nreturn a + p", "p = 1\nreturn p + p"),
    ("global a\na = 1", "global b\nb = 1"),
    ("a = 1\nreturn g(a=a)", "b = 1\nreturn g(b=b)"),
    ("a = 1\nreturn p.a", "b = 1\nreturn p.b"),
    ("a = 1\nreturn '%(a)s' % locals()", "b = 1\nreturn '%(a)s' % locals()"),
    ("a = 1\nreturn eval(p)", "b = 1\nreturn eval(p)"),
    ("a = 1\nclass C:\n    a = 2\nreturn C", "b = 1\nclass C:\n    b = 2\nreturn C"),
    ("return [a for a in a]", "return [b for b in b]"),
    ("[a for a in p]\nreturn a", "[b for b in p]\nreturn b"),
    ("return lambda a: a", "return lambda b: b"),
    ("import json\nreturn json", "import pickle\nreturn pickle"),
    ("match p:\n    case A.B: pass", "match p:\n    case A.C: pass"),
    ("match p:\n    case P(k=1): pass", "match p:\n    case Q(k=1): pass"),
    ("match p:\n    case (a,): pass", "match p:\n    case (a): pass"),
    ("match p:\n    case a,: pass", "match p:\n    case a: pass"),
    ("match p,:\n    case 1: pass", "match p:\n    case 1: pass"),
    ("g()\nh()", "h()\ng()"),
    ("def f(a): return a", "def f(b): return b"),
    ("def f(a, b): pass", "def f(a, *, b): pass"),
    ("def f(a: int): pass", "def f(a: str): pass"),
    ("def f(n): return f(n - 1)", "def g(n): return f(n - 1)"),
    ("def f(n): return g(n)", "def g(n): return g(n)"),
    ("def f(): pass", "async def f(): pass"),
]


def source(code):
    return (
        code
        if code.startswith(("def f(", "def g(n", "async def f("))
        else f"async def f(p, q):\n{indent(code, '    ')}\n"
    )


def captures(before, after):
    return [capture({"a.py": source(code)}) for code in (before, after)]


@pytest.mark.parametrize(("before", "after"), HARMLESS)
def test_a_harmless_edit_keeps_the_fingerprint(before, after):
    old, new = captures(before, after)
    assert not old.broken and not new.broken
    assert new.fingerprint == old.fingerprint, changes(old.to_json(), new)
    assert all(word in new.text for word in old.landmarks)


@pytest.mark.parametrize(("before", "after"), REAL)
def test_a_real_edit_differs(before, after):
    assert ast.dump(ast.parse(source(before))) != ast.dump(ast.parse(source(after)))
    old, new = captures(before, after)
    assert not old.broken and not new.broken
    assert not same_code(old.to_json(), new) and not same_code(new.to_json(), old)
    assert changes(old.to_json(), new)


@pytest.mark.parametrize(
    ("header", "old_name", "new_name", "is_same"),
    [
        ("class A:", "save", "store", True),
        ("class A(object, metaclass=M):", "save", "store", True),
        ("class A(Model):", "save", "store", False),
        ("class A(Model):", "__save", "__store", True),
        ("class A:", "__lt__", "__gt__", False),
        ("class A:", "call", "__call__", False),
    ],
)
def test_a_method_keeps_its_name_if_it_is_special_or_may_override(header, old_name, new_name, is_same):
    old, new = (
        capture({"a.py": f"{header}\n    def {name}(self):\n        return self.{name}()\n"}, name=f"A.{name}")
        for name in (old_name, new_name)
    )
    assert same_code(old.to_json(), new) == is_same


def test_a_property_is_renamed_with_its_setter():
    text = "class A:\n    @property\n    def size(self): pass\n    @size.setter\n    def size(self, value): pass\n"
    renamed = capture({"a.py": text.replace("size", "length")}, name="A.length")
    assert renamed.fingerprint == capture({"a.py": text}, name="A.size").fingerprint


def test_a_class_may_be_renamed_or_gain_a_base_around_its_method():
    text = "class A:\n    N = 1\n    def f(self):\n        return A.N\n"
    old = capture({"a.py": text}, name="A.f").to_json()
    assert same_code(old, capture({"a.py": text.replace("A", "B")}, name="B.f"))
    assert same_code(old, capture({"a.py": text.replace("A:", "A(Base):")}, name="A.f"))
    assert not same_code(old, capture({"a.py": text.replace("A:", "B:")}, name="B.f"))


def test_a_nested_function_follows_renames_and_plain_values_of_the_function_around_it():
    text = "def f(p):\n    tries = 3\n    one = g()\n    two = h()\n    def inner():\n        return one, tries\n"
    old = capture({"a.py": text}, name="f.inner").to_json()

    def is_same(before, after):
        return same_code(old, capture({"a.py": text.replace(before, after)}, name="f.inner"))

    assert is_same("one", "first") and is_same("tries", "attempts") and is_same("h()", "k()")
    assert not is_same("return one", "return two") and not is_same("3", "4")
