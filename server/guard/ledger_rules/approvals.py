"""Spots a call by which the agent would sign a decision off, or take one out of its own way. No ledger is read."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.project import read_text
from bicameral.server.guard.shell.call import split_options
from bicameral.server.guard.shell.risk import Risk

_VALUED_OPTIONS = "-m --message --verdict --file --cause --repo --replace --signer --note --content-hash --at"
_PROGRAMS = ("bicameral", "bicameral-lsp", "bicameral-mcp")
_LAUNCHERS = ("uvx", "uv", "pipx", "poetry", "pdm", "hatch")
_INERT = ("cd", "echo", "head", "jq", "tail")
_REVISIONS = ("amend", "answer", "merge", "purge", "retract", "supersede", "unbind")
_MCP_TOOL = r"[._](ratify|resolve_compliance|revise|bind|reset|ingest)$"
_SIGNOFF = r"""product_signoff\\?["']\s*:\s*(?!null|\{\s*\}|\s)"""


class Attempt(NamedTuple):
    # What the agent would do, to complete "the agent wants to ...".
    deed: str
    # When that needs the user: always, if the decision is ratified, or if it is also drifted.
    needs_user: Literal["always", "if_ratified", "if_drifted"]
    # An id or prefix. Empty when the call doesn't say which decisions.
    decision_id: str = ""
    # What `resolve --file` or `--cause` names.
    file: str = ""
    cause: str = ""


def attempts(call: ToolCall, risk: Risk, cwd: str) -> list[Attempt]:
    if call.kind == "other" and "bicameral" in call.name:
        tool = re.search(_MCP_TOOL, call.name)
        return list(_by_tool(tool[1], call.arguments, cwd)) if tool else []
    found = [each for argv in risk.commands for each in _by_command(_arguments(argv), call.command, cwd)]
    # `sed -i ... && bicameral resolve ...` would clear drift that isn't there yet.
    if risk.writes or any(argv and argv[0] not in _INERT and not _arguments(argv) for argv in risk.commands):
        return [each._replace(needs_user="if_ratified") if each.needs_user == "if_drifted" else each for each in found]
    return found


def _arguments(argv: Sequence[str]) -> list[str]:
    """What follows Bicameral's own name, if this command starts it."""
    names = [os.path.basename(word).removesuffix(".exe") for word in argv]
    candidates = names if names and names[0] in _LAUNCHERS else names[:1]
    start = max((at for at, name in enumerate(candidates) if name in _PROGRAMS), default=None)
    return [] if start is None else list(argv[start + 1 :])


def _by_command(arguments: list[str], command: str, cwd: str) -> Iterator[Attempt]:
    pairs, operands = split_options(arguments, _VALUED_OPTIONS)
    options, (name, *rest) = dict(pairs), operands or [""]
    if "--help" in options or "-h" in options or (name == "ingest" and "--dry-run" in options):
        return
    if name == "ratify":
        yield Attempt(f"ratify {' '.join(rest)}".strip(), "always")
    elif name in ("import", "review", "reset") or not name.isascii():
        yield Attempt(f"run `bicameral {name if name.isascii() else '…'}`, which can change", "if_ratified")
    elif name in _REVISIONS or (name == "bind" and "--replace" in options):
        ids = rest if name in ("retract", "purge") else rest[:1]
        yield from (Attempt("rebind" if name == "bind" else name, "if_ratified", each) for each in ids or [""])
    elif name == "resolve" and (verdict := options.get("--verdict", "")) != "drifted":
        ids = [each for each in rest if not each.startswith("r-") and not re.search(r"[./:]", each)]
        yield from (_verdict(verdict, each) for each in ids)
        if not ids:
            yield _verdict(verdict, "")._replace(file=options.get("--file", ""), cause=options.get("--cause", ""))
    elif name == "ingest":
        yield from _by_ingest("\n".join([command, *(_payload_file(each, cwd) for each in rest)]))


def _by_tool(tool: str, arguments: dict[str, Any], cwd: str) -> Iterator[Attempt]:
    decision_id = str(arguments.get("decision_id", ""))
    if tool == "ratify":
        yield Attempt(f"ratify {decision_id}", "always")
    elif tool == "reset" and arguments.get("confirm"):
        yield Attempt("reset the ledger, and with it", "if_ratified")
    elif tool == "revise":
        yield Attempt(next((each for each in _REVISIONS if arguments.get(each)), "revise"), "if_ratified", decision_id)
    elif tool == "bind" and arguments.get("replace"):
        yield Attempt("rebind", "if_ratified", decision_id)
    elif tool == "resolve_compliance":
        verdicts = arguments.get("verdicts")
        for each in verdicts if isinstance(verdicts, list) else [{}]:
            fields = each if isinstance(each, dict) else {}
            if fields.get("verdict") != "drifted":
                yield _verdict(str(fields.get("verdict")), str(fields.get("decision_id", "")))
    elif tool == "ingest":
        payload = arguments.get("payload")
        path = payload.get("path") if isinstance(payload, dict) else None
        yield from _by_ingest(json.dumps(arguments) + _payload_file(str(path), cwd))


def _verdict(verdict: str, decision_id: str) -> Attempt:
    if verdict == "compliant":
        return Attempt("clear the drift on", "if_drifted", decision_id)
    return Attempt("unbind", "if_ratified", decision_id)


def _by_ingest(payload: str) -> Iterator[Attempt]:
    """A payload can carry a sign-off, and amends the decision whose id it gives."""
    if re.search(_SIGNOFF, payload):
        yield Attempt("record a sign-off as it ingests", "always")
    ids = re.findall(r"""["'](?:decision_)?id\\?["']\s*:\s*\\?["'](d-[a-z0-9]{8})\b""", payload)
    yield from (Attempt("amend", "if_ratified", each) for each in ids)


def _payload_file(path: str, cwd: str) -> str:
    return (read_text(os.path.join(cwd, path)) or "") if path.endswith(".json") else ""
