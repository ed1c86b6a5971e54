"""What the calls of one client share."""

import threading
from contextlib import ExitStack

from bicameral.server.workspace.api.search import RecentChecks
from bicameral.server.workspace.api.status import Workspace


class Session:
    def __init__(self, folder: str | None) -> None:
        self.recent_checks = RecentChecks()
        self.cleanup = ExitStack()
        self._folder = folder
        self._lock = threading.Lock()
        self._workspace: Workspace | None = None

    @property
    def workspace(self) -> Workspace:
        """Opened by the first call, so that a wrong REPO_PATH is an error that the agent can read out."""
        with self._lock:
            if self._workspace is None:
                self._workspace = Workspace.open(self._folder, "mcp")
                self.cleanup.callback(self._workspace.close)
            return self._workspace
