"""Git rewrites files one by one, and the server looks at them once it is done."""

import os

from bicameral.locator.checkout import find_checkout
from bicameral.server.workspace.watching import ledger_stamp
from bicameral.server.workspace.workspace import Workspace
from tests.ledger_support import LOGIN, verified

PATH = "shop/login.py"


def test_a_lock_that_git_left_behind_hides_no_drift(shop, start_editor):
    verified(shop)
    editor = start_editor(shop)
    editor.open(PATH)
    editor.close(PATH)
    shop.write({".git/index.lock": "", PATH: LOGIN.replace("<", "<=")})
    assert editor.await_diagnostics(PATH, "drifted")


def test_only_a_fresh_lock_means_that_git_is_at_work(shop):
    checkout = find_checkout(shop.root)
    assert not checkout.is_being_written()
    shop.write({".git/index.lock": ""})
    assert checkout.is_being_written()
    for seconds in (10**9, 2 * 10**9):  # long ago, and by a clock that was since set back
        os.utime(shop.root / ".git/index.lock", (seconds, seconds))
        assert not checkout.is_being_written()


def test_a_change_to_the_ignore_rules_in_gits_own_folder_is_noticed(shop):
    workspace = Workspace.open(shop.root, "lsp")
    before = ledger_stamp(workspace)
    shop.write({".git/info/exclude": "old/\n"})
    assert ledger_stamp(workspace) != before
