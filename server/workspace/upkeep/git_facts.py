"""What set-up and upkeep ask git. Where git can't answer, they get None."""

import os
import subprocess
from pathlib import Path

from bicameral.ledger.storage.event_files import EVENTS_FOLDER
from bicameral.locator.checkout import Checkout


def is_readable(checkout: Checkout) -> bool:
    return _ask(checkout, "rev-parse", "--git-dir") is not None


def rule_hiding_events(checkout: Checkout, paths: list[str]) -> str | None:
    """The ignore rule, as `file:line (pattern)`, that hides one of these event files or the next one."""
    asked = "\0".join([*paths, f"{EVENTS_FOLDER}/author/event.jsonl", ""])
    fields = (_ask(checkout, "check-ignore", "--verbose", "--no-index", "-z", "--stdin", given=asked) or "").split("\0")
    rules = zip(fields[::4], fields[1::4], fields[2::4], strict=False)
    return next((f"{file}:{line} ({pattern})" for file, line, pattern in rules if not pattern.startswith("!")), None)


def event_files_ever_committed(checkout: Checkout) -> set[str] | None:
    """On any branch, in a stash, or in a commit that only the reflog remembers."""
    everywhere = ("--all", "--reflog", "--full-history", "--no-renames", "--no-show-signature", "--root")
    names = _ask(checkout, "log", *everywhere, "--format=", "--name-only", "-z", "--", EVENTS_FOLDER)
    return None if names is None else {name.strip() for name in names.split("\0")}


def event_files_at_head(checkout: Checkout) -> list[str]:
    return (_ask(checkout, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", EVENTS_FOLDER) or "").split("\0")


def hooks_folder(checkout: Checkout) -> Path | None:
    folder = _ask(checkout, "rev-parse", "--git-path", "hooks")
    return Path(os.path.normpath(checkout.root / folder.removesuffix("\n"))) if folder else None


def has_own_hooks_path(checkout: Checkout) -> bool:
    """As opposed to none, or the one that the user's other repositories share."""
    return _ask(checkout, "config", "--local", "--get", "core.hooksPath") is not None


def _ask(checkout: Checkout, *arguments: str, given: str = "") -> str | None:
    if checkout.git_dir is None:
        return None
    try:
        done = subprocess.run(["git", *arguments], cwd=checkout.root, input=os.fsencode(given), capture_output=True)
    except OSError:
        return None
    return None if done.returncode else os.fsdecode(done.stdout)
