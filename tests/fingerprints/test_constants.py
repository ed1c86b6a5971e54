"""In each repository, 111 is read by the symbol `f` of the first file, and 222 is not."""

import pytest

from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.model import Span
from tests.fingerprints.memory import MemoryFiles, capture
from tests.fingerprints.verdicts import changes, same_code

LIMITS = "N = 111\nM = 222\n"
EXPORTS = "export const N = 111, M = 222\n"

REPOSITORIES = {
    "through another constant": {"a.py": "B = 111\nM = 222\nN = B * 2\ndef f(): return N"},
    "default argument": {"a.py": LIMITS + "def f(n=N): return n"},
    "decorator argument": {"a.py": LIMITS + "@limit(N)\ndef f(): pass"},
    "in an f-string": {"a.py": LIMITS + "def f(): return f'{N}'"},
    "shadowed": {"a.py": LIMITS + "def f(M): return N + M + g(M=1).M"},
    "global": {"a.py": LIMITS + "def f():\n    global N\n    N += 1"},
    "unpacked": {"a.py": "N, M = 111, 222\ndef f(): return N"},
    "replaced": {"a.py": "N = 222\nN = 111\ndef f(): return N"},
    "added to": {"a.py": "N = [1]\nM = 222\nN.append(111)\ndef f(): return N"},
    "in a branch": {"a.py": "M = 222\nif DEBUG:\n    N = 111\nelse:\n    N = 1\ndef f(): return N"},
    "a branch's condition": {"a.py": "M = 222\nN = 1\nif size > 111:\n    N = 2\ndef f(): return N"},
    "self": {"a.py": "N = 222\nclass A:\n    N = 111\n    def f(self): return self.N"},
    "type(self)": {"a.py": "N = 222\nclass A:\n    N = 111\n    def f(self): return type(self).N"},
    "not the class's": {"a.py": "N = 111\nclass A:\n    N = 222\n    def f(self): return N"},
    "a method's default": {"a.py": "N = 222\nclass A:\n    N = 111\n    def f(self, n=N): return n"},
    "set below its class": {"a.py": "class A: pass\nA.N = 111\nA.M = 222\ndef f(): return A.N"},
    "inherited": {
        "a.py": "from b import B\nclass A(B):\n    def f(cls): return cls.N",
        "b.py": "class B:\n    N = 111\n    M = 222",
    },
    "enum": {"a.py": "class E(Enum):\n    A = 111\n    B = 222\ndef f(): return E.A.value"},
    "settings object": {"a.py": "class S:\n    n: int = 111\n    m: int = 222\ns = S()\ndef f(): return s.n"},
    "import module": {"a.py": "import p.b\ndef f(): return p.b.N", "p/b.py": LIMITS},
    "import as": {"a.py": "from p import b as c\ndef f(): return c.N", "p/__init__.py": "", "p/b.py": LIMITS},
    "relative": {"p/q/a.py": "from ..b import N as K\ndef f(): return K", "p/b.py": LIMITS},
    "star": {"a.py": "from b import *\ndef f(): return N", "b.py": LIMITS},
    "inside the function": {"a.py": "def f():\n    from b import N\n    return N", "b.py": LIMITS},
    "re-export": {"a.py": "from p import N\ndef f(): return N", "p/__init__.py": "from .b import N", "p/b.py": LIMITS},
    "source root": {"t/a.py": "from p.b import N\ndef f(): return N", "src/p/__init__.py": "", "src/p/b.py": LIMITS},
    "circular": {"a.py": "from b import N, K\ndef f(): return N + K", "b.py": "from a import K\n" + LIMITS},
    "setter": {
        "a.py": "class A:\n    @property\n    def f(s): pass\n    M = 222\n    @f.setter\n    def f(s, v): g(111)"
    },
    "alternative": {"a.py": "if x:\n    def f(): return 111\nelse:\n    def f(): return 1\nM = 222"},
    "later definition": {"a.py": "def f(): return 222\ndef f(): return 111"},
    "super()": {"a.py": "class B:\n    N = 111\nclass A(B):\n    N = 222\n    def f(self): return super().N"},
    "a new instance": {"a.py": "class S:\n    n: int = 111\n    m: int = 222\ndef f(): return S().n"},
    "a diamond": {
        "a.py": "class A:\n N = 1\nclass B(A):\n M = 222\nclass C(A):\n N = 111\nclass D(B, C):\n def f(self): self.N"
    },
    "set by the constructor": {
        "a.py": "class A:\n    def __init__(self, k):\n        self.n = 111\n        self.m = 222\n"
        "        self.k = k + 222\n    def f(self): return self.n + self.k"
    },
    "the constructor's default": {
        "a.py": "class A:\n    def __init__(self, n=111, m=222): self.n = n\n    def f(self): return self.n"
    },
    "a whole enum": {"a.py": "class E(Enum):\n A = 111\nclass T(Enum):\n A = 222\ndef f(t: T): cast(T, E(t))"},
    "a class attribute of the same name": {"a.py": LIMITS + "class f:\n    N = N"},
    "through the function around it": {"a.py": LIMITS + "def g():\n    n = N * 2\n    def f(): return n"},
    "a bound constant, added to": {"a.py": "f = [1]\ng(f, 222)\nf.append(111)"},
    "django": {"a.py": "from django.conf import settings\ndef f(): return settings.N", "p/settings.py": LIMITS},
    "ts set by the constructor": {
        "a.ts": "class A { constructor(k) { this.n = 111; this.m = 222; this.k = k + 222 } f() { this.n + this.k } }"
    },
    "ts parameter property": {"a.ts": "class A { constructor(private n = 111, private m = 222) {} f() { this.n } }"},
    "js the constructor's default": {"a.js": "class A { constructor(n = 111, m = 222) { this.n = n } f() { this.n } }"},
    "ts static block": {"a.ts": "class A { static N; static { A.N = 111; A.M = 222 } f() { return A.N } }"},
    "ts destructured inside": {"a.ts": "const L = {n: 111, m: 222}\nfunction f() { const {n} = L; return n }"},
    "ts destructured this": {"a.ts": "class A { n = 111; m = 222; f() { const {n, f} = this; return n } }"},
    "ts getter": {"a.ts": "const L = {k: 111, m: 222, get n() { return this.k }}\nfunction f() { return L.n }"},
    "ts Object.assign": {"a.ts": "const L = {n: 1}\nObject.assign(L, {n: 111})\ng(L, 222)\nconst f = () => L.n"},
    "ts filled in a loop": {"a.ts": "const L = [], M = 222\nfor (const n of [111]) L.push(n)\nconst f = () => L"},
    "ts a bound constant, added to": {"a.ts": "const f = [1]\ng(f, 222)\nf.push(111)"},
    "js defined again": {"a.js": "class A { f() { 1 } f() { 111 } static f() { 222 } }"},
    "ts any export": {
        "a.ts": "import * as L from './b'\nconst f = k => L[k]",
        "b.ts": "export const N = 111\nconst M = 222",
    },
    "js an exported function": {
        "a.js": "const g = require('./b'), N = 111\nconst f = () => g(N)",
        "b.js": "module.exports = function () {}\nmodule.exports.M = 222",
    },
    "js require in place": {"a.js": "function f() { return require('./b').N }", "b.js": EXPORTS},
    "js spread exports": {
        "a.js": "const L = require('./c')\nconst f = () => L.N",
        "c.js": "module.exports = {...require('./b')}",
        "b.js": EXPORTS,
    },
    "ts project references": {
        "a.ts": "import {N} from '$b'\nconst f = () => N",
        "tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
        "tsconfig.app.json": '{"extends": ["./tsconfig.json"], "compilerOptions": {"paths": {"$b": ["lib/b"]}}}',
        "lib/b.ts": EXPORTS,
    },
    "ts package imports": {
        "a.ts": "import {N} from '#b'\nconst f = () => N",
        "package.json": '{"imports": {"#*": {"default": "./lib/*.js"}}}',
        "lib/b.ts": EXPORTS,
    },
    "ts workspace": {
        "web/a.ts": "import {N} from '@shop/limits'\nconst f = () => N",
        "package.json": '{"workspaces": ["*"]}',
        "b/package.json": '{"name": "@shop/limits", "exports": {".": {"import": "./dist/main.js"}}}',
        "b/src/main.ts": EXPORTS,
    },
    "ts object member": {"a.ts": "const L = {a: {n: 111, m: 222}} as const\nfunction f() { return L.a.n }"},
    "ts spread": {"a.ts": "const B = {n: 111, m: 222}, L = {n: 1, ...B}\nfunction f() { return L.n }"},
    "ts whole object": {"a.ts": "const L = {n: 111}, M = 222\nfunction f(k) { return L[k] }"},
    "ts shorthand": {"a.ts": EXPORTS + "function f() { return {N} }"},
    "ts destructured": {"a.ts": "const L = {n: 111, m: 222}\nconst {n} = L\nfunction f() { return n }"},
    "ts enum": {"a.ts": "enum E {A = 111, B, C = 222}\nfunction f() { return E.B }"},
    "ts field": {"a.ts": "class A { n = 111; m = 222; f() { return this.n } }"},
    "ts static": {"a.ts": "class B { static N = 111; static M = 222 }\nclass A extends B { f() { return A.N } }"},
    "ts namespace": {"a.ts": "namespace L { export const N = 111, M = 222 }\nfunction f() { return L.N }"},
    "ts setter": {"a.ts": "class A { get f() { return 1 }\n m = 222\n set f(v) { g(111) } }"},
    "ts overload": {"a.ts": "function f(a: 111): void\nfunction f(a) {}\nfunction g(a: 222) {}"},
    "ts function": {"a.ts": "const g = () => 222, N = 111\nfunction f() { return g(N) }"},
    "ts lazy": {"a.ts": "const N = lazy(() => 111), g = memo(() => 222)\nfunction f() { return g(N) }"},
    "ts type": {
        "a.ts": "const U = g(222), N = 111\ntype U = 1\nenum E {A = 222}\nfunction f(u: U, e: E, a: E.A) { N }"
    },
    "js routes": {"a.js": "const app = make(111)\napp.delete('/222', g)\nfunction f() { app.listen() }"},
    "ts import *": {"a.ts": "import * as L from './b.js'\nfunction f() { return L.N }", "b.ts": EXPORTS},
    "ts default": {
        "a.ts": "import L from './b'\nfunction f() { return L.n }",
        "b.ts": "export default {n: 111, m: 222}",
    },
    "ts barrel": {
        "s/a.ts": "import {K as J} from '../c'\nfunction f() { return J }",
        "c/index.ts": "export * from './x'\nexport * from '.'",
        "c/x.ts": "export {N as K} from './b'",
        "c/b.ts": EXPORTS,
    },
    "ts paths": {
        "src/a.ts": "import {N} from '#lib/b'\nfunction f() { return N }",
        "tsconfig.json": '{"extends": "./base", // why\n}',
        "base.json": '{"compilerOptions": {"paths": {"#lib/*": ["lib/*"],}}}',
        "lib/b.ts": EXPORTS,
    },
    "ts @/": {"web/src/x/a.tsx": "import {N} from '@/b'\nconst f = () => <a b={N}/>", "web/src/b.ts": EXPORTS},
    "ts json": {"a.ts": "import L from './b.json'\nfunction f() { return L.n }", "b.json": '{"n": 111, "m": 222}'},
    "js require": {
        "a.js": "const {N} = require('./b')\nfunction f() { return N }",
        "b.js": "const N = 111, M = 222\nmodule.exports = {N, M}",
    },
    "js exports": {
        "a.js": "function f() { const b = require('./b'); return b.N }",
        "b.js": "exports.N = 111\nmodule.exports.M = 222",
    },
    "js prototype": {
        "a.js": "function A() {}\nA.prototype.n = 111\nA.M = 222\nA.prototype.f = function () { g(this.n) }"
    },
    "js wrapper": {"a.js": "var n = 222;\n(function () {\n  var n = 111\n  function f() { return n }\n})()"},
    "js added to": {"a.js": "const S = new Set(), M = 222\nS.add(111)\nfunction f() { return S.has(1) }"},
}


def capture_f(texts, before="", after=""):
    files = MemoryFiles({path: text.replace(before, after) + "\n" for path, text in texts.items()})
    code = files.code(next(iter(texts)))
    return capture_symbol(files, code, next(symbol for symbol in code.symbols if symbol.own_name == "f"))


@pytest.mark.parametrize("name", REPOSITORIES)
def test_a_region_rests_on_the_constants_that_it_reads_and_no_others(name):
    texts = REPOSITORIES[name]
    old = capture_f(texts)
    assert not old.broken
    assert capture_f(texts, "222", "999").fingerprint == old.fingerprint
    changed = capture_f(texts, "111", "999")
    assert not same_code(old.to_json(), changed)
    assert "999" in changes(old.to_json(), changed)[0].phrase


def test_a_changed_constant_is_placed_where_it_is_defined_and_where_it_is_read():
    texts = {"a.py": "from b import N\ndef f():\n    return 'é', N", "b.py": "B = 5  # why\nN = B * 60"}
    [change] = changes(capture_f(texts).to_json(), capture_f(texts, "5", "500"))
    assert change[:5] == ("B changed from 5 to 500", "B", "b.py", Span(1, 4, 1, 7), (Span(3, 16, 3, 17),))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            {"a.py": "N = 5\ndef f(): return N"},
            {"a.py": "from b import N\ndef f(): return N", "b.py": "N: int = (0x5)"},
        ),
        (
            {"a.ts": "const N = 5\nfunction f() { return N }"},
            {"a.ts": "import {N} from './b'\nfunction f() { return N }", "b.ts": "export const N = 5.0;"},
        ),
    ],
)
def test_a_constant_may_move_and_be_respelled(before, after):
    assert capture_f(before).fingerprint == capture_f(after).fingerprint


@pytest.mark.parametrize(
    ("texts", "before", "after", "phrase"),
    [
        (
            {"a.py": "from secrets import choice\ndef f(): choice()"},
            "secrets",
            "random",
            "choice now comes from random, not secrets",
        ),
        ({"a.py": "import json as j\ndef f(): j.loads()"}, "json", "pickle", "j now comes from pickle, not json"),
        ({"a.ts": "import h from 'bcrypt'\nconst f = () => h()"}, "bcrypt", "md5", "h now comes from md5, not bcrypt"),
        ({"a.py": "M = 5\ndef f(): return max"}, "M", "max", "max is now defined as 5"),
        ({"a.py": "N = 5\ndef f(): return N"}, "N =", "M =", "N is no longer defined as 5"),
        (
            {"a.py": "class E:\n    A = auto()\n    B = auto()\ndef f(): return E.B"},
            "    A = auto()\n",
            "",
            "E.B changed from 2 to 1",
        ),
        (
            {"a.py": "from b import strict as check\ndef f(): check()", "b.py": "def strict(): 1\ndef lax(): 2"},
            "strict as",
            "lax as",
            "check now comes from lax, not strict",
        ),
        (
            {"a.py": "from strict import g\ndef f(): g()", "strict.py": "def g(): 1", "lax.py": "def g(): 2"},
            "strict",
            "lax",
            "g now comes from lax.py, not strict.py",
        ),
        (
            {
                "a.ts": "import g from './strict'\nconst f = () => g()",
                "strict.ts": "export default function () { 1 }",
                "lax.ts": "export default function h() { 2 }",
            },
            "strict",
            "lax",
            "g now comes from lax.ts, not strict.ts",
        ),
        ({"a.py": "from secrets import *\ndef f(): g()"}, "secrets", "random", "g now comes from random, not secrets"),
        ({"a.py": "def g(): 1\ndef f(): max()"}, "g()", "max()", "max now comes from the repository"),
        ({"a.ts": "// why\n'use x'\nexport function f() {}"}, "use x", "use server", "`'use server'` added"),
    ],
)
def test_a_name_that_comes_to_mean_something_else_is_drift(texts, before, after, phrase):
    assert [change.phrase for change in changes(capture_f(texts).to_json(), capture_f(texts, before, after))] == [
        phrase
    ]


@pytest.mark.parametrize("left_behind", ["", "from c import g", "import c\ng = c.g", "def g(): return (2)"])
def test_a_function_that_the_region_calls_may_move(left_behind):
    before = {"a.py": "from b import g\ndef f(): g()", "b.py": "def g(): return 1"}
    after = {"a.py": "from c import g\ndef f(): g()", "b.py": left_behind, "c.py": "def g(): return 2"}
    assert same_code(capture_f(before).to_json(), capture_f(after))


@pytest.mark.parametrize(("path", "text"), [("a.py", "f = [1]\nf.append(2)\n"), ("a.ts", "const f = [1]\nf.push(2)\n")])
def test_a_constant_is_renamed_with_its_later_changes(path, text):
    assert same_code(capture({path: text}).to_json(), capture({path: text.replace("f", "g")}))


@pytest.mark.parametrize("half_typed", ["N = ", "N = (5", "N = 5 +", "N = '5"])
def test_a_half_typed_constant_is_broken_rather_than_changed(half_typed):
    texts = {"a.py": "from b import N\ndef f(): return N", "b.py": "N = 5\nM = 6\nK = 7\nJ = 8"}
    assert capture_f(texts, "N = 5", half_typed).broken


def test_imports_stay_inside_the_repository():
    class Watched(MemoryFiles):
        def code(self, path):
            assert not path.startswith(("/", "..")), path
            return super().code(path)

    texts = {
        "a.ts": "import {N} from '../../x'\nimport {M} from '/x'\nimport {K} from 'k'\nconst f = () => N + M + K",
        "tsconfig.json": '{"extends": "../x", "compilerOptions": {"baseUrl": "/", "paths": {"*": ["../*"]}}}',
        "a.py": "from ...x import N\ndef f(): return N",
    }
    files = Watched(texts)
    for code in (files.code("a.ts"), files.code("a.py")):
        assert not capture_symbol(files, code, code.symbols[0]).constants
