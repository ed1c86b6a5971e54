"""Writing: each function is a step on the batch that `Workspace.writing` gives."""

from bicameral.locator.following import requests
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.binding import (
    bind,
    dismiss_suggestion,
    find_bindings,
    rule_out_code,
    unbind,
)
from bicameral.server.workspace.writing.bulk_verdicts import Submitted, judge_each
from bicameral.server.workspace.writing.ignoring import ignore_helper, watch_helper
from bicameral.server.workspace.writing.lifecycle import (
    Entry,
    add,
    amend,
    answer,
    checked_text,
    merge,
    ratify,
    require_revision,
    retract,
    supersede,
)
from bicameral.server.workspace.writing.renewal import renew
from bicameral.server.workspace.writing.replacing import replace
from bicameral.server.workspace.writing.shown import group_hash, require_no_unseen_verdict
from bicameral.server.workspace.writing.verdicts import (
    Group,
    Judgment,
    judge_decision,
    judge_group,
    judge_shown,
    require_hash,
    verify_bound,
)
