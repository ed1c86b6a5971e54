"""Spots a call by which the agent would sign a decision off, or take one out of its own way. No ledger is read."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from glob import glob
from typing import Any, Literal, NamedTuple

from bicameral.locator.rules.terms import FORMS
from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.shell.call import program_name, split_options
from bicameral.server.guard.shell.risk import Risk

_VALUED_OPTIONS = "-m --message --verdict --file --cause --repo --replace --signer --note --content-hash --at --title"
_VALUED_OPTIONS += " --in --except --must --lang " + " ".join(f"--{form}" for form in FORMS)
_VALUED_OPTIONS += " --revision --base"
_PROGRAMS = ("bicameral", "bicameral-lsp", "bicameral-mcp")
_LAUNCHERS = ("uvx", "uv", "pipx", "poetry", "pdm", "hatch")
# `review` takes keys only from a terminal, which an agent has only through one of these.
_TERMINALS = ("expect", "screen", "script", "tmux")
_INERT = ("cd", "echo", "head", "jq", "tail")
_REVISIONS = ("amend", "answer", "merge", "purge", "retract", "supersede", "unbind")
_MCP_TOOL = r"[._](ratify|resolve_compliance|revise|bind|rule|waive|reset|ingest)$"
_SIGNOFF = r"""product_signoff\\?["']\s*:\s*(?!null|\{\s*\}|\s)"""
_WAIVE = "waive a violation of"
_CLEAR = "clear the drift on"
_ACCEPTS_REWORDING = r"(?i)--accept[ =] *(?:c-)?u"
_WAYS_TO_SIGN = {
    "approve": "approve changes to ratified decisions, which is a second person's call",
    "dashboard": "get a dashboard link that can ratify (the bicameral_dashboard tool gives one that only reads)",
    "import": "import events, which can hold sign-offs and verdicts",
    "lsp": "talk to the language server, which can ratify as a person",
    "mcp": "talk to the MCP server from a shell, where its calls can't be judged",
}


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
    # The decision whose words it would sign off, and the revision that it holds them to.
    signs: str = ""
    revision: str = ""
    # The agent's own account of a verdict or waiver.
    reason: str = ""

    @property
    def excuses_code(self) -> bool:
        """Whether the user has to see the code to answer."""
        return self.deed in (_CLEAR, _WAIVE, "unbind", "rebind")

    @property
    def waives(self) -> bool:
        return self.deed == _WAIVE


class Ingest(NamedTuple):
    """Only reading a source shows whether it ratifies or changes a decision."""

    payload: object = None
    paths: Sequence[str] = ()
    finds_its_own: bool = False  # as `bicameral ingest` with no path does


def attempts(call: ToolCall, risk: Risk) -> list[Attempt]:
    if call.kind == "other" and "bicameral" in call.name:
        tool = re.search(_MCP_TOOL, call.name)
        return list(_by_tool(tool[1], call.arguments)) if tool else []
    found = [each for argv in risk.commands for each in _by_command(_arguments(argv), call.command)]
    if any(argv[0] in _TERMINALS for argv in risk.commands) and re.search(r"\breview\b", call.command):
        found.append(Attempt("answer `bicameral review` in a person's place", "always"))
    # `sed -i ... && bicameral resolve ...` would clear drift that isn't there yet.
    if risk.writes or any(argv[0] not in _INERT and not _arguments(argv) for argv in risk.commands):
        return [each._replace(needs_user="if_ratified") if each.needs_user == "if_drifted" else each for each in found]
    return found


def ingests(call: ToolCall, risk: Risk, cwd: str) -> list[Ingest]:
    if call.kind == "other":
        is_ours = "bicameral" in call.name and call.name.endswith("ingest")
        return [Ingest(payload=call.arguments.get("payload"))] if is_ours else []
    calls = [paths for argv in risk.commands if (paths := _ingested_paths(_arguments(argv))) is not None]
    named = [path for paths in calls for path in paths]
    if "-" in named:
        # Standard input may come from any file that the command names.
        words = re.findall(r"""[^\s<>|;&'"]+""", call.command)
        named += [word for word in words if os.path.isfile(os.path.join(cwd, word))]
    paths = [match for path in named for match in glob(path, root_dir=cwd) or [path]]
    paths = [path for path in (os.path.join(cwd, each) for each in paths) if os.path.exists(path)]
    return ([Ingest(paths=paths)] if paths else []) + ([Ingest(finds_its_own=True)] if [] in calls else [])


def _ingested_paths(arguments: list[str]) -> list[str] | None:
    _, operands = split_options(arguments, _VALUED_OPTIONS)
    records = operands[:1] == ["ingest"] and not _changes_nothing(arguments)
    return operands[1:] if records else None


def _changes_nothing(arguments: list[str]) -> bool:
    """In `-m -h`, the second word is a message."""
    pairs, _ = split_options(["--help" if each == "-h" else each for each in arguments], _VALUED_OPTIONS)
    return not dict(pairs).keys().isdisjoint(("--help", "--dry-run", "--smoke-test"))


def _arguments(argv: Sequence[str]) -> list[str]:
    """What follows Bicameral's own name, if this command starts it."""
    names = [program_name(word) for word in argv]
    candidates = names if names[0] in _LAUNCHERS else names[:1]
    start = max((at for at, name in enumerate(candidates) if name in _PROGRAMS), default=None)
    if start is None:
        return []
    arguments = list(argv[start + 1 :])
    return ["mcp", *arguments] if names[start] == "bicameral-mcp" else arguments


def _by_command(arguments: list[str], command: str) -> Iterator[Attempt]:
    pairs, operands = split_options(arguments, _VALUED_OPTIONS)
    options, (name, *rest) = dict(pairs), operands or [""]
    if _changes_nothing(arguments):
        return
    reason = options.get("-m") or options.get("--message", "")
    if name == "ratify":
        signed = " ".join(rest)
        yield Attempt(f"ratify {signed}".strip(), "always", signs=signed, revision=options.get("--revision", ""))
    elif name in _WAYS_TO_SIGN:
        yield Attempt(_WAYS_TO_SIGN[name], "always")
    elif not name.isascii():
        yield Attempt("run a command of Bicameral that is only known at run time, and may change", "if_ratified")
    elif name == "ignore" and "--undo" not in options:
        yield Attempt("stop watching a helper, which is a person's call", "always")
    elif (name == "waive" and options.keys().isdisjoint(("--undo", "--prune"))) or "--baseline" in options:
        yield Attempt(_WAIVE, "if_ratified", rest[0] if rest else "", reason=reason)
    elif name in _REVISIONS or (name == "bind" and "--replace" in options):
        ids = rest if name in ("retract", "purge", "merge") else rest[:1]
        yield from (Attempt("rebind" if name == "bind" else name, "if_ratified", each) for each in ids or [""])
    elif name == "resolve" and (verdict := options.get("--verdict", "")) != "drifted":
        ids = [each for each in rest if not each.startswith("r-") and not re.search(r"[./:]", each)]
        yield from (_verdict(verdict, each, reason) for each in ids)
        if not ids:
            yield _verdict(verdict, "", reason)._replace(
                file=options.get("--file", ""), cause=options.get("--cause", "")
            )
    elif name == "ingest":
        yield from _by_ingest(command)
    elif name == "review" and re.search(_ACCEPTS_REWORDING, " ".join(arguments)):
        yield Attempt("accept a new wording for a decision", "always")


def _by_tool(tool: str, arguments: dict[str, Any]) -> Iterator[Attempt]:
    decision_id = str(arguments.get("decision_id", ""))
    if tool == "ratify":
        yield Attempt(f"ratify {decision_id}", "always", signs=decision_id, revision=str(arguments.get("revision", "")))
    elif tool == "reset" and arguments.get("confirm"):
        yield Attempt("wipe the local ledger", "always")
    elif tool == "revise":
        yield Attempt(next((each for each in _REVISIONS if arguments.get(each)), "revise"), "if_ratified", decision_id)
        if kept := arguments.get("merge"):
            yield Attempt("merge", "if_ratified", str(kept))
    elif tool == "waive" or (tool == "rule" and arguments.get("baseline") and arguments.get("dry_run") is not True):
        yield Attempt(_WAIVE, "if_ratified", decision_id, reason=str(arguments.get("reason") or ""))
    elif tool == "bind" and arguments.get("replace"):
        yield Attempt("rebind", "if_ratified", decision_id)
    elif tool == "resolve_compliance":
        verdicts = arguments.get("verdicts")
        for each in verdicts if isinstance(verdicts, list) else [{}]:
            fields = each if isinstance(each, dict) else {}
            if fields.get("verdict") != "drifted":
                reason = str(fields.get("explanation") or "")
                yield _verdict(str(fields.get("verdict")), str(fields.get("decision_id", "")), reason)
    elif tool == "ingest":
        yield from _by_ingest(json.dumps(arguments))


def _verdict(verdict: str, decision_id: str, reason: str) -> Attempt:
    if verdict == "compliant":
        return Attempt(_CLEAR, "if_drifted", decision_id, reason=reason)
    return Attempt("unbind", "if_ratified", decision_id, reason=reason)


def _by_ingest(payload: str) -> Iterator[Attempt]:
    """What the call's own text shows, since a payload that it has yet to write or pipe can't be read."""
    if re.search(_SIGNOFF, payload):
        yield Attempt("record a sign-off as it ingests", "always")
    ids = re.findall(r"""["'](?:decision_)?id\\?["']\s*:\s*\\?["'](d-[a-z0-9]{8})\b""", payload)
    yield from (Attempt("amend", "if_ratified", each) for each in ids)
