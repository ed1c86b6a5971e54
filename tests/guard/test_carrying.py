"""After an edit, a region that it can't have changed isn't followed again. It must be where following would put it."""

import json
import random
import re
from contextlib import closing
from pathlib import Path

import pytest

from bicameral.locator.languages.engine.body_edits import Exposure, body_edits
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.classes import CONSTRUCTORS
from bicameral.server.workspace.status.locations import Locations
from bicameral.server.workspace.unsaved.carrying import carry_locations
from bicameral.server.workspace.unsaved.editing import Editing
from bicameral.server.workspace.workspace import Workspace
from tests.guard.agent import context
from tests.ledger_support import add, verified

LOGIN = """\
import tools
from broken import RATE
from tools import Signer, count, is_open

LIMIT = 5
CHECKS = [count]


def allow(failures):
    return count(failures) < LIMIT


def is_allowed(failures):
    # Each check has a say.
    return all(check(failures) for check in CHECKS)


def sign(text, signer: Signer):
    return signer.sign(text) + signer.salted(text)


def rated(amount):
    return amount * RATE


def fee(amount):
    return rated(amount) + 1


def outer(items):
    MOST = 3

    def inner():
        return items[:MOST]

    return inner()


class Gate:
    TRIES = 3

    def __init__(self):
        self.signer = Signer()
        self.most = 9

    def admits(self, tries):
        return tries < self.TRIES + self.most

    @property
    def name(self):
        return "gate"

    @name.setter
    def name(self, value):
        raise ValueError(value)

    def ticket(self):
        return self.signer.sign(self.name)


def main(request):
    note = "start"
    return allow(request), note


def report(request):
    opened = is_open(request)
    return tools.wrapped(request), opened
"""
TOOLS = """\
from door import is_unlocked as is_open


def count(failures):
    size = len(failures)
    return deeper(size)


def deeper(size):
    size += 0
    return size


def wrapped(request):
    return deeper(request)


class Signer:
    def sign(self, text):
        return text + "!"

    def salted(self, text):
        raise NotImplementedError
"""
FILES = {
    "login.py": LOGIN,
    "tools.py": TOOLS,
    "door.py": "def is_unlocked(door):\n    return not door\n\n\ndef knock(door):\n    return door\n",
    "broken.py": "RATE = (1 +\n",
}
REGIONS = [
    *(f"login.py:{each}" for each in "allow is_allowed sign fee outer.inner LIMIT main report".split()),
    *(f"login.py:Gate{each}" for each in ("", ".admits", ".name", ".ticket", ".TRIES")),
    *("tools.py:count", "tools.py:Signer.sign", "door.py:is_unlocked", "door.py", "login.py:9-10"),
]
EDITS = [
    ("login.py", "allow(request), note", "note"),
    ("login.py", "is_open(request)", "request"),
    ("login.py", "amount * RATE", "amount"),
    ("login.py", "MOST = 3", "MOST = 4"),
    ("login.py", "self.most = 9", "self.most = 8"),
    ("login.py", "self.signer = Signer()", "self.signer = None"),
    ("login.py", "raise ValueError(value)", "pass"),
    ("login.py", "    def admits", "    # Reviewed.\n    def admits"),
    ("login.py", "def main(request):", "def main(request) -> Signer:"),
    ("login.py", "def main", "@cache\ndef main"),
    ("login.py", 'note = "start"', 'note = "start"\nLIMIT = 6\ndef other():\n    note = 1'),
    ("login.py", 'note = "start"', "global LIMIT\n    note = LIMIT = 9"),
    ("tools.py", "raise NotImplementedError", "return text"),
    ("tools.py", "size += 0", "size += 1"),
    ("tools.py", "len(failures)", "0"),
]
LINES = ["# A note.", "", "pass", "LIMIT = 7", "self.most = 2", "allow(0)", "def count(): return 0", '"""', "import os"]


@pytest.fixture
def decided(repo):
    repo.write(FILES).commit()
    for region in REGIONS:
        verified(repo, f"Keep {region} as it is", region)
    add(repo, "Not yet verified", "login.py:allow")
    return repo


@pytest.fixture
def followed(monkeypatch):
    """The regions that were located the long way."""
    symbols, locate = [], Locations._locate
    monkeypatch.setattr(Locations, "_locate", lambda self, each: symbols.append(each.symbol) or locate(self, each))
    return symbols


def located(root, earlier_texts):
    with closing(Workspace.open(root, "cli")) as workspace:
        snapshot = workspace.snapshot()
        carry_locations(snapshot, earlier_texts)
        return {(each.decision.id, each.id): each for report in snapshot.reports() for each in report.regions}


def assert_carried_as_followed(root, path, text, followed):
    """Returns how many regions were spared. The cache is left with what was carried, for the next edit."""
    file, cache = Path(root, path), Path(root, ".git/bicameral/locations.json")
    before = file.read_text("utf-8")
    file.write_text(text, "utf-8")
    followed.clear()
    carried, spared, kept = located(root, {path: before}), -len(followed), cache.read_bytes()
    cache.unlink()
    followed.clear()
    for key, expected in located(root, {}).items():
        short, long = (json.dumps(each.location._replace(reads={}, extents=())) for each in (carried[key], expected))
        assert (carried[key].status, short) == (expected.status, long), text
        assert carried[key].location.reads.keys() >= {expected.path, *expected.location.watched.paths}
    cache.write_bytes(kept)
    return spared + len(followed)


def seeded_edit(text, chance):
    lines = text.split("\n")
    for _ in range(chance.choice([1, 1, 2])):
        at = chance.choice([number for number, line in enumerate(lines) if line.strip()])
        line, way = lines[at], chance.randrange(4)
        indent, words = line[: len(line) - len(line.lstrip())], re.findall(r"\w+", line)
        if way == 0 and words:
            lines[at] = line.replace(chance.choice(words), chance.choice(re.findall(r"\w+", text)), 1)
        elif way == 1:
            lines[at] = indent + chance.choice(["pass", "raise NotImplementedError", "return 0"])
        else:
            lines.insert(at, chance.choice([indent, indent, ""]) + chance.choice(LINES))
    return "\n".join(lines)


def test_an_edit_that_other_code_can_see_is_not_missed(decided, followed):
    for path, old, new in EDITS:
        assert old in FILES[path]
        located(decided.root, {})
        assert_carried_as_followed(decided.root, path, FILES[path].replace(old, new), followed)
        decided.write(FILES)


KIT = """\
from broken import RATE


class Kit:
    def lacking(self):
        raise NotImplementedError

    def rated(self):
        return RATE

    def twin(self) -> "Kit":
        return self

    def plain(self):
        return 1


def make(pool=()) -> "Kit":
    return pool[0]


def spare():
    return 2


def first():
    return spare()


def outer():
    def inner():
        return 3
"""
APP = "from kit import make, spare as extra\n\n\ndef run():\n    return %s\n\n\ndef other():\n    return extra()\n"
DEEP = "from kit import spare\n\n\ndef run():\n    return near() + 1\n\n\ndef near():\n    return spare() + 1\n"


@pytest.mark.parametrize(
    ("app", "region", "edits"),
    [
        (APP % "make().lacking()", "app.py:run", [("kit.py", "raise NotImplementedError", "return 0")]),
        (APP % "make().rated()", "app.py:run", [("kit.py", "return RATE", "return 0")]),
        (APP % "0", "kit.py:outer.inner", [("kit.py", "return 3", "return 4")]),
        (APP % "0", "kit.py:spare", [("kit.py", "return spare()", "return 0"), ("app.py", "extra()", "0")]),
        (DEEP, "app.py:run", [("app.py", "from kit", "from copied"), ("kit.py", "return 2", "return 0")]),
        (
            DEEP.replace("spare() + 1", "HELD.plain()").replace("spare", "make\nHELD = make().twin()"),
            "app.py:near",
            [("kit.py", '(self) -> "Kit"', "(self) -> int")],
        ),
    ],
    ids=["no longer abstract", "no longer broken", "nested", "used by an alias", "left behind", "return type"],
)
def test_a_function_that_is_no_helper_may_still_matter(repo, followed, app, region, edits):
    repo.write({"app.py": app, "kit.py": KIT, "copied.py": KIT, "broken.py": FILES["broken.py"]}).commit()
    verified(repo, "Keep it as it is", region)
    for path, old, new in edits:
        [before] = located(repo.root, {}).values()
        assert before.status == "reflected"
        assert_carried_as_followed(repo.root, path, repo.read(path).replace(old, new), followed)
    [after] = located(repo.root, {}).values()
    assert (after.status, after.content_hash) != (before.status, before.content_hash)


@pytest.mark.parametrize("seed", [1, 2])
def test_seeded_edits_are_carried_as_they_would_be_followed(decided, followed, seed):
    chance, spared = random.Random(seed), 0
    for _ in range(8):
        located(decided.write(FILES).root, {})
        for path in chance.choices(["login.py", "tools.py", "door.py"], [5, 3, 1], k=3):
            spared += assert_carried_as_followed(decided.root, path, seeded_edit(decided.read(path), chance), followed)
    assert spared > 30


def test_only_the_edited_function_is_followed(repo, followed):
    text = "".join(f"def rate_{number}(order):\n    return order * {number}\n\n\n" for number in range(5))
    repo.write({"rates.py": text}).commit()
    for number in range(5):
        verified(repo, f"Rate {number} stays", f"rates.py:rate_{number}")
    located(repo.root, {})
    for old, new, expected in [("def rate_1", "# Reviewed.\ndef rate_1", []), ("* 2", "* 2\n    pass", ["rate_2"])]:
        text = repo.read("rates.py")
        followed.clear()
        regions = located(repo.edit("rates.py", old, new).root, {"rates.py": text})
        assert followed == expected
    lines = {each.name: each.start_line for each in CodeFile("rates.py", repo.read("rates.py")).symbols}
    assert {each.symbol: each.lines[0] for each in regions.values()} == lines


def test_a_hook_tells_of_drift_in_code_that_an_earlier_edit_only_moved(agent):
    def run(path, old, new):
        return agent.bash("./tidy", effect=lambda: agent.repo.edit(path, old, new))[1]

    agent.repo.write(FILES).commit()
    verified(agent.repo, "Five failures lock an account", "login.py:allow")
    located(agent.repo.root, {})
    assert "changes code" not in context(run("login.py", "def allow", "# Reviewed.\ndef allow"))
    assert "count changed" in context(run("tools.py", "len(failures)", "0"))


OTHER_DEFINITIONS = {
    "a class on each branch": (
        "if WINDOWS:\n    class Lock:\n        def wait(self):\n            return 5\n"
        "else:\n    class Lock:\n        pass\n",
        "Lock",
    ),
    "a function on each branch": (
        "if WINDOWS:\n    def lock():\n        def wait():\n            return 5\n        return wait\n"
        "else:\n    def lock():\n        return None\n\n\ndef run():\n    return lock()\n",
        "run",
    ),
    "a setter": (
        "class Lock:\n    @property\n    def delay(self):\n        return self.it\n\n    @delay.setter\n"
        "    def delay(self, value):\n        def wait():\n            return 5\n        self.it = wait\n",
        "Lock.delay",
    ),
}


@pytest.mark.parametrize(("text", "symbol"), OTHER_DEFINITIONS.values(), ids=OTHER_DEFINITIONS)
def test_a_hook_tells_of_an_edit_inside_another_definition_of_a_name(agent, text, symbol):
    agent.repo.write({"locks.py": text}).commit()
    verified(agent.repo, "A lock waits five seconds", f"locks.py:{symbol}")
    located(agent.repo.root, {})
    told = agent.bash("./tidy", effect=lambda: agent.repo.edit("locks.py", "return 5", "return 9"))[1]
    assert [each.status for each in located(agent.repo.root, {}).values()] == ["drifted"]
    assert "A lock waits five seconds" in context(told)


@pytest.mark.parametrize(("text", "symbol"), OTHER_DEFINITIONS.values(), ids=OTHER_DEFINITIONS)
def test_an_editor_shows_an_edit_inside_another_definition_of_a_name(repo, text, symbol):
    verified(repo.write({"locks.py": text}), "A lock waits five seconds", f"locks.py:{symbol}")
    with closing(Workspace.open(repo.root, "lsp")) as workspace:
        saved, editing, statuses = workspace.snapshot(), Editing(), []
        for number in "595":
            editing.set_text("locks.py", text.replace("return 5", f"return {number}") + "\n")
            statuses += [each.status for each in editing.snapshot(saved).reports()]
    assert statuses == ["reflected", "drifted", "reflected"]


@pytest.mark.parametrize("name", [*CONSTRUCTORS, "total"])
def test_an_edit_to_a_body_that_lookups_read_is_never_contained(name):
    old, new = (CodeFile("cart.py", f"class Cart:\n    def {name}(self):\n        self.limit = {n}\n") for n in (5, 6))
    [function] = body_edits(old, new).functions
    assert (function.exposure is not Exposure.NOTHING) == (name in CONSTRUCTORS)


@pytest.mark.parametrize(
    ("before", "now", "functions"),
    [
        ("return 1", "return 2", ["rate"]),
        ("    return 1", "    # Why.\n    return 1\n    pass", ["rate"]),
        ("return 3", "return 4", ["outer"]),
        ("def outer", "# Why.\n\ndef outer", []),
        ("lambda: 5", "lambda: 6", None),
        ("order=0", "order=9", None),
        ("# text", "# other text", None),
        ("# text", "\n# text", None),
        ("return 1", "return 1\nLIMIT.add(1)", None),
    ],
)
def test_an_edit_is_placed_in_the_bodies_that_hold_it(before, now, functions):
    text = (
        'show("""\n# text\n""")\n\n\n@cached(lambda: 5)\ndef rate(order=0):\n    return 1\n\n\n'
        "def outer():\n    def inner():\n        return 3\n"
    )
    edits = body_edits(CodeFile("rates.py", text), CodeFile("rates.py", text.replace(before, now)))
    assert (edits and [each.now.name for each in edits.functions]) == functions
