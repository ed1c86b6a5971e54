"""Tools that find code."""

from typing import Annotated

from pydantic import Field

from bicameral.server.mcp.paging import Paged
from bicameral.server.mcp.session import Session
from bicameral.server.mcp.tools.arguments import FilePath
from bicameral.server.workspace.api import search


def validate_symbols(
    session: Session, candidates: Annotated[list[str], Field(description="Names that you think exist")]
) -> Paged:
    """Check guessed function, class or constant names against the code, before you bind them. Returns the closest
    real symbols, each with its file and a `symbol_id`. A name that is close to none gives no result."""
    return Paged({"results": search.validate_symbols(session.workspace, candidates)})


def search_code(
    session: Session,
    query: Annotated[str, Field(description="A sentence, such as a decision's text, or identifiers")],
    symbol_ids: Annotated[tuple[int, ...], Field(description="Known symbols, whose neighbours then rank higher")] = (),
    max_results: Annotated[int, Field(ge=1, le=search.MAX_LIMIT)] = search.DEFAULT_LIMIT,
) -> Paged:
    """Find the code that implements a behaviour. Returns symbols, best first, with snippets. A hit is only a lead:
    read the code before you bind a decision to it."""
    return Paged({"results": search.search_code(session.workspace, query, symbol_ids, max_results)})


def get_neighbors(
    session: Session,
    symbol_id: Annotated[int, Field(description="From validate_symbols, search_code or extract_symbols")],
) -> Paged:
    """List what a symbol calls, imports and inherits from, and what does so to it. Use it to find the rest of the
    code that a decision covers, or what a change will reach."""
    return Paged({"results": search.get_neighbors(session.workspace, symbol_id)})


def extract_symbols(session: Session, file_path: FilePath) -> Paged:
    """List a file's functions, classes, constants or config keys, with their lines, by the names that
    bicameral_bind and bicameral_ingest take."""
    return Paged({"results": search.extract_symbols(session.workspace, file_path)})
