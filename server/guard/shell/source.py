"""Shell text to a syntax tree, working around what tree-sitter's bash grammar gets wrong.

The grammar fails on `cat <<EOF; x`, `<<EOF 2>&1 | x`, `> f <<< x` and `<>`, splits a word at a line continuation,
and can run the lines after a three-stage pipeline into one command. So heredocs and here-strings are rewritten as
plain redirects from descriptors that nobody uses, and a swallowed line break gets its semicolon.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from bicameral.server.guard.grammars import named_nodes_in, parse
from bicameral.server.guard.shell.risk import UnjudgeableError

HEREDOC, HERE_STRING = "901", "902"
MAX_CODE_CHARACTERS = 20_000
MAX_DEPTH = 24

_IN_CODE = (
    r"""\\.|\$'(?:[^'\\]|\\.)*'|'[^']*'|(?<![^\s;&|(])\#[^\n]*|<<<|<>"""
    r"""|<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)|\$?\(\(|\$\{[^{}"'`$]*\}|[()"\n]"""
)
_IN_QUOTES = r"""\\.|\$\(\(|\$\(|\""""
_ONE_LINE_NODES = ("command", "file_redirect", "redirected_statement", "declaration_command", "unset_command")


class Heredoc(NamedTuple):
    body: str
    expands: bool


class Stage(NamedTuple):
    node: Node | None
    redirects: list[Node]


class Pipeline(NamedTuple):
    stages: list[Stage]
    then: str  # the operator after it: &&, ||, & or ;


def parse_shell(text: str, heredocs: list[Heredoc]) -> Node:
    """Parse a script. Its heredocs are appended to the list, and the tree refers to them by position."""
    code = _lift_heredocs(text, heredocs)
    if len(code) > MAX_CODE_CHARACTERS:
        raise UnjudgeableError("is too long to judge")
    source = code.encode(errors="replace")
    for _ in range(MAX_DEPTH):
        root = parse("bash", source + b"\n")
        breaks = _swallowed_breaks(root, source) if b"\n" in source else []
        if not breaks:
            if root.has_error:
                break
            return root
        source = b";".join(source[start:end] for start, end in pairwise([0, *breaks, len(source)]))
    raise UnjudgeableError("could not be parsed")


def pipelines(nodes: list[Node]) -> list[Pipeline]:
    """Sibling statements as the shell groups them; the grammar nests lists, pipes and redirects differently."""
    found: list[Pipeline] = []
    stages: list[Stage] = []
    piped = False
    pending = nodes[::-1]
    while pending:
        node = pending.pop()
        if node.type in ("list", "pipeline", "redirected_statement"):
            if node.children[0].type == "file_redirect" and not piped and stages:
                found.append(Pipeline(stages, ";"))
                stages = []
            pending.extend(reversed(node.children))
        elif node.type in ("|", "|&"):
            piped = True
        elif node.type == "file_redirect":
            if piped or not stages:
                stages.append(Stage(None, []))
            stages[-1].redirects.append(node)
            piped = False
        elif node.type != "comment":
            if stages and not piped:
                found.append(Pipeline(stages, node.type if node.type in ("&&", "||", "&") else ";"))
                stages = []
            if node.is_named:
                stages.append(Stage(node, []))
            piped = False
    return [*found, Pipeline(stages, ";")] if stages else found


def _lift_heredocs(text: str, heredocs: list[Heredoc]) -> str:
    pieces: list[str] = []
    nesting: list[str] = []
    waiting: list[tuple[str, str]] = []
    position = 0
    in_code, in_quotes = re.compile(_IN_CODE, re.DOTALL), re.compile(_IN_QUOTES, re.DOTALL)
    while match := (in_quotes if nesting[-1:] == ['"'] else in_code).search(text, position):
        pieces.append(text[position : match.start()])
        token, position = match[0], match.end()
        if token == "\\\n" or token[0] == "#":
            token = ""
        elif token == "<<<":
            token = f" {HERE_STRING}< "
        elif token == "<>":
            token = ">"
        elif token.startswith("<<") and "((" not in nesting:
            token = f" {HEREDOC}< {len(heredocs) + len(waiting)} "
            waiting.append((match[1], match[2]))
        elif token == "\n":
            for dash, delimiter in waiting:
                position = _take_body(text, position, dash, delimiter, heredocs)
            waiting.clear()
        elif token == ")" or (token == '"' and nesting[-1:] == ['"']):
            del nesting[-1:]
        elif token in ("$((", "(("):
            nesting += ["((", "(("]
        elif token in ('"', "(", "$("):
            nesting.append(token)
        if len(nesting) > MAX_DEPTH:
            raise UnjudgeableError("is nested too deeply to judge")
        pieces.append(token)
    heredocs.extend(Heredoc("", expands=False) for _ in waiting)
    return "".join(pieces) + text[position:]


def _take_body(text: str, start: int, dash: str, delimiter: str, heredocs: list[Heredoc]) -> int:
    word = re.sub(r"""['"\\]""", "", delimiter)
    indent = r"\t*" if dash else ""
    end = re.compile(rf"^{indent}{re.escape(word)}(?:\r?\n|\Z|(?=\)))", re.MULTILINE).search(text, start)
    heredocs.append(Heredoc(text[start : end.start() if end else None], expands=word == delimiter))
    return end.end() if end else len(text)


def _swallowed_breaks(root: Node, source: bytes) -> list[int]:
    breaks: set[int] = set()
    for node in named_nodes_in(root):
        if node.type in _ONE_LINE_NODES:
            gaps = (source.find(b"\n", left.end_byte, right.start_byte + 1) for left, right in pairwise(node.children))
            breaks.update(gap for gap in gaps if gap > 0 and not source[:gap].rstrip().endswith(b";"))
    return sorted(breaks)
