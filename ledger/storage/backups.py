"""Copies of the journal, beside it. They are in the export format, so `bicameral import` restores one."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bicameral.ledger.errors import LedgerError
from bicameral.ledger.files import write_whole
from bicameral.ledger.storage import contents, exports
from bicameral.ledger.storage.journal import Journal

ROUTINE = "routine"
BEFORE_RESET = "reset"
ROUTINE_BACKUPS_KEPT = 7
_DAY_SECONDS = 24 * 3600


def save(journal: Journal, occasion: str) -> Path | None:
    """Call it inside a transaction, so that no write or purge passes unseen. A journal in memory gets none."""
    if journal.path is None:
        return None
    path = journal.path.parent / "backups" / f"{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}-{occasion}.jsonl"
    path.parent.mkdir(exist_ok=True)
    write_whole(path, exports.to_bytes(contents.of_journal(journal)))
    for old in [each for each in saved(journal) if occasion_of(each) == ROUTINE][:-ROUTINE_BACKUPS_KEPT]:
        old.unlink(missing_ok=True)
    return path


def save_daily(journal: Journal) -> None:
    """Call it after a write."""
    with suppress(OSError):
        routine = [each for each in since_last_reset(journal) if occasion_of(each) == ROUTINE]
        if not (routine and time.time() - routine[-1].stat().st_mtime < _DAY_SECONDS):
            save_now(journal)


def save_now(journal: Journal) -> None:
    """The write before it is safe already, so a backup that fails is no reason to fail it."""
    with suppress(OSError, LedgerError, ValueError), journal.transaction():
        save(journal, ROUTINE)


def saved(journal: Journal) -> list[Path]:
    """Oldest first."""
    return sorted((journal.path.parent / "backups").glob("*.jsonl")) if journal.path else []


def since_last_reset(journal: Journal) -> list[Path]:
    """The earlier ones hold what the user chose to wipe."""
    paths = saved(journal)
    resets = [position for position, path in enumerate(paths) if occasion_of(path) == BEFORE_RESET]
    return paths[resets[-1] + 1 :] if resets else paths


def readable(paths: Iterable[Path]) -> Iterator[contents.Contents]:
    for path in paths:
        with suppress(OSError, LedgerError):
            yield exports.parse(path.name, path.read_bytes())


def occasion_of(backup: Path) -> str:
    return backup.stem.partition("-")[2]
