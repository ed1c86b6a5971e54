"""Commands that change the shell's own state, or print something that later steps build on."""

import os
import re

from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.marks import ENVIRONMENT, UNKNOWN, derived, is_known
from bicameral.server.guard.shell.places import resolve
from bicameral.server.guard.shell.words import unescape


def enter(call: Call, folder: str) -> None:
    variables = call.walker.words.variables
    variables["OLDPWD"] = call.effects.cwd
    call.effects.enter(folder)
    variables["PWD"] = call.effects.cwd


def _cd(call: Call) -> str:
    folder = "-" if call.name == "popd" else next(iter(call.operands()), call.walker.words.lookup("HOME"))
    enter(call, call.walker.words.lookup("OLDPWD") if folder == "-" else folder)
    return ""


def _echo(call: Call) -> str:
    if call.arguments[:1] in (["-n"], ["-e"], ["-ne"], ["-en"]):
        return unescape(" ".join(call.arguments[1:]))
    return " ".join(call.arguments)


def _printf(call: Call) -> str:
    if call.arguments[:1] == ["-v"] and len(call.arguments) > 1:
        call.walker.words.variables[call.arguments[1]] = derived(*call.arguments)
        return ""
    template, *values = call.arguments or [""]
    filled = re.sub(r"%[-\d.]*[a-z]", lambda _: values.pop(0) if values else "", unescape(template))
    return "\n".join([filled, *values])


def _read(call: Call) -> str:
    lines = call.stdin.strip().splitlines()
    for name in call.operands("-p -d -n -t -u") or ["REPLY"]:
        call.walker.words.variables[name] = lines[0] if len(lines) == 1 else derived(call.stdin)
    return ""


def _environment(call: Call) -> str:
    if call.name == "set" and call.arguments:
        if call.arguments[0] == "--":
            call.walker.words.set_arguments(call.arguments[1:])
        return ""
    names = call.operands() if call.name == "printenv" else []
    return "\n".join(map(call.walker.words.lookup, names)) or derived(ENVIRONMENT)


def _mktemp(call: Call) -> str:
    templates = call.operands("-p --suffix")
    folder = next(iter(call.values("-p --tmpdir")), "") or "/tmp"
    return templates[0] if templates and not call.has("-t -p --tmpdir") else f"{folder}/tmp.XXXXXX"


def _path_part(call: Call) -> str:
    path = next(iter(call.operands()), UNKNOWN)
    if call.name == "basename":
        name = os.path.basename(path)
        return name if is_known(name[:1]) else "./" + name
    if call.name == "dirname":
        return (os.path.dirname(path) or ".") if path != UNKNOWN else UNKNOWN
    return resolve(path, call.effects.cwd) or derived(path)


def _deferred(call: Call) -> str:
    """A trap or an alias holds code that runs later."""
    operands = call.operands()
    scripts = operands[:1] if call.name == "trap" else [word.partition("=")[2] for word in operands]
    for script in scripts:
        with call.walker.subshell():
            call.walker.run_script(script)
    return ""


RULES = {
    "cd pushd popd": _cd,
    "echo": _echo,
    "printf": _printf,
    "read mapfile readarray": _read,
    "env printenv set": _environment,
    "mktemp": _mktemp,
    "basename dirname realpath readlink": _path_part,
    "trap alias": _deferred,
    "pwd": lambda call: call.effects.cwd,
    "which command": lambda call: "\n".join(f"/usr/bin/{name}" for name in call.operands()),
    "date nproc whoami id uname seq hostname uuidgen expr": lambda call: "1" + derived(*call.arguments),
    "true false : test [ } sleep wait exit return break continue shift shopt ulimit umask type hash jobs": lambda _: "",
    "stat file du df tree wc ps pgrep lsof ss netstat free uptime lscpu man whereis sha256sum md5sum": lambda _: (
        UNKNOWN
    ),
}
