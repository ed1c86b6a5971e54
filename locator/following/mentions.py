"""Where a file spells a name in a way that may use it. Grammars name these nodes alike, so one reader serves all."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from bicameral.locator.index.selection import is_written_by_hand
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.text import line_start, whole_words

UNNAMED = "(value)"  # in a path, a receiver that is no plain name: `load().save`

_IMPORTS = frozenset(
    {"import_statement", "import_from_statement", "import_declaration", "use_declaration", "using_directive"}
    | {"export_clause", "package_declaration", "package_clause"}
)
_DECLARING = re.compile(r"definition|declaration|declarator|parameter|signature|_item$|_spec$|_elem$|^enum_|^function")
_ASSIGNING = re.compile(r"^assignment|^for_|^foreach|^enhanced_for|^short_var|^range_clause|^let_|^named_expression")
_QUALIFIER = re.compile(rb"([\w$]*)\s*(?:[?!]?(?<!\.)\.|::)\s*\Z")
_SPACE = rb"(?:[\s\\]|(?:#|//).*|/\*(?s:.*?)\*/)++"  # with comments and continued lines
_RENAMED_TO = re.compile(rb"(?:%bas%b|\s*:\s*)([\w$]+)" % (_SPACE, _SPACE))
_RENAMED_BY = re.compile(rb"([\w$]+)\s*[:=]\s*(?:[\w$.]*\.|require\([^()]*\)\.)?\Z")
_CALLED = re.compile(rb"\s*\(")
_IN_A_SENTENCE = re.compile(rb"(?:\w \0[ .,]?|(?<![\w.:])\0 \w)")
_COMMENT_LINE = re.compile(rb"\s*(?:#|;|//|<!--|\{#)")
_TEST_ATTRIBUTE = re.compile(rb"#\[(?:cfg\(test\)|(?:\w+::)*test\b)")
_TEMPLATE_PART = re.compile(
    rb"""(<!--.*?-->)|<(script|style)\b.*?</\2\s*>|\{[^{}]*\}|\s(?:v-|[@:#])[^\s=<>]*=(?:"[^"]*"|'[^']*')""", re.DOTALL
)
_OWN_OUTPUT = re.compile(rb'"(?:decision_id|subject)": ?"d-[0-9a-z]{8}"')
_REACH = 200  # bytes that are read on either side of a name

Role = Literal[
    "code",  # reads the name
    "text",  # holds it where something may look it up: a string, a key, a template
    "template",  # reads it in an expression of a component's template
    "binding",  # gives it to something: a definition, a parameter, a variable
    "pattern",  # either reads it or binds it
    "alias",  # imports or exports it under another
]


class Mention(NamedTuple):
    role: Role
    start_byte: int
    end_byte: int
    path: tuple[str, ...] = ()  # for code, ("access", "check") in `access.check`; for an alias, the new name
    is_called: bool = False


def mentions_of(code: CodeFile, name: str) -> Sequence[Mention]:
    """In source order, without comments, docstrings, prose, plain imports and exports, and Rust's inline tests."""
    return code.cached(("mentions", name), lambda: list(_mentions(code, name)))


def _mentions(code: CodeFile, name: str) -> Iterator[Mention]:
    if code.path.endswith((".json", ".html", ".htm")) and _OWN_OUTPUT.search(code.data):
        return  # a saved report or export names every bound symbol
    is_parsed = code.language is not None and is_written_by_hand(code.text)
    for start, end in whole_words(code.data, name):
        if is_parsed and code.scripts_among_text(start, end) is not None:
            yield from _in_template(code, start, end)
        elif is_parsed:
            if mention := _read(code, start, end):
                yield mention
        elif not _COMMENT_LINE.match(code.data, line_start(code.data, start)):
            yield Mention("text", start, end)
    # A template may spell `OrderRow` as `<order-row>`, and `vFocus` as `v-focus`.
    hyphenated = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", name).lower()
    if code.path.endswith(".vue") and "-" in hyphenated:
        for tag in re.finditer(rb"(?:<|\s(?=v-))(%s)(?![\w-])" % re.escape(hyphenated.encode()), code.data):
            yield Mention("text", *tag.span(1))


def _in_template(code: CodeFile, start: int, end: int) -> Iterator[Mention]:
    parts = code.cached("template parts", lambda: list(_TEMPLATE_PART.finditer(code.data)))
    part = next((each for each in parts if each.start() <= start < each.end()), None)
    if part is None or part[2]:
        yield Mention("text", start, end)
    elif not part[1]:
        before = code.data[part.start() : start]
        is_in_value = before.startswith(b"{") or b"=" in before
        expression = before if before.startswith(b"{") else before.partition(b"=")[2][1:]
        is_quoted = any(expression.count(quote) % 2 for quote in (b"'", b'"', b"`"))
        yield Mention("template" if is_in_value and not is_quoted and not before.endswith(b".") else "text", start, end)


def _read(code: CodeFile, start: int, end: int) -> Mention | None:
    around = ancestors_at(code.root, start, end)[::-1]
    node = around[0]
    if any("comment" in each.type for each in around[:3]):
        return None
    if any(low < end and start < high for low, high in code.errors):
        return Mention("text", start, end)
    if any(map(_has_test_attribute, around)) or any(map(_is_list_of_exports, around[-3:])):
        return None
    is_name = node.byte_range == (start, end) and "identifier" in node.type
    before = code.data[max(0, start - _REACH) : start]
    if _only_passes_on(around):
        renamed = _RENAMED_TO.match(code.data, end) or _RENAMED_BY.search(before)
        alias = renamed[1].decode() if renamed and is_name else ""
        if alias in ("default", "exports"):  # whoever imports it chooses its name
            return Mention("text", start, end)
        return Mention("alias", start, end, (alias,)) if alias not in ("", code.text_of(node)) else None
    if not is_name or node.parent is None:
        return None if _is_prose(code, around, start, end) else Mention("text", start, end)
    path = _path(before, code.text_of(node))
    role = _role(node, node.parent) if len(path) == 1 else "code"
    return role and Mention(role, start, end, path, _CALLED.match(code.data, end) is not None)


def _role(node: Node, parent: Node) -> Role | None:
    def fills(*fields: str) -> bool:
        return any(node in parent.children_by_field_name(field) for field in fields)

    holder = parent.parent if parent.type in ("expression_list", "generic_type", "literal_element") else parent
    kind = holder.type if holder else ""
    if kind == "impl_item" and not fills("trait"):
        return None
    is_label = fills("key") or (fills("name") and "argument" in kind)
    if is_label or kind == "export_statement" or (kind == "keyed_element" and parent.prev_sibling is None):
        return "text"
    if fills("name", "pattern", "parameter", "property") and (_DECLARING.search(kind) or kind == "arrow_function"):
        return "binding"
    if holder and _ASSIGNING.search(kind):
        targets = [holder.child_by_field_name(field) for field in ("left", "name", "pattern")]
        return "binding" if node in targets or parent in targets else "code"
    if kind == "typed_parameter" or kind.endswith("parameters"):
        return "binding"
    return "pattern" if "pattern" in kind and not fills("right", "type") else "code"


def _path(before: bytes, name: str) -> tuple[str, ...]:
    path = [name]
    while path[0] != UNNAMED and (qualifier := _qualifier(before)):
        path.insert(0, qualifier[1].decode() or UNNAMED)
        before = before[: qualifier.start()]
    return tuple(path)


def _qualifier(before: bytes) -> re.Match[bytes] | None:
    code = before.rstrip()
    if not code.endswith((b".", b"::")):
        return None
    # The full stop of a comment on the line above is no member access.
    is_above = b"\n" in before[len(code) :]
    return None if is_above and re.search(rb"(?:#|//).*\Z", code) else _QUALIFIER.search(before)


def _only_passes_on(around: list[Node]) -> bool:
    """Whether this is in an import or an export, CommonJS's included."""
    if any(each.type in _IMPORTS for each in around):
        return True
    for each in around[1:5]:
        if each.type == "variable_declarator":
            value = each.child_by_field_name("value")
            return bool(value and re.fullmatch(rb"require\([^()]*\)[\w$.]*", value.text or b""))
        if each.type == "assignment_expression":
            return (each.text or b"").startswith((b"exports.", b"module.exports"))
        if each.type not in ("object", "pair", "object_pattern", "pair_pattern", "member_expression"):
            return False
    return False


def _is_list_of_exports(node: Node) -> bool:
    return node.type in ("assignment", "augmented_assignment", "call") and (node.text or b"").startswith(b"__all__")


def _has_test_attribute(node: Node) -> bool:
    """Search goes by a module's name instead, in `index/for_tests.py`. Here that guess could end a verified use."""
    above = node.prev_named_sibling if node.type.endswith("_item") else None
    while above and above.type == "attribute_item":
        if _TEST_ATTRIBUTE.match(above.text or b""):
            return True
        above = above.prev_named_sibling
    return False


def _is_prose(code: CodeFile, around: list[Node], start: int, end: int) -> bool:
    """A docstring, or a word in a sentence: nothing looks a name up there."""
    string = next((each for each in around[:3] if each.type == "string"), None)
    if string and string.parent and string.parent.type in ("expression_statement", "block", "module"):
        return True
    text = around[0]
    if text.type != "jsx_text" and ("string" not in text.type or re.search(rb"[{(=]", text.text or b"")):
        return False
    words = code.data[max(text.start_byte, start - 2) : start] + b"\0" + code.data[end : min(text.end_byte, end + 2)]
    return _IN_A_SENTENCE.search(words) is not None
