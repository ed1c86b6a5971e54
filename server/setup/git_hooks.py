"""Git hooks that report drift. They join the hooks that are there, and can't fail or hold up the git command."""

import os
import re
import shlex
import sysconfig
from pathlib import Path
from typing import NamedTuple

from bicameral.locator.checkout import Checkout
from bicameral.locator.git import Git
from bicameral.server.setup import marked_text
from bicameral.server.setup.piece import Piece
from bicameral.server.setup.registrations import PROGRAM

SYNC = f"{PROGRAM} sync --repo ."
# A hook in another language steps aside under this ending, and ours runs it.
CHAINED = ".before-bicameral"

# When each hook reports. A rebase runs post-commit for every commit, so it reports once, at its end.
_CONDITIONS = {
    "post-commit": '[ ! -d "$(git rev-parse --git-path rebase-merge)" ] && ',
    "post-merge": "",
    "post-rewrite": '[ "${1-}" = rebase ] && ',
}
_SHEBANG = "#!/bin/sh\n"
_SHELL = re.compile(r"#![^\n]*[/\s](?:a|ba|da|k|z)?sh\b")
_USES_OWN_NAME = re.compile(rb"basename|##\*/|\.name\b|\.stem\b|argv\[0\]|PROGRAM_NAME")


class Hooks(NamedTuple):
    pieces: list[Piece]
    to_chain: list[Path]
    notices: list[str]


def plan(checkout: Checkout) -> Hooks:
    folder, hooks = folder_of(checkout), Hooks([], [], [])
    if folder is None:
        hooks.notices.append(_why_none(checkout))
        return hooks
    for piece in pieces_in(checkout, folder):
        path = piece.path
        if os.path.lexists(path) and not is_switched_on(path):
            hooks.notices.append(
                f"{path} is switched off, so it was left alone. Make it executable, and run setup again."
            )
        elif not os.path.lexists(path) or (not path.is_symlink() and _is_shell(path.read_bytes())):
            hooks.pieces.append(piece)
        elif _is_private(checkout, folder) and _can_be_renamed(path):
            hooks.pieces.append(_running_chained(piece))
            hooks.to_chain.append(path)
        elif SYNC.encode() not in path.read_bytes():
            hooks.notices.append(f"{path} can't be extended safely, so it was left alone. Make it run `{SYNC}`.")
    return hooks


def folder_of(checkout: Checkout) -> Path | None:
    """Where this repository's hooks are, if that is a place to write them."""
    folder = _where_git_looks(checkout)
    if folder is None or (folder.exists() and not folder.is_dir()):
        return None
    folder = folder.parent if _is_husky(folder.parent) and folder.name == "_" else folder
    real = Path(os.path.realpath(folder))
    if real.is_relative_to(checkout.root) or _is_private(checkout, real):
        return real
    # A clone could aim a link in its work tree anywhere.
    is_linked_out = folder.is_relative_to(checkout.root)
    # As opposed to the folder that the user's other repositories share.
    is_own = Git(checkout).ask("config", "--local", "--get", "core.hooksPath") is not None
    return real if is_own and not is_linked_out else None


def pieces_in(checkout: Checkout, folder: Path) -> list[Piece]:
    # A git client started from a desktop has a short PATH. Hooks that may be committed get no such help.
    search = f'PATH="$PATH":{shlex.quote(sysconfig.get_path("scripts"))}; ' if _is_private(checkout, folder) else ""
    return [_piece(folder / name, f"{search}{condition}") for name, condition in _CONDITIONS.items()]


def is_switched_on(hook: Path) -> bool:
    return _is_husky(hook.parent) or os.access(hook, os.X_OK)


def chained(path: Path) -> Path:
    return path.with_name(path.name + CHAINED)


def _where_git_looks(checkout: Checkout) -> Path | None:
    folder = checkout.git_dir and Git(checkout).ask("rev-parse", "--git-path", "hooks")
    return Path(os.path.normpath(checkout.root / folder)) if folder else None


def _piece(path: Path, preamble: str) -> Piece:
    lines = [
        "# Reports drift. `bicameral uninstall` removes this block.",
        f"({preamble}command -v {PROGRAM} >/dev/null && {SYNC}) </dev/null || true",
    ]

    def add(text: str) -> str:
        # At the top, since the hook's own lines may end in `exit` or `exec`.
        text = text or _SHEBANG
        if text.startswith("#!") and "\n" not in text:
            text += "\n"
        return marked_text.with_block(text, lines, text.index("\n") + 1 if text.startswith("#!") else 0)

    def remove(text: str, original: str) -> str:
        rest = marked_text.without_block(text)
        return "" if rest != text and rest in (_SHEBANG, _runner(path)) and rest != original else rest

    return Piece(path, "reports drift", add, remove)


def _running_chained(piece: Piece) -> Piece:
    return piece._replace(add=lambda text: piece.add(_runner(piece.path)))


def _runner(path: Path) -> str:
    return f'{_SHEBANG}exec "$(dirname "$0")/{chained(path).name}" "$@"\n'


def _can_be_renamed(path: Path) -> bool:
    """Not one that may choose its job by its own name."""
    content = path.read_bytes()
    return content.startswith(b"#!") and not _USES_OWN_NAME.search(content) and not os.path.lexists(chained(path))


def _is_shell(content: bytes) -> bool:
    """Git gives a text with no `#!` to the shell."""
    return bool(_SHELL.match(content[:200].decode("latin-1"))) if content.startswith(b"#!") else b"\0" not in content


def _is_private(checkout: Checkout, folder: Path) -> bool:
    return checkout.common_dir is not None and folder.is_relative_to(checkout.common_dir)


def _is_husky(folder: Path) -> bool:
    """Husky regenerates the folder that git runs, and keeps the project's own hooks one level up."""
    return (folder / "_" / "h").is_file()


def _why_none(checkout: Checkout) -> str:
    if checkout.git_dir is None:
        return "This is not a git repository, so there are no git hooks. Run setup again after `git init`."
    if (folder := _where_git_looks(checkout)) is None:
        return (
            "Git is missing or can't read this repository, so no git hooks were written. Run setup again once it can."
        )
    return f"Git takes its hooks from {folder}, outside this repository, so none was written. Add `{SYNC}` there."
