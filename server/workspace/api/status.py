"""Reading: a workspace gives snapshots, and a snapshot gives reports, findings and evidence."""

from bicameral.server.workspace.status.affected import bound_in, decisions_behind, decisions_of, rules_over
from bicameral.server.workspace.status.as_json import (
    changes_json,
    conflicts,
    decision_json,
    describe_event,
    detail_json,
    finding_json,
    history_json,
    pending_check_json,
    region_json,
    signoff_json,
)
from bicameral.server.workspace.status.attribution import attribute
from bicameral.server.workspace.status.causes import cause_of, changed_helpers
from bicameral.server.workspace.status.check import Check, Outcome
from bicameral.server.workspace.status.divergences import divergences_among, divergences_touching
from bicameral.server.workspace.status.evidence import (
    changed_lines,
    code_of,
    comparisons,
    diff,
    drift_evidence,
    is_diff_header,
    remark_on,
)
from bicameral.server.workspace.status.findings import (
    Finding,
    Mark,
    by_cause,
    findings_of,
    note_on,
    what_is_watched,
)
from bicameral.server.workspace.status.ordering import (
    by_feature,
    by_urgency,
    feature_id,
    features_named,
    in_feature,
    urgency_of,
)
from bicameral.server.workspace.status.passages import passage_beyond
from bicameral.server.workspace.status.reports import RegionReport, Report, awaiting_verdict, ids_with
from bicameral.server.workspace.status.rule_check import RuleOutcome
from bicameral.server.workspace.status.rule_json import rule_json, rules_over_json, ruling_json, violation_json
from bicameral.server.workspace.status.rule_reports import RuleReport, Violation
from bicameral.server.workspace.status.rule_wording import decided_by, note_on_rule, what_is_violated
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.undocumented import undocumented_in_commit, undocumented_in_file
from bicameral.server.workspace.status.wording import judge_of, what_changed
from bicameral.server.workspace.workspace import Workspace
