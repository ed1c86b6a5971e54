"""The parts that cards share: a decision with its bindings, code, and diffs."""

from rich.console import Group, RenderableType
from rich.syntax import Syntax
from rich.text import Text

from bicameral.ledger.text import inert
from bicameral.server.cli.reviewing.card import Face
from bicameral.server.cli.terminal import STATUS_COLOURS, plain
from bicameral.server.workspace.api.status import Report, note_on_rule

_MOST_COLOURED_LINES = 2000  # colouring more would keep the card waiting


def face_of(kind: str, report: Report) -> Face:
    """A decision with all that it is bound to, and no body yet."""
    decision = report.decision
    notes = [
        *(_binding(each.label, each.status, note_on_rule(each)) for each in report.rules),
        *(_binding(each.label, each.status) for each in report.regions),
        *(_binding(each.path, "scope") for each in decision.scopes),
    ]
    return Face(f"{kind} {decision.id}", decision.statement, decision.source, notes=notes)


def code_body(path: str, code: str, first_line: int, marked_lines: range = range(0)) -> RenderableType:
    return Syntax(
        inert(code.replace("\r\n", "\n")),
        Syntax.guess_lexer(path) if code.count("\n") < _MOST_COLOURED_LINES else "text",
        theme="ansi_dark",
        line_numbers=True,
        start_line=first_line,
        highlight_lines=set(marked_lines),
        word_wrap=True,
        dedent=True,
    )


def diff_body(what_changed: str, diff: str) -> RenderableType:
    """The whole diff, since the verdict covers all of it."""
    return Group(Text(plain(what_changed), "red"), Syntax(inert(diff), "diff", theme="ansi_dark", word_wrap=True))


def _binding(label: str, status: str, note: str = "") -> Text:
    colour = STATUS_COLOURS.get(status, "dim")
    return Text.assemble((plain(label), "blue"), "  ", (status, colour), (f"  {plain(note)}".rstrip(), "dim"))
