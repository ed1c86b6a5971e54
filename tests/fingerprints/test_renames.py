"""Calls on lines that an edit left alone aren't resolved to look for a rename, and that changes no status."""

import random

from bicameral.locator.fingerprint import renames
from tests.fingerprints.memory import capture
from tests.fingerprints.verdicts import compared, stored_of

FILES = {
    "pay.py": """import rates
from rates import fee, tax


def pay(order):
    total = net(order)
    limit = 5
    return min(
        tax(total),
        limit,
    )


def net(order):
    share = 2
    cut = fee(order)
    return order.total - cut * share
""",
    "rates.py": "def fee(order):\n    return order.total // 30\n\n\ndef tax(total):\n    return total * 0.21\n",
}
# Each is made in every file.
EDITS = [
    ("tax", "levy"),
    ("fee", "charge"),
    ("net", "remainder"),
    ("def tax", "def levy"),
    ("= fee(", "= rates.fee("),
    ("    tax(", "    rates.tax("),
    ("limit = 5", "limit = 6"),
    ("share = 2", "share = 2  # agreed"),
    ("share = 2\n", "share = 2\n    fee(order)\n"),
    ("limit = 5\n", "limit = 5\n    net(order)\n"),
    ("    cut = ", "    # cut = "),
    ("    limit = 5\n", "\n    limit = 5\n"),
    ("limit", "most"),
]


def test_the_short_cut_agrees_with_the_long_way(monkeypatch):
    def answer(texts):
        comparison = compared(stored, capture(texts, "pay.py", "pay"))
        return comparison.is_same, comparison.minor

    stored, chance, versions = stored_of(capture(FILES, "pay.py", "pay")), random.Random(0), []
    for _ in range(150):
        texts = FILES
        for old, new in chance.sample(EDITS, chance.randint(1, 3)):
            texts = {path: text.replace(old, new) for path, text in texts.items()}
        versions.append(texts)
    short = list(map(answer, versions))
    monkeypatch.setattr(renames, "_has_call_on_edited_lines", lambda old, present: bool(old.calls))
    assert short == list(map(answer, versions))
    assert {is_same for is_same, _ in short} == {True, False}
