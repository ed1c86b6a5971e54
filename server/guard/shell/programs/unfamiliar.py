"""Any other program: judged by the files, outputs and addresses that its arguments name."""

import re
from itertools import pairwise

from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.marks import derived, is_known

_OUTPUT_OPTIONS = ("-o", "--output", "--out", "--outfile", "--outDir", "--out-dir", "--output-dir", "--target-dir")
# What follows these is a pattern, a message, or a file that the program loads without showing it.
_NOT_SHOWN = ("-k", "-t", "-m", "-g", "--grep", "--exclude", "--ignore", "--env-file", "--filter", "--ssl-keyfile")
_EDITORS = ("vi", "vim", "nvim", "nano", "ed", "ex", "emacs", "patch", "sd", "dos2unix", "rename", "ssh-keygen")


def judge(call: Call) -> str:
    effects = call.effects
    effects.flag(risk.UNFAMILIAR)
    if re.fullmatch(r"(?:deploy|publish|release)(?:[-_](?:prod\w*|staging))?\.\w+", call.name):
        call.flag(risk.EXTERNAL, "runs a script that may publish or deploy")
    words = [part for word in call.arguments for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    named, outputs, addresses = [], [], []
    for option, word in pairwise(["", *words]):
        if word.startswith(("http://", "https://", "ftp://", "ws://", "wss://", "s3://")):
            addresses.append(word)
        elif option in _OUTPUT_OPTIONS and is_known(word[:1]):
            outputs.append(word)
        elif option not in _NOT_SHOWN and word[:1] != "-" and " " not in word and ("." in word or "/" in word):
            named.append(word)
    content = derived(call.stdin, *map(effects.read, named))
    rewrites = call.name in _EDITORS or call.has("--write --fix --in-place")
    effects.write_each(outputs + (named if rewrites else []), content)
    replies = [effects.connect(address, derived(content, *call.arguments)) for address in addresses]
    return derived(content, *replies)
