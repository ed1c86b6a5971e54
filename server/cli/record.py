"""`add`, `bind` and `unbind`."""

import click

from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import from_shell, id_argument, json_option, with_workspace
from bicameral.server.cli.terminal import dim, say
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import (
    Report,
    Workspace,
)

REGION_FORMS = """\b
A REGION is one of:
  shop/login.py:allow_login     a symbol (add :LINE to choose an overload)
  config/app.yaml:auth.session  a config key
  shop/login.py:40-46           lines, followed by their content
  Dockerfile                    a whole file
  'billing/**'                  a scope: context only, never drifts"""


@click.command(epilog=REGION_FORMS)
@click.argument("text")
@click.option("--at", "regions", metavar="REGION", multiple=True, help="Bind it here. May be repeated.")
@click.option("--question", is_flag=True, help="Record an open question.")
@click.option("--feature", default="", metavar="NAME", help="The feature group that it belongs to.")
@json_option
@with_workspace
def add(workspace: Workspace, text: str, regions: tuple[str, ...], question: bool, feature: str, as_json: bool) -> None:
    """Record a decision or an open question."""
    with workspace.writing() as batch:
        added = writing.add(batch, writing.Entry(text, is_question=question, feature_group=feature))
        for region in regions:
            writing.bind(batch, added.decision_id, _request(workspace, region))
    verb = "Recorded" if added.outcome == "added" else "Already recorded as"
    _print_with_next_step(print_result(workspace, added.decision_id, verb, as_json), as_json)


@click.command(epilog=REGION_FORMS)
@id_argument()
@click.argument("region")
@click.option("--replace", metavar="OLD", help="Say where a lost region is now. It keeps its verdicts.")
@json_option
@with_workspace
def bind(workspace: Workspace, decision_id: str, region: str, replace: str | None, as_json: bool) -> None:
    """Bind a decision to the code that implements it."""
    with workspace.writing() as batch:
        if replace:
            writing.rebind(batch, decision_id, from_shell(workspace, replace), _request(workspace, region))
        else:
            writing.bind(batch, decision_id, _request(workspace, region))
    _print_with_next_step(print_result(workspace, decision_id, "Bound", as_json), as_json)


@click.command()
@id_argument()
@click.argument("region")
@json_option
@with_workspace
def unbind(workspace: Workspace, decision_id: str, region: str, as_json: bool) -> None:
    """Remove a binding, named as it was bound or by its region id."""
    with workspace.writing() as batch:
        writing.unbind(batch, decision_id, from_shell(workspace, region))
    print_result(workspace, decision_id, "Unbound", as_json)


def _request(workspace: Workspace, typed: str) -> writing.RegionRequest:
    return writing.RegionRequest.parse(from_shell(workspace, typed), workspace.root)


def _print_with_next_step(report: Report, as_json: bool) -> None:
    if report.status == "pending" and not as_json:
        say(dim(f"Drift is watched from the first verdict: bicameral resolve {report.decision.id} --verdict compliant"))
