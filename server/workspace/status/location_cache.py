"""Locations and the survey, kept between runs. Each is checked against the files before it is believed."""

import json
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from bicameral.locator.code_cache import CodeCache
from bicameral.locator.fingerprint import stored
from bicameral.locator.reads import still_hold
from bicameral.locator.views import View, WorkTree
from bicameral.server.workspace.status.cache_files import read_cache, write_cache
from bicameral.server.workspace.status.last_seen import LastSeen, LastSeenRegions
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.status.survey import Survey

_DAMAGE = (OSError, ValueError, TypeError, KeyError, AttributeError)


class LocationCache:
    """Only `save` writes. The file has a line for the survey, and one for each location."""

    def __init__(self, path: Path | None, code_cache: CodeCache) -> None:
        self.has_news = False
        self._path = path
        self._digests = code_cache.digests
        self._lock = threading.RLock()
        self._is_loaded = False
        self._survey: Survey | None = None
        self._in_work_tree: dict[str, Location | str] = {}  # a hook needs a few, so each stays JSON until it is used
        self._elsewhere: dict[str, Location] = {}  # the latest of any other view
        self.last_seen = LastSeenRegions()

    def forget_unsaved(self, paths: Collection[str]) -> None:
        """For buffers that were reverted, so that the next edit is taken to start from the saved code."""
        with self._lock:
            for key in self.last_seen.forget_unsaved(paths):
                self._elsewhere.pop(key, None)

    def get(self, key: str, view: View) -> Location | None:
        with self._lock:
            self._load()
            saved = self._in_work_tree.get(key)
            if isinstance(saved, str):
                saved = _decoded(saved)
                self._in_work_tree[key] = saved or ""
        return next((each for each in (saved, self._elsewhere.get(key)) if each and still_hold(each.reads, view)), None)

    def put(self, key: str, view: View, location: Location) -> None:
        with self._lock:
            if isinstance(view, WorkTree):
                self._in_work_tree[key] = location
                self.has_news |= location.is_lost  # the survey may have no news of it
            else:
                self._elsewhere[key] = location

    def survey_of(self, ledger_stamp: str) -> Survey | None:
        with self._lock:
            self._load()
            return self._survey if self._survey and self._survey.ledger_stamp == ledger_stamp else None

    def put_survey(self, survey: Survey) -> None:
        with self._lock:
            self._survey, self.has_news = survey, True

    def keep_only(self, keys: set[str]) -> None:
        """For a ledger that has changed. The rest are of older events, or were purged."""
        with self._lock:
            self._load()
            self._in_work_tree = {key: each for key, each in self._in_work_tree.items() if key in keys}
            self._elsewhere = {key: each for key, each in self._elsewhere.items() if key in keys}
            self.last_seen.saved = {key: each for key, each in self.last_seen.saved.copy().items() if key in keys}
            self._survey, self.has_news = None, True

    def save(self) -> None:
        """If the folder is there and allows it."""
        with self._lock:
            self.has_news = False
            read = self._survey.answers if self._survey else ()
            digests = {path: known for path in read if (known := self._digests.get(path))}
            lines = [_encoded({"survey": self._survey, "digests": digests, "last_seen": self.last_seen.saved.copy()})]
            for key, each in self._in_work_tree.items():
                # Changes quote code, which stays out of this file.
                if isinstance(each, str) or not each.changes:
                    lines.append(f"{key}\t{each if isinstance(each, str) else _encoded(each._replace(extents=()))}")
        write_cache(self._path, lines)

    def _load(self) -> None:
        if self._is_loaded:
            return
        self._is_loaded = True
        with suppress(*_DAMAGE):
            first, *others = read_cache(self._path)
            header = json.loads(first)
            self._in_work_tree = {key: fields for key, _, fields in (line.partition("\t") for line in others)}
            self._survey = header["survey"] and Survey(*header["survey"])
            self._digests.update({path: tuple(known) for path, known in header["digests"].items()} | self._digests)
            self.last_seen.saved = {key: LastSeen(*each) for key, each in header["last_seen"].items()}


def _encoded(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _decoded(line: str) -> Location | None:
    try:
        location = Location(*json.loads(line))
        return location._replace(watched=stored.Watched(*location.watched))
    except _DAMAGE:
        return None
