"""The little that must be known of each language to read it as tokens. Patterns are verbose, and dots match all."""

from typing import NamedTuple


class Lexicon(NamedTuple):
    string: bytes
    headers: frozenset[bytes]  # words that a body must follow
    comment: bytes = rb"//[^\n]*|/\*.*?\*/"
    directive: bytes = rb"(?!)"  # a line for the preprocessor
    list_words: tuple[bytes, ...] = ()  # parentheses after one of these hold declarations
    lines_end_statements: bool = False
    is_indented: bool = False
    is_script: bool = False
    has_markup: bool = False
    has_macros: bool = False  # whose parentheses may hold any tokens


def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(text.split())


_QUOTED = rb""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_TRIPLE_QUOTED = rb'"{3}(?:\\.|[^\\])*?"{3}' + rb"|'{3}(?:\\.|[^\\])*?'{3}"
# What is between the braces of an interpolated string may hold the string's own kind of quotes.
_HOLE = rb"""\{\{|\{(?:%s|[^{}"']|\{(?:%s|[^{}"'])*+\})*+\}""" % (_QUOTED, _QUOTED)
_WITH_HOLES = rb""""(?:\\[^{]|%s|[^"\n])*+"|'(?:\\[^{]|%s|[^'\n])*+'""" % (_HOLE, _HOLE)

PYTHON = Lexicon(
    rb"""(?i:[rbuft]{0,2})(?:%s)|(?!\w{0,2}(?:"{3}|'{3}))(?:(?i:r?[ft]r?)(?:%s)|(?i:[rbu]{0,2})(?:%s))"""
    % (_TRIPLE_QUOTED, _WITH_HOLES, _QUOTED),
    _words(b"def class if elif else for while try except finally with"),
    comment=rb"\#[^\n]*",
    lines_end_statements=True,
    is_indented=True,
)
TYPESCRIPT = Lexicon(
    _QUOTED,
    _words(b"function class interface enum switch try"),
    directive=rb"\A\#![^\n]*",
    lines_end_statements=True,
    is_script=True,
)
JSX = TYPESCRIPT._replace(has_markup=True)
GO = Lexicon(
    _QUOTED + rb"|`[^`]*`",
    _words(b"func struct interface if for switch"),
    list_words=(b"const", b"var", b"type", b"import"),
    lines_end_statements=True,
)
JAVA = Lexicon(_TRIPLE_QUOTED + rb'|(?!"{3})(?:%s)' % _QUOTED, _words(b"class interface enum switch try"))
CSHARP = Lexicon(
    rb"""\$*(?P<quotes>"{3,}+).*?(?P=quotes)|(?:\$@|@\$)"(?:""|%s|[^"])*+"|@"(?:""|[^"])*+"|\$(?:%s)|(?!"{3})(?:%s)"""
    % (_HOLE, _WITH_HOLES, _QUOTED),
    _words(b"class interface enum switch try"),
    directive=rb"\#[^\n]*",
)
RUST = Lexicon(
    rb"""[bc]?r(?P<hashes>\#*)".*?"(?P=hashes)|[bc]?"(?:\\.|[^"\\])*+"
        |b?'(?:\\.[^'\n]*|[^'\\\n][\x80-\xbf]*)'|'\w+""",
    _words(b"fn struct enum trait mod match"),
    comment=rb"//[^\n]*|/\*(?:/\*.*?\*/|(?!\*/).)*+\*/",
    has_macros=True,
)
