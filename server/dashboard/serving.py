"""Starting and stopping the dashboard. It serves from a thread, and never writes to standard output."""

import asyncio
import atexit
import copy
import os
import socket
import subprocess
import threading
from contextlib import suppress
from pathlib import Path

import uvicorn

from bicameral.ledger.events import Json
from bicameral.locator.interpreter import python_command
from bicameral.server.dashboard.access import LOOPBACK, Access
from bicameral.server.dashboard.changes import Changes
from bicameral.server.dashboard.routes import make_app
from bicameral.server.dashboard.served import Served
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError

SURFACE = "dashboard"
STOP_WAIT_SECONDS = 3


class Dashboard:
    """It accepts connections as soon as it is made. Port 0 means any free one."""

    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        listener = _listen(port)
        self.port: int = listener.getsockname()[1]
        self.access = Access(self.port)
        # The same journal and warm caches, under another name in the events.
        workspace = copy.copy(workspace)
        workspace.surface = SURFACE
        served = Served(workspace)
        self._changes = Changes(served)
        config = uvicorn.Config(
            make_app(served, self.access, self._changes),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=STOP_WAIT_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=lambda: asyncio.run(self._server.serve([listener])), daemon=True)
        self._thread.start()
        # The file watcher is native code, which must not outlive the interpreter.
        atexit.register(self.stop)

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def open_browser(self) -> None:
        """In a process of its own, since a browser prints to the streams that it inherits, and MCP lives on those."""
        command = python_command("-m", "webbrowser", "-t", self.access.invite())
        nowhere = subprocess.DEVNULL
        with suppress(OSError):
            opener = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
            threading.Thread(target=opener.wait, daemon=True).start()

    def wait(self) -> None:
        # On Windows, only a wait with a limit can be interrupted.
        while self.is_running:
            self._thread.join(1)

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._changes.close()
        self._server.should_exit = True
        self._thread.join(STOP_WAIT_SECONDS + 1)


def start_for_agent(workspace: Workspace, open_browser: bool = False) -> Json:
    """One dashboard for each project, for as long as this process lives.

    The URL only reads, or an agent could use it to sign off as a person. The browser that is opened can write.
    """
    with _starting:
        known = _started.get(workspace.root)
        dashboard = _started[workspace.root] = known if known and known.is_running else Dashboard(workspace)
    if open_browser:
        dashboard.open_browser()
    status = "already_running" if dashboard is known else "started"
    return {"url": dashboard.access.reading_url, "status": status, "port": dashboard.port}


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise WorkspaceError(f"Can't listen on port {port}: {cause}. Choose another, or leave out --port.") from error


_starting = threading.Lock()
_started: dict[Path, Dashboard] = {}
