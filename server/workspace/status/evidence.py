"""Why a region is drifted: in a phrase, as a diff, and by which commit."""

from difflib import unified_diff
from typing import NamedTuple

from bicameral.ledger.model import Verdict
from bicameral.locator.checkout import is_plain_path
from bicameral.locator.fingerprint.stored import read_stored
from bicameral.locator.views import Buffers
from bicameral.server.workspace.status.moment import Attribution
from bicameral.server.workspace.status.reports import RegionReport, Report
from bicameral.server.workspace.status.sightings import Sighting

CHANGES_NAMED = 3


class Comparison(NamedTuple):
    """The verified text of the region, or of one constant that it reads, beside the present text."""

    path: str
    name: str
    verified: str
    present: str
    line: int  # where the present text starts


def what_changed(region: RegionReport) -> str:
    """One phrase, from the code alone: quick enough for every keystroke. Empty unless it is drifted."""
    if region.status != "drifted":
        return ""
    if region.is_removed:
        what = region.symbol if region.kind in ("symbol", "key") else "the bound code"
        return f"{what} was removed from {region.path}" if region.kind != "file" else f"{region.path} was removed"
    if region.sighting.broken:
        return f"{region.symbol or region.path} doesn't parse, or a constant that it reads doesn't"
    phrases = list(dict.fromkeys(change.phrase for change in region.changes))
    if len(phrases) > CHANGES_NAMED:
        phrases[CHANGES_NAMED:] = [f"and {len(phrases) - CHANGES_NAMED} more"]
    if region.standing:
        phrases.append(violation(region))
    return "; ".join(phrases) or "it differs from the verified code"


def violation(region: RegionReport) -> str:
    """For a region whose present code has the verdict `drifted`."""
    verdict = region.standing[-1]
    return f"judged a violation by {judge_of(verdict)}" + f": {verdict.explanation}" * bool(verdict.explanation)


def drift_evidence(region: RegionReport) -> str:
    """The phrase with its place and, once it is committed, its commit. This reads git history."""
    phrase = what_changed(region)
    if not phrase or region.standing:
        return phrase
    path, line = changed_at(region)
    where = "" if region.is_removed else f" ({path}:{line})"
    attribution = attribute(region)
    return f"{phrase}{where} {attribution}" if attribution else phrase + where


def decision_evidence(report: Report) -> str:
    return "; ".join(dict.fromkeys(drift_evidence(region) for region in report.regions_with("drifted")))


def changed_at(region: RegionReport) -> tuple[str, int]:
    """The file and line of its first change."""
    first = region.changes[0] if region.changes else None
    return (first.path, first.span.start_line) if first else (region.path, region.head.start_line)


def judge_of(verdict: Verdict) -> str:
    return f"an agent for {verdict.event.author}" if verdict.event.by_agent else verdict.event.author


def comparisons(region: RegionReport) -> list[Comparison]:
    """The region first, then each constant whose value changed. Empty if no verdict holds its text."""
    stored = read_stored(region.verified.capture) if region.verified else None
    if stored is None or region.verified is None:
        return []
    present = region.place.capture if region.place else None
    text = present.text if present else ""
    found = [Comparison(region.path, region.symbol, region.verified.capture["text"], text, region.start_line)]
    changed = {change.constant for change in region.changes}
    for constant in present.constants if present else ():
        old = next((each.excerpt.text for each in stored.constants if each.name == constant.name), None)
        if constant.name in changed and old not in (None, constant.text):
            before, after = (f"{constant.name} = {value}" for value in (old, constant.text))
            found.append(Comparison(constant.path, constant.name, before, after, constant.span.start_line))
    return found


def diff(region: RegionReport) -> str:
    """A unified diff from the verified text to the present text, with line numbers as they are now."""
    lines: list[str] = []
    for each in comparisons(region):
        before, after = (text.split("\n") if text else [] for text in (each.verified, each.present))
        for line in unified_diff(before, after, f"{each.path} (verified)", f"{each.path} (now)", n=2, lineterm=""):
            lines.append(_shift_hunk(line, each.line - 1) if line.startswith("@@") else line)
    return "\n".join(lines)


def is_diff_header(line: str) -> bool:
    return line.startswith(("--- ", "+++ ")) and line.endswith((" (verified)", " (now)"))


def attribute(region: RegionReport) -> Attribution | None:
    """The commit that made the code what it is now. None if that is uncommitted, or history doesn't reach it."""
    known, key = (
        region.snapshot.moment.attributions,
        (region.snapshot.ref, region.decision.id, region.id, region.content_hash),
    )
    if key not in known:
        known[key] = _attribute(region)
    return known[key]


def _attribute(region: RegionReport) -> Attribution | None:
    snapshot, moment = region.snapshot, region.snapshot.moment
    if isinstance(snapshot.view, Buffers):
        saved = snapshot.sighting(region.decision, region.region, moment.work_tree)
        if saved.fingerprint != region.content_hash:
            return None
    tip = snapshot.commit if snapshot.workspace.checkout.git_dir else None
    if tip is None:
        return None

    def at(commit: str) -> Sighting:
        return snapshot.sighting(region.decision, region.region, moment.at(commit))

    if at(tip).fingerprint != region.content_hash:
        return None
    for commit in moment.log(tip, _paths_of_change(region)):
        if commit.parents and at(commit.id).fingerprint not in (at(parent).fingerprint for parent in commit.parents):
            return Attribution(commit, moment.pull_request(commit, tip))
    return None


def _paths_of_change(region: RegionReport) -> list[str]:
    """Where its first change is, and where that code was when it was verified, since it may have moved afterwards."""
    constant = region.changes[0].constant if region.changes else None
    stored = read_stored(region.verified.capture) if region.verified and constant else None
    before = [each.path for each in stored.constants if each.name == constant] if stored else []
    paths = {changed_at(region)[0], *(before or [region.region.anchor["path"]])}
    return sorted(filter(is_plain_path, paths))


def _shift_hunk(header: str, offset: int) -> str:
    def shifted(side: str) -> str:
        start, comma, count = side[1:].partition(",")
        return f"{side[0]}{int(start) + offset}{comma}{count}"

    _, old, new, _ = header.split()
    return f"@@ {shifted(old)} {shifted(new)} @@"
