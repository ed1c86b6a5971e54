"""Settings: the repository's `.bicameral/config.yaml`, the user's own file, and the environment.

Hooks import this, so YAML, pathlib and the ledger are imported only where a file is read.
"""

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from bicameral.locator.files import has_link_on_the_way
from bicameral.server.workspace.errors import WorkspaceError

if TYPE_CHECKING:
    from pathlib import Path

CONFIG_PATH = ".bicameral/config.yaml"
MAX_CONFIG_BYTES = 256 * 1024


class Settings(NamedTuple):
    mode: str | None  # solo or team; None when the file doesn't say
    guided: bool
    telemetry: bool
    is_strict: bool  # minor changes drift too


def read_settings(root: "Path") -> Settings:
    """The repository's, with the environment's overrides."""
    stated = stated_settings(read_config(root), root / CONFIG_PATH)
    is_counting = stated.telemetry and as_switch(os.environ.get("BICAMERAL_TELEMETRY")) is not False
    return stated._replace(guided=is_guided(stated.guided), telemetry=is_counting)


def stated_settings(values: dict[str, Any], path: "Path") -> Settings:
    """As one file has them, whatever the environment says."""
    return Settings(
        _choice(values, "mode", ("solo", "team"), path),
        _switch(values, "guided", path) is True,
        _switch(values, "telemetry", path) is not False,
        _choice(values, "drift", ("normal", "strict"), path) == "strict",
    )


def is_guided(stated: bool) -> bool:
    return stated or is_set("BICAMERAL_GUIDED_MODE")


def mode_of(root: "Path", settings: Settings) -> str:
    """Where the settings don't say, event files mean a team."""
    from bicameral.ledger.storage import event_files

    return settings.mode or ("team" if event_files.any_under(root) else "solo")


def user_config_path() -> str:
    """Endpoints and keys come from this file or the environment, never from a repository."""
    folder = os.environ.get("XDG_CONFIG_HOME") or (os.environ.get("APPDATA") if os.name == "nt" else None)
    return os.path.join(folder or os.path.expanduser("~/.config"), "bicameral", "config.yaml")


def read_config(root: "str | Path") -> dict[str, Any]:
    """The values in the repository's file."""
    path = os.path.join(root, CONFIG_PATH)
    if has_link_on_the_way(path):
        raise WorkspaceError(
            f"{CONFIG_PATH} is reached through a symbolic link. Replace it with a real file or folder."
        )
    return read_yaml(path)


def read_yaml(path: "str | Path") -> dict[str, Any]:
    """A settings file's values; none if it is absent."""
    if not os.path.isfile(path):
        return {}
    from bicameral.locator.text import read_text

    text = read_text(path, MAX_CONFIG_BYTES)
    if text is None:
        raise WorkspaceError(
            f"{path} is not a text file of at most {MAX_CONFIG_BYTES >> 10} KiB that can be read. Fix it or delete it."
        )
    return parse_yaml(text, path)


def parse_yaml(text: str, path: "str | Path") -> dict[str, Any]:
    import yaml

    try:
        values = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or type(error).__name__
        raise WorkspaceError(f"{where} is not valid YAML ({cause}). Fix it or delete it.") from None
    if not isinstance(values, dict | None):
        raise WorkspaceError(f"{path} must hold `name: value` lines, such as `mode: solo`.")
    return values or {}


def is_set(variable: str) -> bool:
    return as_switch(os.environ.get(variable)) is True


def as_switch(value: object) -> bool | None:
    word = str(value).strip().lower() if isinstance(value, str | int) else ""
    return True if word in ("1", "true", "yes", "on") else False if word in ("0", "false", "no", "off") else None


def _choice(values: dict[str, Any], name: str, choices: tuple[str, ...], path: "Path") -> str | None:
    word = None if values.get(name) is None else str(values[name]).strip().lower()
    if word not in (None, *choices):
        raise WorkspaceError(f"{path}: `{name}` must be {' or '.join(choices)}.")
    return word


def _switch(values: dict[str, Any], name: str, path: "Path") -> bool | None:
    switch = as_switch(values.get(name))
    if switch is None and values.get(name) is not None:
        raise WorkspaceError(f"{path}: `{name}` must be true or false.")
    return switch
