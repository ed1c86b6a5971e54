"""The files worked on for a document: in the commit that added it, or in those that name it or its tickets."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from bicameral.locator.git import Git
from bicameral.locator.git_process import GitFailed, run_git
from bicameral.locator.languages import is_program

COMMITS_SEARCHED = 30_000
SECONDS_FOR_A_READ = 10

_MOST_COMMITS_OF_A_REFERENCE = 150  # the earliest, which did the work
_MOST_COMMITS_READ = 5000
_MOST_FILES_OF_A_COMMIT = 60  # of source code; more is a sweep or an import
_MOST_DOCUMENTS_ADDED_TOGETHER = 10
_CHANGED_WEIGHT = 0.3  # beside a file that the commit created
_TICKET = re.compile(r"\b(?!(?:ADR|AES|CVE|ISO|PEP|RFC|SHA|TLS|UTF)-)[A-Z][A-Z0-9]{1,15}-[1-9]\d{0,6}\b(?!\.\d)")
_NUMBER_IN_A_MESSAGE = re.compile(r"(?<![\w/&])#[1-9]\d{0,6}\b")
_ISSUE_LINK = re.compile(r"/([\w.-]+/[\w.-]+)/(?:-/)?(?:issues|pull|merge_requests)/([1-9]\d{0,6})\b")


class Document(NamedTuple):
    path: str
    text: str
    cited_as: str  # a regular expression


class Touched(NamedTuple):
    path: str  # as it was then
    weight: float
    why: str


class _Change(NamedTuple):
    status: str
    path: str
    old_path: str


class DocumentHistory:
    """Reads the log three times, however many documents there are. If git fails or is slow, it finds nothing."""

    def __init__(self, git: Git, tip: str) -> None:
        self._git, self._tip = git, tip

    def touched_for(self, documents: Sequence[Document]) -> list[list[Touched]]:
        added_in = self._adding_commits([each.path for each in documents])
        reasons = [self._commits_of(each, added_in.get(each.path)) for each in documents]
        wanted = list(dict.fromkeys(commit for each in reasons for commit in each))[:_MOST_COMMITS_READ]
        changes = self._changes("--no-walk=unsorted", "--no-renames", "--stdin", given=wanted) if wanted else {}
        return [_weigh((changes.get(commit, []), why) for commit, why in each.items()) for each in reasons]

    def _commits_of(self, document: Document, added_in: str | None) -> dict[str, str]:
        """Each with why it is the document's."""
        found = {added_in: "the commit that added the source"} if added_in else {}
        subject = self._messages.get(added_in or "", "").partition("\n")[0]
        links = [f"#{number}" for project, number in _ISSUE_LINK.findall(document.text) if self._is_here(project)]
        for ticket in dict.fromkeys([*_TICKET.findall(subject), *_TICKET.findall(document.text), *links]):
            commits = self._by_ticket.get(ticket, [])[-_MOST_COMMITS_OF_A_REFERENCE:]
            found = dict.fromkeys(commits, f"a commit for {ticket}") | found
        cites = re.compile(document.cited_as).search
        citing = [commit for commit, message in self._messages_on_documents.items() if cites(message)]
        return dict.fromkeys(citing[-_MOST_COMMITS_OF_A_REFERENCE:], "a commit that cites the source") | found

    def _adding_commits(self, paths: Collection[str]) -> dict[str, str]:
        """Through renames within their folders, since ADRs get renumbered."""
        folders = sorted({path.rpartition("/")[0] or path for path in paths})
        options = ("--find-renames", "--diff-filter=AR", "--no-walk=unsorted", "--stdin")
        if not self._messages:
            return {}
        known_as, added_in = {path: path for path in paths}, {}
        for commit, changes in self._changes(*options, given=[*self._messages, "--", *folders]).items():
            is_an_import = sum(each.status == "A" for each in changes) > _MOST_DOCUMENTS_ADDED_TOGETHER
            for (status, _, old_path), path in [(each, known_as.pop(each.path, None)) for each in changes]:
                if path and status == "R":
                    known_as[old_path] = path
                elif path and not is_an_import:
                    added_in[path] = commit
        return added_in

    def _is_here(self, project: str) -> bool:
        """Another project's issue numbers mean nothing in this one's commits. A fork keeps the name."""
        return project.rpartition("/")[2].lower() in self._project_names

    @cached_property
    def _project_names(self) -> set[str]:
        addresses = [self._git.checkout.root.name, self._git.setting("remote.origin.url")]
        return {each.rstrip("/").rpartition("/")[2].removesuffix(".git").lower() for each in addresses}

    @cached_property
    def _messages(self) -> dict[str, str]:
        """Newest first. A first commit brings in a whole project, as does the oldest of a shallow clone."""
        output = self._log("--format=%H%n%B", "--min-parents=1", "--no-merges", f"-{COMMITS_SEARCHED}", self._tip, "--")
        return dict(record.partition("\n")[::2] for record in output.split("\0") if record)

    @cached_property
    def _messages_on_documents(self) -> dict[str, str]:
        hint = re.compile(r"adr|\.(?:md|rst|adoc)\b|\d{3}-[a-z]")
        return {commit: message for commit, message in self._messages.items() if hint.search(message.lower())}

    @cached_property
    def _by_ticket(self) -> dict[str, list[str]]:
        commits = defaultdict(list)
        for commit, message in self._messages.items():
            for ticket in {*_TICKET.findall(message), *_NUMBER_IN_A_MESSAGE.findall(message)}:
                commits[ticket].append(commit)
        return commits

    def _changes(self, *options: str, given: Sequence[str]) -> dict[str, list[_Change]]:
        fields = iter(self._log("--format=%H", "--name-status", *options, given="\n".join(given) + "\n").split("\0"))
        changes: dict[str, list[_Change]] = {}
        current: list[_Change] = []
        for field in filter(None, map(str.strip, fields)):
            if field[0].isupper():
                old_path = next(fields, "")
                current.append(_Change(field[0], next(fields, "") if field[0] == "R" else old_path, old_path))
            else:
                current = changes[field] = []
        return changes

    def _log(self, *arguments: str, given: str = "") -> str:
        options = ("--literal-pathspecs", "-c", "log.follow=false", "log", "-z", "--no-show-signature")
        try:
            stdin = given.encode(errors="replace")
            output = run_git(self._git.checkout.root, *options, *arguments, given=stdin, seconds=SECONDS_FOR_A_READ)
        except GitFailed:
            return ""
        return output.decode(errors="replace")


def _weigh(commits: Iterable[tuple[list[_Change], str]]) -> list[Touched]:
    """A file counts for more if the commit created it, and if the commit did little else."""
    weights: dict[str, float] = defaultdict(float)
    strongest: dict[str, tuple[float, str]] = {}
    for changes, why in commits:
        count = sum(is_program(each.path) for each in changes)
        if count > _MOST_FILES_OF_A_COMMIT:
            continue
        for status, path, _ in changes:
            if status in "AM":
                weight = (1 if status == "A" else _CHANGED_WEIGHT) / max(count, 1) ** 0.25
                weights[path] += weight
                reason = f"{'created' if status == 'A' else 'changed'} in {why}"
                strongest[path] = max(strongest.get(path, (0, "")), (weight, reason))
    return [Touched(path, round(math.sqrt(weight), 3), strongest[path][1]) for path, weight in weights.items()]
