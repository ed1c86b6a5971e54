"""What set-up found and left in each file, so that `uninstall` can put back the very same bytes."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from bicameral.ledger.files import write_whole
from bicameral.server.workspace.api.status import Workspace


class Receipt:
    """It only makes undoing exact: without it, as in a teammate's clone, our parts are still found and removed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._path = Path(workspace.local_files.setup_receipt)
        self._files: dict[str, tuple[str | None, str]] = {}
        self._folders: set[str] = set()
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            stored = json.loads(self._path.read_bytes())
            self._files = {name: (before, after) for name, (before, after) in stored["files"].items()}
            self._folders = set(stored["folders"])

    def knows(self, path: Path) -> bool:
        return self._name(path) in self._files

    def original(self, path: Path) -> bytes | None:
        before = self._files.get(self._name(path), (None, ""))[0]
        return None if before is None else before.encode("latin-1")

    def is_untouched(self, path: Path, content: bytes | None) -> bool:
        """Whether it is just as set-up left it."""
        return self.knows(path) and self._files[self._name(path)][1] == _digest(content)

    def had_folder(self, folder: Path) -> bool:
        return self._name(folder) in self._folders

    def note(self, path: Path, original: bytes | None, written: bytes | None) -> None:
        """Call it before the file is written."""
        self._files[self._name(path)] = (None if original is None else original.decode("latin-1"), _digest(written))
        self._folders |= {self._name(each) for each in path.parents[:4] if each.is_dir() and not any(each.iterdir())}

    def save(self) -> None:
        self._workspace.local_files.create_folders()
        # The user's settings may hold keys.
        self._path.touch(0o600)
        write_whole(self._path, json.dumps({"files": self._files, "folders": sorted(self._folders)}).encode())

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
        with suppress(OSError):
            if [each.name for each in self._path.parent.iterdir()] == [".gitignore"]:
                (self._path.parent / ".gitignore").unlink()
            self._path.parent.rmdir()

    def _name(self, path: Path) -> str:
        root = self._workspace.root
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()
