"""`rule` and `waive`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bicameral.ledger.text import counted
from bicameral.locator.rules.terms import FORMS, Terms
from bicameral.locator.text import read_text
from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import expanded, from_shell, id_argument, json_option, with_workspace
from bicameral.server.cli.rule_text import print_rule
from bicameral.server.cli.terminal import complain, dim, plain, print_json, say, styled
from bicameral.server.workspace.api import rules
from bicameral.server.workspace.api.status import Workspace, decision_json, rule_json
from bicameral.server.workspace.errors import IdleRule, WorkspaceError

FORM_OPTIONS = {
    "forbid-use": ("NAME", "No import or use of a package or name, or of the project files that a glob matches."),
    "forbid": ("PATTERN", "No match of an ast-grep pattern."),
    "require": ("PATTERN", "Each file has a match of an ast-grep pattern."),
    "each": ("PATTERN", "Each match of an ast-grep pattern holds --must."),
    "forbid-text": ("REGEX", "No match of a regular expression, in any text file."),
    "require-text": ("REGEX", "Each file has a match of a regular expression."),
    "forbid-dependency": ("NAME", "No manifest declares it."),
    "require-dependency": ("NAME", "Each manifest declares it."),
    "yaml": ("FILE", "No match of a whole ast-grep rule."),
}
EXAMPLES = """\b
Quote patterns and globs, or the shell will change them:
  bicameral rule d-7k3f --forbid-use requests --in 'shop/**' --except shop/http.py
  bicameral rule d-7k3f --forbid 'print($$$)' --baseline
  bicameral rule d-7k3f --each 'Topic($$$)' --must '\\.v\\d+'"""


def _form_options(command: Callable[..., None]) -> Callable[..., None]:
    for form, (metavar, summary) in reversed(FORM_OPTIONS.items()):
        command = click.option(f"--{form}", metavar=metavar, multiple=True, help=summary)(command)
    return command


@click.command(epilog=EXAMPLES)
@id_argument()
@_form_options
@click.option("--must", default="", metavar="REGEX", help="With --each.")
@click.option("--in", "within", metavar="GLOB", multiple=True, help="Its files. Default: all that are written by hand.")
@click.option("--except", "without", metavar="GLOB", multiple=True, help="Files to leave out.")
@click.option("--lang", metavar="NAME", multiple=True, help="A pattern's language. Default: those of its files.")
@click.option("--baseline", is_flag=True, help="Accept the present violations as known debt.")
@click.option("-m", "--message", default="", metavar="WHY", help="The reason for the baseline.")
@click.option("--allow-empty", is_flag=True, help="Accept a rule that covers no file yet.")
@click.option("--dry-run", is_flag=True, help="Show what it finds, and record nothing.")
@json_option
@with_workspace
def rule(workspace: Workspace, decision_id: str, baseline: bool, dry_run: bool, as_json: bool, **options: Any) -> None:
    """Hold present and future code to a decision."""
    batch = workspace.batch()
    add = rules.add_rule_ahead_of_code if options["allow_empty"] else rules.add_rule
    try:
        added = add(batch, decision_id, _typed_terms(workspace, options))
    except IdleRule as error:
        raise WorkspaceError(f"{error} If its files are yet to be written, add --allow-empty.") from None
    if baseline:
        rules.waive_all(batch, decision_id, options["message"], added.rule_id)
    if not dry_run:
        workspace.commit(batch)
    for warning in added.warnings:
        complain("warning", warning)
    report = rules.rule_report(batch, added)
    if as_json:
        fields = {"rule": rule_json(report), "dry_run": dry_run, "warnings": added.warnings}
        print_json(decision_json(batch.snapshot, batch.report(decision_id)) | fields)
        return
    verb = "Would add a rule to" if dry_run else "Added a rule to" if added.is_new else "The rule is already on"
    say(f"{verb} {styled(added.decision_id)}  {plain(report.decision.text)}")
    print_rule(report, report.violations)
    if report.unwaived and not dry_run:
        remedy = f"bicameral waive {added.decision_id} --baseline"
        say("\n" + dim(f"`check` now fails on these. To accept them as known debt: {remedy}"))


@click.command()
@id_argument()
@click.argument("places", metavar="[PATH[:LINE]]...", nargs=-1)
@click.option("-m", "--message", default="", metavar="WHY", help="The reason, which others will see.")
@click.option("--baseline", is_flag=True, help="Waive all of its present violations.")
@click.option("--undo", is_flag=True, help="Withdraw the waivers at these places.")
@click.option("--prune", is_flag=True, help="Withdraw the waivers whose violations are mended, so they can't return.")
@json_option
@with_workspace
def waive(
    workspace: Workspace, decision_id: str, places: tuple[str, ...], message: str, as_json: bool, **flags: bool
) -> None:
    """Accept a rule's violation as known debt.

    A place is a line, a file, a folder or a violation's id. The waiver follows the code, and covers no second copy.
    """
    if sum(map(bool, (places, flags["baseline"], flags["prune"]))) != 1 or (flags["undo"] and not places):
        raise click.UsageError("Name the violations' places, or give one of --baseline and --prune.")
    if places and not (message.strip() or flags["undo"]):
        raise click.UsageError("Say why with -m, for whoever meets this waiver later.")
    named = [
        place if rules.is_violation_id(place) else from_shell(workspace, place) for place in expanded(workspace, places)
    ]
    with workspace.writing() as batch:
        if flags["prune"]:
            verb = f"Withdrew {counted(rules.withdraw_spent_waivers(batch, decision_id), 'spent waiver')} of"
        elif flags["undo"]:
            verb = f"Withdrew {counted(len(rules.withdraw_waivers(batch, decision_id, named, message)), 'waiver')} of"
        elif flags["baseline"]:
            verb = f"Waived {counted(len(rules.waive_all(batch, decision_id, message)), 'violation')} of"
        elif waived := rules.waive(batch, decision_id, named, message):
            verb = f"Waived {counted(len(waived), 'violation')} of"
        else:
            verb = "Already waived, so its reason stands. To give another, first use --undo:"
    print_result(workspace, decision_id, verb, as_json)


def _typed_terms(workspace: Workspace, options: dict[str, Any]) -> Terms:
    given = [(form, value) for form in FORMS for value in options[form.replace("-", "_")]]
    if len(given) != 1:
        listed = ", ".join(f"--{form}" for form in FORMS)
        raise click.UsageError(
            f"A rule has one form. Give one of {listed}, and run the command again for another rule."
        )
    [(form, value)] = given
    if form == "yaml" and (value := read_text(path := Path(value))) is None:
        raise WorkspaceError(f"{path} is not a text file that can be read.")
    if form == "forbid-use" and value.startswith(("./", "../")):
        value = from_shell(workspace, value) + ("/" if Path(value).is_dir() else "")
    within, without = (tuple(from_shell(workspace, each) for each in options[name]) for name in ("within", "without"))
    return Terms(form, value, options["must"], within, without, options["lang"])
