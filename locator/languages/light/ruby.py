"""Ruby."""

import re

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.light.language import Light, bracketed, write_as, write_quoted, write_text
from bicameral.locator.languages.shared.nodes import ancestor_of, descendants, parts_of
from bicameral.locator.languages.shared.rules import with_separators

# A trailing comma in these unpacks a list.
_UNPACKING = ("block_parameters", "left_assignment_list", "destructured_left_assignment", "array_pattern")
_BLOCK_BODIES = ("block_body", "body_statement")


def _heredoc(writer: Writer, node: Node) -> None:
    """`<<~` takes off the indentation that all of its lines share."""
    content, _, last = writer.text(node).rpartition("\n")
    openers = re.findall(rb"<<([-~]?)['\"`]?%s\b" % re.escape(last.strip().encode()), writer.data[: node.start_byte])
    if openers[-1:] == [b"~"]:
        margin = min(re.findall(r"\n( *)[^ \n]", content), key=len, default="")
        content = content.replace("\n" + margin, "\n")
    write_as(writer, node, '"' + content)


def _block(writer: Writer, node: Node) -> None:
    """The tree already shows which call takes it, and that is all that braces and `do` differ in."""
    parts = parts_of(node)
    items = [item for part in parts for item in (parts_of(part) if part.type in _BLOCK_BODIES else [part])]
    writer.group("block", node, items, "{}")


class Ruby(Light):
    name = grammar = "ruby"
    definitions = {
        **dict.fromkeys(("method", "singleton_method"), "function"),
        **dict.fromkeys(("class", "module"), "class"),
        "assignment": "constant",
    }
    containers = frozenset({"body_statement", "block_body", "then", "else", "do"})
    comments = frozenset({"comment", "empty_statement"})
    optional_tokens = frozenset({";", "then"})
    rules = {
        "string": write_quoted,
        "argument_list": bracketed("()"),  # `f a` is `f(a)`
        **dict.fromkeys(("block", "do_block"), _block),
        "heredoc_body": _heredoc,
        **dict.fromkeys(("regex", "subshell", "delimited_symbol", "bare_string", "bare_symbol"), write_text),
        **dict.fromkeys(_UNPACKING, with_separators),
    }
    identifiers = frozenset({"identifier", "constant"})
    functions = frozenset({"method", "singleton_method"})
    special_names = r"initialize\w*|to_\w+|method_missing|respond_to_missing\?|inspect|hash|eql\?|each|call|\W+"

    def name_of(self, node: Node) -> Node | None:
        target = node.child_by_field_name("left")
        return super().name_of(node) or (target if target and target.type == "constant" else None)

    def signature_of(self, code: CodeFile, node: Node) -> str:
        return "self" if node.type == "singleton_method" else ""

    def extent_of(self, node: Node) -> tuple[int, int]:
        """With a `private` before it, and the text of a heredoc that it ends in."""
        call = node.parent.parent if node.parent and node.parent.type == "argument_list" else None
        end, last = node.end_byte, call or node
        is_ended = node.children[-1].type == "end"
        waiting = 0 if is_ended else sum(1 for _ in descendants(node, ("heredoc_beginning",)))
        while waiting and (following := last.next_named_sibling or last.parent):
            last = following
            if last.type == "heredoc_body":
                end, waiting = last.end_byte, waiting - 1
        return (call or node).start_byte, end

    def may_override(self, definition: Node, name: Node) -> bool:
        holder = ancestor_of(definition, ("class",))
        return definition.type in self.functions and bool(holder and holder.child_by_field_name("superclass"))


LANGUAGE = Ruby()
