"""How a file uses names: calls, base classes and imports. Grammars name these nodes alike, so one reader serves all."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.languages.engine.code_file import CodeFile

if TYPE_CHECKING:
    from tree_sitter import Node

CALL, IMPORT, INHERITANCE, MENTION = "call", "import", "inheritance", "mention"

_NAME = re.compile(rb"[A-Za-z_$#\x80-\xff][\w$\x80-\xff]*")
_QUALIFIER = re.compile(rb"([\w$]+|\))(\(\))?\s*(?:\??\.|::|->)\s*\Z")
_OPENS_ARGUMENTS = re.compile(rb"[!?]?\s*(?:<[^<>()\n]*>)?(?:\?\.)?\(")
_CALL_NODE = re.compile(r"call|invocation|new_expression|object_creation")
_HERITAGE_NODE = re.compile(
    r"heritage|extends|implements|superclass|super_interfaces|base_list|base_clause|base_class|delegation_specifier"
    r"|inheritance_specifier|class_interface_clause|trait_bounds"
)
_IMPORT_NODE = re.compile(r"import_(?:statement|from_statement|declaration|header)|use_declaration|using_directive")
_DEFINING_NODE = re.compile(r"definition|declaration|declarator|_item$|^method$|^class$|_spec$")
_REQUIRE = re.compile(r"^[ \t]*(?:const|let|var)\s+(?:\{[^{}]*\}|[\w$]+)\s*=\s*require\(.*", re.MULTILINE)
_ALIAS = re.compile(r"([\w$]+)(?:\s+as\s+|:\s+)([\w$]+)")
_WORD = re.compile(r"[\w$]+")


class Reference(NamedTuple):
    name: str  # as defined, where the file imports it under another
    qualifier: str  # `client` in client.charge(); empty for a bare name
    use: str  # CALL, INHERITANCE or MENTION
    offset: int
    imported_by: str  # the statement that imports the name or its qualifier, if any


class References:
    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self._tree = CodeFile(path, data.decode()).tree

    def between(self, start: int, end: int) -> Iterator[Reference]:
        return self._at(_NAME.finditer(self.data, start, end))

    def to(self, name: str) -> Iterator[Reference]:
        spellings = {name, *(alias for alias, original in self._aliases.items() if original == name)}
        pattern = b"|".join(re.escape(spelling.encode()) for spelling in sorted(spellings))
        return (found for found in self._at(re.finditer(rb"(?:%s)\b" % pattern, self.data)) if found.name == name)

    def _at(self, matches: Iterator[re.Match[bytes]]) -> Iterator[Reference]:
        if self._tree is None:
            return
        for match in matches:
            start, end = match.span()
            node = self._tree.root_node.descendant_for_byte_range(start, end)
            if node is None or node.byte_range != (start, end) or not _is_used_name(node):
                continue
            spelling = match[0].decode(errors="replace")
            qualified = _QUALIFIER.search(self.data[max(0, start - 80) : start])
            qualifier = qualified[1].decode() if qualified else ""
            name = spelling if qualifier else self._aliases.get(spelling, spelling)
            statement = self._imports.get(qualifier or spelling, "")
            yield Reference(name, self._aliases.get(qualifier, qualifier), self._use(node), start, statement)

    def _use(self, node: "Node") -> str:
        # Climb out of `package.module.Name`, of which this is the last part.
        whole = node
        while whole.parent and whole.parent.end_byte == node.end_byte and not _HERITAGE_NODE.search(whole.type):
            if not re.search(
                r"attribute|member|selector|scope|qualified|field_expr|navigation|type$", whole.parent.type
            ):
                break
            whole = whole.parent
        parent = whole.parent
        if parent is None:
            return MENTION
        if _is_base(whole, parent):
            return INHERITANCE
        if self.data.startswith((b".call(", b".apply(", b".bind("), node.end_byte):
            return CALL
        is_called = _OPENS_ARGUMENTS.match(self.data, node.end_byte) or parent.child_by_field_name("method") == whole
        if is_called and (_CALL_NODE.search(parent.type) or (parent.parent and _CALL_NODE.search(parent.parent.type))):
            return CALL
        return CALL if parent.type in ("decorator", "jsx_opening_element", "jsx_self_closing_element") else MENTION

    @cached_property
    def _import_statements(self) -> list[str]:
        statements = _REQUIRE.findall(self.data.decode()) if b"require(" in self.data else []
        pending = list(self._tree.root_node.children) if self._tree else []
        while pending:
            node = pending.pop()
            if _IMPORT_NODE.search(node.type):
                statements.append(self.data[node.start_byte : node.end_byte].decode())
            elif node.type in ("try_statement", "if_statement", "block", "import_list"):
                pending += node.children
        return statements

    @cached_property
    def _imports(self) -> dict[str, str]:
        return {word: statement for statement in self._import_statements for word in _WORD.findall(statement)}

    @cached_property
    def _aliases(self) -> dict[str, str]:
        return {alias: name for statement in self._import_statements for name, alias in _ALIAS.findall(statement)}


def _is_used_name(node: "Node") -> bool:
    if not node.type.endswith(("identifier", "constant", "name")) or node.parent is None:
        return False
    is_named_here = node in (node.parent.child_by_field_name("name"), node.parent.child_by_field_name("declarator"))
    return not (is_named_here and (_DEFINING_NODE.search(node.parent.type) or node.parent.type == "keyword_argument"))


def _is_base(node: "Node", parent: "Node") -> bool:
    if parent.type in ("subscript", "generic_type", "type_list") and parent.parent:  # Base[T], Base<T>
        return (parent.type == "type_list" or parent.start_byte == node.start_byte) and _is_base(parent, parent.parent)
    if parent.type == "argument_list":
        return parent.parent is not None and parent.parent.type == "class_definition"
    if parent.type == "field_declaration":  # Go embeds a type by leaving out the field's name
        return parent.named_child_count == 1
    return _HERITAGE_NODE.search(parent.type) is not None
