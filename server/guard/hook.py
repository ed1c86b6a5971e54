"""`bicameral hook HOST`: one event in on standard input, at most one JSON object out, and always in time."""

import json
import os
import re
import sys
import threading
from importlib import import_module
from typing import Any, Protocol, cast

from bicameral.server.guard.events import Event, MalformedEvent, Moment, Response
from bicameral.server.guard.hosts.fields import optional_text, text_field
from bicameral.server.guard.policy import Ruling
from bicameral.server.guard.redaction import excerpt
from bicameral.server.guard.run import Run, interruption
from bicameral.server.guard.store import Store, with_store
from bicameral.server.workspace.api.project import Project, find_project

WATCHDOG_SECONDS = 8.0
MAX_INPUT_BYTES = 32 * 1024 * 1024

_LAST_WORDS_SECONDS = 1.0


class Host(Protocol):
    """A module of bicameral.server.guard.hosts."""

    EVENT_FIELD: str
    GATE_EVENT: str
    SHOWS_HUD: bool
    MOMENTS: dict[str, Moment]

    def is_headless(self, payload: dict[str, Any]) -> bool: ...
    def project_folder(self) -> str: ...
    def complete(self, event: Event, payload: dict[str, Any]) -> Event: ...
    def render(self, name: str, response: Response) -> dict[str, Any] | None: ...


def main(host_name: str, repository: str | None = None) -> None:
    """A host runs the call if its hook crashes or times out, so this process answers and ends whatever happens."""
    hook = Hook(host_name, repository)
    answering = threading.Lock()

    def finish(output: dict[str, Any] | None) -> None:
        with answering:
            if output is not None:
                print(json.dumps(output), flush=True)
            # Waits for no stuck thread, and spares the agent the interpreter's shutdown.
            os._exit(0)

    watchdog = threading.Timer(WATCHDOG_SECONDS, lambda: finish(hook.out_of_time()))
    watchdog.daemon = True
    watchdog.start()
    finish(hook.answer(sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)))


class Hook:
    def __init__(self, host_name: str, repository: str | None = None) -> None:
        self._host = cast(Host, import_module(f"bicameral.server.guard.hosts.{host_name}"))
        # Until the input says otherwise, assume the event that can do harm.
        self._name = self._host.GATE_EVENT
        folder = repository or os.environ.get("REPO_PATH") or self._host.project_folder()
        self._event = Event(host_name, "before_tool", "", os.curdir, folder, headless=self._host.is_headless({}))

    def answer(self, data: bytes) -> dict[str, Any] | None:
        try:
            payload = self._parse(data)
            if self._name not in self._host.MOMENTS:
                _complain(f"the guard has no rule for the event {self._name[:80]!r}")
                return None
            self._event = self._host.complete(self._event, payload)
            return with_store(self._project(), self._respond)
        except MalformedEvent as error:
            return self._unjudged(f"the hook's input is malformed: {error}")
        except Exception as error:
            return self._unjudged(f"the guard failed with {type(error).__name__}: {error}")

    def out_of_time(self) -> dict[str, Any] | None:
        fault = f"the guard took longer than {WATCHDOG_SECONDS:g} s"
        outputs = [self._without_settings(fault)]
        # Whatever holds up the guard may hold this up too.
        worker = threading.Thread(target=lambda: outputs.append(self._unjudged(fault)), daemon=True)
        worker.start()
        worker.join(_LAST_WORDS_SECONDS)
        return outputs[-1]

    def _parse(self, data: bytes) -> dict[str, Any]:
        host = self._host
        text = data.decode(json.detect_encoding(data), errors="replace")
        try:
            payload = json.loads(text)
        except (ValueError, RecursionError):
            named = re.search(rf'"{host.EVENT_FIELD}"\s*:\s*"(\w+)"', text)
            self._name = named[1] if named and named[1] in host.MOMENTS else self._name
            raise MalformedEvent("it is over 32 MB" if len(data) > MAX_INPUT_BYTES else "it isn't JSON") from None
        self._name = text_field(payload, host.EVENT_FIELD).strip() or self._name
        self._event = self._event._replace(
            moment=host.MOMENTS.get(self._name, "before_tool"),
            session=optional_text(payload, "session_id"),
            agent=optional_text(payload, "agent_id"),
            cwd=os.path.realpath(optional_text(payload, "cwd")),
            headless=host.is_headless(payload),
        )
        return cast(dict[str, Any], payload)

    def _project(self) -> Project:
        """An agent that changes folder stays in its project, unless it moved to another work tree of that project."""
        here = find_project(self._event.cwd)
        home = find_project(self._event.project_folder) if self._event.project_folder else here
        return here if here.common_dir and here.common_dir == home.common_dir else home

    def _respond(self, store: Store) -> dict[str, Any] | None:
        # Imported here so that even a broken install gets an answer.
        from bicameral.server.guard.engine import respond

        run = Run(self._event, self._project(), store)
        output = self._host.render(self._name, respond(run))
        if store.problem:
            _complain(f"{store.problem}, so this judgment isn't recorded")
        if output is not None and self._host.SHOWS_HUD:
            from bicameral.server.guard import audit, display

            output["hud"] = display.hud_lines(audit.status(store, run.settings))
        return output

    def _unjudged(self, fault: str) -> dict[str, Any] | None:
        """A call that couldn't be judged needs confirmation. Any other event goes by."""
        fault = excerpt(fault, 500)
        _complain(fault)

        def rule(store: Store) -> Response:
            run = Run(self._event, self._project(), store)
            gates = self._name == self._host.GATE_EVENT and any(map(run.settings.enabled, ("gate", "ledger")))
            ruling = run.unless_headless(Ruling("confirm" if gates else "allow", "not judged"))
            subject = self._event.call.subject if self._event.call else self._name
            run.record("gate" if gates else "hook", subject, ruling, [fault], fault)
            return interruption(ruling, fault) if run.is_enforcing else Response()

        try:
            return self._host.render(self._name, with_store(self._project(), rule))
        except Exception:
            return self._without_settings(fault)

    def _without_settings(self, fault: str) -> dict[str, Any] | None:
        ruling = Ruling("block" if self._event.headless else "confirm", "not judged")
        response = interruption(ruling, fault) if self._name == self._host.GATE_EVENT else Response()
        return self._host.render(self._name, response)


def _complain(message: str) -> None:
    print(f"bicameral: {message}", file=sys.stderr, flush=True)
