"""What the project defined when code was verified, and has since renamed or reshaped outside that code."""

import re
from collections.abc import Collection, Iterator

from bicameral.locator.fingerprint.capture import Capture
from bicameral.locator.fingerprint.form import Form
from bicameral.locator.following.place import suffixes_like
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.server.workspace.status.snapshot import Snapshot

MOST_FILES = 200  # of those that changed since one commit
# What stands before the name of an object's own field, and after it where it is set.
OWN_OBJECT, ASSIGNED = r"(?:\b(?:self|this)(?:\.|->)|@)", r"\s*(?::[^=\n]+)?=(?![=>])"
_NAME = re.compile(r"[@$]*([^\W\d]\w*)")

Defined = tuple[CodeFile, Symbol]


def names_in(form: Form) -> set[str]:
    """Not its locals, nor the words of its strings and comments."""
    return {name[1] for token in form.tokens if (name := _NAME.fullmatch(token))}


def vanished(names: Collection[str], now: Snapshot, restored: Capture, verified_at: str) -> Iterator[str]:
    """Those that a file defined when the code was verified or since, that it now lacks, and that aren't put back."""
    language = restored.code.language
    names = sorted(name for name in names if not (language and language.is_keyword(name)))
    if not names:
        return
    for earlier in _earlier_files(now, restored.path, verified_at):
        present = now.view.code(earlier.path)
        for name in (each for each in names if each in earlier.text):
            is_there = present and any(_places(present, rf"(?<!\w){name}(?!\w)"))
            if not is_there and _defines(earlier, name):
                after = restored.files.code(earlier.path)
                if not (after and _defines(after, name)):
                    yield name


def redefined(
    names: Collection[str], now: Snapshot, restored: Capture, verified_at: str
) -> Iterator[tuple[Defined, Defined]]:
    """The symbols of these names in files that have changed, as they were and as a restoration leaves them."""
    if not names:
        return
    for earlier in _earlier_files(now, restored.path, verified_at):
        after = restored.files.code(earlier.path) if any(name in earlier.text for name in names) else None
        if after is None:
            continue
        for symbol in earlier.symbols:
            if symbol.own_name in names and len(same := after.symbols_named(symbol.name)) == 1:
                yield (earlier, symbol), (after, same[0])


def _earlier_files(now: Snapshot, own_path: str, verified_at: str) -> Iterator[CodeFile]:
    codebase, suffixes = now.codebase, suffixes_like(own_path)
    unsaved = sorted(now.view.paths_unlike_work_tree())
    yield from filter(None, (codebase.work_tree.code(path) for path in unsaved if path.endswith(suffixes)))
    # Work is often verified before it is committed, and then the next commit is the first to hold it.
    tip = now.commit if codebase.checkout.git_dir else None
    commits = [verified_at, *codebase.git.first_commits(tip, [own_path], verified_at or None, 1), tip] if tip else []
    for commit in filter(None, dict.fromkeys(commits)):
        changed = [path for path in codebase.changed_paths(commit, None) if path.endswith(suffixes)]
        paths = dict.fromkeys([own_path, *unsaved, *changed[:MOST_FILES]])
        yield from filter(None, (codebase.code_at(commit, path) for path in paths if path.endswith(suffixes)))


def _defines(code: CodeFile, name: str) -> bool:
    """As a symbol, an assigned field, or a declared member. A name after a dot is otherwise only a use."""
    if any(each.own_name == name for each in code.symbols):
        return True
    if any(_places(code, OWN_OBJECT + name + ASSIGNED)):
        return True
    if any(_places(code, rf"\b(?:private|protected|public|readonly) {name}\b")):
        return True
    types = [each for each in code.symbols if each.kind not in ("function", "method")]
    functions = [each for each in code.symbols if each not in types]
    return any(
        any(each.start_byte <= byte < each.end_byte for each in types)
        and not any(each.start_byte <= byte < each.end_byte for each in functions)
        for byte in _places(code, rf"(?<![\w.]){name}(?![\w.(])")
    )


def _places(code: CodeFile, pattern: str) -> Iterator[int]:
    """The bytes at which it matches, outside comments and strings."""
    for found in re.finditer(pattern.encode(), code.data):
        node = code.root.descendant_for_byte_range(found.end() - 1, found.end())
        if node and not ("comment" in node.type or "string" in node.type):
            yield found.start()
