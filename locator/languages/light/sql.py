"""SQL. No grammar knows every dialect, so it is read as tokens: see `sql_tokens`."""

import re
from collections.abc import Iterator

from tree_sitter import Node, Tree

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import Language, number_namesakes
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.sql_tokens import Token, only_comments, statements_in
from bicameral.locator.model import LINES, Symbol

_KINDS = {
    **dict.fromkeys(("function", "procedure", "proc", "trigger", "policy", "rule"), "function"),
    **dict.fromkeys(("table", "view", "type", "domain", "index", "sequence"), "class"),
}
_BEFORE_NAME = ("if", "not", "exists", "concurrently", "only")
_NOT_COLUMNS = ("primary", "foreign", "unique", "check", "key", "index", "exclude", "like")
_MORE_KEYWORDS = frozenset({"elsif", "loop", "perform", "raise", "exception", "notice", "grant", "revoke", "policy"})


class Sql(Language):
    name = grammar = "sql"

    def parse(self, data: bytes, old_tree: Tree | None = None) -> Tree:
        return super().parse(only_comments(data))

    def symbols(self, code: CodeFile) -> list[Symbol]:
        return number_namesakes(symbol for statement in _statements(code) for symbol in _describe(code, statement))

    def frame(self, code: CodeFile, start_byte: int, end_byte: int) -> tuple[str, str]:
        """The rest of the statements, or of the comment, that the region starts and ends in."""
        extents = [(tokens[0].start, tokens[-1].end) for tokens in _statements(code)]
        extents += [comment.span() for comment in re.finditer(rb"(?s)/\*.*?\*/", code.data)]
        start = min((low for low, high in extents if low < start_byte < high), default=start_byte)
        end = max((high for low, high in extents if low < end_byte < high), default=end_byte)
        return code.data[start:start_byte].decode(errors="replace"), code.data[end_byte:end].decode(errors="replace")

    def write(self, writer: Writer, root: Node) -> None:
        for statement in statements_in(writer.data):
            words = [token.text for token in statement]
            if words.count("(") != words.count(")") or "'" in words:
                writer.errors.append((statement[0].start, statement[-1].end))
            for token, following in zip(statement, [*words[1:], ""], strict=True):
                is_name = (token.start, token.end) == writer.name_range
                if is_name and writer.region_kind not in ("function", LINES):
                    writer.token_at("name", token.start, token.end)  # so that the name itself counts
                is_folded = token.text.isidentifier() and (following == "(" or self._is_reserved(token.word))
                writer.token_at(token.word if is_folded else token.text, token.start, token.end)

    def _is_reserved(self, word: str) -> bool:
        return word in _MORE_KEYWORDS or bool(self.syntax.id_for_node_kind(f"keyword_{word}", True))


def _statements(code: CodeFile) -> list[list[Token]]:
    return code.cached("statements", lambda: list(statements_in(code.data)))


def _describe(code: CodeFile, statement: list[Token]) -> Iterator[Symbol]:
    words = [token.word for token in statement[:40]] + [""] * 3
    at = next((index for index, word in enumerate(words[:16]) if word in _KINDS), 0)
    if words[0] != "create" or not at:
        return
    first = last = next(index for index in range(at + 1, len(words)) if words[index] not in _BEFORE_NAME)
    while words[last + 1] == "." and words[last + 2]:
        last += 2
    if words[last] in ("", "on", "("):
        return
    name = "".join(_unquoted(token) for token in statement[first : last + 1])
    yield _symbol(code, name, _KINDS[words[at]], statement[last], statement)
    if words[at] == "table" and words[last + 1] == "(":
        for item in _items(statement[last + 2 :]):
            label = item[1] if item[0].word == "constraint" and len(item) > 1 else item[0]
            if label.word not in _NOT_COLUMNS:
                yield _symbol(code, f"{name}.{_unquoted(label)}", "constant", label, item)


def _items(tokens: list[Token]) -> Iterator[list[Token]]:
    """What the commas divide, up to the closing parenthesis."""
    depth, start = 0, 0
    for index, token in enumerate(tokens):
        depth += (token.text == "(") - (token.text == ")")
        if depth < 0 or (depth == 0 and token.text == ","):
            if start < index:
                yield tokens[start:index]
            if depth < 0:
                return
            start = index + 1


def _unquoted(token: Token) -> str:
    return token.text.strip('"`[]')


def _symbol(code: CodeFile, name: str, kind: str, label: Token, tokens: list[Token]) -> Symbol:
    start, end = tokens[0].start, tokens[-1].end
    lines = code.line_at(start), code.line_at(end - 1)
    return Symbol(name, kind, "", *lines, code.span(label.start, label.end), start, end)


LANGUAGE = Sql()
