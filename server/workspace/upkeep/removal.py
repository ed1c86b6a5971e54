"""Deleting a project's whole ledger, which only `uninstall --delete-ledger` does."""

import os
import shutil
from contextlib import suppress

from bicameral.ledger.storage.event_files import EVENTS_FOLDER, list_files
from bicameral.server.workspace.workspace import Workspace


def delete_ledger(workspace: Workspace) -> list[str]:
    """With its backups and caches. Returns the event files that stay, which are those of bicameral-mcp."""
    paths = sorted(path for path, _ in list_files(workspace.root))
    kept = [path for path in paths if path.rpartition("/")[0] == EVENTS_FOLDER]
    for path in set(paths) - set(kept):
        (workspace.root / path).unlink()
    workspace.close()
    for folder in {workspace.local_files.shared_folder, workspace.local_files.work_tree_folder}:
        if os.path.isdir(folder):
            shutil.rmtree(folder)
    events = workspace.root / EVENTS_FOLDER
    for emptied in (*{(workspace.root / path).parent for path in paths}, events, events.parent):
        with suppress(OSError):
            emptied.rmdir()
    return kept
