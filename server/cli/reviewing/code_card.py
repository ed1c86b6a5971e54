"""A decision that has no code yet: its suggestions, and the ways to find other code."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text

from bicameral.ledger.text import inert
from bicameral.server.cli.reviewing.bodies import code_body, face_of
from bicameral.server.cli.reviewing.card import Card, Face, Key, Option, Outcome, Question
from bicameral.server.cli.terminal import plain
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.review import Choice, Suggested, choices_for, choices_in, preview_of
from bicameral.server.workspace.api.status import Snapshot, Workspace
from bicameral.server.workspace.errors import EXPECTED_ERRORS, WorkspaceError, explain

_NOTHING_LEFT = "No code to suggest. Press / to search or to type a region, or x if this decision has no code."


class CodeCard(Card):
    def __init__(self, workspace: Workspace, item: Suggested) -> None:
        super().__init__(workspace)
        self._decision_id = item.decision.id
        self._suggested = list(map(Choice.of, item.suggestions))
        self._found: list[Choice] = []  # by a search, in place of the suggestions

    def is_wanted(self, snapshot: Snapshot) -> bool:
        return snapshot.ledger.find(self._decision_id).awaits_code

    def options(self, snapshot: Snapshot) -> Sequence[Option]:
        bound = snapshot.find(self._decision_id).labels
        return [Option(each.label, "bound" if each.label in bound else each.why) for each in self._choices(snapshot)]

    def face(self, snapshot: Snapshot) -> Face:
        report, choice = snapshot.find(self._decision_id), self._choice(snapshot)
        is_suggested = choice in self._suggested
        kind = "Confident suggestion" if choice and choice.is_confident else "Suggestion" if is_suggested else "Code"
        face = face_of(f"{kind} for", report)
        if choice is None:
            return face._replace(title="No suggestion", body=Text(_NOTHING_LEFT))
        try:
            path, text, first_line = preview_of(snapshot, choice)
        except EXPECTED_ERRORS as error:
            return face._replace(title=choice.label, body=Text(plain(explain(error)), "red"))
        return face._replace(title=choice.label, body=code_body(path, text, first_line) if path else Text(inert(text)))

    def keys(self, snapshot: Snapshot) -> Sequence[Key | Question]:
        choice = self._choice(snapshot)
        keys: list[Key | Question] = [*self._keys_for(snapshot, choice)] if choice else []
        meaning = "by words or a name, or type a region: a.py:name, a.py:40-46, a.py, billing/**"
        keys.append(Question("/", "search", "Words, a name or a region", partial(self._search, snapshot), meaning))
        if self._found and self._suggested:
            keys.append(Key("r", "suggestions", partial(self._show, []), "return to the suggestions"))
        if snapshot.ledger.find(self._decision_id).awaits_code:
            keys.append(Key("x", "has no code", self._rule_out_code, "no code carries this out: stop asking"))
        return keys

    keys_once_answered = keys

    def _keys_for(self, snapshot: Snapshot, choice: Choice) -> list[Key]:
        bind = partial(self._bind, snapshot, choice)
        if choice.is_scope:
            return [Key("b", "bind", bind, "show the decision in these files; a scope takes no verdict")]
        verify = partial(bind, "compliant")
        return [
            Key("c", "bind, it complies", verify, "bind this code and watch it for drift"),
            Key("m", "same, and more", lambda: verify()._replace(stays=True), "as c, then choose more code for it"),
            Key("v", "it violates", partial(bind, "drifted"), "bind this code, which breaks the decision"),
            Key("b", "bind only", bind, "bind it, and judge it later"),
            Key("n", "not this code", partial(self._refuse, snapshot, choice), "never suggest it for this decision"),
            Key("f", "its file", lambda: self._show_file(snapshot, choice), "choose among this file's symbols"),
        ]

    def _choices(self, snapshot: Snapshot) -> list[Choice]:
        dismissed = snapshot.ledger.find(self._decision_id).dismissed
        return [each for each in self._found or self._suggested if each.request[:2] not in dismissed]

    def _choice(self, snapshot: Snapshot) -> Choice | None:
        choices = self._choices(snapshot)
        self.selected = max(0, min(self.selected, len(choices) - 1))
        return choices[self.selected] if choices else None

    def _bind(self, shown: Snapshot, choice: Choice, verdict: str = "") -> Outcome:
        with self.workspace.writing() as batch:
            if preview_of(batch.snapshot, choice) != preview_of(shown, choice):
                raise WorkspaceError(f"{choice.label} changed while it was shown. Look at it again.")
            region_id = writing.bind(batch, self._decision_id, choice.request)
            if verdict:
                writing.judge_decision(batch, self._decision_id, region_id, writing.Judgment(verdict))
        tally = {"": "bound", "compliant": "bound and compliant", "drifted": "bound and in violation"}[verdict]
        return Outcome(tally, f"{choice.label} is {tally}")

    def _refuse(self, shown: Snapshot, choice: Choice) -> Outcome:
        with self.workspace.writing() as batch:
            if choice.label in shown.find(self._decision_id).labels:
                writing.judge_decision(batch, self._decision_id, choice.label, writing.Judgment("not_relevant"))
            else:
                writing.dismiss_suggestion(batch, self._decision_id, choice.request)
        return Outcome("not relevant", f"{choice.label} is not relevant", stays=True)

    def _rule_out_code(self) -> Outcome:
        with self.workspace.writing() as batch:
            writing.rule_out_code(batch, self._decision_id)
        return Outcome("with no code", f"{self._decision_id} has no code")

    def _search(self, snapshot: Snapshot, typed: str) -> Outcome:
        if not (found := choices_for(snapshot, typed)):
            raise WorkspaceError(f"No code matches “{typed}”. Try the code's own words, or a path.")
        return self._show(found)

    def _show_file(self, snapshot: Snapshot, choice: Choice) -> Outcome:
        outcome = self._show(choices_in(snapshot, choice.request.path))
        labels = [each.label for each in self._choices(snapshot)]
        self.selected = labels.index(choice.label) if choice.label in labels else 0
        return outcome

    def _show(self, found: list[Choice]) -> Outcome:
        self._found, self.selected = found, 0
        return Outcome(stays=True)
