"""Programs that act on the machine: processes, services, disks, containers and key stores."""

import os

from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.call import Call, after_options
from bicameral.server.guard.shell.marks import SECRET, UNKNOWN, derived
from bicameral.server.guard.shell.programs.network import DATABASES
from bicameral.server.guard.shell.tables import listed

_LOOKING = frozenset(listed("status show list list-units list-timers is-active is-enabled cat read print"))
_CONTAINER_VALUED = """-f --file -p --project-name --profile -H --context --env-file -v --volume --mount -e --env -w
    --workdir -u --user --name --network --platform --entrypoint"""


def _administer(call: Call) -> str:
    if not (_LOOKING.intersection(call.operands()[:2]) or call.arguments in (["-l"], ["-L"])):
        call.flag(risk.OUTSIDE, "changes the machine, beyond the project", words=2)
    return UNKNOWN


def _kill(call: Call) -> str:
    if call.name != "kill":
        call.flag(risk.OUTSIDE, "ends every process that matches a name", words=2)
    elif call.arguments[-1:] == ["-1"]:
        call.flag(risk.OUTSIDE, "ends all of the user's processes")
    call.effects.flag(risk.UNDOABLE)
    return ""


def _key_store(call: Call) -> str:
    if call.name == "gpg" and not call.has("--export-secret-keys --export-secret-subkeys -d --decrypt"):
        return call.read(call.operands())
    call.flag(risk.SECRET_READ, "reads from a store of secrets")
    return derived(SECRET)


def _container(call: Call) -> str:
    words = after_options(call.arguments, _CONTAINER_VALUED)
    if words[:1] and words[0] in ("compose", "container", "image", "volume", "system", "network", "builder", "buildx"):
        words = after_options(words[1:], _CONTAINER_VALUED)
    verb = next(iter(words), "")
    call.effects.flag(risk.UNFAMILIAR)
    if verb in ("push", "pull", "login") or call.has("--push"):
        call.flag(risk.EXTERNAL, "talks to an image registry", words=2)
    elif verb in ("rm", "rmi", "prune") or (verb == "down" and call.has("-v --volumes")):
        call.flag(risk.DESTRUCTIVE, "deletes containers, images or volumes", words=3)
    elif (
        verb == "exec"
        and (inside := after_options(words[1:], _CONTAINER_VALUED)[1:])
        and inside[0] in DATABASES.split()
    ):
        # A container's files are its own, but its database is the project's.
        return call.walker.run_command(inside, call.stdin)
    elif verb in ("run", "create"):
        options, _ = Call(words, "", call.walker).split_at_operands(_CONTAINER_VALUED)
        if options.has("--privileged"):
            call.flag(risk.OUTSIDE, "gives a container control of the machine", words=2)
        for mount in options.values("-v --volume", _CONTAINER_VALUED):
            source = mount.partition(":")[0]
            call.effects.read_tree(source)
            if source.startswith(("/", ".")) and not mount.endswith(":ro"):
                call.effects.write(f"{source}/{UNKNOWN}")
    return call.read([])


def _bicameral(call: Call) -> str:
    name, *rest = call.operands("--repo") or [""]
    call.effects.flag(risk.UNFAMILIAR)
    if call.has("--dry-run -h --help"):
        return UNKNOWN
    if name in ("setup", "uninstall") or (name == "reset" and call.has("-y --yes --confirm")):
        call.flag(risk.TAMPERING, "changes the ledger's or the guard's setup", words=2)
        # As a write, it also falls under the ledger's rules, which no allowed command lifts.
        call.effects.write(os.path.join(call.effects.places.root, ".bicameral"))
    elif name == "purge":
        call.flag(risk.DESTRUCTIVE, "erases a decision for good", words=3)
    elif name == "update" and rest != ["check"] and not call.has("--check"):
        call.flag(risk.INSTALL, "installs packages", words=2)
    elif name == "export" and rest:
        call.effects.write(rest[0])
    return call.read(call.operands())


RULES = {
    """systemctl service launchctl crontab at shutdown reboot halt poweroff mount umount mkfs fdisk parted wipefs
    diskutil swapoff iptables nft ufw useradd userdel usermod passwd chsh visudo su chroot nsenter modprobe defaults
    dropdb dpkg rpm""": _administer,
    "kill pkill killall": _kill,
    "security secret-tool pass op keyring gpg": _key_store,
    "docker podman nerdctl docker-compose": _container,
    "bicameral bicameral-mcp": _bicameral,
}
