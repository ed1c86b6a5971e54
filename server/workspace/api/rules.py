"""Writing rules and waivers: each function is a step on the batch that `Workspace.writing` gives."""

from bicameral.ledger.ids import is_violation_id
from bicameral.server.workspace.search.names_at_cursor import decisions_naming, name_to_forbid
from bicameral.server.workspace.writing.rules import (
    add_rule,
    add_rule_ahead_of_code,
    dismiss_rule,
    rule_report,
)
from bicameral.server.workspace.writing.shown import (
    require_same_unwaived,
    require_violations_as_shown,
    violation_hashes,
)
from bicameral.server.workspace.writing.waiving import (
    waive,
    waive_all,
    waive_as_baseline,
    withdraw_spent_waivers,
    withdraw_waivers,
)
