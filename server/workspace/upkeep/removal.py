"""Deleting a project's whole ledger, which only `uninstall --delete-ledger` does."""

import shutil
from contextlib import suppress
from pathlib import Path

from bicameral.ledger.storage.event_files import EVENTS_FOLDER, list_files
from bicameral.ledger.text import first_of
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.upkeep import index_files
from bicameral.server.workspace.workspace import Workspace

_NAMED = 5


def delete_ledger(workspace: Workspace) -> list[str]:
    """With its backups and caches. Returns the event files that stay, which are those of bicameral-mcp."""
    paths = sorted(list_files(workspace.root))
    kept = [path for path in paths if path.rpartition("/")[0] == EVENTS_FOLDER]
    workspace.close()
    # A file that another process holds open, which Windows won't delete, doesn't stop the rest.
    left = []
    for path in (workspace.root / each for each in set(paths) - set(kept)):
        try:
            path.unlink()
        except OSError:
            left.append(path)
    for folder in {workspace.local_files.shared_folder, workspace.local_files.work_tree_folder}:
        left += _delete_folder(workspace, folder)
    events = workspace.root / EVENTS_FOLDER
    for emptied in (*{(workspace.root / path).parent for path in paths}, events, events.parent):
        with suppress(OSError):
            emptied.rmdir()
    if left:
        named = first_of(sorted(map(str, left)), _NAMED)
        raise WorkspaceError(
            f"Deleted the ledger, except {named}, which may be in use or read-only. "
            "Close the editors and agents that run Bicameral here, and run this again."
        )
    return kept


def _delete_folder(workspace: Workspace, folder: str) -> list[Path]:
    """Returns the files that stay and may hold something."""
    shutil.rmtree(folder, ignore_errors=True)
    left = {path for path in Path(folder).rglob("*") if path.is_file()}
    for path in map(Path, workspace.local_files.caches_in(folder)):
        with suppress(OSError):
            index_files.delete_cache(path)
            left.discard(path)
    return list(left)
