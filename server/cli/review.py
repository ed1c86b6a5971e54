"""`bicameral review`."""

from collections import Counter
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.decisions import INDENT, print_brief, tally
from bicameral.server.cli.options import json_option, warn_of_problems, with_workspace
from bicameral.server.cli.rule_text import print_rule_briefly, print_suggested_rules
from bicameral.server.cli.terminal import can_ask, dim, plain, print_json, say, status_word, styled
from bicameral.server.workspace.api.status import Workspace, decision_json, note_on

if TYPE_CHECKING:
    from bicameral.server.workspace.api.review import Queue


@click.command()
@click.option(
    "--accept", "accepted", multiple=True, metavar="CANDIDATE", help="Record this candidate, and ask nothing."
)
@click.option("--as", "wording", default="", metavar="TEXT", help="With one --accept: record it in these words.")
@click.option("--dismiss", "dismissed", multiple=True, metavar="CANDIDATE", help="Drop this candidate for good.")
@json_option
@with_workspace
def review(
    workspace: Workspace, accepted: tuple[str, ...], wording: str, dismissed: tuple[str, ...], as_json: bool
) -> None:
    """Walk through drift, violations, candidates and suggestions, one key each.

    Without a terminal it prints the queue and changes nothing.
    """
    from bicameral.server.cli.awaiting import awaiting_json, print_awaiting
    from bicameral.server.workspace.api.review import review_queue

    if wording and len(accepted) != 1:
        raise click.UsageError("--as rewords one candidate, so give exactly one --accept.")
    if accepted or dismissed:
        _settle(workspace, accepted, wording, dismissed, as_json)
        return
    snapshot = warn_of_problems(workspace.snapshot())
    with _waiting("Looking for each decision's code. The first time, that means reading all of it."):
        queue = review_queue(workspace, snapshot)
    if as_json:
        print_json(queue.to_json(snapshot) | {"awaiting_a_person": awaiting_json(workspace)})
        return
    if any(queue) and can_ask():
        _walk_through(workspace, queue)
    elif any(queue):
        _print_queue(queue)
    if not (print_awaiting(workspace) or any(queue)):
        say("Nothing to review.")


def _waiting(message: str) -> AbstractContextManager[object]:
    """A spinner, which shows only on a terminal."""
    from rich.console import Console

    return Console(stderr=True).status(message)


def _walk_through(workspace: Workspace, queue: "Queue") -> None:
    from bicameral.server.cli.reviewing.deck import cards_of
    from bicameral.server.cli.reviewing.screen import Screen
    from bicameral.server.cli.reviewing.session import Session

    session = Session(workspace, cards_of(workspace, queue))
    Screen(session).run()
    say(session.summary)
    say(tally(Counter(report.status for report in workspace.snapshot().reports())))


def _settle(
    workspace: Workspace, accepted: tuple[str, ...], wording: str, dismissed: tuple[str, ...], as_json: bool
) -> None:
    from bicameral.server.workspace.api.review import settle

    decision_ids, dismissed_ids = settle(workspace, dict.fromkeys(accepted, wording), dismissed)
    snapshot = workspace.snapshot()
    reports = [snapshot.find(each) for each in decision_ids]
    if as_json:
        print_json({"decisions": [decision_json(snapshot, report) for report in reports], "dismissed": dismissed_ids})
        return
    for report in reports:
        print_brief(snapshot, report)
    if dismissed_ids:
        say(f"Dismissed {counted(len(dismissed_ids), 'candidate')}.")


def _print_queue(queue: "Queue") -> None:
    for region in (*queue.drift, *queue.pending):
        say(f"{status_word(region.status, 10)}  {dim(region.decision.id)}  {plain(region.decision.text)}")
        say(f"{INDENT}{styled(region.label, 'blue')}  {plain(note_on(region))}".rstrip())
    for rule in queue.violated:
        say(f"{styled('violated', 'red')}    {dim(rule.decision.id)}  {plain(rule.decision.text)}")
        print_rule_briefly(rule, INDENT)
    for candidate in queue.candidates:
        say(f"{styled(candidate.label, 'cyan')}   {dim(candidate.id)}  {plain(candidate.text)}")
    for decision, suggestions in queue.suggestions:
        kind = "suggestion" if suggestions else "ungrounded"
        say(f"{styled(kind, 'cyan')}  {dim(decision.id)}  {plain(decision.text)}")
        for suggestion in suggestions:
            say(f"{INDENT}{styled(suggestion.label, 'blue')}  {dim(suggestion.remark)}")
    print_suggested_rules(queue.suggested_rules)
    commands = "--accept, --dismiss, `bind`, `resolve`, `rule` and `waive`"
    say(f"\nIn a terminal, `bicameral review` asks about each. A script uses {commands}.")
