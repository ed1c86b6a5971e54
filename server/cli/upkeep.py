"""`reset`, `purge`, `stats` and `update`."""

import click

from bicameral.ledger.events import Json
from bicameral.ledger.text import counted, inert
from bicameral.server.cli.options import id_argument, json_option, repo_option, with_workspace, yes_option
from bicameral.server.cli.terminal import can_ask, complain, dim, plain, print_json, say, styled
from bicameral.server.workspace.api import upkeep
from bicameral.server.workspace.api.routine import clear_usage, usage_summary
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError


@click.command()
@click.option("--confirm", "--yes", "-y", is_flag=True, help="Do it. Without this, it is a dry run.")
@click.option("--replay", is_flag=True, help="Then read the source files again.")
@json_option
@with_workspace
def reset(workspace: Workspace, confirm: bool, replay: bool, as_json: bool) -> None:
    """Wipe the local ledger, after a backup. A dry run by default.

    In team mode the event files stay, and the journal is rebuilt from them.
    """
    outcome = upkeep.reset(workspace, confirm=confirm, replay=replay)
    if as_json:
        print_json(outcome)
        return
    wiped = counted(outcome["decisions_wiped"], "decision")
    if outcome["mode"] == "team":
        wiped = f"{counted(outcome['events_wiped'], 'event')} found only in the journal,"
    say(f"{'Wiped' if confirm else 'A reset would wipe'} {wiped} and {counted(outcome['notes_wiped'], 'local note')}.")
    for entry in outcome["replay_plan"]:
        say(f"  {_describe_source(entry)}")
    for error in outcome.get("replay_errors", ()):
        complain("warning", error)
    say(inert(outcome["next_action"]))
    if not confirm:
        say(dim("To go ahead: bicameral reset --confirm"))


@click.command()
@id_argument()
@yes_option
@json_option
@with_workspace
def purge(workspace: Workspace, decision_id: str, yes: bool, as_json: bool) -> None:
    """Erase a decision for good, from the backups too.

    To withdraw one and keep its history, use `retract`.
    """
    target = upkeep.find_purge_target(workspace, decision_id)
    if can_ask() and not yes and target.text:
        say(f"{styled(target.decision_ids[0])}  {plain(target.text)}")
        if not click.confirm("Erase it, with its quotations and verdicts? No backup will hold it."):
            say("Nothing was changed.")
            return
    purged = upkeep.purge(workspace, target.decision_ids)
    if as_json:
        print_json(purged._asdict())
    else:
        say(f"Purged {styled(', '.join(purged.decision_ids))}.")
        if purged.event_files:
            # `git commit -a` would share the deletion without the tombstone, which is a new file.
            say("To erase your teammates' copies too, commit it: git add .bicameral && git commit")
        for remark in purged.not_erased:
            say(plain(remark))
    if purged.failures:
        raise WorkspaceError(" ".join(purged.failures))


@click.command()
@click.option("--clear", is_flag=True, help="Delete the counts.")
@json_option
@repo_option
def stats(clear: bool, as_json: bool, repo: str | None) -> None:
    """Show usage counts, which never leave this machine."""
    # Not through `with_workspace`, which would count this look, and undo --clear.
    workspace = Workspace.open(repo, "cli")
    if clear:
        clear_usage(workspace)
    rows, is_on = usage_summary(workspace), workspace.settings.telemetry
    if as_json:
        print_json({"telemetry": is_on, "tools": rows})
        return
    table = [["tool", "via", "version", "calls", "errors", "median ms", "slowest ms"]]
    columns = ("tool", "surface", "version", "calls", "errors", "median_ms", "slowest_ms")
    table += [[plain(str(row[column])) for column in columns] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if rows:
        for line in table:
            say("  ".join(f"{cell:{'<' if at < 3 else '>'}{widths[at]}}" for at, cell in enumerate(line)))
    if not is_on:
        say("Counting is off, by `telemetry: false` or BICAMERAL_TELEMETRY=0.")
    elif not rows:
        say("No usage is counted here yet.")


@click.command()
@click.argument("action", type=click.Choice(["check", "apply"]), default="apply")
@click.option("--check", "only_check", is_flag=True, help="The same as `update check`: install nothing.")
@json_option
@repo_option
def update(action: str, only_check: bool, as_json: bool, repo: str | None) -> None:
    """Upgrade Bicameral from where it was installed."""
    outcome = upkeep.check_for_update() if only_check or action == "check" else upkeep.apply_update()
    if as_json:
        print_json(outcome)
    elif outcome["status"] == "update_available":
        say(f"{plain(outcome['message'])} `bicameral update` installs it.")
    else:
        say(plain(outcome["message"]))


def _describe_source(entry: Json) -> str:
    if "source_scope" in entry:
        return plain(str(entry["source_scope"])) + "  " + dim(f"read up to {entry.get('cursor')}")
    fate = "can be replayed" if entry["replayable"] else "not a file here"
    detail = f"{counted(entry['decisions'], 'decision')}, {fate}"
    return f"{plain(entry['source_ref']) or '(added by hand)'}  {dim(detail)}"
