"""How one item of the review queue looks: the decision and its quotation, beside the code."""

from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from bicameral.ledger.model import Source
from bicameral.ledger.text import shorten
from bicameral.server.cli.terminal import inert, plain

_SIDE_BY_SIDE_COLUMNS = 100
_QUOTE_CHARACTERS = 500


def show_card(console: Console, heading: str, text: str, source: Source, code: Panel | None = None) -> None:
    said: list[RenderableType] = [Text(plain(text), "bold")]
    if source.quote and source.quote != text:
        said.append(Text(f"\n“{plain(shorten(source.quote, _QUOTE_CHARACTERS))}”", "italic"))
    if source.credit:
        said.append(Text(f"\n{plain(source.credit)}", "dim"))
    console.print()
    console.rule(Text(plain(heading), "bold"), align="left", style="dim")
    if code and console.width >= _SIDE_BY_SIDE_COLUMNS:
        columns = Table.grid(expand=True, padding=(0, 2))
        columns.add_column(ratio=2, overflow="fold")
        columns.add_column(ratio=3)
        columns.add_row(Group(*said), code)
        console.print(columns)
    else:
        console.print(Group(*said, *([code] if code else [])))


def code_panel(label: str, path: str, code: str, first_line: int, most_lines: int) -> Panel:
    lines = inert(code).split("\n")
    shown = Syntax(
        "\n".join(lines[:most_lines]),
        Syntax.guess_lexer(path),
        theme="ansi_dark",
        line_numbers=True,
        start_line=first_line,
        word_wrap=True,
    )
    rest = Text(f"{len(lines) - most_lines} more lines") if len(lines) > most_lines else None
    return Panel(shown, title=Text(plain(label), "blue"), title_align="left", subtitle=rest, border_style="dim")


def diff_panel(label: str, what_changed: str, diff: str) -> Panel:
    """The whole diff, since the verdict covers all of it."""
    shown = Group(Text(plain(what_changed), "red"), Syntax(inert(diff), "diff", theme="ansi_dark", word_wrap=True))
    return Panel(shown, title=Text(plain(label), "blue"), title_align="left", border_style="dim")
