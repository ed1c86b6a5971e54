"""A git URL from which another machine can install the very code that runs here."""

import re
from importlib.metadata import distribution
from pathlib import Path
from urllib.parse import urlsplit

from bicameral.locator.checkout import find_checkout
from bicameral.locator.git import Git
from bicameral.server.workspace.upkeep.origins import DISTRIBUTION, origin_record, path_of


def install_source() -> str:
    """`URL@COMMIT`. Empty if it came from an archive, or from a folder whose commit no remote is known to have."""
    if (record := origin_record(distribution(DISTRIBUTION))) is None:
        return ""
    url, folder, commit = record["url"], record.get("subdirectory"), record.get("vcs_info", {}).get("commit_id")
    if "dir_info" in record:
        url, commit = _remote_of(path_of(url))
    parts = urlsplit(url)
    if not commit or parts.scheme not in ("https", "ssh"):
        return ""
    host = parts.netloc.rpartition("@")[2]
    # A job has no key for ssh, and forges serve the same path over https.
    host = host.partition(":")[0] if parts.scheme == "ssh" else host
    return f"https://{host}{parts.path}@{commit}" + (f"#subdirectory={folder}" if folder else "")


def _remote_of(folder: Path) -> tuple[str, str]:
    checkout = find_checkout(folder) if folder.is_dir() else None
    if checkout is None or checkout.root != folder.resolve():
        return "", ""
    git = Git(checkout)
    commit = git.resolve("HEAD") or ""
    is_pushed = commit and git.ask("for-each-ref", "--count=1", "--contains", commit, "refs/remotes/origin")
    url = re.sub(r"^(\w+@[^:/]+):(?!/)", r"ssh://\1/", git.setting("remote.origin.url"))
    return url, commit if is_pushed else ""
