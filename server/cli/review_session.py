"""The review queue in a terminal. Each answer is stored at once, so quitting loses nothing."""

from collections import Counter, deque
from contextlib import suppress

import click
from rich.console import Console
from rich.text import Text

from bicameral.server.cli.review_cards import code_panel, diff_panel, show_card
from bicameral.server.cli.terminal import complain, plain, say
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.review import Candidate, Queue, Suggested, accept, dismiss, suggested_for
from bicameral.server.workspace.api.status import (
    RegionReport,
    Snapshot,
    Workspace,
    code_of,
    diff,
    note_on,
    remark_on,
)
from bicameral.server.workspace.api.writing import Judgment
from bicameral.server.workspace.errors import EXPECTED_ERRORS, explain

_VERDICTS = {"c": "compliant", "v": "drifted", "n": "not_relevant"}
_LEAST_CODE_LINES = 12


class _Quit(Exception):
    pass


class Session:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, queue: Queue) -> None:
        self._snapshot = snapshot  # the queue's
        self._workspace = workspace
        self._console = Console(highlight=False)
        self._items: deque[RegionReport | Candidate | Suggested] = deque(
            [*queue.drift, *queue.candidates, *queue.suggestions, *queue.pending]
        )
        self._done: Counter[str] = Counter()

    def run(self) -> None:
        with suppress(_Quit, KeyboardInterrupt, EOFError, click.Abort):
            while self._items:
                self._review(self._items.popleft())
        say(f"\nReviewed: {', '.join(f'{count} {what}' for what, count in self._done.items()) or 'nothing'}.")

    def _review(self, item: RegionReport | Candidate | Suggested) -> None:
        try:
            if isinstance(item, Candidate):
                self._review_candidate(item)
            elif isinstance(item, Suggested):
                self._review_suggestions(item)
            else:
                self._review_region(item)
        except EXPECTED_ERRORS as error:
            complain("error", explain(error))

    def _review_candidate(self, candidate: Candidate) -> None:
        show_card(self._console, self._heading("Candidate", candidate.id), candidate.text, candidate.source)
        key = self._ask({"a": "accept", "e": "edit and accept", "d": "dismiss"})
        if key == "d":
            dismiss(self._workspace, candidate.id)
            self._note("dismissed")
        elif key in ("a", "e"):
            decision_id = accept(self._workspace, candidate.id, _edited(candidate.text) if key == "e" else "")
            self._note("accepted", f" as {decision_id}")
            # Its code comes next, while the decision is fresh in mind.
            snapshot = self._workspace.snapshot()
            self._items.extendleft(suggested_for(snapshot, [snapshot.ledger.find(decision_id)]))

    def _review_suggestions(self, item: Suggested) -> None:
        decision, (suggestion, *others) = item
        snapshot = self._workspace.snapshot()
        file = snapshot.view.code(suggestion.path)
        lines = file.text.split("\n")[suggestion.start_line - 1 : suggestion.end_line] if file else []
        room = max(_LEAST_CODE_LINES, self._console.height - 12)
        panel = code_panel(suggestion.label, suggestion.path, "\n".join(lines), suggestion.start_line, room)
        kind = "Confident suggestion" if suggestion.is_confident else "Suggestion"
        show_card(self._console, self._heading(kind, decision.id), decision.text, decision.source, panel)
        choices = {"b": "bind", "c": "bind, and it complies"} if len(lines) <= room else {"b": "bind"}
        key = self._ask(choices | {"n": "not this code"})
        if key == "s":
            return
        with self._workspace.writing(snapshot) as batch:
            if key == "n":
                writing.dismiss_suggestion(batch, decision.id, suggestion.request)
            else:
                region_id = writing.bind(batch, decision.id, suggestion.request)
                if key == "c":
                    writing.judge_decision(batch, decision.id, region_id, Judgment("compliant"))
        self._note({"b": "bound", "c": "bound and compliant", "n": "not relevant"}[key])
        if key == "n" and others:
            self._items.appendleft(Suggested(decision, others))

    def _review_region(self, region: RegionReport) -> None:
        decision, snapshot = region.decision, self._snapshot
        if region.status == "drifted" and (region.is_removed or region.changes):
            panel = diff_panel(region.label, remark_on(snapshot, region), diff(snapshot, region))
        else:
            code = code_of(snapshot, region).text
            label = " · ".join(filter(None, (region.label, note_on(region))))
            panel = code_panel(label, region.path, code, region.lines[0], code.count("\n") + 1)
        show_card(
            self._console, self._heading(region.status.title(), decision.id), decision.text, decision.source, panel
        )
        choices = {"c": "complies", "v": "violates", "n": "not relevant"}
        key = self._ask({key: label for key, label in choices.items() if key != "c" or not region.is_removed})
        if key != "s":
            with self._workspace.writing() as batch:
                writing.judge_shown(batch, decision.id, region.id, region.content_hash, Judgment(_VERDICTS[key]))
            self._note({"c": "compliant", "v": "in violation", "n": "not relevant"}[key])

    def _heading(self, kind: str, item_id: str) -> str:
        return f"{kind} {item_id} · {len(self._items)} more"

    def _ask(self, choices: dict[str, str]) -> str:
        choices = choices | {"s": "skip", "q": "quit"}
        self._console.print(
            Text("   ").join(Text.assemble((key, "bold cyan"), f" {label}") for key, label in choices.items())
        )
        # Keys typed ahead arrive together. Only a lone one answers this card.
        while (key := click.getchar().lower()) not in choices:
            pass
        if key == "q":
            raise _Quit
        return key

    def _note(self, outcome: str, detail: str = "") -> None:
        self._done[outcome] += 1
        self._console.print(Text(f"{outcome.capitalize()}{detail}.", "green"))


def _edited(text: str) -> str:
    """The text on a line to edit, where there is readline; else an empty line keeps it."""
    try:
        import readline
    except ImportError:
        return input("Decision: ")
    readline.set_startup_hook(lambda: readline.insert_text(plain(text)))
    try:
        return input("Decision: ").strip()
    finally:
        readline.set_startup_hook()
