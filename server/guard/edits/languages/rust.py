"""Rust's built-in tests and assertion macros."""

import re

from tree_sitter import Node

from bicameral.server.guard.edits import syntax
from bicameral.server.guard.edits.syntax import Assertion, Skip, Syntax
from bicameral.server.guard.grammars import field_text, text_of


class Rust(Syntax):
    function_types = ("function_item",)

    def is_test(self, node: Node, name: str) -> bool:
        attribute = node.prev_named_sibling
        while attribute and (attribute.type == "attribute_item" or attribute.is_extra):
            if re.match(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b", text_of(attribute)):
                return True
            attribute = attribute.prev_named_sibling
        return False

    def assertion(self, node: Node) -> Assertion | None:
        name = field_text(node, "macro").rpartition("::")[2] if node.type == "macro_invocation" else ""
        if not name.startswith(("assert", "prop_assert")):
            return None
        # A macro's arguments are bare tokens, not expressions.
        operands: list[list[str]] = [[]]
        for token in node.children[-1].children[1:-1]:
            if token.type == ",":
                operands.append([])
            elif not token.is_extra:
                operands[-1].append(text_of(token))
        first, second = operands[0], "".join(operands[1]) if len(operands) > 1 else ""
        if not name.endswith("assert"):
            return syntax.comparison("".join(first), "!=" if name.endswith("_ne") else "==", second)
        for position, operator in enumerate(first):
            if operator in ("==", "!=", "<", ">", "<=", ">=") and "::" not in first[:position]:
                return syntax.comparison("".join(first[:position]), operator, "".join(first[position + 1 :]))
        return syntax.truth("".join(first))

    def skip(self, node: Node) -> Skip | None:
        attribute = text_of(node) if node.type == "attribute_item" else ""
        if re.match(r"#\[(?:ignore|cfg\((?:any\(\)|(?i:false))\))", attribute):
            return "always"
        return "sometimes" if re.match(r"#\[(?:cfg_attr\(.*\bignore\b|should_panic\])", attribute) else None

    def is_unimplemented(self, function: Node, statement: str) -> bool:
        if statement.startswith("unimplemented!") and syntax.ancestor(function, "trait_item"):
            return False
        return statement.startswith(("todo!", "unimplemented!", "panic!")) and syntax.says_unfinished(statement)

    def swallows(self, node: Node) -> bool:
        if node.type == "match_arm" and re.fullmatch(r"Err\(_?\w*\)", field_text(node, "pattern")):
            value = node.child_by_field_name("value")
            return text_of(value) not in ("None", "true", "false") and syntax.is_unexplained_silence(node, value)
        if node.type == "if_expression" and re.match(r"let Err\(_?\w*\)", field_text(node, "condition")):
            return syntax.is_unexplained_silence(node, node.child_by_field_name("consequence"))
        return False

    def cases(self, node: Node) -> int:
        return int(node.type == "attribute_item" and text_of(node).startswith(("#[case", "#[test_case")))

    def discarded_call(self, node: Node) -> str:
        if node.type == "let_declaration" and field_text(node, "pattern") == "_":
            return field_text(node, "value") if field_text(node, "value").endswith((")", ".await")) else ""
        statement = text_of(node) if node.type == "expression_statement" else ""
        return statement.removesuffix(".ok();") if statement.endswith(".ok();") else ""
