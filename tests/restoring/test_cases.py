"""What the property test's projects don't hold: comments on code that goes, moved code, and each refusal."""

import pytest

from tests.ledger_support import add
from tests.restoring.support import restore

BODY = """\
def pay(order):
    # First, or two payments may race.
    order.lock()  # until it is saved

    # Cents.
    total = order.sum()
    order.charge(total)
"""
LINES = "def pay(order):\n    total = order.sum()\n    fee = total * 2\n    order.charge(total)\n    return fee\n"
HELPED = "from fees import fee\n\n\ndef pay(order):\n    return order.sum() + fee(order)\n"
FEES = "def fee(order):\n    return 2\n"
RUBY = "def fee(n)\n  2\nend\n\ndef pay(n)\n  n + fee(n)\nend\n"
SHARED = "LIMIT = 5\n\n\ndef pay(n):\n    return n < LIMIT\n\n\ndef other(n):\n    return n > LIMIT\n"
GO = 'package a\n\nimport (\n\t"fmt"\n)\n\nfunc pay(name string) {\n\tfmt.Sscan(name)\n}\n'
STRUCT = "package a\n\ntype Order struct {\n\tTotal int\n}\n"
CART = "class Cart:\n    def open(self):\n        self.items = []\n\n    def size(self):\n        return 0\n"
VIEW = "CREATE VIEW due AS\nSELECT id FROM bills\nWHERE days > 30;\n"
LIMITED = "from live import LIMIT\n\n\ndef pay(n):\n    return n < LIMIT\n"
LOCK = "    # First, or two payments may race.\n    order.lock()  # until it is saved\n\n"


def changed(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("path", "first", "region", "harmless", "real"),
    [
        ("a.py", BODY, "pay", {}, {LOCK: ""}),
        ("a.py", BODY, "pay", {}, {"    order.lock()  # until it is saved\n": ""}),
        ("a.py", BODY, "pay", {}, {LOCK: "", "charge(total)\n": f"charge(total)\n\n{LOCK.rstrip()}\n"}),
        ("a.py", BODY, "pay", {"Cents": "In cents"}, {"    order.charge": "    if total:\n        order.charge"}),
        ("a.py", BODY, "pay", {"total": "cents", "    ": "\t"}, {"\torder.charge(cents)\n": ""}),
        ("a.py", BODY, "pay", {"sum()\n": "sum()  # gross\n"}, {"    order.charge(total)\n": ""}),
        ("a.py", BODY, "pay", {}, {"def pay": "@retry\ndef pay", "sum()": "sum(1)"}),
        ("a.py", LINES, "3-4", {"total": "cents"}, {"* 2": "* 3"}),
        ("a.py", "def pay(n):\n    return 'é' * n + '€'\n", "pay", {"(n):": "(n):  # 😀"}, {"'€'": "'$'"}),
        (
            "a.py",
            'def pay(n):\n    n.say("""a\n  b""")\n    n.go()\n',
            "pay",
            {"    n": "  n"},
            {'  n.say("""a\n  b""")\n': ""},
        ),
        ("a.json", '{\n  "a": {\n    "x": 1,\n    "y": 2\n  }\n}\n', "a", {}, {'1,\n    "y": 2': "1"}),
        ("a.json", '{"a": {"x": 1, "y": 2}}', "a", {'"x": 1, "y": 2': '"y": 2, "x": 1'}, {"2": "3"}),
        ("a.toml", "[a]\nx = 1\ny = 2\n", "a", {"x = 1": "# Why.\nx = 1  # one"}, {"2": "3"}),
        ("a.txt", "Keep logs\nfor 30 days\nand no more\n", "", {"logs\n": "logs\n\n"}, {"30": "90"}),
        ("a.txt", "Keep logs\nfor 30 days\nand no more\n", "", {}, {"Keep logs\n": "", "more\n": "more\nor less\n"}),
        ("a.sql", VIEW, "due", {"WHERE": "-- Unpaid.\nWHERE"}, {"> 30": ">= 30 AND id > 9"}),
        ("a.py", "def pay(n):\n    return n in (1,)\n", "pay", {}, {"(1,)": "(1)"}),
        ("a.go", GO, "pay", {}, {'"fmt"\n': '"fmt"\n\t"strings"\n', "(name)": "(strings.ToLower(name))"}),
        ("a.go", STRUCT, "Order", {}, {"\tTotal int\n": ""}),
        ("a.py", CART, "Cart", {}, {"self.items = []": "pass"}),
        ("a.rb", RUBY, "pay", {"  n +": "  # With the fee.\n  n +"}, {"n + fee": "n - fee"}),
    ],
)
def test_the_harmless_edits_are_all_that_is_left(bound, path, first, region, harmless, real):
    saved, wanted = bound({path: first}, f"{path}:{region}"), changed(first, harmless)
    undone, texts = restore(saved, {path: changed(wanted, real)})
    assert (undone.obstacle, texts[path]) == ("", wanted)


def test_a_comment_on_a_line_that_goes_is_left_behind(bound):
    saved = bound({"a.py": BODY}, "a.py:pay")
    text = BODY.replace("    order.charge", "    # For the sale.\n    total //= 2  # half\n    order.charge")
    assert restore(saved, {"a.py": text})[1]["a.py"] == text.replace("total //= 2  ", "")


@pytest.mark.parametrize(
    ("files", "region", "edits", "reason"),
    [
        ({"a.py": HELPED, "fees.py": FEES}, "pay", {" + fee(order)": "", "from fees import fee": ""}, "needs fee"),
        ({"a.py": HELPED, "fees.py": FEES}, "pay", {"pay(order)": "pay(order, tip)"}, "signature of pay"),
        ({"a.py": HELPED, "fees.py": FEES}, "pay", {"def pay": "async def pay"}, "signature of pay"),
        ({"a.go": STRUCT}, "Order", {"int\n": "int\n\tNote string\n"}, "would delete Note"),
        (
            {"a.py": CART},
            "Cart.open",
            {"[]\n": "[]\n        self.count = 0\n", "n 0": "n self.count"},
            "leave count unset",
        ),
        (
            {"a.rb": "class Cart\n  def open\n    @items = []\n  end\n\n  def size\n    0\n  end\nend\n"},
            "Cart.open",
            {"[]\n": "[]\n    @count = 1\n", "  0": "  @count"},
            "leave count unset",
        ),
        (
            {"a.php": "<?php\nclass Cart {\n  function open() {\n    go();\n  }\n  function size() { return 0; }\n}\n"},
            "Cart.open",
            {"go();\n": "go();\n    $this->count = 1;\n", "n 0": "n $this->count"},
            "leave count unset",
        ),
        ({"a.py": HELPED, "fees.py": FEES, "sale.py": FEES.replace("2", "0")}, "pay", {"fees": "sale"}, "fee"),
        ({"a.py": LIMITED, "live.py": "LIMIT = 5\n", "dev.py": "LIMIT = 99\n"}, "pay", {"live": "dev"}, "not the one"),
        ({"a.py": FEES}, "fee", {FEES: "from billing import fee\n"}, "fee is now imported here"),
        ({"a.py": CART + "def f(c):\n    c.open(c)\n"}, "f", {"open(": "open(day, "}, "what open takes"),
        (
            {"a.py": "class Row:\n    cents: int\n\ndef f():\n    return Row(1)\n"},
            "f",
            {"int\n": "int\n    tax: int\n", "(1)": "(1, 2)"},
            "what Row takes",
        ),
        ({"A.java": "class A { int f() { return 1; } }"}, "A.f", {"f() ": "f() throws E "}, "signature of f"),
        ({"a.py": CART + FEES}, "Cart.size", {CART: ""}, "Cart, which held it, is gone"),
        ({"a.rb": RUBY}, "pay", {"fee": "charge"}, "needs fee"),
        (
            {"a.py": LINES},
            "3-4",
            {"    order.c": "    tip = 1\n    order.c", "return fee": "return tip"},
            "leave tip undefined",
        ),
        (
            {"a.py": "import os\n\n\ndef pay():\n    return os.sep\n"},
            "pay",
            {"import os": "", "os.sep": "1"},
            "os is no longer imported",
        ),
        (
            {"a.py": LINES},
            "pay",
            {LINES: "class A:\n    " + LINES.replace("\n ", "\n     ").replace("(order)", "(self, order)")},
            "only looks like it",
        ),
    ],
)
def test_what_could_break_the_code_is_refused_with_its_reason(bound, files, region, edits, reason):
    path = next(iter(files))
    undone, _ = restore(bound(files, f"{path}:{region}"), files | {path: changed(files[path], edits)})
    assert not undone.replacements and reason in undone.obstacle


@pytest.mark.parametrize("state", ["unsaved", "committed"])
@pytest.mark.parametrize(
    ("files", "region"),
    [
        (
            {"a.py": "class A:\n    def __init__(self, s): self.old = s()\n    def f(self): return self.old\n"},
            "A.f",
        ),
        (
            {"a.py": "def f(u):\n    return u.old(1)\n", "b.py": "class U:\n    def old(self, a):\n        return a\n"},
            "f",
        ),
        ({"a.ts": "class A {\n  constructor(private old: Db) {}\n  f() {\n    return this.old.n;\n  }\n}\n"}, "A.f"),
        (
            {
                "a.go": "package a\n\nfunc f(u U) int { return u.old }\n",
                "b.go": "package a\n\ntype U struct{ old int }\n",
            },
            "f",
        ),
        ({"A.java": "class A {\n  Db old;\n  int f() {\n    return old.n();\n  }\n}\n"}, "A.f"),
    ],
)
def test_a_member_that_was_renamed_with_its_uses_is_not_named_again(repo, bound, files, region, state):
    saved = bound(files, f"{next(iter(files))}:{region}")
    renamed = {path: text.replace("old", "fresh") for path, text in files.items()}
    undone, _ = restore(saved if state == "unsaved" else bound(renamed), renamed)
    assert not undone.replacements and "needs old" in undone.obstacle


def test_a_value_that_another_decision_has_approved_is_not_taken_away(repo, bound):
    bound({"a.py": SHARED}, "a.py:pay")
    text = SHARED.replace("5", "8")
    undone, _ = restore(bound({"a.py": text}, "a.py:other"), {"a.py": text})
    assert not undone.replacements and "drift another decision, “The rule of a.py:other”" in undone.obstacle


def test_code_that_a_rule_now_forbids_is_not_brought_back(repo, bound):
    old, new = (f"import hashlib\n\n\ndef pay(n):\n    return hashlib.{name}(n)\n" for name in ("md5", "sha256"))
    bound({"a.py": old}, "a.py:pay")
    repo.write({"a.py": new}).run("rule", add(repo, "No MD5"), "--forbid-use", "hashlib.md5")
    undone, _ = restore(bound({}), {"a.py": new})
    assert not undone.replacements and "break a rule of “No MD5”" in undone.obstacle


def test_the_code_of_an_earlier_wording_is_not_brought_back(repo, bound):
    [decision] = bound({"a.py": SHARED}, "a.py:pay").ledger.decisions
    repo.run("amend", decision.id, "Pay below eight")
    undone, _ = restore(bound({}), {"a.py": SHARED.replace("5", "8")})
    assert not undone.replacements and "before the decision was amended" in undone.obstacle
