import copy
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.locator.fingerprint import stored
from bicameral.locator.fingerprint.compare import similarity
from bicameral.locator.fingerprint.form import forget_forms
from bicameral.locator.fingerprint.lines import find_lines
from bicameral.locator.languages import language_for
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.model import Span
from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import changes, same_code

TEXT = """\
from secrets import choice
LIMIT = 5

class Login:
    @audited("login")
    def allow(self, user):
        recent = self.failures(user)
        audit(user)
        if len(recent) >= LIMIT and (user.new or user.odd):
            self.lock(user, reason='too many', code=choice(0x10))
            return False
        return True
"""

# What version 1 of the rules stored for a method. It must stay readable, and the same code, for ever.
FIRST_FORMAT = {
    "rules": 1,
    "fingerprint": "00000000000000000000",
    "text": "    def f(self):\n        return choice(N)",
    "language": "python",
    "kind": "method",
    "before": "class A:\n    ",
    "after": "\n\n",
    "name_bytes": [4, 5],
    "class_name": "A",
    "exact": [4, 41],
    "constants": [{"name": "N", "path": "a.py", "keys": ["N"], "text": "5", "language": "python", "before": "N = "}],
    "imports": {"choice": "secrets.choice"},
}


def allow(*replacements):
    text = TEXT
    for before, after in replacements:
        assert before in text
        text = text.replace(before, after)
    return capture({"a.py": text}, name="Login.allow")


@pytest.mark.parametrize(
    ("before", "after", "phrase"),
    [
        (">=", ">", "`>=` changed to `>`"),
        (
            "self.failures(user)",
            "set(self.failures(user))",
            "`self.failures(user)` changed to `set(self.failures(user))`",
        ),
        ("= 5", "= 500", "LIMIT changed from 5 to 500"),
        ('    @audited("login")\n', "", "decorator @audited removed"),
        ("        audit(user)\n", "", "`audit(user)` removed"),
        ("        audit(user)\n", "        audit(user)\n        extra = 1\n", "`extra = 1` added"),
        ("            return False", "        return False", "`return False` moved into or out of a block"),
        ("secrets", "random", "choice now comes from random, not secrets"),
    ],
)
def test_one_real_edit_among_harmless_ones_is_all_that_is_reported(before, after, phrase):
    present = allow((before, after), ("recent", "latest"), ("'too many'", '"too " "many"'), ("0x10", "\n16,\n"))
    assert [change.phrase for change in changes(allow().to_json(), present)] == [phrase]


@pytest.mark.parametrize(
    ("before", "after", "phrase"),
    [
        ("if (p) {\na()\nb(1)\n}", "if (p) {\na()\n}\nb(1)", "`b(1)` moved into or out of a block"),
        ("if (p) {\na()\n}\nb(1)", "if (p) {\na()\nb(1)\n}", "`b(1)` moved into or out of a block"),
        ("const [, a] = p", "const [a] = p", "`const [, a] = p` changed to `const [a] = p`"),
        ("p.isLocked()\nb()", "p.isLocked\nb()", "`p.isLocked()` changed to `p.isLocked`"),
        (
            "a(1)\nb(2)\nc(3)\nd(4)\ne(5)",
            "g(p + q)\nh(p - q)\ni(p * q)\nj(p / q)\nk(p % q)",
            "most of it was rewritten",
        ),
    ],
)
def test_a_phrase_is_never_bare_punctuation_or_fragments(before, after, phrase):
    old, new = (capture({"a.ts": f"function f() {{\n{body}\n}}"}) for body in (before, after))
    assert [change.phrase for change in changes(old.to_json(), new)] == [phrase]


def test_short_functions_that_share_only_syntax_are_not_alike():
    verified = capture({"a.py": "def first(n):\n    return n < LIMIT"}).to_json()
    assert similarity(verified, capture({"a.py": "def greet(user):\n    return user.name"})) == 0
    assert similarity(verified, capture({"a.py": "def gate(n):\n    return n <= LIMIT"})) > 0.8


def test_an_upgrade_that_finds_more_parts_of_a_value_causes_no_drift_and_hides_none():
    text = "def f(): return N\nN = [1]\nN.append(2)"
    verified = capture({"a.py": text}).to_json()
    earlier = verified | {"rules": 0, "fingerprint": "", "constants": verified["constants"][:1]}
    assert same_code(earlier, capture({"a.py": text}))
    assert not same_code(earlier, capture({"a.py": text.replace("[1]", "[3]")}))


def test_a_constant_and_a_function_may_be_in_a_file_whose_name_is_not_utf8():
    present = capture({"l\udce9.py": "def f(): return g(N)\nN = 1\ndef g(n): pass"})
    assert same_code(present.to_json(), present)


def test_a_change_is_placed_on_its_tokens():
    [change] = changes(allow().to_json(), allow((">=", ">")))
    assert change[1:5] == (None, "a.py", Span(9, 23, 9, 24), ())


def test_a_long_string_is_quoted_where_it_differs():
    long = "word " * 30
    [change] = changes(allow(("many", long + "five")).to_json(), allow(("many", long + "fifty")))
    assert "five" in change.phrase and "fifty" in change.phrase


def test_similarity_falls_as_more_changes():
    old = allow().to_json()
    assert similarity(old, allow(("recent", "latest"))) == 1
    assert 0.9 < similarity(old, allow((">=", ">"))) < 1
    assert similarity(old, capture({"a.py": "def g(rows):\n    for row in rows:\n        print(row)\n"})) < 0.4


@pytest.fixture
def upgrade(monkeypatch):
    """A later release, in which parentheses count and numbers go by their spelling."""

    def install():
        python = language_for("a.py")
        kinds = {python.syntax.id_for_node_kind(kind, True) for kind in ("integer", "parenthesized_expression")}
        table = {number: Writer.default if number in kinds else rule for number, rule in python.rule_table.items()}
        monkeypatch.setattr(python, "rule_table", table)
        monkeypatch.setattr(stored, "RULES_VERSION", stored.RULES_VERSION + 1)
        forget_forms()

    yield install
    forget_forms()


def test_new_rules_cause_no_drift_and_hide_none(upgrade):
    old = allow().to_json()
    upgrade()
    assert allow().fingerprint != old["fingerprint"]
    assert same_code(old, allow()) and same_code(old, allow(("recent", "latest")))
    for edit in ((">=", ">"), ("= 5", "= 6"), ("secrets", "random")):
        assert not same_code(old, allow(edit))


def test_only_the_parts_that_older_rules_stored_are_compared(upgrade):
    old = allow().to_json() | {"fingerprint": "other", "constants": [], "imports": {}}
    assert not same_code(old, allow())
    upgrade()
    assert same_code(old, allow())


def test_a_verdict_from_newer_rules_is_read_by_ours():
    newer = allow().to_json() | {"rules": 99, "fingerprint": "other", "unknown": [1]}
    assert same_code(newer, allow()) and not same_code(newer, allow((">=", ">")))


def test_the_first_stored_format_still_reads():
    text = "from secrets import choice\nN = 5\nclass B:\n    def g(self): return choice(N)\n"
    assert same_code(FIRST_FORMAT, capture({"a.py": text}, name="B.g"))
    assert not same_code(FIRST_FORMAT, capture({"a.py": text.replace("5", "6")}, name="B.g"))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.sampled_from(["\ud800", "python", "lines", "yaml"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=200)
@given(st.data(), JSON)
def test_a_damaged_verdict_never_crashes_or_clears_changed_code(data, junk):
    damaged = copy.deepcopy(allow().to_json()) | {"surroundings": [[], []], "twins": [], "outer_locals": []}
    holder = data.draw(st.sampled_from([damaged, damaged["constants"][0]]))
    holder[data.draw(st.sampled_from(sorted(holder)))] = junk
    present = allow((">=", ">"))
    for verdict in (damaged, junk):
        assert not same_code(verdict, present)
        assert changes(verdict, present) and 0 <= similarity(verdict, present) <= 1
        find_lines(verdict, present.code, 1, 12)


def test_reading_a_verdict_needs_no_parser():
    script = "import sys, bicameral.locator.fingerprint.stored, bicameral.locator.languages; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "tree_sitter" not in modules
