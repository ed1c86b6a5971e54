"""Usage counts: which tool ran, its version, how long it took and whether it failed. They stay on this machine."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from bicameral.ledger.events import Json, encode
from bicameral.server.workspace.errors import EXPECTED_ERRORS
from bicameral.server.workspace.workspace import Workspace

MAX_FILE_BYTES = 2 * 1024 * 1024

_DIST_INFO = ("bicameral_lsp-", ".dist-info")


@contextmanager
def counting_usage(workspace: Workspace, tool: str) -> Iterator[None]:
    """Count one call of a tool or command. Findings, which exit with status 1, are no error."""
    started, failed = time.perf_counter(), False
    try:
        yield
    except Exception as error:
        failed = getattr(error, "exit_code", 2) > 1
        raise
    finally:
        milliseconds = round((time.perf_counter() - started) * 1000)
        with suppress(*EXPECTED_ERRORS):
            _append(workspace, {"tool": tool, "duration_ms": milliseconds, "error": failed})


def usage_summary(workspace: Workspace) -> list[Json]:
    """One row for each surface, tool and version, the most used first."""
    groups: dict[tuple[str, str, str], list[tuple[int, bool]]] = {}
    for path in filter(Path.is_file, reversed(_files(workspace))):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError, KeyError, TypeError):
                call = json.loads(line)
                measured = (int(call["duration_ms"]), bool(call["error"]))
                groups.setdefault((str(call["surface"]), str(call["tool"]), str(call["version"])), []).append(measured)
    return [
        dict(zip(("surface", "tool", "version"), key, strict=True))
        | {"calls": len(calls), "errors": sum(failed for _, failed in calls)}
        | {"median_ms": sorted(calls)[len(calls) // 2][0], "slowest_ms": max(calls)[0]}
        for key, calls in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))
    ]


def clear_usage(workspace: Workspace) -> None:
    for path in _files(workspace):
        path.unlink(missing_ok=True)


def _append(workspace: Workspace, call: Json) -> None:
    if workspace.is_throwaway or not workspace.team_store.exists():
        return
    current, earlier = _files(workspace)
    if not workspace.settings.telemetry or current.is_symlink():
        return
    workspace.local_files.prepare()
    # One short write in append mode, so that processes need no lock.
    with open(current, "ab", buffering=0) as file:
        file.write(f"{encode(call | {'surface': workspace.surface, 'version': _version()})}\n".encode())
        is_full = file.tell() > MAX_FILE_BYTES
    if is_full:
        current.replace(earlier)


def _files(workspace: Workspace) -> tuple[Path, Path]:
    return Path(workspace.local_files.usage), Path(workspace.local_files.earlier_usage)


@cache
def _version() -> str:
    """From the name of the metadata folder, since importing importlib.metadata would slow every command."""
    prefix, suffix = _DIST_INFO
    for folder in filter(os.path.isdir, reversed(sys.path)):
        for name in os.listdir(folder):
            if name.startswith(prefix) and name.endswith(suffix):
                return name[len(prefix) : -len(suffix)]
    return "unknown"
