"""The violations that one edit brings about. It looks at the edited files alone, so a hook waits for no sweep."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from bicameral.locator.project import OWN_FOLDER
from bicameral.locator.rules.terms import Terms
from bicameral.server.workspace.status.findings import Finding, violation_finding
from bicameral.server.workspace.status.rule_reports import RuleReport, terms_of
from bicameral.server.workspace.status.snapshot import Snapshot
from bicameral.server.workspace.unsaved.buffer_snapshot import with_edits


class _Side(NamedTuple):
    snapshot: Snapshot
    paths: Collection[str]  # of the edited files, those that it has


def start_on_rules(saved: Snapshot, texts: Mapping[str, str]) -> None:
    """Given the texts after an edit, set going what its violations will wait for. It changes no answer."""
    if saved.rules_in_force:
        from bicameral.locator.sweeps import start_matching

        start_matching(_rules_for(saved, texts.values()), texts)


def violations_if_written(saved: Snapshot, edited: Snapshot, paths: Collection[str]) -> list[Finding]:
    """For an edit that is yet to be applied. `edited` is the snapshot of its drift, so the texts are parsed once."""
    on_disk = [path for path in paths if (saved.checkout.root / path).is_file()]
    return _between(_Side(saved, on_disk), _Side(edited, paths))


def violations_since(saved: Snapshot, earlier_texts: Mapping[str, str | None]) -> list[Finding]:
    """For an edit that is already on disk. A file that it made has no earlier text."""
    earlier = {path: text for path, text in earlier_texts.items() if text is not None}
    on_disk = [path for path in earlier_texts if (saved.checkout.root / path).is_file()]
    return _between(_Side(with_edits(saved, earlier), earlier), _Side(saved, on_disk))


def _between(before: _Side, after: _Side) -> list[Finding]:
    snapshot = after.snapshot
    if not snapshot.rules_in_force:
        return []
    from bicameral.locator.sweeps import sweep_of_files

    rules = _rules_for(snapshot, [_text_of(snapshot, path) for path in after.paths])
    now = sweep_of_files(rules, snapshot.view, after.paths)
    breached: set[Terms] = {terms for terms, sweep in now.items() if any(each.hits for each in sweep.scans.values())}
    then = sweep_of_files(breached, before.snapshot.view, before.paths)
    findings = []
    for decision in dict.fromkeys(decision for decision, terms in snapshot.rules_in_force if terms in breached):
        for rule in (each for each in decision.rules if terms_of(each) in breached):
            report = RuleReport.of(decision, rule, now[terms_of(rule)], snapshot.view)
            # A waiver that has moved may be in use in a file that wasn't looked at.
            if any(each.waiver and each.waiver.spot.path != each.path for each in report.violations):
                report = snapshot.rule_report(decision, rule)
                report = report._replace(violations=[each for each in report.violations if each.path in after.paths])
            earlier = RuleReport.of(decision, rule, then[report.terms], before.snapshot.view)
            news = report.new_since(earlier, before.snapshot.view, snapshot.view)
            findings += [violation_finding(report, each) for each in news]
    paths = {finding.place.path for finding in findings}
    unwatched = {path for path in paths if path.startswith(f"{OWN_FOLDER}/") or snapshot.codebase.git.ignores(path)}
    return [finding for finding in findings if finding.place.path not in unwatched]


def _rules_for(snapshot: Snapshot, texts: Collection[str | None]) -> set[Terms]:
    """Those in force, less any whose words no text holds. A file without a text is reported by every rule over it."""
    words_needed_by = snapshot.codebase.sweep_caches.words.of
    return {
        terms
        for _, terms in snapshot.rules_in_force
        if any(text is None or all(word in text for word in words_needed_by(terms)) for text in texts)
    }


def _text_of(snapshot: Snapshot, path: str) -> str | None:
    code = snapshot.view.code(path)
    return code.text if code and not snapshot.view.why_unseen(path) else None
