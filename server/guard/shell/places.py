"""Where a path lies: in the project, in a place that can be thrown away, under the guard, or outside."""

import os
from fnmatch import fnmatchcase

from bicameral.locator.project import is_within
from bicameral.server.guard.git_bash import native_path
from bicameral.server.guard.hosts.folders import HOOK_SETTINGS
from bicameral.server.guard.shell.marks import is_known
from bicameral.server.guard.shell.tables import listed
from bicameral.server.workspace.api.project import find_project, has_other_work_trees, user_config_path, work_tree_of

_BUILD_FOLDERS = frozenset(
    listed("""build _build dist out target obj coverage htmlcov node_modules __pycache__ __pypackages__ tmp temp .tmp
    .cache .venv venv .tox .nox .eggs .pytest_cache .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints .next
    .nuxt .output .svelte-kit .turbo .vite .parcel-cache .angular .nyc_output .gradle .build .dart_tool .zig-cache
    zig-out _site deriveddata cmakefiles test-results playwright-report storybook-static .docusaurus .astro
    dist-newstyle""")
)
_BUILD_ENDINGS = listed(""".pyc .pyo .py[co] .o .a .so .class .log .tmp .bak .orig .rej .swp .out .egg-info
    .tsbuildinfo .coverage .coverage.* .ds_store .eslintcache .profraw .gcda .gcno ~""")
_SOURCE_FOLDERS = frozenset(("src", "lib", "app", "internal", "pkg", "cmd"))
_AMBIGUOUS_BUILD_FOLDERS = frozenset(("build", "out", "target", "coverage", "dist", "temp", "obj"))
_TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
_GUARDED = listed(".bicameral .git/bicameral .git/hooks .git/config .git/worktrees .husky .githooks .config/bicameral")
_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/stdin", "/dev/tty", "/dev/zero")


class Places:
    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self.home = os.path.expanduser("~")
        self._real_home = os.path.realpath(self.home)
        own = [os.path.realpath(folder) for name in ("TMPDIR", "TEMP") if (folder := os.environ.get(name))]
        self._temporary = [*own, *_TEMPORARY]
        self._settings = os.path.realpath(os.path.dirname(user_config_path()))

    def in_project(self, path: str) -> bool:
        return is_within(path, self.root)

    def is_temporary(self, path: str) -> bool:
        """The project, its work trees, its neighbours and the home folder are never temporary, wherever they lie."""
        if self.in_project(path) or _may_hold(path, self.root) or _may_hold(path, self._real_home):
            return False
        if has_other_work_trees(project := find_project(self.root)) and work_tree_of(project, path):
            return False
        parent = os.path.dirname(self.root)
        if is_within(path, parent) and any(is_within(os.path.dirname(parent), t) for t in self._temporary):
            return False
        in_home = is_within(path, self._real_home)
        return any(
            is_within(path, folder)
            and os.path.relpath(path, folder) not in (".", "*")
            and (not in_home or is_within(folder, self._real_home))
            for folder in self._temporary
        )

    def is_temporary_folder(self, path: str) -> bool:
        return path in self._temporary

    def is_build_output(self, path: str) -> bool:
        if not self.in_project(path):
            return False
        parts = os.path.relpath(path, self.root).lower().split(os.sep)
        for depth, part in enumerate(parts):
            # `src/build` is more likely a package than a compiler's output.
            among_sources = part in _AMBIGUOUS_BUILD_FOLDERS and depth and parts[depth - 1] in _SOURCE_FOLDERS
            if (part in _BUILD_FOLDERS and not among_sources) or part.startswith(("cmake-build-", "bazel-")):
                return True
        return parts[-1].endswith(_BUILD_ENDINGS)

    def is_disposable(self, path: str) -> bool:
        """For a path in a container, where only its name tells."""
        return self.is_temporary(path) or self.is_build_output(path) or os.path.basename(path) in _BUILD_FOLDERS

    def is_guarded(self, path: str) -> bool:
        """Whether the path is, holds or lies in something that configures the guard or records decisions."""
        if is_within(path, self._settings):
            return True
        if self.is_temporary(path):
            return False
        parts = (os.path.relpath(path, self.root) if self.in_project(path) else path).lower().split(os.sep)
        if ".claude" in parts[-2:-1] and fnmatchcase(parts[-1], "settings*.json"):
            return True
        return any(
            all(_may_name(part, name) for part, name in zip(parts[start:], guarded.split("/"), strict=False))
            for start, first in enumerate(parts)
            if first.startswith(".") and first != "."
            for guarded in (*_GUARDED, *HOOK_SETTINGS)
            if start < len(parts) - 1 or not guarded.startswith(".config")
        )


def resolve(path: str, cwd: str) -> str | None:
    """The absolute path with links followed, or None if it starts from a place that we can't know."""
    joined = os.path.join(cwd, native_path(path))
    return os.path.realpath(joined) if is_known(joined[:1] + path[:1]) else None


def is_stream(path: str) -> bool:
    return path in _STREAMS or path == "-" or (path.startswith("/dev/fd/") and path[8:].isdigit())


def has_wildcard(path: str) -> bool:
    return "*" in path or "?" in path or not is_known(path)


def _may_name(pattern: str, name: str) -> bool:
    return pattern == name or (any(sign in pattern for sign in "*?[") and fnmatchcase(name, pattern))


def _may_hold(pattern: str, folder: str) -> bool:
    pairs = zip(pattern.split(os.sep), folder.split(os.sep), strict=False)
    return all(_may_name(part, name) for part, name in pairs) and pattern.count(os.sep) <= folder.count(os.sep)
