"""Tools that change one decision."""

from typing import Annotated

from pydantic import Field

from bicameral.ledger.events import Json
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.arguments import DecisionId
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.ingest import CodeRegion
from bicameral.server.workspace.api.status import awaiting_verdict, decision_json, pending_check_json, signoff_json
from bicameral.server.workspace.api.writing import RegionRequest
from bicameral.server.workspace.errors import WorkspaceError

Revision = Annotated[str, Field(description="The decision's `revision` as the user saw it. Refused if it has changed")]


def bind(
    session: Session,
    decision_id: DecisionId,
    regions: Annotated[
        list[str | CodeRegion],
        Field(
            min_length=1,
            description="Each like shop/login.py:allow_login, config/app.yaml:auth.session, shop/login.py:40-46, "
            "or billing/** for context that never drifts",
        ),
    ],
    replace: Annotated[
        str, Field(description="The id of a lost region, whose code is now at the one region given")
    ] = "",
) -> Json:
    """Bind a decision to the code that implements it, or confirm one of its suggestions. Read the code first, and
    prefer a symbol to lines. Then judge the checks in the reply: drift is watched from the first verdict."""
    if replace and len(regions) > 1:
        raise WorkspaceError("With `replace`, give the one region where that code is now.")
    with session.workspace.writing() as batch:
        for region in regions:
            request = RegionRequest.parse(region) if isinstance(region, str) else region.request
            if replace:
                writing.replace(batch, decision_id, replace, request)
            else:
                writing.bind(batch, decision_id, request)
    return _decision_with_checks(session, decision_id)


def revise(
    session: Session,
    decision_id: DecisionId,
    amend: Annotated[str | None, Field(description="Its new wording. Its verdicts and sign-off become stale")] = None,
    supersede: Annotated[str | None, Field(description="The id of the newer decision that replaces it")] = None,
    answer: Annotated[str | None, Field(description="The answer, if it is an open question")] = None,
    merge: Annotated[str | None, Field(description="The id of the decision that it duplicates, which is kept")] = None,
    retract: Annotated[bool | str, Field(description="True, or the reason, if it was recorded by mistake")] = False,
    revision: Revision = "",
) -> Json:
    """Change a decision when the user has changed it, never to make your own code fit. Give exactly one of amend,
    supersede, answer, merge and retract. To supersede, first record the newer decision with bicameral_ingest."""
    steps = [(writing.amend, amend), (writing.answer, answer), (writing.supersede, supersede)]
    steps += [(writing.merge, merge), (writing.retract, _reason(retract))]
    chosen = [(step, value) for step, value in steps if value or (step is writing.retract and value is not None)]
    if len(chosen) != 1:
        raise WorkspaceError("Give exactly one of amend, supersede, answer, merge and retract, and not an empty one.")
    [(step, value)] = chosen
    with session.workspace.writing() as batch:
        writing.require_revision(batch, decision_id, revision)
        revised = step(batch, decision_id, value or "")
    return _decision_with_checks(session, revised)


def ratify(
    session: Session,
    decision_id: DecisionId,
    signer: Annotated[str, Field(description="The person who signed it off")],
    note: str = "",
    revision: Revision = "",
) -> Json:
    """Record that a person has signed a decision off. Call it only when they say so, never on your own judgment.
    Show them its words and any answer, and pass that `revision`."""
    with session.workspace.writing() as batch:
        writing.require_revision(batch, decision_id, revision)
        was_new = writing.ratify(batch, decision_id, writing.checked_text(signer, "A signer"), note)
    report = session.workspace.snapshot().find(decision_id)
    return {
        "decision_id": report.decision.id,
        "description": report.decision.text,
        "answer": report.decision.answer_text or None,
        "was_new": was_new,
        "product_signoff": signoff_json(report.decision.signoff),
        "projected_status": report.status,
    }


def _reason(retract: bool | str) -> str | None:
    """None if it is not to be retracted. Some hosts send a boolean as text."""
    word = str(retract).strip().lower()
    return None if word in ("false", "") else "" if word == "true" else str(retract)


def _decision_with_checks(session: Session, decision_id: str) -> Json:
    snapshot = session.workspace.snapshot()
    report = snapshot.find(decision_id)
    return decision_json(snapshot, report) | {
        "retracted": report.decision.retraction is not None,
        "pending_compliance_checks": [pending_check_json(snapshot, region) for region in awaiting_verdict([report])],
    }
