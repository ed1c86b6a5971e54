"""A write applies to what its author was shown. These name what that was, and refuse once it is no longer so."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from bicameral.ledger import ids
from bicameral.server.workspace.errors import StaleHash
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.rule_reports import RuleReport
from bicameral.server.workspace.status.wording import judge_of
from bicameral.server.workspace.writing.batch import Batch

_HASH_LENGTH = 16


def group_hash(regions: Iterable[RegionReport]) -> str:
    """Differs once a member comes or goes, or its code or its decision's wording changes."""
    members = (f"{each.decision.id} {each.id} {each.content_hash} {each.decision.shown_revision}" for each in regions)
    return ids.digest(_HASH_LENGTH, *sorted(members))


def violation_hashes(report: Report) -> dict[str, str]:
    """By violation id. Each covers its rule's violations in the whole file, since an import's waiver takes its uses."""
    by_file = defaultdict(list)
    for rule in report.rules:
        for violation in rule.violations:
            by_file[rule.id, violation.path].append((violation.id, violation.text))
    digests = {key: ids.digest(10, *(part for each in found for part in each)) for key, found in by_file.items()}
    return {violation_id: digests[key] for key, found in by_file.items() for violation_id, _ in found}


def require_violations_as_shown(batch: Batch, decision_id: str, shown: Mapping[str, str]) -> None:
    """`shown` is all or part of what `violation_hashes` gave."""
    if not shown.items() <= violation_hashes(batch.report(decision_id)).items():
        raise StaleHash("Nothing was recorded: this file's violations have changed. Look at them again first.")


def require_same_unwaived(now: RuleReport, shown: RuleReport) -> None:
    """Before all of a rule's violations are waived at once. The rule may be only a suggestion."""
    if {each.id for each in now.unwaived} != {each.id for each in shown.unwaived}:
        raise StaleHash("The violations changed while they were shown. Look at them again.")


def require_no_unseen_verdict(batch: Batch, region: RegionReport, verdict: str, seen_ids: Collection[str]) -> None:
    """A verdict replaces those that stand on the same code, which is only right if its author knew of them."""
    for each in region.standing:
        is_own = (each.event.author, each.event.surface) == (batch.author, batch.surface)
        if each.value != verdict and each.event.id not in seen_ids and not is_own:
            said = "complies" if each.value == "compliant" else "violates the decision"
            raise StaleHash(
                f"Since you chose this, {judge_of(each)} has judged that {region.label} {said}, so nothing was "
                "recorded. Read that verdict, and judge again if you disagree."
            )
