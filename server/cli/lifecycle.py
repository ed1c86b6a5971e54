"""`ratify`, `amend`, `supersede`, `answer`, `merge` and `retract`."""

import click

from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import id_argument, json_option, with_workspace
from bicameral.server.cli.terminal import plain, print_json, say, styled
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import Workspace, detail_json

revision_option = click.option(
    "--revision", default="", metavar="REVISION", help="Refuse if it has changed since `show` gave this revision."
)


@click.command()
@id_argument()
@click.option("--signer", default="", metavar="NAME", help="Who signs off. Default: your git e-mail address.")
@click.option("-m", "--note", default="", metavar="NOTE", help="A note, kept with the sign-off.")
@revision_option
@json_option
@with_workspace
def ratify(workspace: Workspace, decision_id: str, signer: str, note: str, revision: str, as_json: bool) -> None:
    """Sign off a decision as it is worded and answered now."""
    with workspace.writing() as batch:
        writing.require_revision(batch, decision_id, revision)
        was_new = writing.ratify(batch, decision_id, signer, note)
    print_result(workspace, decision_id, "Ratified" if was_new else "Already ratified:", as_json)


@click.command()
@id_argument()
@click.argument("text")
@revision_option
@json_option
@with_workspace
def amend(workspace: Workspace, decision_id: str, text: str, revision: str, as_json: bool) -> None:
    """Reword a decision. It then needs a new verdict and sign-off."""
    with workspace.writing() as batch:
        writing.require_revision(batch, decision_id, revision)
        writing.amend(batch, decision_id, text)
    print_result(workspace, decision_id, "Amended" if batch.events else "Already worded so:", as_json)


@click.command()
@id_argument("old", "OLD")
@id_argument("new", "NEW")
@json_option
@with_workspace
def supersede(workspace: Workspace, old: str, new: str, as_json: bool) -> None:
    """Replace the decision OLD with the decision NEW."""
    with workspace.writing() as batch:
        writing.supersede(batch, old, new)
    print_result(workspace, old, "Superseded", as_json)


@click.command()
@id_argument()
@click.argument("text")
@revision_option
@json_option
@with_workspace
def answer(workspace: Workspace, decision_id: str, text: str, revision: str, as_json: bool) -> None:
    """Answer an open question, which makes it a decision."""
    with workspace.writing() as batch:
        writing.require_revision(batch, decision_id, revision)
        writing.answer(batch, decision_id, text)
    print_result(workspace, decision_id, "Answered", as_json)


@click.command()
@id_argument("duplicate", "DUPLICATE")
@id_argument("kept", "KEPT")
@json_option
@with_workspace
def merge(workspace: Workspace, duplicate: str, kept: str, as_json: bool) -> None:
    """Merge a duplicate into the decision to keep.

    KEPT gains its sources and bindings, and both ids go on working.
    """
    with workspace.writing() as batch:
        kept_id = writing.merge(batch, duplicate, kept)
    decision = print_result(workspace, kept_id, "Merged into", as_json).decision
    if (stale := decision.stale_signoff) and not as_json:
        remedy = f"To sign these words: bicameral ratify {decision.id}"
        say(f"Ratified by {plain(stale.signer)}, {decision.why_signoff_is_stale}. {remedy}")


@click.command()
@id_argument()
@click.option("-m", "--message", default="", metavar="WHY", help="The reason, kept in its timeline.")
@json_option
@with_workspace
def retract(workspace: Workspace, decision_id: str, message: str, as_json: bool) -> None:
    """Withdraw a decision that was recorded by mistake.

    It leaves every list, and `show` still has its history.
    """
    with workspace.writing() as batch:
        writing.retract(batch, decision_id, message)
    snapshot = workspace.snapshot_after_writing()
    report = snapshot.find(decision_id)
    if as_json:
        print_json(detail_json(snapshot, report))
    else:
        say(f"Retracted {styled(report.decision.id)}  {plain(report.decision.text)}")
