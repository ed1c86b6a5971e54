"""Which mentions of a symbol are certain uses, and which are possible ones. The code is invented."""

from contextlib import closing

import pytest

from bicameral.locator.following.requests import RegionRequest, find_place
from bicameral.locator.following.uses import Use, certain_uses, possible_use
from bicameral.locator.reads import EVERYTHING
from bicameral.server.workspace.workspace import Workspace
from tests.support import Repo

CERTAIN, POSSIBLE, NONE = "certain", "possible", "none"
CHECK = {"shop/__init__.py": "", "shop/access.py": "LIMIT = 5\n\n\ndef check(user):\n    return check(user.boss)\n"}
IMPORT = "from shop.access import check\n"
JS = {"src/access.js": "export function check(user) { return user.ok; }\n"}
GO = {"go.mod": "module shop\n", "access/a.go": "package access\n\ntype Gate struct{}\n\nfunc Check() {}\n"}
JAVA = {"s/Access.java": "package s;\nclass Access {\n  static void check() {}\n}\n"}
CSHARP = {"Access.cs": "class Access {\n  public static void Check() {}\n}\n"}
RUST = {
    "Cargo.toml": "",
    "src/access.rs": "pub struct Gate;\nimpl Gate { fn new() -> Gate { Gate } }\npub fn check() {}\n",
}


def python(text, expected, path="shop/views.py", symbol="check"):
    return f"shop/access.py:{symbol}", CHECK | {path: text}, expected


def method(header, decorator, expected, name="may_cancel"):
    body = f"    {decorator}\n    def {name}(self): ...\n    def run(self):\n        self.{name}()\n"
    return (
        f"a.py:Order.{name}",
        {"a.py": f"import orm\nclass Base:\n    def saved(self): ...\n{header}:\n{body}"},
        expected,
    )


CASES = {
    "a call": python(IMPORT + "def f(u):\n    check(u)\n", CERTAIN),
    "a call at the top of a module": python(IMPORT + "check(None)\n", CERTAIN),
    "through its module": python("from shop import access\ndef f(u):\n    access.check(u)\n", CERTAIN),
    "under another name": python("from shop.access import check as c\ndef f(u):\n    c(u)\n", CERTAIN),
    "passed on": python(IMPORT + "def f(us):\n    return map(check, us)\n", CERTAIN),
    "a constant": python("from shop.access import LIMIT\ndef f(n):\n    return n < LIMIT\n", CERTAIN, symbol="LIMIT"),
    "a member of an unknown value": python("def f(x):\n    x.check()\n", POSSIBLE),
    "a parameter that shadows it": python(IMPORT + "def f(check):\n    check()\n", POSSIBLE),
    "a dotted string": python("HOOKS = ['shop.access.check']\n", POSSIBLE),
    "a template": python("{% if user|check %}\n", POSSIBLE, "shop/page.html"),
    "a config file": python("hook: shop.access:check\n", POSSIBLE, "app.yaml"),
    "a generated file": python("# @generated\n" + IMPORT + "check(1)\n", POSSIBLE),
    "a half-typed line": python(IMPORT + "def f(u):\n    check(u,, \n", POSSIBLE),
    "an import and __all__": python(IMPORT + "__all__ = ['check']\n", NONE),
    "an unused alias": python("from shop.access import check as c\n", NONE),
    "comments and prose": python('def f():\n    """See `check`."""\n    log("the check failed")  # check()\n', NONE),
    "a comment in a config file": python("# check\n", NONE, "setup.cfg"),
    "the manual": python("check(user)\n", NONE, "README.md"),
    "a test": python(IMPORT + "check(1)\n", NONE, "tests/test_access.py"),
    "a namesake": python("def check(): ...\ndef f():\n    check()\n", NONE),
    "a library's namesake": python("import lint\ndef f():\n    lint.check()\n", NONE),
    "renamed by a re-export": (
        "shop/access.py:check",
        CHECK | {"shop/api.py": "from .access import check as vet\n", "b.py": "from shop.api import vet\nvet(1)\n"},
        POSSIBLE,
    ),
    "a method": method("class Order", "", CERTAIN),
    "a method that no base has": method("class Order(Base)", "@staticmethod", CERTAIN),
    "an override": method("class Order(Base)", "", POSSIBLE, "saved"),
    "a method under an outside base": method("class Order(orm.Model)", "", CERTAIN),
    "a private method under an outside base": method("class Order(orm.Model)", "", CERTAIN, "_may_cancel"),
    "a hook of an outside base": method("class Order(orm.Model)", "", POSSIBLE, "clean"),
    "a declared override": method("class Order(orm.Model)", "@override", POSSIBLE),
    "a wrapped method": method("class Order", "@orm.reconnecting(3)", CERTAIN),
    "a method handed to an object": method("class Order", "@bus.when('paid')", POSSIBLE),
    "a registered method": method("class Order", "@orm.on('save')", POSSIBLE),
    "a special method": method("class Order", "", POSSIBLE, "__call__"),
    "a dictionary's get": (
        "a.py:C.get",
        {"a.py": "class C:\n    def get(self): ...\ndef f(d):\n    d.get(1)\n"},
        POSSIBLE,
    ),
    "js: a call": ("src/access.js:check", JS | {"src/b.ts": "import {check} from './access';\ncheck(1);\n"}, CERTAIN),
    "js: required under another name": (
        "src/access.js:check",
        JS | {"src/b.js": "const {check: c} = require('./access');\nfunction f() { c(1); }\n"},
        CERTAIN,
    ),
    "js: exports": (
        "src/access.js:check",
        JS | {"src/b.js": "const {check} = require('./access');\nmodule.exports = {check};\nexport {check};\n"},
        NONE,
    ),
    "js: a default export": ("a.js:check", {"a.js": "function check() {}\nexport default check;\n"}, NONE),
    "js: a default export that only outsiders import": (
        "a.js:check",
        {"a.js": "export default function check() {}\ncheck();\n"},
        POSSIBLE,
    ),
    "js: a page": (
        "pages/a.js:check",
        {"pages/a.js": "export default function check() {}\n", "b.js": "import check from './pages/a';\ncheck();\n"},
        POSSIBLE,
    ),
    "js: a whole module": (
        "a.js:check",
        {"a.js": "function check() {}\nmodule.exports = check;\n", "b.js": "const vet = require('./a');\nvet();\n"},
        CERTAIN,
    ),
    "ts: a method of the project's interface": (
        "a.ts:A.vet",
        {
            "i.ts": "export interface I { vet(): void }\n",
            "a.ts": "import type {I} from './i';\nclass A implements I { vet() {} f() { this.vet(); } }\n",
        },
        POSSIBLE,
    ),
    "ts: an override": (
        "a.ts:A.vet",
        {"a.ts": "class A extends B { override vet() {} f() { this.vet(); } }"},
        POSSIBLE,
    ),
    "java: an override": (
        "A.java:A.vet",
        {"A.java": "class A extends B { @Override void vet() {} void f() { vet(); } }"},
        POSSIBLE,
    ),
    "java: a method of the project's interface": (
        "A.java:A.vet",
        {
            "I.java": "interface I { void vet(); }",
            "A.java": "class A implements I { public void vet() {} void f() { vet(); } }",
        },
        POSSIBLE,
    ),
    "c#: a public method under an outside base": (
        "A.cs:A.Vet",
        {"A.cs": "class A : IDisposable { public void Vet() {} void F() { Vet(); } }"},
        CERTAIN,
    ),
    "c#: an override": (
        "A.cs:A.Vet",
        {"A.cs": "class A : B { public override void Vet() {} void F() { Vet(); } }"},
        POSSIBLE,
    ),
    "a method that calls the one it replaces": (
        "a.py:A.vet",
        {"a.py": "import orm\nclass A(orm.B):\n    def vet(self): super().vet()\n    def f(self): self.vet()\n"},
        POSSIBLE,
    ),
    "a decorator of the project that stores it": (
        "a.py:vet",
        {"a.py": "ALL = []\ndef rule(fn):\n    ALL.append(fn)\n    return fn\n@rule\ndef vet(): ...\nvet()\n"},
        POSSIBLE,
    ),
    "tsx: an element": ("a.tsx:Gate", {"a.tsx": "const Gate = () => <p/>;\nconst App = () => <Gate/>;\n"}, CERTAIN),
    "go: its package": ("access/a.go:Check", GO | {"access/b.go": "package access\nfunc f() { Check() }\n"}, CERTAIN),
    "go: another package": (
        "access/a.go:Check",
        GO | {"m.go": 'package main\nimport "shop/access"\nfunc f() { access.Check() }\n'},
        CERTAIN,
    ),
    "go: a variable that another file sets": (
        "a.go:mode",
        {
            "a.go": "package a\nvar mode string\nfunc f() string { return mode }\n",
            "b.go": 'package a\nfunc init() { mode = "x" }\n',
        },
        CERTAIN,
    ),
    "c#: an attribute": (
        "A.cs:AuditedAttribute",
        {"A.cs": "class AuditedAttribute {}\n[Audited] class B {}\n"},
        POSSIBLE,
    ),
    "go: a receiver": ("access/a.go:Gate", GO | {"access/b.go": "package access\nfunc (g *Gate) f() {}\n"}, NONE),
    "java: a call": (
        "s/Access.java:Access.check",
        JAVA | {"s/B.java": "package s;\nclass B { void f() { Access.check(); } }\n"},
        CERTAIN,
    ),
    "java: a field of its name": (
        "s/Access.java:Access.check",
        JAVA
        | {"s/B.java": "package s;\nimport static s.Access.check;\nclass B { int f(int check) { return check; } }\n"},
        NONE,
    ),
    "java: a route": (
        "A.java:A.list",
        {"A.java": "class A { @GetMapping void list() {} void f() { list(); } }"},
        POSSIBLE,
    ),
    "c#: a call": ("Access.cs:Access.Check", CSHARP | {"B.cs": "class B { void F() { Access.Check(); } }\n"}, CERTAIN),
    "c#: a route": ("A.cs:A.List", {"A.cs": "class A { [HttpGet] void List() {} void F() { List(); } }"}, POSSIBLE),
    "rust: a call": (
        "src/access.rs:check",
        RUST | {"src/lib.rs": "mod access;\nuse access::check;\nfn f() { check(); }\n"},
        CERTAIN,
    ),
    "rust: an inline test": (
        "src/access.rs:check",
        RUST | {"src/lib.rs": "mod access;\npub use access::check;\n#[cfg(test)]\nmod t { fn f() { check(); } }\n"},
        NONE,
    ),
    "rust: its own impl": ("src/access.rs:Gate", RUST, NONE),
}


def ask(workspace, region, question, argument):
    snapshot = workspace.snapshot()
    place = find_place(RegionRequest(*region.split(":")), snapshot.view)
    before = set(place.reads.seen)
    return question(place, snapshot.codebase.search, argument), set(place.reads.seen) - before


@pytest.mark.parametrize("name", CASES)
def test_a_scan_and_the_index_find_the_same_uses(name, tmp_path):
    region, files, expected = CASES[name]
    with closing(Workspace.open(Repo.create(tmp_path / "repo").write(files).root, "cli")) as workspace:
        for _ in ("by a scan", "by the index"):
            certain, possible = ask(workspace, region, certain_uses, 3)[0], ask(workspace, region, possible_use, [])[0]
            assert (bool(certain), bool(possible)) == (expected == CERTAIN, expected != NONE), (certain, possible)
            workspace.fresh_index()


def test_an_answer_rests_on_the_files_of_its_uses_or_else_on_everything(tmp_path):
    caller = IMPORT + "def f(u):\n    check(u)\n"
    repo = Repo.create(tmp_path / "repo").write(CHECK | {"shop/a.py": caller, "shop/b.py": caller, "c.py": IMPORT})
    first, second = (Use(path, "f", 3, "check(u)") for path in ("shop/a.py", "shop/b.py"))
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        region, rests_on = "shop/access.py:check", {".gitignore", "shop/access/__init__.py"}
        assert ask(workspace, region, certain_uses, 1) == ([first], rests_on | {"shop/a.py"})
        assert ask(workspace, region, certain_uses, 5)[0] == [first, second]
        assert ask(workspace, region, possible_use, ["c.py", "gone.py", "shop/b.py"]) == (
            second,
            rests_on | {"shop/b.py"},
        )
        repo.write({"shop/a.py": IMPORT, "shop/b.py": IMPORT})
        assert ask(workspace, region, possible_use, ["shop/b.py"]) == (None, {EVERYTHING})
