"""Code given to Python, Node, Ruby, Perl or PHP on the command line or in a heredoc.

One coarse reading serves them all: string literals are set aside, so that they stay data, and the rest is searched
for the calls that connect, delete, write and run commands.
"""

import re

from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.marks import DOWNLOADED, ENVIRONMENT, UNKNOWN, derived

MAX_CODE_CHARACTERS = 100_000

_LITERAL = (
    r'''(?:\b[rbfu]{1,2})?(?:"""(.*?)"""|\'\'\'(.*?)\'\'\'|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|`([^`]*)`)'''
    r"|(?:^|(?<=\s))(?:\#|//) [^\n]*"
)
_CONNECTS = (
    r"\b(?:requests|httpx|axios|https?|urllib3)\.(?:get|post|put|patch|delete|head|request|Session|Client)\b"
    r"|§\d+\)\.(?:request|connect)\(|\b(?:urlopen|urlretrieve|fetch|create_connection|HTTPS?Connection|ClientSession"
    r"|SMTP|FTP|WebSocket|fsockopen|curl_exec)\(|\.connect\(\(|\bnet\.connect|Net::HTTP|LWP::|HTTP::Tiny|IO::Socket"
    r"|TCPSocket|\bboto3\."
)
_ARGUMENT = r"\s*\(?\s*((?:[\w.]+\()*[§\w$]+)"
_DELETES_TREE = r"\b(?:rmtree|rmSync|rmdirSync|rm_rf|rm_r|remove_tree|fs\.rm|removeSync)\b" + _ARGUMENT
_DELETES = r"\b(?:os\.remove|unlink|unlinkSync|File\.delete)\b" + _ARGUMENT
_WRITES = r"\b(?:(?:write|append)File(?:Sync)?|file_put_contents|File\.write)\b" + _ARGUMENT
_OPENS = r"\bopen\(((?:[\w.]+\()*[§\w]+)\)*\s*,\s*(?:mode=)?§(\d+)"
_PATH_METHODS = r"(?<![§\w])([§\w]+)\)*(?:\.expanduser\(\))?\.(?:write_text|write_bytes|unlink|touch)\("
_COPIES = r"\b(?:shutil\.(?:copy\w*|move)|os\.(?:rename|replace)|copyFileSync|renameSync)\([^,]*," + _ARGUMENT
_RUNS = (
    r"(?:\bos\.(?:system|popen)|\bsubprocess\.(?:run|call|check_\w+|Popen|getoutput)|\b(?:exec|spawn|execFile)Sync"
    r"|(?<![.\w])system|\bshell_exec|(?:§\d+\)|child_process)\.(?:exec|spawn))\s*(?:\(|(?=§))\s*(\[[^\]]*\]|[^)\n;]*)"
)
_READS = r"open|read|load|Path|file_get"
_ENVIRONMENT = (
    r"(?:\bos\.environ\b(?:\.get)?|\bgetenv|\bprocess\.env\b|\bENV\b)(?:[(\[{]§(\d+)|\.([A-Z_]\w*)|[\[{](\w+))?"
)


def judge_code(call: Call, source: str) -> str:
    if len(source) > MAX_CODE_CHARACTERS:
        raise risk.UnjudgeableError("holds a program too long to judge")
    code = _Code(source, call.effects.places.home)
    effects = call.effects
    effects.flag(risk.UNFAMILIAR)
    data = derived(source, call.stdin, _environment_read(call, code), *map(effects.read, code.paths_read()))
    for argument in code.find(_DELETES_TREE):
        effects.delete_tree(code.value(argument))
    opened = [path for path, mode in re.findall(_OPENS, code.text) if set(code.literals[int(mode)]) & set("wax+")]
    changed = opened + [found for form in (_DELETES, _WRITES, _PATH_METHODS, _COPIES) for found in code.find(form)]
    targets = [code.value(argument) for argument in dict.fromkeys(changed)]
    if UNKNOWN in targets:
        # Editing scripts compute most of their paths; then any guarded path that they mention may be the one.
        targets += [text for text in code.paths() if effects.places.is_guarded(f"{effects.places.root}/{text}")]
    effects.write_each([target for target in targets if target != UNKNOWN], data)
    for arguments in code.find(_RUNS):
        words = [
            code.value(word.strip())
            for word in arguments.replace("[", "").replace("]", "").split(",")
            if "=" not in word
        ]
        with call.walker.subshell():
            if len(words) == 1:
                data = derived(data, call.walker.run_script(words[0]))
            else:
                data = derived(data, call.walker.run_command(words))
    if re.search(_CONNECTS, code.text) or any(re.search(r"\bhttps?\b", text) for text in code.modules_called()):
        addresses = [text for text in code.literals if re.match(r"\w+://|localhost\b|\d+(?:\.\d+){3}", text)]
        data = derived(data, *(effects.connect(address, data) for address in addresses or [""]))
    if re.search(r"(?<![.\w])(?:exec|eval)\(", code.text) and (
        DOWNLOADED in data or re.search("decode|atob", code.text)
    ):
        call.flag(risk.OPAQUE, "runs code that is only known when the command runs")
    return data


class _Code:
    """Source with each string literal replaced by § and its position in `literals`."""

    def __init__(self, source: str, home: str) -> None:
        self.literals: list[str] = []
        self._home = home
        self.text = re.sub(_LITERAL, self._set_aside, source.replace("§", ""), flags=re.DOTALL | re.MULTILINE)

    def find(self, pattern: str) -> list[str]:
        return re.findall(pattern, self.text)

    def value(self, expression: str) -> str:
        """The string that a literal, or a name assigned one, stands for."""
        if expression == "sys.executable":
            return "python"
        if re.search(r"home(?:dir)?\($|\.home$|homedir$", expression):
            return self._home
        term = expression.rpartition("(")[2]
        assigned = re.findall(rf"(?<![\w.]){re.escape(term)}\s*=\s*(?:[\w.]+\()*(§\d+)\)*\s*(?:[;\n]|$)", self.text)
        term = assigned[-1] if assigned else term
        return self._expand(self.literals[int(term[1:])]) if re.fullmatch(r"§\d+", term) else UNKNOWN

    def paths(self) -> list[str]:
        """The literals that could be paths. A key, as in `settings["api.key"]`, is not one."""
        keys = {int(index) for index in self.find(r"(?:[\w\])]\[|\.get\()§(\d+)")}
        texts = dict.fromkeys(text for index, text in enumerate(self.literals) if index not in keys)
        return [self._expand(text) for text in texts if re.fullmatch(r"[^\s:]{2,200}", text)]

    def paths_read(self) -> list[str]:
        return self.paths() if re.search(_READS, self.text) else []

    def modules_called(self) -> list[str]:
        return [self.literals[int(index)] for index in self.find(r"require\(§(\d+)\)\.get\(")]

    def _expand(self, text: str) -> str:
        return self._home + text[1:] if text == "~" or text.startswith("~/") else text

    def _set_aside(self, match: re.Match[str]) -> str:
        if match.lastindex is None:
            return ""
        self.literals.append(match[match.lastindex])
        return f"§{len(self.literals) - 1}"


def _environment_read(call: Call, code: _Code) -> str:
    values = []
    for match in re.finditer(_ENVIRONMENT, code.text):
        name = code.literals[int(match[1])] if match[1] else match[2] or match[3]
        passes_on = re.match(r"\.(?:setdefault|update|copy|pop)|\]?\s*=[^=]", code.text[match.end() : match.end() + 12])
        if not passes_on:
            values.append(call.walker.words.lookup(name) if name else ENVIRONMENT)
    return "".join(values)
