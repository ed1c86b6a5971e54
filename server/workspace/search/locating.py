"""Questions about the saved code of the work tree, answered as plain data. Each brings the index up to date first."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bicameral.locator.following.requests import require_code
from bicameral.locator.index.tables import Entry, Tables, symbol_ids
from bicameral.locator.index.terms import terms
from bicameral.locator.model import outer_first
from bicameral.locator.views import WorkTree
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.search.by_words import DEFAULT_LIMIT, require_query
from bicameral.server.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bicameral.locator.index.hit import Hit
    from bicameral.locator.index.store import Index

Result = dict[str, Any]

MAX_LIMIT = 1000
MAX_CANDIDATES = 200
MAX_SEEDS = 20

_SNIPPET_LINES, _SNIPPET_LINE_LENGTH, _SNIPPET_SCANNED_LINES = 5, 160, 150


def locate(workspace: Workspace, text: str, limit: int = DEFAULT_LIMIT) -> list[Result]:
    """The code most likely to carry out a sentence, best first."""
    _check_query(text, limit)
    return best_matches(workspace.fresh_index(), text, limit)


def best_matches(index: "Index", text: str, limit: int) -> list[Result]:
    from bicameral.locator.index.search import search

    return [
        {
            "file_path": hit.entry.path,
            "symbol": hit.entry.symbol.name,
            "lines": _lines(hit.entry),
            "score": round(hit.score, 4),
            "type": hit.entry.symbol.kind,
            "confident": hit.is_confident,
        }
        for hit in index.read(lambda tables: search(tables, text, limit)) or ()
    ]


def search_code(
    workspace: Workspace, query: str, seed_ids: Sequence[int] = (), limit: int = DEFAULT_LIMIT
) -> list[Result]:
    """As `locate`, with snippets. The neighbours of the seeds, which are symbol ids, are fused in."""
    from bicameral.locator.index.search import search, search_near

    _check_query(query or "*" * len(seed_ids), limit)
    if len(seed_ids) > MAX_SEEDS:
        raise WorkspaceError(f"{len(seed_ids)} symbol ids are too many. Give at most {MAX_SEEDS}.")

    def answer(tables: Tables) -> list[Result]:
        seeds = [_entry(tables, symbol_id) for symbol_id in dict.fromkeys(seed_ids)]
        hits = search_near(tables, query, seeds, limit) if seeds else search(tables, query, limit)
        return [_describe_hit(tables, hit, query) for hit in hits]

    return workspace.fresh_index().read(answer) or []


def validate_symbols(workspace: Workspace, candidates: Sequence[str]) -> list[Result]:
    """The real symbols closest to each name. A name that is close to none gives no result."""
    from bicameral.locator.index.names import close_matches

    if len(candidates) > MAX_CANDIDATES:
        raise WorkspaceError(f"{len(candidates)} names are too many. Give at most {MAX_CANDIDATES} at a time.")
    matches = workspace.fresh_index().read(lambda tables: close_matches(tables, candidates))
    return [
        {
            "original_candidate": candidate,
            "matched_symbol": entry.symbol.name,
            "match_score": score,
            "symbol_id": entry.symbol_id,
            "file_path": entry.path,
            "lines": _lines(entry),
        }
        for candidate, entry, score in matches or ()
    ]


def get_neighbors(workspace: Workspace, symbol_id: int) -> list[Result]:
    """What a symbol calls, imports and inherits from, then what does so to it."""
    from bicameral.locator.index.graph import Graph

    edges = workspace.fresh_index().read(lambda tables: Graph(tables).edges(_entry(tables, symbol_id)))
    return [
        {**_describe(edge.neighbor), "edge_type": edge.edge_type, "direction": edge.direction} for edge in edges or ()
    ]


def extract_symbols(workspace: Workspace, file_path: str) -> list[Result]:
    """A file's symbols in order, whether or not the index takes the file."""
    path, view = workspace.relative(file_path), WorkTree(workspace.checkout, workspace.code_cache)
    symbols = sorted(require_code(path, view).symbols, key=outer_first)
    return [
        {
            "name": symbol.name,
            "type": symbol.kind,
            "start_line": symbol.start_line,
            "end_line": symbol.end_line,
            "symbol_id": symbol_id,
        }
        for symbol, symbol_id in zip(symbols, symbol_ids(path, symbols), strict=True)
    ]


def _check_query(text: str, limit: int) -> None:
    require_query(text)
    if not 1 <= limit <= MAX_LIMIT:
        raise WorkspaceError(f"The limit is {limit}. Give one from 1 to {MAX_LIMIT}.")


def _entry(tables: Tables, symbol_id: int) -> Entry:
    if (entry := tables.entry_with_id(symbol_id)) is None:
        raise WorkspaceError(
            f"No indexed symbol has the id {symbol_id}: it may have been renamed, moved or removed. "
            "Get its id from validate_symbols or search_code."
        )
    return entry


def _lines(entry: Entry) -> list[int]:
    return [entry.symbol.start_line, entry.symbol.end_line]


def _describe(entry: Entry) -> Result:
    return {
        "symbol_name": entry.symbol.name,
        "symbol_id": entry.symbol_id,
        "file_path": entry.path,
        "line_number": entry.symbol.start_line,
        "lines": _lines(entry),
    }


def _describe_hit(tables: Tables, hit: "Hit", query: str) -> Result:
    snippet = _snippet(tables, hit.entry, set(terms(query.encode(errors="replace")).split()))
    return {**_describe(hit.entry), "snippet": snippet, "score": round(hit.score, 4), "method": hit.method}


def _snippet(tables: Tables, entry: Entry, wanted: set[str]) -> str:
    """The line with its name, and the lines that hold most of the query."""
    symbol, text = entry.symbol, tables.text(entry.file_id)
    lines = text[symbol.start_byte : symbol.end_byte].split(b"\n")[:_SNIPPET_SCANNED_LINES]
    head = min(max(symbol.name_span.start_line - symbol.start_line, 0), len(lines) - 1)
    others = [number for number, line in enumerate(lines) if number != head and line.strip()]
    others.sort(key=lambda number: -len(wanted.intersection(terms(lines[number]).split())))
    chosen = sorted([head, *others[: _SNIPPET_LINES - 1]])
    return "\n".join(lines[number].decode(errors="replace").rstrip()[:_SNIPPET_LINE_LENGTH] for number in chosen)
