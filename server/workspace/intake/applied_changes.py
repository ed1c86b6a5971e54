"""When OpenSpec archives a change, its requirements move into the specs. They are still the same decisions."""

import os
import re
from pathlib import Path

from bicameral.ledger import ids
from bicameral.ledger.sources.model import Statement
from bicameral.ledger.sources.statements.specs import is_archived_change
from bicameral.server.workspace.intake.earlier_readings import Citation, first_source

_SPEC = re.compile(r"(?P<project>(?:.*/)?openspec)/(?P<capability>specs/.+)")


def from_applied_changes(
    root: Path, ref: str, statements: list[Statement], citations: dict[str, list[Citation]]
) -> dict[Statement, Citation]:
    """Those of a spec's requirements that a change, now gone or archived, stated under the same name."""
    if not (spec := _SPEC.fullmatch(ref)):
        return {}
    earlier = [
        citation
        for other, cited in citations.items()
        if other.startswith(f"{spec['project']}/changes/") and other.endswith(f"/{spec['capability']}")
        if is_archived_change(other) or not os.path.lexists(root / other)
        for citation in cited
    ]
    return {
        statement: (decision, source)
        for statement in statements
        for decision, source in earlier
        if decision.id == ids.decision_id(first_source(decision).ref, statement.key)
    }
