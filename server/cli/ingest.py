"""`bicameral ingest`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bicameral.ledger.text import counted
from bicameral.locator.files import real_path
from bicameral.server.cli.options import expanded, json_option, with_workspace
from bicameral.server.cli.terminal import complain, dim, plain, print_json, say, styled
from bicameral.server.workspace.api.status import Workspace

if TYPE_CHECKING:
    from bicameral.server.workspace.api.ingest import Ingested

CANDIDATES_SHOWN = 5
PLACES_SHOWN = 12
ALIKE_WARNINGS_SHOWN = 3


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH... | -]", type=click.Path(allow_dash=True, readable=False))
@click.option("--dry-run", is_flag=True, help="Show what would be recorded, and record nothing.")
@click.option("--model", is_flag=True, help="Also ask the OpenAI-compatible endpoint that you configured.")
@click.option("--title", default="", help="What to call a source on standard input.")
@json_option
@with_workspace
def ingest(workspace: Workspace, paths: tuple[str, ...], dry_run: bool, model: bool, title: str, as_json: bool) -> None:
    """Read ADRs, RFCs, specs, notes, transcripts, Slack or a JSON payload.

    With no path, find the repository's own sources and read those.
    What a source states outright is recorded. What it only implies becomes a candidate, for `bicameral review`.
    Reading a source again adds nothing. Exits 1 if nothing was found.
    """
    from bicameral.ledger.sources.limits import MAX_FILE_BYTES, MEGABYTE
    from bicameral.server.workspace.api import ingest as ingesting

    if "-" in paths and len(paths) > 1:
        raise click.UsageError("Give either paths or -, not both.")
    if title and "-" not in paths:
        raise click.UsageError("--title is for standard input. A file is known by its path.")
    paths = tuple(expanded(workspace, paths))
    options = ingesting.Options(dry_run, ask_model=model)
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if "-" in paths else None
    if data and len(data) > MAX_FILE_BYTES:
        raise click.UsageError(f"Standard input is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB. Split it.")
    with _progress() as progress:
        options = options._replace(progress=progress)
        if not paths:
            result = ingesting.ingest_own(workspace, options)
        elif data is None:
            result = ingesting.ingest_paths(workspace, [_locate(workspace, path) for path in paths], options)
        else:
            result = ingesting.ingest_bytes(workspace, data, title, options)
    if as_json:
        print_json(result.to_json())
    else:
        _print_findings(result)
        _print_places(result)
        for warning in _folded(result.warnings):
            complain("warning", warning)
        if not result.found_nothing:
            say(_summary(result) + (_after_dry_run(result) if dry_run else _next_step(result)))
    named = {Path(real_path(_locate(workspace, path))) for path in paths}
    if result.found_nothing or any(workspace.root / each.path in named for each in result.unreadable):
        sys.exit(1)


def _locate(workspace: Workspace, typed: str) -> Path:
    """From the working folder, or else from the root. With `--repo`, the repository's own file comes first."""
    here, in_repository = Path(typed).absolute(), workspace.root / typed
    is_inside = Path.cwd().resolve().is_relative_to(workspace.root)
    choices = (here, in_repository) if is_inside else (in_repository, here)
    return next((path for path in choices if path.exists()), choices[0])


@contextmanager
def _progress() -> Iterator[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn

    label = TextColumn("Source {task.completed:,.0f}: {task.description}", markup=False)
    with Progress(SpinnerColumn(), label, console=Console(stderr=True), transient=True) as display:
        task = display.add_task("", total=None)
        yield lambda name: display.update(task, advance=1, description=plain(name))


def _print_findings(result: "Ingested") -> None:
    for report in result.reports:
        decision, outcome = report.decision, result.outcomes[report.decision.id]
        if outcome != "unchanged":
            marks = {
                "question": decision.is_open_question,
                "superseded": decision.superseded,
                "ratified": decision.signoff,
            }
            remark = next((f"  {dim(f'({mark})')}" for mark, applies in marks.items() if applies), "")
            label = styled(outcome, "green" if outcome == "added" else "yellow") + " " * (10 - len(outcome))
            say(f"{label} {dim(decision.id)}  {plain(decision.text)}{remark}")
    for report in result.superseded:
        say(f"{styled('superseded', 'yellow')} {dim(report.decision.id)}  {plain(report.decision.text)}")
    for candidate in result.candidates[:CANDIDATES_SHOWN]:
        remark = f"  {dim(f'(for {candidate.rewords})')}" if candidate.rewords else ""
        say(f"{styled(candidate.label, 'cyan')}  {dim(candidate.id)}  {plain(candidate.text)}{remark}")
    if len(result.candidates) > CANDIDATES_SHOWN:
        say(dim(f"and {counted(len(result.candidates) - CANDIDATES_SHOWN, 'more candidate')}"))


def _print_places(result: "Ingested") -> None:
    for place in result.places[:PLACES_SHOWN]:
        count = f", {counted(place.files, 'file')}" if place.files > 1 else ""
        say(f"{styled('found', 'blue')}      {plain(place.path)}  {dim(f'({place.kind}{count})')}")
    if len(result.places) > PLACES_SHOWN:
        say(dim(f"and {counted(len(result.places) - PLACES_SHOWN, 'more place')}"))


def _folded(warnings: list[str]) -> Iterator[str]:
    """What is said of many files alike is said once. JSON has each."""
    by_message: dict[str, list[str]] = {}
    for warning in warnings:
        by_message.setdefault(warning.partition(": ")[2] or warning, []).append(warning)
    for message, alike in by_message.items():
        if len(alike) <= ALIKE_WARNINGS_SHOWN:
            yield from alike
        else:
            yield f"{alike[0].partition(': ')[0]}, and {len(alike) - 1:,} more: {message}"


def _summary(result: "Ingested") -> str:
    parts = [
        f"{count:,} {outcome}" for outcome in ("added", "amended", "unchanged") if (count := result.count(outcome))
    ]
    if result.superseded:
        parts.append(f"{len(result.superseded)} now superseded")
    if result.candidates:
        parts.append(counted(len(result.candidates), "candidate"))
    return f"Read {counted(result.sources, 'source')}: {', '.join(parts) or 'nothing to record'}."


def _after_dry_run(result: "Ingested") -> str:
    has_news = result.superseded or result.candidates or result.count("added") or result.count("amended")
    return " This was a dry run: nothing was stored." + (" Next: run it without --dry-run." if has_news else "")


def _next_step(result: "Ingested") -> str:
    awaits_review = result.candidates or any(report.status in ("ungrounded", "pending") for report in result.reports)
    if awaits_review:
        return " Next: `bicameral review`."
    return " Next: `bicameral check`." if result.places else ""
