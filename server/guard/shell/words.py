"""Shell words to their values: quotes, escapes, variables, braces, tildes and substitutions."""

import os
import re
from collections.abc import Callable

from tree_sitter import Node

from bicameral.server.guard.grammars import text_of
from bicameral.server.guard.shell.marks import SECRET, UNKNOWN, derived
from bicameral.server.guard.shell.risk import UnjudgeableError
from bicameral.server.guard.shell.secrets import is_secret_variable

MAX_VALUE_CHARACTERS = 1_000_000
MAX_BRACE_WORDS = 256

_SPLIT = "\0"
_NUMBERS = ("$", "?", "!", "#", "RANDOM", "UID", "PPID", "SECONDS", "LINENO")


class Words:
    def __init__(self, variables: dict[str, str], substitute: Callable[[Node], str]) -> None:
        self.variables = variables
        self._substitute = substitute
        # After `source .env`, any variable may come from it.
        self.has_sourced_secrets = False

    def expand(self, nodes: list[Node]) -> list[str]:
        """The arguments that these words become."""
        arguments: list[str] = []
        for previous, node in zip([None, *nodes], nodes, strict=False):
            value = self._value(node)
            # The grammar splits `@<(cat x)` in two.
            if node.type == "process_substitution" and arguments and previous and previous.end_byte == node.start_byte:
                value = arguments.pop() + value
            braces = node.type == "concatenation" and any(child.text == b"{" for child in node.children)
            choices = _expand_braces(value) if braces else [value]
            for choice in choices:
                arguments += [word for word in choice.split(_SPLIT) if word or node.type in ("string", "raw_string")]
        return arguments

    def join(self, node: Node | None) -> str:
        """The value of a word where the shell doesn't split it."""
        return self._value(node).replace(_SPLIT, " ") if node else ""

    def lookup(self, name: str) -> str:
        if name in self.variables:
            return self.variables[name]
        if name in _NUMBERS:
            return "1"
        return derived(SECRET) if self.has_sourced_secrets or is_secret_variable(name) else UNKNOWN

    def set_arguments(self, arguments: list[str]) -> None:
        self.variables.update({str(position): value for position, value in enumerate(arguments, 1)})
        self.variables["@"] = self.variables["*"] = _SPLIT.join(arguments)

    def _value(self, node: Node) -> str:
        kind, text = node.type, text_of(node)
        if kind == "word":
            return re.sub(r"\\(.)", r"\1", self._expand_tilde(text)) if "\\" in text else self._expand_tilde(text)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return unescape(text[2:-1])
        if kind == "string":
            return _bounded(self._quoted(node))
        if kind in ("concatenation", "command_name", "translated_string"):
            first, *others = node.children
            return _bounded(
                self._value(first) + "".join(text_of(n) if n.text == b"~" else self._value(n) for n in others)
            )
        if kind == "array":
            return _SPLIT.join(self.expand(node.named_children))
        if kind in ("simple_expansion", "expansion", "command_substitution"):
            return re.sub(r"\s+", _SPLIT, self._expansion(node))
        if kind == "process_substitution":
            return self._substitute(node)
        if kind == "variable_assignment":
            return text.partition("=")[0] + "=" + self.join(node.child_by_field_name("value"))
        if not node.named_children:
            return text
        inner = [self._value(child) for child in node.named_children]
        return "1" if kind in ("arithmetic_expansion", "brace_expression") else derived(*inner)

    def _quoted(self, node: Node) -> str:
        source, position, pieces = node.text or b"", 1, []
        for child in node.named_children:
            if child.type != "string_content":
                # The grammar counts the blanks before an expansion as part of it.
                blanks = len(child.text or b"") - len((child.text or b"").lstrip())
                pieces.append(_unquote(source[position : child.start_byte - node.start_byte + blanks]))
                pieces.append(self._value(child) if child.type == "arithmetic_expansion" else self._expansion(child))
                position = child.end_byte - node.start_byte
        return "".join(pieces) + _unquote(source[position:-1])

    def _expansion(self, node: Node) -> str:
        if node.type == "command_substitution":
            return self._substitute(node).strip("\n")
        if not node.named_children:
            return UNKNOWN
        first, *others = node.named_children
        name = text_of(first).partition("[")[0]
        value, operands = self.lookup(name), [self._value(other) for other in others]
        if first.type == "subscript":
            self._value(first)
            value = value.replace(" ", _SPLIT) if text_of(first).endswith("[@]") else derived(value)
        operators = [text_of(operator) for operator in node.children_by_field_name("operator")]
        if not operators or operators[0] in (":?", "?"):
            return value
        if operators[0] in (":-", "-", ":=", "="):
            return "".join(operands) if value in ("", UNKNOWN) else value
        if operators[0] in (":+", "+"):
            return "".join(operands)
        if text_of(node).lstrip().startswith("${#"):
            return "1"
        if operators[0] in ("%", "%%") and operands and operands[0].startswith("."):
            return os.path.splitext(value)[0]
        return ("./" if value[:1].isalnum() or value.startswith(("./", "*")) else "") + derived(value, *operands)

    def _expand_tilde(self, word: str) -> str:
        if not word.startswith("~"):
            return word
        user, slash, rest = word[1:].partition("/")
        return (f"/home/{user}" if user else self.lookup("HOME")) + slash + rest


def unescape(text: str) -> str:
    """Text with the backslash escapes of `$'...'` and printf."""

    def character(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu" and len(code) > 1:
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code[0] in "01234567" else {"n": "\n", "t": "\t"}.get(code, code)

    return re.sub(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|[0-7]{1,3}|.)", character, text).replace("\0", "\n")


def _unquote(source: bytes) -> str:
    text = source.decode(errors="replace")
    return re.sub(r'\\([$`"\\])', r"\1", text) if "\\" in text else text


def _bounded(value: str) -> str:
    if len(value) > MAX_VALUE_CHARACTERS:
        raise UnjudgeableError("expands to too much to judge")
    return value


def _expand_braces(word: str) -> list[str]:
    done, pending = [], [word]
    while pending:
        current = pending.pop()
        if match := re.search(r"\{([^{},]*,[^{}]*)\}", current):
            pending += [current[: match.start()] + item + current[match.end() :] for item in match[1].split(",")[::-1]]
        else:
            done.append(current)
        if len(done) + len(pending) > MAX_BRACE_WORDS:
            raise UnjudgeableError("expands to too much to judge")
    return done
