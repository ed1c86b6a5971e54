"""A listing that a server keeps is always the one that a new process would get."""

import os
import shutil
import time

import pytest

from bicameral.locator import files
from bicameral.locator.checkout import Checkout, find_checkout
from bicameral.locator.folders import KeptListing
from bicameral.locator.index.selection import is_indexable_path
from tests.support import Repo, at_home, eventually

FILES = {
    ".gitignore": "build/\n*.log\nout*/\n!output/\n",
    "shop/login.py": "",
    "shop/new.py": "",
    "shop/.gitignore": "secret.py\n",
    "shop/secret.py": "",
    "build/deep/made.py": "",
    "logs/old/today.log": "",
    "output/a.log": "",
    ":odd/a.log": "",
    "hidden/.gitignore": "*\n",
    "hidden/deep/a.py": "",
    "inner/a.py": "",
    **{f"locale/l{n}/messages/a.po": "" for n in range(30)},
}


def write(path, text=""):
    return lambda repo: repo.write({path: text})


def git(*arguments):
    return lambda repo: repo.git(*arguments)


def naming(rules):
    return f"[core]\n\texcludesFile = {rules}\n"


def rename_and_keep_times(repo):
    folder = repo.root / "shop"
    before = folder.stat()
    (folder / "new.py").rename(folder / "old.py")
    os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))


IGNORE_NEW = write("../home/rules", "new.py\n")
NAME_RULES = naming("~/rules")
# The last step of each is taken while the listing is kept.
CHANGES = {
    "a new file": [write("shop/cart.py")],
    "a deleted file": [lambda repo: (repo.root / "shop/new.py").unlink()],
    "a renamed folder": [lambda repo: (repo.root / "locale/l3/messages").rename(repo.root / "locale/l3/other")],
    "a folder whose time was set back": [rename_and_keep_times],
    "code among translations": [write("locale/l7/messages/formats.py")],
    "in an empty folder": [lambda repo: (repo.root / "a/b/c").mkdir(parents=True), write("a/b/c/d.py")],
    "among ignored files": [write("logs/old/read.py")],
    "in a folder that is let in again": [write("output/read.py")],
    "in a folder with an odd name": [write(":odd/read.py")],
    "the top rules": [write(".gitignore")],
    "inner rules": [write("shop/.gitignore", "new.py\n")],
    "rules that ignore themselves": [write("hidden/.gitignore", ".gitignore\n")],
    "new rules": [write("locale/l1/.gitignore", "*.po\n")],
    "the clone's rules": [write(".git/info/exclude", "new.py\n")],
    "the user's default rules": [write("../home/.config/git/ignore", "new.py\n")],
    "the user's named rules": [write("../home/.gitconfig", NAME_RULES), IGNORE_NEW],
    "the user's settings": [IGNORE_NEW, write("../home/.gitconfig", NAME_RULES)],
    "the user's other settings": [IGNORE_NEW, write("../home/.config/git/config", NAME_RULES)],
    "the clone's settings": [IGNORE_NEW, git("config", "core.excludesFile", "../home/rules")],
    "included settings": [
        IGNORE_NEW,
        write("../home/.gitconfig", "[include]\n\tpath = more\n"),
        write("../home/more", NAME_RULES),
    ],
    "a branch's settings": [
        IGNORE_NEW,
        write("../home/.gitconfig", '[includeIf "onbranch:other"]\n\tpath = more\n'),
        write("../home/more", NAME_RULES),
        git("symbolic-ref", "HEAD", "refs/heads/other"),
    ],
    "an ignored file is added": [git("add", "-f", "build/deep/made.py")],
    "a repository is made inside": [git("init", "-q", "inner")],
    "a repository inside is unmade": [git("init", "-q", "inner"), lambda repo: shutil.rmtree(repo.root / "inner/.git")],
}


@pytest.fixture
def shop(tmp_path):
    with at_home(tmp_path / "home"):
        repo = Repo.create(tmp_path / "repo").write(FILES)
        repo.git("add", "shop/login.py")
        yield repo


def settled(names):
    return eventually(lambda: (last := names()) is names() and last)


def fresh(repo):
    return tuple(find_checkout(repo.root).list_files())


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_shows_at_the_next_call(change, shop):
    kept = KeptListing(find_checkout(shop.root))
    for step in CHANGES[change]:
        before = settled(kept.names)
        step(shop)
        assert kept.names() == fresh(shop)
    assert settled(kept.names) == fresh(shop) != before


def test_a_folder_is_watched_once_it_is_no_longer_a_repository_or_ignored(shop):
    shop.git("init", "-q", "inner")
    shop.write({"inner/deep/a.py": ""})
    kept = KeptListing(find_checkout(shop.root))
    settled(kept.names)
    shutil.rmtree(shop.root / "inner/.git")
    shop.write({".gitignore": ""})
    time.sleep(0.1)
    for path in ("inner/deep/b.py", "build/deep/b.py"):
        kept.names()
        shop.write({path: ""})
        assert path in kept.names()


def test_edits_and_ignored_folders_cause_no_listing(shop):
    kept = KeptListing(find_checkout(shop.root))
    before = settled(kept.names)
    shop.write({"shop/login.py": "edited", "build/deep/more.py": "", ".git/other": ""})
    assert kept.names() is before


def test_a_file_that_appears_while_git_lists_shows_at_the_next_call(shop, monkeypatch):
    kept, list_files = KeptListing(find_checkout(shop.root)), Checkout.list_files
    settled(kept.names)
    shop.write({"first.py": ""})
    time.sleep(0.1)
    with monkeypatch.context() as patch:
        patch.setattr(Checkout, "list_files", lambda self: (list_files(self), shop.write({"shop/late.py": ""}))[0])
        assert "shop/late.py" not in kept.names()
    assert "shop/late.py" in kept.names()


def test_a_linked_work_tree_heeds_the_shared_rules(shop, tmp_path):
    shop.commit()
    shop.git("worktree", "add", "-q", str(tmp_path / "linked"))
    kept = KeptListing(find_checkout(Repo(tmp_path / "linked").write({"more.py": ""}).root))
    assert "more.py" in settled(kept.names)
    shop.write({".git/info/exclude": "more.py\n"})
    assert "more.py" not in kept.names()


def test_without_git(shop):
    shutil.rmtree(shop.root / ".git")
    kept = KeptListing(find_checkout(shop.root))
    for step in (write("logs/old/read.py"), write("shop/.gitignore", "new.py\n")):
        before = settled(kept.names)
        step(shop)
        assert kept.names() == fresh(shop) != before


def test_nothing_is_kept_on_a_disk_whose_folders_keep_no_times(shop, monkeypatch):
    monkeypatch.setattr(files, "is_unsettled", lambda *_: False)
    os.utime(shop.root / ".git", (10**9, 10**9))
    kept = KeptListing(find_checkout(shop.root))
    kept.names()
    assert kept.names() is not kept.names()


def test_a_search_looks_at_fewer_folders_and_misleads_no_status(shop):
    kept = KeptListing(find_checkout(shop.root))
    before = settled(lambda: kept.names_for_search(is_indexable_path))
    shop.write({"locale/l7/messages/formats.py": ""})
    assert kept.names_for_search(is_indexable_path) is before
    assert "locale/l7/messages/formats.py" in kept.names()
    settled(kept.names)
    shop.write({"logs/old/read.py": ""})
    assert kept.names_for_search(is_indexable_path) == fresh(shop)


def test_a_view_relies_only_on_a_search_that_was_made_since_it_began(shop):
    def search():
        return kept.names_for_search(is_indexable_path)

    kept = KeptListing(find_checkout(shop.root))
    settled(search)
    shop.write({"shop/near.py": ""})
    assert "shop/near.py" in kept.names(as_of=time.monotonic())
    settled(search)
    shop.write({"locale/l7/messages/far.py": ""})
    began = time.monotonic()
    search()
    assert "locale/l7/messages/far.py" in kept.names(as_of=began)
