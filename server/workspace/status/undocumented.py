"""The code that no decision binds."""

from bicameral.locator.model import Symbol
from bicameral.server.workspace.status.affected import bound_in
from bicameral.server.workspace.status.snapshot import Snapshot

# A commit that touches more is an import or a reformat, and its symbols are no to-do list.
MOST_COMMIT_FILES = 200


def undocumented_in_file(snapshot: Snapshot, path: str) -> list[str]:
    return list(dict.fromkeys(symbol.name for symbol in _unbound_symbols(snapshot, path)))


def undocumented_in_commit(snapshot: Snapshot) -> list[str]:
    """The code symbols that the snapshot's commit added or changed, and that no decision binds."""
    commit, codebase = snapshot.commit, snapshot.codebase
    if commit is None:
        return []
    parent = codebase.resolve(f"{commit}^")
    names: list[str] = []
    for path in codebase.git.paths_of_commit(commit)[:MOST_COMMIT_FILES]:
        code = codebase.code_at(commit, path)
        if code is None or code.language is None:
            continue
        before = codebase.code_at(parent, path) if parent else None
        unchanged = {before.data[each.start_byte : each.end_byte] for each in before.symbols} if before else set()
        changed = {each.name for each in code.symbols if code.data[each.start_byte : each.end_byte] not in unchanged}
        names += [each.name for each in _unbound_symbols(snapshot, path) if each.name in changed and each.kind != "key"]
    return list(dict.fromkeys(names))


def _unbound_symbols(snapshot: Snapshot, path: str) -> list[Symbol]:
    if (code := snapshot.view.code(path)) is None:
        return []
    regions = [region for report in bound_in(snapshot, [path]) for region in report.regions_in(path)]
    names, spans = {region.symbol for region in regions}, {region.lines for region in regions}
    return [
        symbol
        for symbol in code.symbols
        if symbol.name not in names
        and not any(start <= symbol.start_line and symbol.end_line <= end for start, end in spans)
    ]
