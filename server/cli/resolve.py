"""`resolve`: give a verdict on one region, or on a group."""

import re

import click

from bicameral.ledger.events import VERDICTS
from bicameral.ledger.text import counted
from bicameral.server.cli.decisions import print_brief
from bicameral.server.cli.options import complete_ids, from_shell, json_option, with_workspace
from bicameral.server.cli.terminal import print_json, say
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import Workspace, decision_json
from bicameral.server.workspace.errors import WorkspaceError

_ID = re.compile(r"(d-)?[0-9a-z]+", re.IGNORECASE)


@click.command()
@click.argument("targets", metavar="[ID]... [REGION]", nargs=-1, shell_complete=complete_ids)
@click.option("--verdict", required=True, type=click.Choice(VERDICTS), help="not_relevant removes the binding.")
@click.option("-m", "--message", default="", metavar="WHY", help="The reason, kept with the verdict.")
@click.option("--file", "path", metavar="PATH", help="Judge all that is drifted or pending in a file or folder.")
@click.option("--cause", metavar="NAME", help="Judge all that drifted through this constant or helper alone.")
@click.option("--content-hash", metavar="HASH", help="Refuse if the region no longer has this fingerprint.")
@json_option
@with_workspace
def resolve(
    workspace: Workspace,
    targets: tuple[str, ...],
    verdict: str,
    message: str,
    path: str | None,
    cause: str | None,
    content_hash: str | None,
    as_json: bool,
) -> None:
    """Give a verdict on the code as it is now.

    With no REGION, it judges the decision's regions that await a verdict, or else all of them.
    """
    if not (targets or path or cause):
        raise WorkspaceError("Say what to judge: one or more decision ids, --file PATH or --cause NAME.")
    ids, region = _split(workspace, targets)
    judgment = writing.Judgment(verdict, message)
    with workspace.writing() as batch:
        ids = list(dict.fromkeys(batch.find(each).id for each in ids))
        if path or cause:
            group = writing.Group(from_shell(workspace, path) if path else region or ".", cause or "", ids)
            judged = writing.judge_group(batch, group, judgment)
        else:
            judged = [each for one in ids for each in writing.judge_decision(batch, one, region, judgment)]
        if content_hash:
            for each in judged:
                writing.require_hash(each, content_hash)
    snapshot = workspace.snapshot_after_writing()
    reports = [snapshot.find(each) for each in dict.fromkeys([each.decision.id for each in judged] or ids)]
    if as_json:
        print_json({"judged": len(judged), "decisions": [decision_json(snapshot, report) for report in reports]})
        return
    say(f"Judged {counted(len(judged), 'region')} {verdict}" if judged else "Dismissed the suggestion")
    for report in reports:
        print_brief(snapshot, report)


def _split(workspace: Workspace, targets: tuple[str, ...]) -> tuple[list[str], str | None]:
    """The last argument is a region if it can't be an id."""
    last = targets[-1] if len(targets) > 1 else None
    if last and (not _ID.fullmatch(last) or (workspace.root / last).is_file()):
        return list(targets[:-1]), from_shell(workspace, last)
    return list(targets), None
