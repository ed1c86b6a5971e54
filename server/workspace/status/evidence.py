"""What stands behind a finding: the code, its diff, and the commit. These parse files and read git, so ask for few."""

import math
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.fingerprint.compare import Change
from bicameral.server.workspace.status.attribution import attribute, attributions_of, is_partly_uncommitted
from bicameral.server.workspace.status.findings import Finding, drift_finding, note_on
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.status.wording import CHANGES_NAMED, distinct_changes, line_of, what_changed

if TYPE_CHECKING:
    from bicameral.server.workspace.status.diffs import Diff


class PresentCode(NamedTuple):
    text: str
    constants: dict[str, str]  # each one's value


class TextPair(NamedTuple):
    """The verified text of the region, or of one of its constants or helpers, beside the present text."""

    path: str
    verified: str
    present: str
    line: int  # where the present text starts


def drift_evidence(snapshot: Snapshot, finding: Finding) -> str:
    """Its message. For changed code, also the place and commit of each change: once, if they share a commit."""
    region = finding.region
    if finding.code != "drifted" or region is None or (region.standing and not (region.changes or region.is_removed)):
        return finding.message
    origins = {_origin(snapshot, region, change) for change in distinct_changes(region)}

    def remark(change: Change) -> str:
        origin = _origin(snapshot, region, change) or (" not committed yet" if any(origins) else "")
        return f"{line_of(change)} ({change.path}:{change.span.start_line}){origin}"

    if len(origins) > 1 or (origins and region.standing):
        return what_changed(region, remark)
    if not origins and (attribution := attribute(snapshot, region)):
        origins = {f" {attribution}"}
    place = "" if region.is_removed else f" ({finding.place.label})"
    # Several changes with their lines would bury each other, and the diff has those lines.
    said = finding.message if distinct_changes(region)[1:] else what_changed(region, line_of)
    return said + place + "".join(origins)


def remark_on(snapshot: Snapshot, region: RegionReport) -> str:
    """What to say beside its status, if anything."""
    return drift_evidence(snapshot, drift_finding(region)) if region.status == "drifted" else note_on(region)


def code_of(snapshot: Snapshot, region: RegionReport) -> PresentCode:
    """Empty if it is gone."""
    place = snapshot.place_of(region)
    if place is None:
        return PresentCode("", {})
    return PresentCode(place.capture.text, {each.name: each.implied or each.text for each in place.capture.constants})


def comparisons(snapshot: Snapshot, region: RegionReport) -> list[TextPair]:
    """The region first, then each constant or helper that changed. Empty if no verdict holds its text."""
    if region.compared is None:
        return []
    own = TextPair(region.path, region.compared.capture["text"], code_of(snapshot, region).text, region.lines[0])
    causes = (
        TextPair(change.helper[0] if change.helper else change.path, *change.versions)
        for change in region.changes
        if change.versions
    )
    return [own, *dict.fromkeys(causes)]


def diff(
    snapshot: Snapshot, region: RegionReport, most_lines: float = math.inf, most_characters: float = math.inf
) -> str:
    """From the verified code to the present code. To fit, it gives up what is around the changes, but never them."""
    text = ""
    if whole := _diff_of(snapshot, region):
        for text in whole.in_shorter_and_shorter_forms():
            if text.count("\n") < most_lines and len(text) <= most_characters:
                break
    return text


def changed_lines(snapshot: Snapshot, region: RegionReport) -> list[str]:
    """Of its diff, those that went or came, each with its sign."""
    lines = whole.changes_alone().split("\n") if (whole := _diff_of(snapshot, region)) else []
    return [line for line in lines if line.startswith(("+", "-")) and not is_diff_header(line)]


def is_diff_header(line: str) -> bool:
    return line.startswith(("--- ", "+++ ")) and line.endswith((" (verified)", " (now)"))


def _diff_of(snapshot: Snapshot, region: RegionReport) -> "Diff | None":
    from bicameral.server.workspace.status.diffs import Diff

    return Diff(snapshot, region, region.compared) if region.compared and not region.location.why_unread else None


def _origin(snapshot: Snapshot, region: RegionReport, change: Change) -> str:
    commits = list(map(str, attributions_of(snapshot, region, change)))
    if commits[CHANGES_NAMED:]:
        commits[CHANGES_NAMED:] = [f"in {len(commits) - CHANGES_NAMED} more"]
    if commits and is_partly_uncommitted(snapshot, region, change):
        commits.append("since the last commit")
    return f" {', and '.join(commits)}" if commits else ""
