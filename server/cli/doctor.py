"""`doctor`."""

import click

from bicameral.ledger.text import counted
from bicameral.server.cli.options import json_option, with_workspace
from bicameral.server.cli.terminal import dim, plain, print_json, say, styled
from bicameral.server.workspace.api import upkeep
from bicameral.server.workspace.api.status import Workspace

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan", "repaired": "green"}


@click.command()
@click.option("--repair", is_flag=True, help="Mend what can be mended without losing anything.")
@json_option
@with_workspace
def doctor(workspace: Workspace, repair: bool, as_json: bool) -> None:
    """Find and explain what is wrong, and exit 1 if anything is."""
    from bicameral.server.setup.checks import CHECKS

    repaired = upkeep.repair(workspace) if repair else []
    found = upkeep.examine(workspace, CHECKS)
    problems = [each for each in found if each.level != "note"]
    if as_json:
        print_json(
            {
                "ok": not problems,
                "findings": [each.to_json() for each in problems],
                "notes": [each.to_json() for each in found if each.level == "note"],
                "repaired": [{"code": each.code, "message": each.message, "outcome": each.remedy} for each in repaired],
            }
        )
    else:
        for diagnosis in repaired:
            print_diagnosis(diagnosis, "repaired")
        for diagnosis in found:
            print_diagnosis(diagnosis)
        say(f"Found {counted(len(problems), 'problem')}." if problems else "No problems found.")
    if problems:
        raise click.exceptions.Exit(1)


def print_diagnosis(diagnosis: upkeep.Diagnosis, label: str = "") -> None:
    label = label or diagnosis.level
    say(f"{styled(label, _COLOURS[label])}{' ' * (10 - len(label))}{plain(diagnosis.message)}")
    if diagnosis.remedy:
        say(" " * 10 + dim(diagnosis.remedy))
