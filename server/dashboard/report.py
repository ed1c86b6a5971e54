"""The ledger as one file. The dashboard's own views draw it, from data that the file holds."""

import base64
import hashlib
from html import escape
from urllib.parse import quote

from bicameral.ledger.events import Json, encode
from bicameral.ledger.secret_shapes import without_secrets
from bicameral.ledger.status import in_plain_words
from bicameral.ledger.text import timestamp_now
from bicameral.server.dashboard.bundling import bundle, read_static
from bicameral.server.dashboard.detail import readings_json
from bicameral.server.dashboard.listing import problems_json, rows_json
from bicameral.server.workspace.api.search import PLAIN_LETTERS, searchable
from bicameral.server.workspace.api.status import Report, Snapshot, Workspace, note_on_rule

_STYLES = ("base.css", "decisions.css", "detail.css", "rules.css", "report.css")
# The page doesn't show these, and they would repeat the text of code that it leaves out.
_LEFT_OUT = ("findings", "drift_evidence", "source_excerpt")
_PRIVATE = "Git ignores this file, so its text is left out."


def report_html(workspace: Workspace, snapshot: Snapshot, ref: str | None) -> str:
    reports = snapshot.reports()
    data = _report_json(workspace, snapshot, ref, reports)
    script, style = bundle("report.js"), "".join(map(read_static, _STYLES))
    policy = (
        f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    )
    return read_static("report.html").format(
        policy=policy,
        project=escape(data["project"]),
        icon="data:image/svg+xml," + quote(read_static("icon.svg")),
        style=style,
        plain="\n".join(map(_plain_html, reports)),
        # Without this character, no text can end the element or open a comment in it.
        data=encode(data).replace("<", "\\u003c"),
        script=script,
    )


def _report_json(workspace: Workspace, snapshot: Snapshot, ref: str | None, reports: list[Report]) -> Json:
    readings = {
        report.decision.id: _shareable(snapshot, reading) | {"searchable": searchable(report.decision)._asdict()}
        for report, reading in zip(reports, readings_json(snapshot, reports), strict=True)
    }
    return {
        "project": workspace.root.name,
        "ref": ref or snapshot.branch,
        "commit": snapshot.commit,
        "is_work_tree": ref is None,
        "written": timestamp_now(),
        "plain_letters": PLAIN_LETTERS,
        **problems_json(snapshot),
        "decisions": [row | readings[row["decision_id"]] for row in rows_json(reports)],
    }


def _shareable(snapshot: Snapshot, reading: Json) -> Json:
    """The file may go to people who can't read the repository."""
    for region in reading["code_regions"]:
        # The order of regions needs only this of their changes.
        region["changes"] = [{"contradicts": each["contradicts"]} for each in region.get("changes", ())]
        said = {name: text for name in ("note", "drift_evidence", "diff") if (text := region.get(name))}
        if said and snapshot.view.is_ignored(region["file_path"]):
            region |= {"note": _PRIVATE, "drift_evidence": "", "diff": ""}
        else:
            region |= {name: without_secrets(text) for name, text in said.items()}
    for violation in (each for rule in reading["rules"] for each in rule["violations"]):
        violation |= {name: without_secrets(violation[name]) for name in ("text", "detail")}
    return {name: value for name, value in reading.items() if name not in _LEFT_OUT}


def _plain_html(report: Report) -> str:
    """For a viewer that runs no script, as a mail preview."""
    decision = report.decision
    signoff = decision.signoff
    facts = [
        " · ".join(filter(None, (in_plain_words(report.status), decision.feature_group, decision.id))),
        decision.answer_text and f"Answer: {decision.answer_text}",
        *(" ".join(filter(None, (each.quote and f"“{each.quote}”", each.credit))) for each in decision.sources),
        f"Ratified by {signoff.signer} on {signoff.timestamp[:10]}" if signoff else "Not ratified",
        *(f"{region.label}: {region.status}" for region in report.regions),
        *(f"Rule: {rule.label}: {note_on_rule(rule)}" for rule in report.rules),
    ]
    lines = "".join(f"<p>{escape(fact)}</p>" for fact in facts if fact)
    return f'<article class="card"><h2>{escape(decision.text)}</h2>{lines}</article>'


def _allowed(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
