"""`setup` and `uninstall`."""

from typing import TYPE_CHECKING

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.doctor import print_diagnosis
from bicameral.server.cli.options import with_workspace, yes_option
from bicameral.server.cli.terminal import can_ask, complain, dim, plain, say, styled
from bicameral.server.workspace.api import upkeep
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError

if TYPE_CHECKING:
    from bicameral.server.setup.changes import Plan
    from bicameral.server.setup.wiring import Choices

dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")

_ACTION_COLOURS = {"create": "green", "edit": "yellow", "delete": "red"}


@click.command()
@click.option("--team/--solo", default=None, help="Share decisions through git, or keep them on this machine.")
@click.option("--guided/--no-guided", default=None, help="Make agents stop for drift and open questions.")
@click.option("--guard/--no-guard", default=None, help="Watch what agents do, in Claude Code, Pi and the hosts below.")
@click.option("--vscode", is_flag=True, help="Set up VS Code's chat too: the MCP server, and the guard if it is on.")
@click.option("--cursor", is_flag=True, help="Set up Cursor too.")
@click.option("--copilot", is_flag=True, help="Set up Copilot CLI too.")
@click.option("--codex", is_flag=True, help="Set up Codex too.")
@click.option(
    "--ci", "forge", type=click.Choice(["github", "gitlab"]), help="Write a pipeline that checks pull requests."
)
@click.option("--ci-source", metavar="URL", help="The git URL that it installs from. Default: this installation's.")
@click.option("--require-review", is_flag=True, help="Have it ask for a second person's approval too.")
@click.option("--smoke-test", is_flag=True, help="Then check the MCP server with a real round trip.")
@yes_option
@dry_run_option
@with_workspace
def setup(
    workspace: Workspace,
    team: bool | None,
    guided: bool | None,
    guard: bool | None,
    forge: str | None,
    ci_source: str | None,
    require_review: bool,
    smoke_test: bool,
    yes: bool,
    dry_run: bool,
    **hosts: bool,
) -> None:
    """Wire this repository to git and to coding agents.

    What you don't choose stays as it is, so it is safe to run again. `bicameral uninstall` undoes it.
    """
    from bicameral.server.setup import changes, ci, wiring, wizard

    if not forge and (ci_source or require_review):
        raise click.UsageError("--ci-source and --require-review are for a pipeline, so give --ci too.")
    source = ci_source or (upkeep.install_source() if forge else "")
    pipeline = ci.Pipeline(forge, source and ci.checked_source(source), require_review) if forge else None
    present = wiring.present_choices(workspace)
    mode = None if team is None else "team" if team else "solo"
    given = wizard.Answers(mode, guided, guard, frozenset(name for name, wanted in hosts.items() if wanted))
    asks = can_ask() and not yes
    choices = wizard.ask(present, given) if asks else given.over(present)
    choices = choices._replace(pipeline=pipeline)
    plan = wiring.plan_setup(workspace, choices)
    # Someone who kept decisions to themselves on joining a team isn't pressed to share them at each run.
    switches = team is not None or choices.mode != present.mode
    outbound = upkeep.unpublished(workspace) if choices.mode == "team" and switches else upkeep.Unpublished([], [])

    _print_plan(workspace, plan, "Everything is set up already.")
    if outbound.rows:
        _print_outbound(outbound)
    if dry_run:
        say("\nThis was a dry run, so nothing was changed.")
        return
    if outbound.rows and not (yes or asks):
        raise WorkspaceError("Nothing was changed, since publishing needs your consent. Run it again with --yes.")
    if asks and (plan.changes or outbound.rows) and not _agrees(outbound):
        say("Nothing was changed.")
        return

    if outbound.rows:
        say(f"Published {counted(len(outbound.rows), 'event')} in {plain(upkeep.publish(workspace, outbound.rows))}.")
    if choices.mode == "solo" and switches and (copied := upkeep.copy_to_journal(workspace)):
        say(f"Copied {counted(copied, 'team event')} into your own ledger. The event files stay as they are.")
    changes.install(workspace, plan)
    _print_outcome(workspace, choices)
    if smoke_test:
        from bicameral.server.cli.mcp import mcp

        click.get_current_context().invoke(mcp, smoke_test=True)


@click.command()
@click.option("--delete-ledger", is_flag=True, help="Delete the decisions too, with their backups and event files.")
@yes_option
@dry_run_option
@with_workspace
def uninstall(workspace: Workspace, delete_ledger: bool, yes: bool, dry_run: bool) -> None:
    """Undo `setup`, and keep the ledger."""
    from bicameral.server.setup import changes, wiring

    plan = wiring.plan_uninstall(workspace)
    plan = plan if delete_ledger else wiring.keeping_ledger_in_view(workspace, plan)
    _print_plan(workspace, plan, "Nothing is set up here.")
    if dry_run:
        say("\nThis was a dry run, so nothing was changed.")
        return
    if (
        delete_ledger
        and can_ask()
        and not yes
        and not click.confirm("\nDelete every decision and backup too, for good?")
    ):
        say("Nothing was changed.")
        return
    changes.uninstall(workspace, plan)
    if delete_ledger:
        kept = upkeep.delete_ledger(workspace)
        say("\nDeleted the ledger." + (" The event files of bicameral-mcp are left as they are." if kept else ""))
    elif workspace.local_files.may_have_ledger():
        say("\nThe ledger is kept. `bicameral uninstall --delete-ledger` deletes it.")


def _agrees(outbound: upkeep.Unpublished) -> bool:
    if outbound.rows:
        return click.confirm("\nPublish these, and make the changes?")
    return click.confirm("\nMake these changes?", default=True)


def _print_plan(workspace: Workspace, plan: "Plan", otherwise: str) -> None:
    root = workspace.root
    names = [str(each.path.relative_to(root) if each.path.is_relative_to(root) else each.path) for each in plan.changes]
    for name, change in zip(names, plan.changes, strict=True):
        action = styled(change.action, _ACTION_COLOURS[change.action]) + " " * (6 - len(change.action))
        say(f"{action}  {plain(name)}  {dim(change.purpose)}")
    if not plan.changes:
        say(otherwise)
    for notice in plan.notices:
        complain("warning", notice)


def _print_outbound(outbound: upkeep.Unpublished) -> None:
    say(f"\n{styled('Team mode will publish')} {counted(len(outbound.rows), 'event')} from your own ledger:")
    for decision in outbound.decisions:
        say(
            f"  {dim(decision.id)}  {plain(decision.text)}" + (f"  {dim('(retracted)')}" if decision.retraction else "")
        )
    say("Their quotations, speakers, verdicts and judged code go too; absolute paths and ignored files' text don't.")
    say("To keep one back, `bicameral purge` it first.")


def _print_outcome(workspace: Workspace, choices: "Choices") -> None:
    from bicameral.server.setup import checks

    extras = (", guided" if choices.guided else "") + (", with the guard" if choices.guard else "")
    say(f"\nBicameral is set up in {styled(choices.mode)} mode{extras}.")
    for check in (checks.registrations, checks.leftovers, *upkeep.SHARING_CHECKS):
        for diagnosis in check(workspace):
            print_diagnosis(diagnosis)
    if choices.mode == "team":
        say("Commit these files and .bicameral. Each teammate runs `bicameral setup` once, for the git hooks.")
    if choices.guard and "codex" in choices.hosts:
        say("Codex runs the guard once you have trusted its hooks, with /hooks.")
    if choices.guard and "cursor" in choices.hosts:
        say("Cursor blocks every call for a teammate whose Bicameral lacks `hook cursor`, so have them update.")
    if choices.pipeline:
        say("To have the pipeline stop a merge, make its job a required check in the forge's settings.")
    say("Next: restart your agent, then `bicameral ingest NOTES` or `bicameral add TEXT --at FILE:SYMBOL`.")
