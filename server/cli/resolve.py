"""`resolve`: give a verdict on one region, or on a group."""

import re

import click

from bicameral.ledger.events import VERDICTS
from bicameral.server.cli.decisions import print_brief
from bicameral.server.cli.options import complete_ids, from_shell, json_option, with_workspace
from bicameral.server.cli.terminal import counted, print_json, say
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.status.as_json import decision_json
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import verdicts
from bicameral.server.workspace.writing.batch import Batch

_ID = re.compile(r"(d-)?[0-9a-z]+", re.IGNORECASE)


@click.command()
@click.argument("targets", metavar="[ID]... [REGION]", nargs=-1, shell_complete=complete_ids)
@click.option("--verdict", required=True, type=click.Choice(VERDICTS), help="not_relevant removes the binding.")
@click.option("-m", "--message", default="", metavar="WHY", help="The reason, kept with the verdict.")
@click.option("--file", "path", metavar="PATH", help="Judge all that is drifted or pending in a file or folder.")
@click.option("--cause", metavar="CONSTANT", help="Judge all that drifted through this constant alone.")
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
        raise WorkspaceError("Say what to judge: one or more decision ids, --file PATH or --cause CONSTANT.")
    ids, region = _split(workspace, targets)
    judgment = verdicts.Judgment(verdict, message)
    with workspace.writing() as batch:
        ids = list(dict.fromkeys(batch.find(each).id for each in ids))
        if path or cause:
            judged = _group(batch, ids, from_shell(workspace, path) if path else region, cause)
            for each in judged:
                verdicts.judge(batch, each, judgment)
        else:
            judged = [each for one in ids for each in verdicts.judge_decision(batch, one, region, judgment)]
        for each in judged if content_hash else ():
            verdicts.require_hash(each, content_hash or "")
    snapshot = workspace.snapshot()
    reports = [snapshot.find(each) for each in dict.fromkeys([each.decision.id for each in judged] or ids)]
    if as_json:
        print_json({"judged": len(judged), "decisions": [decision_json(report) for report in reports]})
        return
    say(f"Judged {counted(len(judged), 'region')} {verdict}" if judged else "Dismissed the suggestion")
    for report in reports:
        print_brief(report)


def _split(workspace: Workspace, targets: tuple[str, ...]) -> tuple[list[str], str | None]:
    """The last argument is a region if it can't be an id."""
    last = targets[-1] if len(targets) > 1 else None
    if last and (not _ID.fullmatch(last) or (workspace.root / last).is_file()):
        return list(targets[:-1]), from_shell(workspace, last)
    return list(targets), None


def _group(batch: Batch, ids: list[str], path: str | None, cause: str | None) -> list[RegionReport]:
    snapshot = batch.snapshot
    group = verdicts.drifted_by(snapshot.reports(), cause) if cause else verdicts.awaiting_in(snapshot, path or ".")
    group = [
        each
        for each in group
        if verdicts.is_under(each.path, path or ".") and each.decision.id in (ids or [each.decision.id])
    ]
    if not group:
        what = f"drifted through {cause} alone" if cause else f"in {path} awaits a verdict"
        raise WorkspaceError(f"Nothing {what}. `bicameral check` lists the drift and its causes.")
    if cause:
        verdicts.require_one_constant(group, cause)
    return group
