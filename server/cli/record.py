"""`add`, `bind` and `unbind`."""

import click

from bicameral.server.cli.decisions import print_result
from bicameral.server.cli.options import from_shell, id_argument, json_option, with_workspace
from bicameral.server.cli.terminal import dim, say
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.status import Report, Workspace

REGION_FORMS = """\b
A REGION is one of:
  shop/login.py:allow_login     a symbol (add :LINE to choose an overload)
  allow_login                   the same, where only one symbol has that name
  config/app.yaml:auth.session  a config key
  shop/login.py:40-46           lines, followed by their content
  Dockerfile                    a whole file
  'billing/**'                  a scope: context only, never drifts"""


@click.command(epilog=REGION_FORMS)
@click.argument("text")
@click.option("--at", "regions", metavar="REGION", multiple=True, help="Bind it here. May be repeated.")
@click.option("--verify", is_flag=True, help="Say that the code given by --at complies, so that it is watched at once.")
@click.option("--question", is_flag=True, help="Record an open question.")
@click.option("--feature", default="", metavar="NAME", help="The feature group that it belongs to.")
@json_option
@with_workspace
def add(
    workspace: Workspace, text: str, regions: tuple[str, ...], verify: bool, question: bool, feature: str, as_json: bool
) -> None:
    """Record a decision or an open question."""
    if verify and not regions:
        raise click.UsageError("--verify judges code, so name that with --at.")
    with workspace.writing() as batch:
        added = writing.add(batch, writing.Entry(text, is_question=question, feature_group=feature))
        for region in regions:
            region_id = writing.bind(batch, added.decision_id, _request(workspace, region))
            if verify:
                writing.verify_bound(batch, added.decision_id, region_id)
    verb = "Recorded" if added.outcome == "added" else "Already recorded as"
    _print_with_next_step(print_result(workspace, added.decision_id, verb, as_json), as_json)


@click.command(epilog=REGION_FORMS)
@id_argument()
@click.argument("regions", metavar="REGION...", nargs=-1)
@click.option("--replace", metavar="OLD", help="Say where a lost region is now. It keeps its verdicts.")
@click.option("--no-code", is_flag=True, help="Say that no code carries it out, so that none is suggested.")
@json_option
@with_workspace
def bind(
    workspace: Workspace, decision_id: str, regions: tuple[str, ...], replace: str | None, no_code: bool, as_json: bool
) -> None:
    """Bind a decision to the code that implements it. If one region is refused, none is bound."""
    if bool(regions) == no_code:
        raise click.UsageError("Give either a REGION or --no-code.")
    if replace and len(regions) != 1:
        raise click.UsageError("--replace moves one region, so give exactly one REGION.")
    with workspace.writing() as batch:
        if no_code:
            writing.rule_out_code(batch, decision_id)
        elif replace:
            writing.replace(batch, decision_id, from_shell(workspace, replace), _request(workspace, regions[0]))
        else:
            for region in regions:
                writing.bind(batch, decision_id, _request(workspace, region))
    _print_with_next_step(print_result(workspace, decision_id, "No code for" if no_code else "Bound", as_json), as_json)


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
