"""Which files a tool call changed, and from what, whether by an edit tool or through the shell."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from bicameral.locator.files import last_touched_ns, stamp, tick_ns
from bicameral.server.guard.events import ToolCall
from bicameral.server.guard.run import Run
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.guard.shell.secrets import is_secret_file

MAX_FILES = 200

_GIT_HISTORY_COMMANDS = frozenset(("bisect", "checkout", "merge", "pull", "rebase", "reset", "switch"))


class FileChange(NamedTuple):
    path: str
    # None where there is no such file.
    before: str | None
    after: str | None


def may_write(call: ToolCall, risk: Risk) -> bool:
    return bool(risk.writes or risk.reversibility) if call.kind == "shell" else call.name.startswith("mcp__")


def is_file_of_secrets(path: str, root: str) -> bool:
    whole = os.path.join(root, path)
    return is_secret_file(whole) or is_secret_file(os.path.realpath(whole))


def note_work_tree(run: Run) -> None:
    """What is already changed is not this run's doing."""
    head, dirty = _git_status(run)
    note_files(run, dirty)
    with run.changing_session() as session:
        session.head, session.looked_ns = head, time.time_ns()


def note_files(run: Run, paths: Iterable[str]) -> None:
    run.seen_files.keep(_present(run, _project_files(run, paths)[:MAX_FILES]))


def change_by_edit_tool(run: Run, call: ToolCall) -> list[FileChange]:
    for path in _project_files(run, [call.path]):
        now = _present(run, [path])
        earlier, after = run.seen_files.texts([path]), now[path][1]
        before = earlier[path] if earlier else _unseen_text(run, call, path, after or "")
        run.seen_files.keep(now)
        if before != after:
            return [FileChange(path, before, after)]
    return []


def changes_since(run: Run, started_ns: int, risk: Risk | None = None) -> list[FileChange]:
    """A file that changed before the command began is someone else's work: it is noted, and not reported."""
    from bicameral.server.guard import work_tree

    root, seen, old_head = run.project.root, run.seen_files, run.session().head
    head, dirty = _git_status(run)
    moved = work_tree.paths_changed_between(root, old_head, head) if old_head and head and old_head != head else []
    named, stamps = _project_files(run, risk.writes if risk else ()), seen.stamps()
    candidates = _project_files(run, [*named, *stamps, *moved, *dirty][: 10 * MAX_FILES])
    changed = [path for path in candidates if stamps.get(path) != stamp(os.path.join(root, path))]
    if risk and _brings_others_work(risk, moved):
        ours = [path for path in changed if path in named]
    else:
        ours = [path for path in changed if path in named or _touched_since(os.path.join(root, path), started_ns)]
    ours = ours[:MAX_FILES]
    now = _present(run, [*ours, *changed[:MAX_FILES]])
    before = work_tree.committed_texts(root, old_head or head, [path for path in ours if path not in stamps])
    before |= seen.texts(ours)
    seen.keep(now)
    with run.changing_session() as session:
        session.head, session.looked_ns = head, time.time_ns()
    return [FileChange(path, before[path], now[path][1]) for path in ours if before[path] != now[path][1]]


def _project_files(run: Run, paths: Iterable[str]) -> list[str]:
    """The project's own files, by relative path. Files of secrets are never copied."""
    root = run.project.root
    return [
        path
        for path in dict.fromkeys(map(run.project.relative, dict.fromkeys(paths)))
        if path
        and not path.startswith((".git/", ".bicameral/"))
        and not os.path.isdir(os.path.join(root, path))
        and not is_file_of_secrets(path, root)
    ]


def _present(run: Run, paths: Iterable[str]) -> dict[str, tuple[str, str | None]]:
    return {path: (stamp(os.path.join(run.project.root, path)), run.read(path)) for path in dict.fromkeys(paths)}


def _git_status(run: Run) -> tuple[str, list[str]]:
    if not run.project.git_dir:
        return "", []
    from bicameral.server.guard import work_tree

    return work_tree.head_and_dirty_paths(run.project.root)


def _unseen_text(run: Run, call: ToolCall, path: str, after: str) -> str | None:
    from bicameral.server.guard import edit_preview, work_tree

    return edit_preview.undo(call, after) or work_tree.committed_texts(run.project.root, "HEAD", [path])[path]


def _brings_others_work(risk: Risk, moved: list[str]) -> bool:
    words = {word for argv in risk.commands if argv[0] == "git" for word in argv[1:4]}
    return "stash" in words or bool(moved and words & _GIT_HISTORY_COMMANDS and "commit" not in words)


def _touched_since(path: str, started_ns: int) -> bool:
    # Deleting a file touches its folder.
    while not os.path.exists(path):
        path = os.path.dirname(path)
    touched_ns = last_touched_ns(os.stat(path))
    return touched_ns + tick_ns(touched_ns) >= started_ns
