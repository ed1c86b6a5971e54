"""Where the slice of a region's files is as its verdict noted, the long way finds just what the short cut does.

The code is invented. `SLICE_EDITS=3000` runs it for longer.
"""

import os
import re
from collections import Counter
from contextlib import closing
from random import Random

import pytest

from bicameral.server.workspace.intake.payload import record_payload
from bicameral.server.workspace.intake.payload_shape import parse_payload
from bicameral.server.workspace.status.untouched import location_if_slice_is_untouched, with_note_of_slice
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import verdicts
from tests.ledger_support import TEAM, add, judge, status, verified, writing

EDITS = int(os.environ.get("SLICE_EDITS", 150))
SHOP = {
    "shop/__init__.py": "from shop.access import allow\nfrom shop.limits import *\n",
    "shop/limits.py": """from enum import Enum, auto

BASE = 5
LIMIT = BASE * 2
ROLES = ["admin"]
ROLES.append("owner")
if BASE:
    WINDOW = 60
else:
    WINDOW = 30
FIRST = 1
SECOND = auto()
größe = 3


class Level(Enum):
    LOW = 1
    HIGH = auto()


def scale(count):
    return count * BASE


def forward(count):
    return scale(count)


RULES = [scale]
""",
    "shop/stores.py": """from secrets import choice
from shop import limits


class Base:
    retries = 3
    label = "base"

    def __enter__(self):
        return self

    def load(self):
        raise NotImplementedError

    def save(self):
        return choice(limits.ROLES)


class Cache:
    def save(self):
        return 1


class Store(Base):
    def __init__(self, size=4):
        self.size = size
        self.cache = Cache()

    @property
    def free(self):
        return self.size - 1

    @free.setter
    def free(self, value):
        self.size = value + 1

    def flush(self):
        self.load()
        return self.cache.save() + self.retries + self.free

    def keep(self):
        return self.save()


class Receipt:
    total: int


def make() -> "Store":
    return Store()


Store.extra = 7
""",
    "shop/access.py": """import shop.stores
from shop import LIMIT, WINDOW
from shop.limits import RULES, SECOND, Level, forward, größe
from shop.stores import Receipt, Store as Shelf, make


def allow(tries):
    return forward(tries) < LIMIT


def rank(value):
    return Level(value), SECOND, größe


def apply(tries):
    return [rule(tries) for rule in RULES]


def store():
    with Shelf() as shelf:
        return shelf.extra, make().keep(), Receipt(), len(shop.stores.Base.label)


def outer():
    seconds = 2

    def inner():
        return WINDOW * seconds

    return inner


def unrelated():
    return 0
""",
    "views.py": """from shop import access, allow


def log_in(tries):
    if allow(tries):
        return 1


access.rank(1)
""",
}
STATEMENTS = """LIMIT = 9 | BASE += 1 | ROLES.pop() | del RULES[0] | from random import choice | from os import *
    | def len(x): return 0 | def save(self): return 2 | def __new__(cls): return 0 | def __exit__(self): return 0
    | MIDDLE = 5 | count: int | retries = 4 | Base.retries = 8 | self.cache = Base() | self.retries = 6 | # A remark.
    | class Cache: pass | scale = forward | Store = Cache | allow = rank = None | return 2 | @cached | import len"""


def judge_symbols(repo, chosen):
    items = [
        {"description": f"{path} {name}", "code_regions": [{"file_path": path, "symbol": name}]}
        for path, name in chosen
    ]
    with writing(repo) as batch:
        record_payload(batch, parse_payload({"title": "Invented", "decisions": items}))
    with writing(repo) as batch:
        verdicts.judge_group(batch, verdicts.Group(), verdicts.Judgment("compliant"))


@pytest.fixture
def shop(repo):
    repo.write(SHOP).commit()
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        view = workspace.snapshot().view
        symbols = [(path, each.name) for path in SHOP for each in view.code(path).symbols]
    judge_symbols(repo, symbols)
    return repo


def edited(text, random):
    lines = text.split("\n")
    place = random.choice([place for place, line in enumerate(lines) if line])
    line, indentation = lines[place], re.match(" *", lines[place])[0]
    word = random.choice(re.findall(r"\w+", line) or [line])
    new = random.choice(
        [
            "",
            line.replace(word, random.choice(re.findall(r"\w+", text)), 1),
            line.replace(word, "other", 1),
            f"{indentation}raise NotImplementedError",
            f"{line}\n{random.choice(lines)}",
            line.removeprefix("    "),
            *(f"{indentation}{each.strip()}\n{line}" for each in random.sample(STATEMENTS.split("|"), 3)),
            f"{line}\n{indentation}{random.choice(STATEMENTS.split('|')).strip()}",
        ]
    )
    return "\n".join([*lines[:place], new, *lines[place + 1 :]])


def comparable(location):
    """The short cut may know of more files than the long way reads, and has no extents."""
    plain = location._replace(reads=(), extents=(), watched=list(map(list, location.watched)))
    return [list(each) if isinstance(each, tuple) else each for each in plain]


def short_cuts(workspace, path):
    """The symbols that read a file, each with whether it took the short cut. That is held to the long way."""
    snapshot, taken = workspace.snapshot(), {}
    for region in (region for decision in snapshot.ledger.decisions for region in decision.regions):
        if path in region.placements[-1].data["witness"]["reads"].split("\n"):
            if short := location_if_slice_is_untouched(region, snapshot.view):
                long = snapshot.locations._locate(region)
                assert comparable(short) == comparable(long) and long.reads.items() <= short.reads.items()
            taken[region.symbol] = short is not None
    return taken


@pytest.mark.parametrize("seed", [1, 2])
def test_the_short_cut_gives_what_the_long_way_does(shop, seed):
    random, counts = Random(seed), Counter()
    with closing(Workspace.open(shop.root, "cli")) as workspace:
        for path in random.choices(list(SHOP), [1, 4, 6, 4, 1], k=EDITS):
            shop.write(SHOP | {path: edited(SHOP[path], random)})
            counts.update(short_cuts(workspace, path).values())
    assert min(counts[True], counts[False]) > EDITS


@pytest.mark.parametrize(
    ("symbol", "path", "old", "new"),
    [
        ("Store.flush", "shop/stores.py", "self.cache = Cache()", "self.cache = Base()"),
        ("Store.flush", "shop/stores.py", "raise NotImplementedError", "return 0"),
        ("Store.flush", "shop/stores.py", "value + 1", "value + 2"),
        ("store", "shop/stores.py", "def __enter__", "def __exit__(self): pass\n    def __enter__"),
        ("store", "shop/stores.py", "total: int", "total = 0"),
        ("store", "shop/stores.py", '-> "Store"', '-> "Cache"'),
        ("store", "shop/stores.py", "extra = 7", "extra = 8"),
        ("rank", "shop/limits.py", "HIGH = auto()", "HIGH = auto()\n    TOP = 9"),
        ("rank", "shop/limits.py", "FIRST = 1", "FIRST = 2"),
        ("rank", "shop/limits.py", "größe = 3", "größe = 4"),
        ("rank", "views.py", "access.rank(1)", ""),
        ("outer.inner", "shop/access.py", "seconds = 2", "seconds = 3"),
    ],
)
def test_what_lookups_read_without_its_name_is_in_the_slice(shop, symbol, path, old, new):
    with closing(Workspace.open(shop.edit(path, old, new).root, "cli")) as workspace:
        assert not short_cuts(workspace, path)[symbol]


@pytest.mark.parametrize(
    ("path", "old", "new", "is_taken"),
    [
        ("shop/access.py", "return 0", "return sum(range(9))", True),
        ("shop/access.py", "import shop.stores", "import json\nimport shop.stores\n\n\ndef added(): ...\n", True),
        ("shop/access.py", "LIMIT, WINDOW", "LIMIT, FIRST, WINDOW", True),
        ("shop/limits.py", "LOW = 1", "LOW = 2", True),
        ("views.py", "access.rank(1)", "access.rank(1)\n\n\ndef log_out():\n    return 1", True),
        ("shop/limits.py", "BASE = 5", "BASE = 6", False),
        ("shop/limits.py", "count * BASE", "count + BASE", False),
        ("shop/__init__.py", "shop.access", "shop.other", False),
        ("views.py", "if allow(tries)", "if tries", False),
    ],
)
def test_edits_elsewhere_in_its_files_take_the_short_cut(shop, path, old, new, is_taken):
    with closing(Workspace.open(shop.edit(path, old, new).root, "cli")) as workspace:
        assert short_cuts(workspace, path)["allow"] == is_taken


@pytest.mark.parametrize(
    "annotation", ['"Sh" "elf"', "('Sh'  # A remark.\n  '' r'elf')", "\N{FULLWIDTH LATIN CAPITAL LETTER S}helf"]
)
def test_a_name_that_only_pythons_parser_sees_is_in_the_slice(repo, annotation):
    code = f"from shop.stores import Base, Cache\nShelf = Base\ndef keep(shelf: {annotation}): shelf.save()\n"
    decision_id = verified(repo.write(SHOP | {"keep.py": code}), "Keep it", "keep.py:keep")
    assert status(repo.edit("keep.py", "Shelf = Base", "Shelf = Cache"), decision_id) == "drifted"


@pytest.mark.parametrize("names", ["allow \\\n  as may", "(allow  # A remark.\n  as  # Another.\n  may)"])
def test_the_long_way_too_sees_a_use_whose_import_was_wrapped(repo, names):
    views = "from shop.access import allow as may\ndef log_in(): may(1)\n"
    judge_symbols(repo.write(SHOP | {"views.py": views}), [("shop/access.py", "allow")])
    with closing(Workspace.open(repo.edit("views.py", "allow as may", names).root, "cli")) as workspace:
        assert short_cuts(workspace, "views.py") == {"allow": True}


def test_no_note_hides_a_concurrent_violation_on_a_harmless_variant(repo):
    decision_id = add(repo.write(SHOP | TEAM), "Scale each count", "shop/limits.py:forward")
    repo.commit()
    repo.git("switch", "-qc", "other")
    judge(repo.edit("shop/limits.py", "scale", "resize"), decision_id, "drifted")
    repo.write(SHOP).commit()
    repo.git("switch", "-q", "main")
    add(repo, "Make the approval the newer verdict")
    judge(repo, decision_id)
    repo.commit()
    repo.git("merge", "other", "-m", "Merge")
    assert status(repo, decision_id) == "drifted"
    assert status(repo.edit("shop/limits.py", "LOW = 1", "LOW = 2"), decision_id) == "drifted"


@pytest.mark.parametrize("was_read_before", [False, True])
def test_a_file_that_is_saved_while_it_is_judged_gives_no_slice(repo, was_read_before):
    verified(repo.write(SHOP), "Scale each count", "shop/limits.py:forward")
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        snapshot = workspace.snapshot()
        verdict = snapshot.ledger.decisions[0].regions[0].placements[-1]
        data = {**verdict.data, "capture": verdict.capture, "witness": dict(verdict.data["witness"])}
        del data["witness"]["slice"]
        if was_read_before:
            snapshot.view.digest("shop/limits.py")
        repo.edit("shop/limits.py", "BASE = 5", "BASE = 6")
        assert "slice" not in with_note_of_slice(data, snapshot.view)["witness"]
