"""Splits SQL of any common dialect into statements of tokens."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"""(?P<comment>--[^\n]*|/\*(?![!+]).*?(?:\*/|\Z))
    |(?P<batch>(?<![^\n])(?i:go|delimiter[ ][^\n]+|/)[ \t]*(?![^\n]))
    |(?P<dollars>\$(?:[A-Za-z_]\w*)?\$)
    |/\*.*?\*/
    |\w*'(?:[^'\\]|''|\\'(?![\s,;)]|\Z)|\\\\?)*+'|"[^"]*"|`[^`]*`|\[[A-Za-z_][^\]\n,']*\]
    |[@:]?[\w\x80-\xff]+(?:(?<=\d)\.\d+)?|::|:=|\|\||[<>=!~@\#&|?-][<>=~@&|]{1,2}|\S""",
    re.VERBOSE | re.DOTALL,
)
_SQL_LANGUAGE = re.compile(rb"(?i)\blanguage\s+'?(?:plpgsql|sql)\b")
_ROUTINES = frozenset({"function", "procedure", "proc", "trigger", "package"})
_OWN_ENDS = frozenset({"if", "loop", "while", "repeat", "for"})  # `END IF` closes no BEGIN or CASE


class Token(NamedTuple):
    text: str
    start: int
    end: int
    role: str = ""  # "batch" for a line that ends one, "body" inside a routine's dollar quotes

    @property
    def word(self) -> str:
        return self.text.lower()


def statements_in(data: bytes) -> Iterator[list[Token]]:
    tokens = list(_tokens(data))
    has_batches = any(token.role == "batch" for token in tokens)
    statement: list[Token] = []
    depth, is_routine = 0, False
    for token, following in zip(tokens, [*tokens[1:], Token("", 0, 0)], strict=False):
        starts_anew = token.word == "create" and not token.role and data[token.start - 1 : token.start] == b"\n"
        if statement and (token.role == "batch" or (starts_anew and depth <= 0)):
            yield statement
            statement, depth, is_routine = [], 0, False
        statement.append(token)
        is_routine |= len(statement) < 16 and token.word in _ROUTINES and statement[0].word in ("create", "alter")
        if is_routine and not token.role:
            is_opener = token.word in ("begin", "case") and statement[-2].word != "end"
            depth += is_opener - (token.word == "end" and following.word not in _OWN_ENDS)
        is_last = token.text == ";" and not token.role and depth <= 0 and not (is_routine and has_batches)
        if is_last or token.role == "batch":
            yield statement
            statement, depth, is_routine = [], 0, False
    if statement:
        yield statement


def only_comments(data: bytes) -> bytes:
    """The line comments in their places, with spaces for all else."""
    blank = re.sub(rb"[^\n]", b" ", data)
    kept = bytearray(blank)
    for match in _TOKEN.finditer(data):
        if match[0].startswith(b"--"):
            kept[match.start() : match.end()] = match[0]
    return bytes(kept)


def _tokens(data: bytes) -> Iterator[Token]:
    has_dollar_quotes = not re.search(rb"(?im)^delimiter ", data)
    position, previous = 0, ""
    while match := _TOKEN.search(data, position):
        start, position = match.span()
        if match.lastgroup == "comment":
            continue
        if match.lastgroup == "dollars" and has_dollar_quotes and (end := data.find(match[0], position)) >= 0:
            position = end + len(match[0])
            around = data[data.rfind(b";", 0, start) + 1 : start] + data[position : position + 400].partition(b";")[0]
            if previous == "as" and _SQL_LANGUAGE.search(around):
                inner = (each for each in _TOKEN.finditer(data, start, position) if each.lastgroup != "comment")
                yield from _body(inner, data, position)
                continue
        kind = "" if match["batch"] is None else "batch"
        token = Token(data[start:position].decode(errors="replace"), start, position, kind)
        previous = token.word
        yield token


def _body(matches: Iterator[re.Match[bytes]], data: bytes, end: int) -> Iterator[Token]:
    """A routine's code is SQL too. From a dollar quote inside it on, it is kept to the letter."""
    for index, match in enumerate(matches):
        is_string = index > 0 and match.lastgroup == "dollars"
        stop = end if is_string else match.end()
        yield Token(data[match.start() : stop].decode(errors="replace"), match.start(), stop, "body")
        if is_string:
            return
