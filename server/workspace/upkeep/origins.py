"""Where this installation came from, as its direct_url.json says (PEP 610), and what is there now."""

import hashlib
import json
import os
import re
import tempfile
import tomllib
from importlib.metadata import Distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bicameral.ledger.events import Json
from bicameral.locator.git_process import GitFailed, find_git, run_git
from bicameral.server.workspace.errors import WorkspaceError

DISTRIBUTION = "bicameral-lsp"

_ARCHIVE = re.compile(r"bicameral[_-]lsp-([^-]+?)(?:-.+\.whl|\.tar\.gz)")


class Offer(NamedTuple):
    origin: str  # for people to read
    version: str | None  # None when only installing it would tell
    differs: bool  # from what is installed, whatever its version says
    requirement: list[str]  # the installer's arguments; always a location


def origin_record(installed: Distribution) -> Json | None:
    """None if the installer recorded no location, as when it was given a name."""
    try:
        record: Json = json.loads(installed.read_text("direct_url.json") or "")
        return record if isinstance(record["url"], str) else None
    except (ValueError, KeyError, TypeError):
        return None


def path_of(file_url: str) -> Path:
    return Path(url2pathname(urlsplit(file_url).path))


def find_offer(installed: Distribution) -> Offer | None:
    if (record := origin_record(installed)) is None:
        return None
    url = record["url"]
    if "vcs_info" in record:
        return _from_git(url, record) if record["vcs_info"].get("vcs") == "git" else None
    if not url.startswith("file:"):
        return Offer(url, None, True, [url])
    path = path_of(url)
    if "dir_info" in record:
        return _from_folder(path / record.get("subdirectory", ""), record, installed)
    return _from_archive(path, record)


def version_order(version: str) -> tuple[list[int], bool, list[int]]:
    """A release comes after its own pre-releases."""
    release, rest = re.findall(r"^v?([\d.]*)([^+]*)", version)[0]
    numbers = [int(each) for each in re.findall(r"\d+", release)]
    is_final = not rest or rest.startswith("post")
    return numbers + [0] * (4 - len(numbers)), is_final, [int(each) for each in re.findall(r"\d+", rest)]


def _from_git(url: str, record: Json) -> Offer:
    revision, folder = record["vcs_info"].get("requested_revision"), record.get("subdirectory")
    commit = record["vcs_info"].get("commit_id", "")
    location = f"git+{url}" + (f"@{revision}" if revision else "") + (f"#subdirectory={folder}" if folder else "")
    if revision and len(revision) > 6 and commit.startswith(revision):
        return Offer(location, None, False, [location])
    if find_git() is None:
        raise WorkspaceError(f"Bicameral was installed from {url}, and git isn't on PATH. Install git.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        _git(url, scratch, "init", "--bare")
        _git(url, scratch, "fetch", "--depth=1", "--", url, revision or "HEAD")
        newest = _git(url, scratch, "rev-parse", "FETCH_HEAD^{commit}").strip()
        project = _git(url, scratch, "show", f"{newest}:{f'{folder}/' if folder else ''}pyproject.toml")
    return Offer(location, _declared_version(project, location), newest != commit, [location])


def _from_folder(folder: Path, record: Json, installed: Distribution) -> Offer:
    if not (folder / "pyproject.toml").is_file():
        raise _gone(folder)
    version = _declared_version((folder / "pyproject.toml").read_text("utf-8", errors="replace"), str(folder))
    if record["dir_info"].get("editable"):
        return Offer(str(folder), version, False, ["--editable", str(folder)])
    copies = [
        (folder.joinpath(*file.parts[1:]), Path(file.locate()))
        for file in installed.files or ()
        if file.parts[0] == "bicameral" and file.suffix != ".pyc"
    ]
    differs = any(source.is_file() and source.read_bytes() != copy.read_bytes() for source, copy in copies)
    return Offer(str(folder), version, differs, [str(folder)])


def _from_archive(archive: Path, record: Json) -> Offer:
    """The newest release in the same folder."""
    siblings = archive.parent.glob(f"*{archive.suffix}")
    # In a shared folder, anyone could leave a file with a higher number.
    owners = {Path.home().stat().st_uid, *([archive.stat().st_uid] if archive.exists() else [])}
    releases = {
        found[1]: path
        for path in sorted(siblings)
        if (found := _ARCHIVE.fullmatch(path.name)) and path.stat().st_uid in owners
    }
    if not releases:
        raise _gone(archive)
    version = max(releases, key=version_order)
    digest = hashlib.sha256(releases[version].read_bytes()).hexdigest()
    differs = record.get("archive_info", {}).get("hashes", {}).get("sha256", digest) != digest
    return Offer(str(releases[version]), version, differs, [str(releases[version])])


def _declared_version(pyproject: str, origin: str) -> str:
    try:
        project = tomllib.loads(pyproject)["project"]
        if project["name"] == DISTRIBUTION:
            return str(project["version"])
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        pass
    raise WorkspaceError(f"{origin} no longer holds {DISTRIBUTION}, so nothing was installed. Install it by hand.")


def _git(url: str, folder: str, *arguments: str) -> str:
    # Inside a git hook these would point at the user's repository.
    inherited = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        return run_git(folder, "--git-dir=.", *arguments, environment=inherited).decode(errors="replace")
    except GitFailed as error:
        raise WorkspaceError(f"Can't read {url} ({str(error).splitlines()[0]}). Check your access to it.") from None


def _gone(path: Path) -> WorkspaceError:
    return WorkspaceError(f"Bicameral was installed from {path}, which is gone. Install it from where it is now.")
