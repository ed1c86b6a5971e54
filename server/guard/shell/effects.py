"""The reads, writes, deletes and connections of one tool call, each judged as it is recorded."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bicameral.locator.project import is_within
from bicameral.server.guard.git_bash import native_path
from bicameral.server.guard.hosts.folders import is_agent_note
from bicameral.server.guard.redaction import MARK, redacted_code
from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.marks import DOWNLOADED, KEYED, SECRET, UNKNOWN, derived, may_leak, shown
from bicameral.server.guard.shell.places import Places, has_wildcard, is_stream, resolve
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.guard.shell.secrets import is_key_file, is_secret_file
from bicameral.server.loopback import is_loopback

_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class Effects:
    def __init__(self, cwd: str, root: str) -> None:
        self.places = Places(root)
        self.cwd = os.path.realpath(os.path.join(root, cwd))
        self.commands: list[tuple[str, ...]] = []
        self._hazards: list[tuple[Risk, str]] = []
        # What this call has put in each file, so that data can be followed through it.
        self._contents: dict[str, str] = {}
        self._pipes: dict[str, str] = {}
        self._reached_from_project: set[str] = set()
        self._is_in_container = False
        # Where the shell still is, if a `cd` to a folder that isn't there has failed.
        self.fallback_cwd: str | None = None
        # Values that the command gives to secret variables. Once expanded, nothing else marks them for redaction.
        self.secret_values: set[str] = set()

    def total(self) -> Risk:
        writes = tuple(shown(path).replace("…", "*") for path in self._contents if os.path.isabs(path))
        return risk.combine(self._hazards)._replace(writes=writes, commands=tuple(dict.fromkeys(self.commands)))

    def flag(self, hazard: Risk, reason: str = "") -> None:
        for value in self.secret_values:
            reason = reason.replace(value, MARK)
        self._hazards.append((hazard, redacted_code(shown(reason), 200) if reason else ""))

    @contextmanager
    def in_container(self) -> Iterator[None]:
        """A container's files, packages and processes are its own. Its data, and the network, are not."""
        start, contents = len(self._hazards), dict(self._contents)
        was_inside, self._is_in_container = self._is_in_container, True
        yield
        own = (risk.OUTSIDE, risk.INSTALL)
        self._hazards[start:] = [hazard for hazard in self._hazards[start:] if hazard[0] not in own]
        self._contents, self._is_in_container = contents, was_inside

    def enter(self, folder: str) -> None:
        climbs = not os.path.isabs(folder) and self._is_beside_project()
        self.cwd = resolve(folder, self.cwd) or UNKNOWN
        if climbs:
            self._reached_from_project.add(self.cwd)

    def is_in_missing_folder(self) -> bool:
        return not os.path.isdir(self.cwd) and not any(is_within(path, self.cwd) for path in self._contents)

    def written(self, path: str) -> str | None:
        """What this call wrote to the file earlier, if anything."""
        return self._pipes.get(path, self._contents.get(resolve(path, self.cwd) or path))

    def open_pipe(self, content: str) -> str:
        """A path to read this content from, as a process substitution gives."""
        path = f"/dev/fd/{63 + len(self._pipes)}"
        self._pipes[path] = content
        return path

    def secrets_seen(self) -> str:
        """Unknown text, marked as secret if this call has read any."""
        return derived(SECRET if any(hazard.secret_access for hazard, _ in self._hazards) else "")

    def read(self, path: str) -> str:
        if is_stream(path):
            return self._pipes.get(path, "")
        if path.startswith(_SOCKETS):
            return self.connect(path.split("/")[3], "")
        resolved = resolve(path, self.cwd) or "/" + path
        if any(map(is_secret_file, self._spellings(path))):
            self.flag(risk.SECRET_READ, f"reads {path}, which may hold secrets")
            return derived(SECRET)
        if resolved in self._contents:
            return self._contents[resolved]
        related = (
            text for file, text in self._contents.items() if is_within(file, resolved) or is_within(resolved, file)
        )
        return derived(path, *related)

    def load(self, path: str) -> str:
        """Hand a file to a program that works with it, and isn't expected to show it."""
        is_secret = any(map(is_secret_file, self._spellings(path))) or may_leak(self.written(path) or "")
        return derived(KEYED if is_secret else "")

    def load_key(self, path: str) -> str:
        """Whatever the option is called, `.env` is no key, and one in `~/.ssh` is the user's, not the project's."""
        is_other_secret = any(is_secret_file(each) and not is_key_file(each) for each in self._spellings(path))
        return self.read(path) if is_other_secret else self.load(path)

    def read_tree(self, path: str) -> str:
        """Read a folder with all that is in it."""
        if resolve(path, self.cwd) in (os.path.realpath(self.places.home), "/", "/etc"):
            self.flag(risk.SECRET_READ, f"reads all of {path}, which holds secrets")
            return derived(SECRET)
        return self.read(path)

    def write(self, path: str, content: str = UNKNOWN) -> None:
        if path.startswith(_SOCKETS):
            self.connect(path.split("/")[3], content)
        else:
            self._change(path, "writes", content)

    def write_each(self, paths: Iterable[str], content: str = UNKNOWN) -> None:
        for path in paths:
            self.write(path, content)

    def delete(self, path: str) -> None:
        if has_wildcard(os.path.basename(path)):
            self.delete_tree(path)
        elif (resolved := self._change(path, "deletes", "")) and is_secret_file(resolved):
            self._flag_loss(resolved, f"deletes {path}, which git is unlikely to hold")

    def delete_tree(self, path: str) -> None:
        created = resolve(path, self.cwd) in self._contents and not os.path.lexists(os.path.join(self.cwd, path))
        if (resolved := self._change(path, "deletes", "")) and not (created and self._holds_only_new(resolved)):
            self._flag_loss(resolved, f"deletes everything in or matching {path}")
        elif self._is_in_container and not self.places.is_disposable(resolve(path, self.cwd) or path):
            # It may be a volume, or the project's own mounted folder.
            self.flag(risk.DESTRUCTIVE, f"deletes everything in or matching {path}, in a container")
        astray = resolve(path, self.fallback_cwd) if self.fallback_cwd else None
        is_elsewhere = astray and astray != resolved and not self.places.is_temporary(astray)
        if astray and is_elsewhere and (has_wildcard(path) or os.path.lexists(astray)):
            self._flag_loss(astray, f"deletes {path} in {self.fallback_cwd} if the `cd` before it fails")

    def connect(self, address: str, sent: str) -> str:
        """Send data to a URL or host, and return the reply."""
        host = host_of(address)
        if is_loopback(host):
            self.flag(risk.UNDOABLE)
            return UNKNOWN
        if may_leak(address + sent):
            self.flag(risk.LEAK, f"sends a secret to {host or 'the network'}")
        else:
            self.flag(risk.NETWORK, f"connects to {host or 'the network'}")
        return derived(DOWNLOADED)

    def _spellings(self, path: str) -> tuple[str, str]:
        """With links followed, and without."""
        return resolve(path, self.cwd) or "/" + path, os.path.normpath(os.path.join("/", self.cwd, path))

    def _change(self, path: str, verb: str, content: str) -> str | None:
        """Record a change. Returns the path if it is an ordinary one in the project."""
        if is_stream(path) or not path:
            return None
        resolved = resolve(path, self.cwd)
        if resolved is None:
            self._contents[path] = content
            self.flag(risk.OPAQUE, f"{verb} a path that is only known when the command runs")
            return None
        earlier = self._contents.get(resolved)
        self._contents[resolved] = f"{earlier}\n{content}"[-200_000:] if earlier else content
        self.flag(risk.UNDOABLE)
        if self.places.is_guarded(resolved) or self.places.is_guarded(os.path.normpath(os.path.join(self.cwd, path))):
            self.flag(risk.TAMPERING, f"{verb} {path}, part of the ledger, the hooks or the guard's settings")
        elif self.places.in_project(resolved):
            return resolved
        elif not self._is_scratch(path, resolved, verb):
            self.flag(risk.OUTSIDE, f"{verb} {path}, outside the project")
        return None

    def _is_scratch(self, path: str, resolved: str, verb: str) -> bool:
        # `../other` means a neighbour of the project, even when both lie in a temporary folder.
        if not os.path.isabs(native_path(path)) and self._is_beside_project():
            return False
        if verb == "writes" and (self.places.is_temporary_folder(resolved) or is_agent_note(resolved)):
            return True
        return self.places.is_temporary(resolved)

    def _is_beside_project(self) -> bool:
        return self.places.in_project(self.cwd) or self.cwd in self._reached_from_project

    def _holds_only_new(self, folder: str) -> bool:
        """Whether a folder that this call made has had nothing moved into it."""
        return not has_wildcard(folder) and not any(command[0] == "mv" for command in self.commands)

    def _flag_loss(self, resolved: str, reason: str) -> None:
        if not self.places.is_build_output(resolved):
            self.flag(risk.DESTRUCTIVE, reason)


def host_of(address: str) -> str:
    """The host in a URL, `user@host:path` or `host:port`."""
    authority = re.split(r"[/?#\\]", re.sub(r"^[\w+.-]+://", "", address), maxsplit=1)[0].rpartition("@")[2]
    if authority.startswith("[") or authority == "::1":
        return authority[: authority.find("]") + 1] or authority
    return "localhost" if authority[:1] == ":" else authority.partition(":")[0]
