"""Tools that look after the ledger and the installation."""

from typing import Annotated, Literal

from pydantic import Field

from bicameral.ledger.events import Json
from bicameral.server.mcp.paging import Paged
from bicameral.server.mcp.session import Session
from bicameral.server.workspace.api import upkeep


def dashboard(
    session: Session, open_browser: Annotated[bool, Field(description="Also open it in the user's browser")] = False
) -> Json:
    """Start the web dashboard of decisions, on this machine only, when the user asks for it. The returned `url` can
    only read. Signing off takes the tab that `open_browser` opens, or `bicameral dashboard` run by the user."""
    from bicameral.server.dashboard.serving import start_for_agent

    return start_for_agent(session.workspace, open_browser)


def reset(
    session: Session,
    confirm: Annotated[bool, Field(description="Without it this is a dry run")] = False,
    replay: Annotated[bool, Field(description="After wiping, read again the source files that are still here")] = False,
) -> Paged:
    """Wipe the local ledger, after a backup. Call it only when the user asks: first as a dry run, and with `confirm`
    only after they have seen the plan and agreed. In team mode it rebuilds from the shared event files and never
    deletes them. For a few wrong decisions, use bicameral_revise."""
    return Paged(upkeep.reset(session.workspace, confirm=confirm, replay=replay))


def update(session: Session, action: Literal["check", "apply"]) -> Json:
    """Check for a newer Bicameral where this one was installed from, or install it. Apply only when the user asks.
    The new version runs once the host restarts this server."""
    return upkeep.check_for_update() if action == "check" else upkeep.apply_update()
