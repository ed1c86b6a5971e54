"""The work trees that a call is about, and those that a run has been in. Each has a session of its own."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from bicameral.server.guard import changes, mcp_notes
from bicameral.server.guard.backends.calls import assess_call
from bicameral.server.guard.events import Response, ToolCall
from bicameral.server.guard.git_bash import native_path
from bicameral.server.guard.run import Run
from bicameral.server.guard.store import DAY_SECONDS
from bicameral.server.workspace.api.project import Project, aim_of, has_other_work_trees, is_linked, work_tree_of
from bicameral.server.workspace.errors import WorkspaceError

_CHANGES_FOLDER = ("cd", "chdir", "pushd", "push-location", "set-location", "sl")
_FOLDER_OPTIONS = ("-C", "--repo", "--directory", "--work-tree")
# Ways to move a program that a command line's list of programs doesn't show.
_HIDDEN_MOVE = r"\b(?:REPO_PATH|popd|Pop-Location)\b|[('\"`]\s*(?:cd|pushd)\s|\s(?:-C|--chdir|--directory)"
_MAX_PATHS = 200


def runs_for(home: Run, call: ToolCall) -> list[Run]:
    """One for each work tree, with the one that the call is most about first. `home` is where the agent stands."""
    if not has_other_work_trees(home.project):
        return [home]
    found = (work_tree_of(home.project, path) for path in list(_places(home, call))[:_MAX_PATHS])
    trees = list(dict.fromkeys(tree for tree in found if tree)) or [home.project]
    for tree in dict.fromkeys([home.project, *trees]):
        _enter(home.in_work_tree(tree))
    return [home.in_work_tree(tree) for tree in trees]


def for_gate(home: Run, run: Run) -> Run:
    """An agent in the main checkout may work in any linked work tree. One that was given its own is held to it."""
    if run is home or is_linked(home.project):
        return home
    gating = Run(home.event, run.project, home.store)
    # What it was asked, and what it has read, are known where it stands.
    gating.session_id, gating.settings = home.session_id, home.settings
    return gating


def begin_prompt(home: Run) -> None:
    home.store.remember(_key(home), {"roots": [home.project.root], "prompted": True}, DAY_SECONDS)


def visited(home: Run) -> list[Run]:
    """Since the prompt, less those that were removed."""
    roots = (home.store.recall(_key(home)) or {}).get("roots", [])
    trees = (work_tree_of(home.project, root) for root in roots if os.path.isdir(root))
    return [home.in_work_tree(tree) for tree in dict.fromkeys([home.project, *trees]) if tree]


def named(home: Run, run: Run, response: Response) -> Response:
    """The same path is in every work tree, so what is said of one says which."""
    if run.project == home.project and not is_linked(run.project):
        return response
    name = f"\nWork tree: {run.project.root}"
    reason, context, notice = response.reason, response.context, response.notice
    if reason:
        return response._replace(reason=reason + name, notice=notice and notice + name)
    return response._replace(context=context and context + name, notice=notice and notice + name)


def with_folders(commands: Iterable[Sequence[str]], cwd: str) -> Iterator[tuple[str, str]]:
    """Each program of a command line, and the folder that it acts in."""
    for program, *words in commands:
        if program.lower() in _CHANGES_FOLDER:
            cwd = os.path.join(cwd, *map(native_path, words[-1:]))
        else:
            parts = (part for word in words for part in word.split("=", 1 if word.startswith("--") else 0))
            given = [native_path(value) for option, value in pairwise(parts) if option in _FOLDER_OPTIONS]
            yield program, os.path.join(cwd, *given[:1])


def folder_of_bicameral(run: Run, commands: Iterable[Sequence[str]]) -> str:
    """Where in this work tree a command line runs it, and so what its relative paths start from."""
    folders = (folder for folder in _our_folders(commands, run.event.cwd) if os.path.isdir(folder))
    inside = (each for each in (*folders, run.event.cwd) if work_tree_of(run.project, each) == run.project)
    return os.path.realpath(next(inside, run.project.root))


def _our_folders(commands: Iterable[Sequence[str]], cwd: str) -> list[str]:
    return [folder for program, folder in with_folders(commands, cwd) if "bicameral" in program]


def _places(home: Run, call: ToolCall) -> Iterator[str]:
    if call.kind == "shell":
        yield from _places_of_command(home, call)
    elif call.path:
        yield from (part.path for part in call.parts)
    elif mcp_notes.is_ours(call.name):
        tree = _aimed_at(home.project, call)
        if home.event.call:
            mcp_notes.leave(home.store, call, tree.root)
        yield tree.root


def _aimed_at(project: Project, call: ToolCall) -> Project:
    try:
        return aim_of(project, call.arguments).work_tree or project
    except WorkspaceError:
        # The server refuses it.
        return project


def _places_of_command(home: Run, call: ToolCall) -> Iterator[str]:
    risk = assess_call(call, home.event.cwd, home.project.root)
    yield from sorted(risk.writes[:_MAX_PATHS], key=lambda path: work_tree_of(home.project, path) != home.project)
    yield from (folder for _, folder in with_folders(risk.commands, home.event.cwd))
    ours = _our_folders(risk.commands, home.event.cwd)
    if ours and (re.search(_HIDDEN_MOVE, call.command) or not all(map(os.path.isdir, ours))):
        # It may give a verdict, and only running it would show where. So it is judged wherever that may be.
        yield from (run.project.root for run in visited(home))
        words = re.findall(r"""[^\s=;&|()'"]+""", call.command)
        yield from filter(os.path.isdir, (os.path.join(home.event.cwd, native_path(word)) for word in words))


def _enter(run: Run) -> None:
    """The prompt came in one work tree. Another begins it when the agent first gets there."""
    with run.store.changing(_key(run), DAY_SECONDS) as visits:
        if run.project.root in visits.setdefault("roots", []):
            return
        visits["roots"].append(run.project.root)
    first = work_tree_of(run.project, visits["roots"][0])
    # A subagent may work on through the user's next prompt.
    goes_on = run.event.agent and run.event.agent in run.session().changed_by
    if goes_on or not (visits.get("prompted") and first):
        return
    origin = run.in_work_tree(first).session()
    with run.changing_session() as session:
        session.begin_prompt(origin.prompt)
        session.suspect_passages = origin.suspect_passages
    run.seen_files.clear()
    run.sound_files.clear()
    if run.event.call:
        changes.note_work_tree(run)


def _key(run: Run) -> str:
    return f"work trees of {run.event.session[:200]!a}"
