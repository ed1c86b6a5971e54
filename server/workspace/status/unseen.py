"""Code that a clone doesn't hold, and that would otherwise look removed or changed."""

from bicameral.ledger.model import Verdict
from bicameral.locator.fingerprint.stored import uses_in, watched_in
from bicameral.locator.git_views import GitView
from bicameral.locator.views import ABSENT
from bicameral.server.workspace.status.location import Location
from bicameral.server.workspace.status.locations import Locations


def what_is_unseen(verdict: Verdict, here: Location, locations: Locations) -> str:
    """A file that is needed to compare the region with a verdict, and why it can't be read. Empty if all can."""
    view, judged = locations.view, verdict.capture
    callers = [use[0] for use in uses_in(judged)] if here.is_lost else []
    absent = [read for read, digest in here.reads.items() if digest == ABSENT and not read.startswith("/")]
    left_out = {} if isinstance(view, GitView) else locations.codebase.files_left_out()
    for path in dict.fromkeys([here.path, *watched_in(judged).paths, *callers, *absent]):
        if why := "is outside this sparse checkout" if path in left_out else view.why_unseen(path):
            return f"{'its file' if path == here.path else path} {why}"
    # Lost code may be in any file that the search for it couldn't read.
    if here.is_lost and (unread := view.unfetched_read()):
        return f"{unread} {view.why_unseen(unread)}"
    return ""
