"""A small MCP client that shares no code with the server, and speaks to the real process."""

import json
import subprocess

from tests.support import BIN, PATIENCE, lines_of


class Sidecar:
    def __init__(self, root):
        self.process = subprocess.Popen(
            [BIN / "bicameral-mcp"], cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self._next_line = lines_of(self.process.stdout)
        client = {"name": "tests", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def call(self, tool, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return json.loads(result["content"][0]["text"])

    def request(self, method, params):
        self._send({"id": 1, "method": method, "params": params})
        while "id" not in (message := json.loads(self._next_line())):
            pass
        return message["result"]

    def stop(self):
        self.process.kill()
        self.process.wait(PATIENCE)

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
