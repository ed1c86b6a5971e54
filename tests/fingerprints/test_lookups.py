"""The quick ways of looking things up, each against the plain way."""

import os
import re

from hypothesis import given
from hypothesis import strategies as st

from bicameral.locator.checkout import find_checkout
from bicameral.locator.code_cache import CodeCache
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.python.nesting import ScopeFinder, scopes_at
from bicameral.locator.listing import Listing
from bicameral.locator.text import MAX_FILE_BYTES, whole_words
from bicameral.locator.views import WorkTree

PATHS = st.lists(st.sampled_from(["a", "b", "ab", "a.b", "é"]), min_size=1, max_size=4).map("/".join)
NESTED = CodeFile(
    "nested.py",
    """class Cart:
    def total(self, key=lambda each: each.price):
        def net(item):
            return [part for part in item if (lambda: part)()]
        class Line:
            cost = net(self)
        return sum(net(each) for each in self.items)

    @retry(times=[n for n in (1, 2)])
    def plain(self):
        return self.items

    def unfinished(self):
        return (self.items +
""",
)


@given(st.lists(PATHS, unique=True), PATHS)
def test_a_listing_answers_as_a_scan_of_its_paths_would(names, asked):
    listing = Listing(names, lambda path: not path.endswith("/b"))
    paths = sorted(listing.paths)
    assert listing.ending(asked) == [path for path in paths if f"/{path}".endswith(f"/{asked}")]
    for folder in (asked, ""):
        assert listing.in_folder(folder) == [path for path in paths if path.rpartition("/")[0] == folder]
    assert (asked in listing) == (asked in paths)


def test_a_work_tree_looks_only_at_the_files_that_an_answer_would_hold(repo, monkeypatch):
    repo.write({f"{folder}/settings.py": "" for folder in ("kept", "deleted", "large")} | {"other.py": ""}).commit()
    (repo.root / "deleted/settings.py").unlink()
    repo.write({"large/settings.py": "#" * (MAX_FILE_BYTES + 1)})
    listing, looked_at, lstat = WorkTree(find_checkout(repo.root), CodeCache()).listing, [], os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: looked_at.append(os.path.basename(path)) or lstat(path))
    assert listing.ending("settings.py") == ["kept/settings.py"]
    assert "other.py" not in looked_at


@given(st.text("ab_$ .é", max_size=12), st.text("ab$.é", min_size=1, max_size=3))
def test_whole_words_are_those_that_a_pattern_finds(text, word):
    pattern = rb"(?<![\w$])%s(?![\w$])" % re.escape(word.encode())
    assert list(whole_words(text.encode(), word)) == [each.span() for each in re.finditer(pattern, text.encode())]


@given(st.lists(st.integers(0, len(NESTED.data) - 1), min_size=20))
def test_scopes_are_the_same_whatever_was_asked_before(places):
    finder = ScopeFinder()
    assert [list(finder.at(NESTED, byte)) for byte in places] == [list(scopes_at(NESTED, byte)) for byte in places]
