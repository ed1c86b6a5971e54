"""A dry run of an agent's ingest: an accepted ADR ratifies, and an edited source amends, supersedes or retracts."""

from collections.abc import Iterator
from pathlib import Path

from bicameral.ledger.model import Decision
from bicameral.locator.errors import LocatorError
from bicameral.server.guard.ledger_rules.approvals import Attempt, Ingest
from bicameral.server.workspace.api.ingest import RECORD_TYPES, Options, ingest_own, ingest_paths, ingest_payload
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.errors import WorkspaceError


def attempts_by(workspace: Workspace, ingest: Ingest) -> Iterator[Attempt]:
    refs: set[str] = set()
    options = Options(dry_run=True, progress=refs.add)
    try:
        if ingest.finds_its_own:
            result = ingest_own(workspace, options)
        elif ingest.paths:
            result = ingest_paths(workspace, [Path(path) for path in ingest.paths], options)
        else:
            result = ingest_payload(workspace, ingest.payload, options)
    except (WorkspaceError, LocatorError):
        # The real call is refused too, and records nothing.
        return
    ledger = result.snapshot.ledger
    for after in (report.decision for report in result.reports):
        before = ledger.get(after.id)
        if after.signoff and not (before and before.signoff == after.signoff):
            yield Attempt(f'ingest a source that ratifies "{after.statement}"', "always")
        if result.outcomes[after.id] == "amended":
            yield Attempt("ingest a source that amends", "if_ratified", after.id)
        elif before and before.is_live and not after.is_live:
            yield Attempt("ingest a source that supersedes", "if_ratified", after.id)
        elif before and _binding_ids(before) - _binding_ids(after):
            yield Attempt("ingest a source that drops a rule or region of", "if_ratified", after.id)
    for decision in ledger.decisions:
        if decision.id not in result.outcomes and decision.source.type in RECORD_TYPES and decision.source.ref in refs:
            yield Attempt("ingest a source that retracts", "if_ratified", decision.id)


def _binding_ids(decision: Decision) -> set[str]:
    return {each.id for each in (*decision.regions, *decision.rules)}
