"""A clock that jumps, forward or back."""

import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from bicameral.ledger.storage import backups
from bicameral.server.guard.store import Store
from tests.upkeep.shop import add, findings, repair, run, texts, workspace

YEARS = timedelta(days=4000)
DAY = timedelta(days=1, minutes=1)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda offset: monkeypatch.setattr(backups, "_now", lambda: datetime.now(UTC) + offset)


def event_counts(repo):
    return [len(each.rows) for each in backups.readable(backups.saved(workspace(repo).journal))]


@pytest.mark.parametrize("jump", [YEARS, -YEARS])
def test_backups_go_on_daily_and_the_newest_are_kept(repo, set_clock, jump):
    offsets = [*(jump + DAY * day for day in range(7)), *(DAY * day for day in range(3))]
    for number, offset in enumerate(offsets):
        set_clock(offset)
        add(repo, f"Morning {number}")
        add(repo, f"Evening {number}")
    assert event_counts(repo) == [7, 9, 11, 13, 15, 17, 19]


def test_doctor_notices_and_dates_them_again_in_order(repo, set_clock):
    for number, offset in enumerate((-DAY * 5, YEARS, -DAY * 2, -DAY)):
        set_clock(offset)
        add(repo, f"Rule {number}")
    set_clock(timedelta())
    assert "clock was ahead, or is behind now" in findings(repo)["clock-jumped"]
    assert repair(repo) == ["clock-jumped"]
    assert (findings(repo), event_counts(repo)) == ({}, [1, 2, 3, 4])


def test_what_was_reset_stays_reset_after_the_clock_goes_back(repo, set_clock):
    set_clock(YEARS)
    add(repo, "From before the reset")
    set_clock(timedelta())
    run(repo, "reset", "--confirm")
    add(repo, "From after it")
    workspace(repo).journal.path.unlink()
    repair(repo)
    assert texts(repo) == ["From after it"]


def test_a_file_touched_after_the_clock_went_back_is_not_taken_for_untouched(repo, monkeypatch):
    opened = workspace(repo.write({"a.py": "A = 1\n"}))
    with monkeypatch.context() as ahead:
        later = time.time_ns() + int(YEARS.total_seconds() * 1e9)
        ahead.setattr(time, "time_ns", lambda: later)
        bookmark = opened.codebase().work_tree.bookmark()
    repo.write({"a.py": "A = 2\n"})
    assert opened.codebase().work_tree.touched_since(bookmark) is None


def test_what_the_guard_stored_while_the_clock_was_ahead_expires(monkeypatch):
    store, later = Store.in_memory(), time.time() + YEARS.total_seconds()
    with closing(store.database):
        with monkeypatch.context() as ahead:
            ahead.setattr(time, "time", lambda: later)
            store.remember("key", "value", 60)
            assert store.recall("key") == "value"
        assert store.recall("key") is None
