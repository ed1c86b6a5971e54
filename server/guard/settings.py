"""The `guard:` settings: the defaults, then the user's, then the repository's, which may only tighten."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from bicameral.server.guard.project import Project, read_text, stamp, user_settings_file
from bicameral.server.guard.store import Store

MAX_SETTINGS_CHARACTERS = 256 * 1024

_DEFAULTS_FILE = os.path.join(os.path.dirname(__file__), "defaults.yaml")
_CHOICES = {"mode": ("enforce", "observe"), "headless_confirm_as": ("block", "allow")}
_RANGES = {"deadline_ms": (1, 1_000_000), "daily_budget_usd": (0, 1_000_000), "reversibility": (0, 3)}


class Settings(NamedTuple):
    # Shaped like defaults.yaml.
    guard: dict[str, Any]
    guided: bool
    # What was ignored, and why.
    problems: list[str]

    def enabled(self, part: str) -> bool:
        return bool(self.guard[part]["enabled"])


def load_settings(project: Project, store: Store) -> Settings:
    files = (_DEFAULTS_FILE, user_settings_file(), project.settings_file)
    settings = Settings(*store.cached("settings " + " ".join(map(stamp, files)), lambda: _read(project)))
    return settings._replace(guided=settings.guided or os.environ.get("BICAMERAL_GUIDED_MODE") == "1")


def _read(project: Project) -> Settings:
    problems: list[str] = []
    guard = _document(read_text(_DEFAULTS_FILE))
    guided = False
    layers = (
        (user_settings_file(), read_text, lambda key, old, new: True),
        (project.settings_file, project.read, _tightens),
    )
    for path, read, may_change in layers:
        if not os.path.lexists(path):
            continue
        try:
            document = _document(read(path))
        except ValueError as error:
            problems.append(f"{path} is ignored: {error}")
            continue
        guided = path == project.settings_file and _as_meant(document.get("guided")) == 1
        problems += [f"{path}: {each}" for each in _merge(guard, document.get("guard"), "guard", may_change)]
    return Settings(guard, guided, problems)


def _document(text: str | None) -> dict[str, Any]:
    import yaml

    if text is None or len(text) > MAX_SETTINGS_CHARACTERS:
        raise ValueError("it must be a text file of at most 256 KB, and no link out of the repository")
    try:
        document = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError("it isn't valid YAML" + (f"; mend line {mark.line + 1}" if mark else "")) from error
    if not isinstance(document, dict | None):
        raise ValueError("it must hold `key: value` lines")
    return document or {}


def _merge(target: dict[str, Any], changes: Any, name: str, may_change: Callable[[str, Any, Any], bool]) -> list[str]:
    if not isinstance(changes, dict | None):
        return [f"{name} is ignored: it must hold keys ({', '.join(target)})"]
    problems = []
    for key, written in (changes or {}).items():
        value = _as_meant(written)
        if key not in target:
            problems.append(f"{name}.{key} is ignored: the keys here are {', '.join(target)}")
        elif isinstance(target[key], dict):
            problems += _merge(target[key], value, f"{name}.{key}", may_change)
        elif value is None:
            continue
        elif expected := _unmet_expectation(key, value):
            problems.append(f"{name}.{key} is ignored: it must be {expected}")
        elif value == target[key] or may_change(key, target[key], value):
            target[key] = value
        else:
            problems.append(f"{name}.{key} is ignored: a repository may only tighten; set it in your own settings")
    return problems


def _as_meant(value: Any) -> Any:
    """Quotes and capitals change nothing."""
    if not isinstance(value, str):
        return value
    word = value.strip().lower()
    if word.replace(".", "", 1).isdecimal():
        return float(word)
    return {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}.get(word, word)


def _unmet_expectation(key: str, value: Any) -> str | None:
    if key in _CHOICES:
        return None if value in _CHOICES[key] else " or ".join(_CHOICES[key])
    if key == "enabled":
        return None if isinstance(value, bool) else "true or false"
    if key == "headless":
        return None if isinstance(value, bool) or value == "auto" else "true, false or auto"
    if key == "allowed_commands":
        fits = isinstance(value, list) and all(isinstance(each, str) and each.strip() for each in value)
        return None if fits else "a list of commands"
    low, high = _RANGES.get(key, (0, 1))
    return None if type(value) in (int, float) and low <= value <= high else f"a number from {low} to {high}"


def _tightens(key: str, old: Any, new: Any) -> bool:
    if key in _CHOICES:
        return bool(new == _CHOICES[key][0])
    if key == "allowed_commands":
        return set(new) <= set(old)
    if key in ("enabled", "confidence_under"):
        return bool(new > old)
    return key not in ("headless", "deadline_ms") and bool(new < old)
