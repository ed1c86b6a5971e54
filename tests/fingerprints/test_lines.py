import pytest

from bicameral.locator.fingerprint.capture import capture_lines
from bicameral.locator.fingerprint.lines import find_lines
from tests.fingerprints.memory import MemoryFiles
from tests.fingerprints.verdicts import changes, same_code

PYTHON = """\
def pay(user, card):
    amount = price(user)
    fee = card.fee
    if user.blocked:
        return False
    send(
        user,
        timeout=30,
    )
    if amount > 100:
        log(card)
        return False
    return amount
"""

PLAIN = "[web]\nport = 80\ntls = on\n\n[admin]\nport = 81\ntls = on\nuser = root\n"


def follow(path, text, lines, *edits):
    """Where the lines are after the edits, and what changed."""
    files = MemoryFiles({path: text})
    stored = capture_lines(files, files.code(path), *lines).to_json()
    for before, after in edits:
        assert before in text
        text = text.replace(before, after)
    files = MemoryFiles({path: text})
    code = files.code(path)
    found = find_lines(stored, code, 1, len(code.lines))
    if found is None:
        return None, None
    present = capture_lines(files, code, *found)
    phrases = [change.phrase for change in changes(stored, present)]
    assert same_code(stored, present) == (not phrases)
    return found, phrases


@pytest.mark.parametrize(
    ("lines", "edits", "expected"),
    [
        ((10, 12), [("    fee =", "    extra = 1\n    fee =")], (11, 13)),
        ((10, 12), [("amount", "total")], (10, 12)),
        ((10, 12), [("amount", "total"), ("    fee =", "    extra = 1\n    fee =")], (11, 13)),
        ((10, 12), [("amount > 100:", "(\n        amount > 100  # why\n    ):")], (10, 14)),
        ((10, 11), [("log(card)\n", "log(card)\n        alert()\n")], (10, 11)),
        ((12, 12), [("    if user.blocked:\n        return False\n", "")], (10, 10)),
        ((8, 8), [("(\n        user,\n        timeout=30,\n    )", "(user, timeout=30)")], (6, 6)),
        ((8, 8), [("        user,\n", "        card,\n")], (8, 8)),
        ((1, 3), [("    return amount", "    return 0")], (1, 3)),
    ],
)
def test_lines_are_followed_through_harmless_edits(lines, edits, expected):
    assert follow("a.py", PYTHON, lines, *edits) == (expected, [])


@pytest.mark.parametrize(
    ("lines", "edit", "expected", "phrase"),
    [
        ((8, 8), ("30", "300"), (8, 8), "`30` changed to `300`"),
        ((12, 12), ("False\n    return amount", "True\n    return amount"), (12, 12), "`False` changed to `True`"),
        ((10, 12), ("log(card)\n", "log(card)\n        alert()\n"), (10, 13), "`alert()` added"),
        ((13, 13), ("return amount", "return fee"), (13, 13), "`amount` changed to `fee`"),
        ((2, 2), ("amount =", "total ="), (2, 2), "`amount` changed to `total`"),
        ((1, 3), ("amount =", "total ="), (1, 3), "`amount` changed to `total`"),
        ((13, 13), ("    return amount", "        return amount"), (13, 13), "the lines moved into or out of a block"),
    ],
)
def test_changed_lines_are_found_and_explained(lines, edit, expected, phrase):
    assert follow("a.py", PYTHON, lines, edit) == (expected, [phrase])


@pytest.mark.parametrize(
    ("path", "text", "line", "edit"),
    [
        ("a.py", PYTHON, 12, ("log(card)\n        return False\n", "log(card)\n")),
        ("a.py", PYTHON, 3, ("    fee = card.fee\n", "    '''\n    fee = card.fee\n    '''\n")),
        ("a.py", PYTHON, 3, ("    fee =", "    # fee =")),
        ("a.ini", PLAIN, 7, ("81\ntls = on\n", "81\n")),
    ],
)
def test_a_removed_line_is_never_taken_for_its_twin(path, text, line, edit):
    assert follow(path, text, (line, line), edit) == (None, None)


def test_plain_text_is_followed_by_its_lines():
    assert follow("a.ini", PLAIN, (6, 7), ("[web]", "# why\n[web]"), ("81\n", "81  \n\n")) == ((7, 9), [])
    assert follow("a.ini", PLAIN, (7, 7), ("on\nuser", "off\nuser")) == ((7, 7), ["`tls = on` changed to `tls = off`"])
    assert follow("a.ini", PLAIN, (6, 6), ("port = 81", "  port = 81"))[1] == ["white space changed in `port = 81`"]


def test_lines_that_are_only_a_comment_go_by_their_words():
    text = "a = 1\n# Never retry a declined card.\nb = 2\n"
    assert follow("a.py", text, (2, 2), ("a = 1", "a = 3\n")) == ((3, 3), [])
    assert follow("a.py", text, (2, 2), ("Never", "Always"))[1]
