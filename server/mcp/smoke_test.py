"""Start the server as a host would, and take one decision through the whole loop in a scratch folder."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from bicameral.ledger.events import Json
from bicameral.locator.interpreter import python_command
from bicameral.server.mcp.tools.table import TOOLS
from bicameral.server.workspace.errors import WorkspaceError

_SECONDS_PER_CALL = 60
_CODE = "def allow_login(failures):\n    return failures < 5\n"
_LAUNCH = "from bicameral.server.launch import bicameral_mcp; bicameral_mcp()"
# These would send the test to the user's own index, or silence it.
_USERS_VARIABLES = ("REPO_PATH", "CODE_LOCATOR_", "BICAMERAL_", "GIT_")


def smoke_test(report: Callable[[str], None]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            anyio.run(_round_trip, Path(scratch).resolve(), report)
        except Exception as error:
            cause: BaseException = error
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            raise WorkspaceError(f"The smoke test failed: {cause}. `bicameral doctor` may say why.") from error


async def _round_trip(folder: Path, report: Callable[[str], None]) -> None:
    source = folder / "login.py"
    source.write_text(_CODE)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_USERS_VARIABLES)}
    environment |= {"SURREAL_URL": "memory://", "BICAMERAL_TELEMETRY": "0"}
    python, *arguments = python_command("-c", _LAUNCH)
    server = StdioServerParameters(command=python, args=arguments, env=environment, cwd=folder)

    def check(holds: object, step: str) -> None:
        if not holds:
            raise WorkspaceError(f"the server could not {step}")
        report(step)

    async with Client(server, read_timeout_seconds=_SECONDS_PER_CALL) as client:

        async def call(name: str, **arguments: Any) -> Json:
            result = await client.call_tool(name, arguments)
            if result.is_error:
                raise WorkspaceError("".join(each.text for each in result.content if isinstance(each, TextContent)))
            return dict(result.structured_content)

        listed = [tool.name for tool in (await client.list_tools()).tools]
        check(listed == list(TOOLS), f"list its {len(TOOLS)} tools")
        found = await call("search_code", query="allow login")
        check(found["results"], "index and search code")
        region = {"file_path": source.name, "symbol": "allow_login"}
        decision = {"description": "Lock an account after five failed logins", "code_regions": [region]}
        ingested = await call("bicameral_ingest", payload={"decisions": [decision]})
        checks = ingested["sync_status"]["pending_compliance_checks"]
        check(checks, "record and bind a decision")
        verdicts = [each | {"verdict": "compliant"} for each in checks]
        resolved = await call("bicameral_resolve_compliance", phase="ingest", verdicts=verdicts)
        check(resolved["accepted"], "take a verdict")
        source.write_text(_CODE.replace("5", "500"))
        warned = await call("bicameral_preflight", topic="change the failed login limit")
        check(warned["drift_candidates"], "report drift in preflight")
