"""Paths in the repository, as imports and manifests spell them."""

import posixpath


def folders_above(path: str) -> list[str]:
    """The nearest first, and last the root, which is ""."""
    folders = path.split("/")[:-1]
    return ["/".join(folders[:depth]) for depth in range(len(folders), -1, -1)]


def path_from(folder: str, relative: str) -> str | None:
    """None if it leads out of the repository."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return None if f"{path}/".startswith(("/", "../")) else path
