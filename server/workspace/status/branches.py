"""Solo mode's one exception: a single journal serves every branch, and work on another branch is not drift here."""

from typing import TYPE_CHECKING

from bicameral.ledger.model import Decision, Region, Verdict
from bicameral.server.workspace.status.moment import COMMITS_SEARCHED
from bicameral.server.workspace.status.sightings import Sighting

if TYPE_CHECKING:
    from bicameral.server.workspace.status.snapshot import Snapshot


def verified_elsewhere(snapshot: "Snapshot", decision: Decision, region: Region, here: Sighting) -> str | None:
    """The branch's name, if every verdict is another branch's and the code here is as it was where the two forked.

    Where history can't tell, the answer is None, and the region stays drifted.
    """
    here_branch = snapshot.branch
    if here_branch and any(each.event.data["anchor"].get("branch") == here_branch for each in region.verdicts):
        return None
    head, moment = snapshot.commit, snapshot.moment
    if head is None:
        return None
    for verdict in region.verdicts:
        fork = _present_fork(snapshot, decision, region, head, verdict) or _fork(snapshot, head, verdict)
        if fork is None:
            return None
        at_fork = snapshot.sighting(decision, region, moment.at(fork))
        if at_fork.verdicts or at_fork.fingerprint != here.fingerprint:
            return None
        # If the judged code ever arrived here, by a squash or a cherry-pick, then losing it again is drift.
        paths = sorted({here.path, verdict.event.data["anchor"]["path"], *filter(_is_file, here.reads)})
        since_fork = moment.log(head, paths, since=fork)
        arrived = (snapshot.sighting(decision, region, moment.at(commit.id)).verdicts for commit in since_fork)
        if len(since_fork) == COMMITS_SEARCHED or any(arrived):
            return None
    anchor = region.verdicts[-1].event.data["anchor"]
    return str(anchor.get("branch") or anchor["commit"][:7])


def _present_fork(snapshot: "Snapshot", decision: Decision, region: Region, head: str, verdict: Verdict) -> str | None:
    """Where an unmerged branch that still holds judged code leaves this one now. A rebase or a merge moves that."""
    branch = verdict.event.data["anchor"].get("branch", "")
    tip = snapshot.moment.resolve(f"refs/heads/{branch}") if branch else None
    if tip is None or (fork := snapshot.workspace.git.merge_base(tip, head)) in (None, tip):
        return None
    return fork if snapshot.sighting(decision, region, snapshot.moment.at(tip)).verdicts else None


def _fork(snapshot: "Snapshot", head: str, verdict: Verdict) -> str | None:
    """Where the verdict's branch left this one. None if it was merged into it."""
    anchor, git = verdict.event.data["anchor"], snapshot.workspace.git
    commit, branch = anchor.get("commit", ""), anchor.get("branch", "")
    if not commit:
        return None
    fork = git.merge_base(commit, head)
    tip = snapshot.moment.resolve(f"refs/heads/{branch}") if branch else None
    if fork == commit:
        # It judged uncommitted work. That went to the other branch only if the two part at this very commit.
        return fork if tip and git.merge_base(tip, head) == commit else None
    return None if tip and git.is_ancestor(tip, head) else fork


def _is_file(read: str) -> bool:
    return not read.startswith("/")
