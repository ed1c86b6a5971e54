"""Crashing a server that a test's own editor started."""

import os
import signal

from tests.support import BICAMERAL


class TrackedServer:
    """A launcher for the server that notes each process id."""

    def __init__(self, folder):
        self._ids = folder / "server-ids"
        self.program = folder / "tracked-bicameral"
        self.program.write_text(f'#!/bin/sh\necho $$ >> "{self._ids}"\nexec "{BICAMERAL}" "$@"\n')
        self.program.chmod(0o755)

    def starts(self):
        return self._ids.read_text().split() if self._ids.exists() else []

    def crash(self):
        os.kill(int(self.starts()[-1]), signal.SIGKILL)
