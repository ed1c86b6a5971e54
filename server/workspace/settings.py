"""Settings: the repository's `.bicameral/config.yaml`, the user's own file, and the environment."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from bicameral.locator.text import decode
from bicameral.server.workspace.errors import WorkspaceError

CONFIG_PATH = ".bicameral/config.yaml"
MAX_CONFIG_BYTES = 256 * 1024


class Settings(NamedTuple):
    mode: str | None  # solo or team; None when the file doesn't say
    guided: bool
    telemetry: bool


def read_settings(root: Path) -> Settings:
    path = root / CONFIG_PATH
    if os.path.realpath(path) != str(path):
        raise WorkspaceError(
            f"{CONFIG_PATH} is reached through a symbolic link. Replace it with a real file or folder."
        )
    values = read_yaml(path)
    mode = values.get("mode")
    mode = mode.strip().lower() if isinstance(mode, str) else mode
    if mode not in (None, "solo", "team"):
        raise WorkspaceError(f"{path}: `mode` must be solo or team.")
    return Settings(
        mode=mode,
        guided=is_set("BICAMERAL_GUIDED_MODE") or _switch(values, "guided", path) is True,
        telemetry=_as_switch(os.environ.get("BICAMERAL_TELEMETRY")) is not False
        and _switch(values, "telemetry", path) is not False,
    )


def user_config_path() -> Path:
    """Endpoints and keys come from this file or the environment, never from a repository."""
    base = (
        os.environ.get("XDG_CONFIG_HOME") or (os.name == "nt" and os.environ.get("APPDATA")) or Path.home() / ".config"
    )
    return Path(base) / "bicameral" / "config.yaml"


def read_yaml(path: Path) -> dict[str, Any]:
    """A settings file's values; none if it is absent."""
    if not path.is_file():
        return {}
    text = decode(path.read_bytes()) if path.stat().st_size <= MAX_CONFIG_BYTES else None
    if text is None:
        raise WorkspaceError(f"{path} is not a text file of at most {MAX_CONFIG_BYTES >> 10} KiB. Fix it or delete it.")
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
    return _as_switch(os.environ.get(variable)) is True


def _switch(values: dict[str, Any], name: str, path: Path) -> bool | None:
    switch = _as_switch(values.get(name))
    if switch is None and values.get(name) is not None:
        raise WorkspaceError(f"{path}: `{name}` must be true or false.")
    return switch


def _as_switch(value: object) -> bool | None:
    word = str(value).strip().lower() if isinstance(value, str | int) else ""
    return True if word in ("1", "true", "yes", "on") else False if word in ("0", "false", "no", "off") else None
