"""Every change is worked out before any is made, so a file that can't be parsed stops set-up with nothing touched."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from bicameral.ledger.files import write_whole
from bicameral.server.setup import git_hooks
from bicameral.server.setup.piece import Piece, Unparsable
from bicameral.server.setup.receipt import Receipt
from bicameral.server.setup.text_files import TextFile, read_if_present, read_text
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError


class PlannedChange(NamedTuple):
    path: Path
    purpose: str
    before: bytes | None
    after: bytes | None
    original: bytes | None  # the file without our part

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "edit"


class Plan(NamedTuple):
    changes: list[PlannedChange]
    notices: list[str]
    hooks: git_hooks.Hooks


def adding(piece: Piece, receipt: Receipt) -> PlannedChange:
    with explaining(piece.path):
        before = read_if_present(piece.path)
        file = TextFile.of(before)
        after = file.encode(piece.add(file.text))
        original = before if after == before else _without(piece, before, receipt)
    return PlannedChange(piece.path, piece.purpose, before, after, original)


def removing(piece: Piece, receipt: Receipt) -> PlannedChange:
    with explaining(piece.path):
        before = read_if_present(piece.path)
        original = _without(piece, before, receipt)
    return PlannedChange(piece.path, piece.purpose, before, original, original)


def install(workspace: Workspace, plan: Plan) -> None:
    if not plan.changes:
        return
    receipt = Receipt(workspace)
    for change in plan.changes:
        receipt.note(change.path, None if change.path in plan.hooks.to_chain else change.original, change.after)
    receipt.save()
    hook_paths = [piece.path for piece in plan.hooks.pieces]
    for change in plan.changes:
        if change.path in plan.hooks.to_chain:
            change.path.rename(git_hooks.chained(change.path))
        is_new = not change.path.exists()
        _write(workspace, change, receipt)
        if is_new and change.path in hook_paths:
            change.path.chmod(change.path.stat().st_mode | stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH)


def uninstall(workspace: Workspace, plan: Plan) -> None:
    receipt = Receipt(workspace)
    receipt.discard()
    for change in plan.changes:
        _write(workspace, change, receipt)
        if change.after is None and os.path.lexists(git_hooks.chained(change.path)):
            git_hooks.chained(change.path).rename(change.path)


def is_inside(workspace: Workspace, path: Path) -> bool:
    """A clone could aim a link anywhere, git's own files included."""
    relative = workspace.checkout.project.relative(path)
    return relative is not None and ".git" not in relative.split("/")


def text_at(workspace: Workspace, name: str) -> str:
    """Of a file in the work tree. It is empty if the file is absent, or a link leads out of the work tree."""
    return read_text(workspace.root / name) if is_inside(workspace, workspace.root / name) else ""


@contextmanager
def explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except Unparsable as error:
        raise WorkspaceError(f"{error.placed_in(path)}. Nothing was changed. Mend the file, and try again.") from None


def _without(piece: Piece, content: bytes | None, receipt: Receipt) -> bytes | None:
    original = receipt.original(piece.path)
    if receipt.is_untouched(piece.path, content):
        return original
    file = TextFile.of(content)
    text = piece.remove(file.text, TextFile.of(original).text)
    return content if text == file.text else file.encode(text) if text or original is not None else None


def _write(workspace: Workspace, change: PlannedChange, receipt: Receipt) -> None:
    # Through a link, which stays a link.
    target = Path(os.path.realpath(change.path))
    if change.after is not None:
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, change.after)
        return
    target.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in change.path.parents:
            if folder == workspace.root or receipt.had_folder(folder) or os.path.lexists(git_hooks.chained(target)):
                break
            folder.rmdir()
