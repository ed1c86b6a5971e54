"""JUnit, TestNG, AssertJ and Mockito."""

import re

from tree_sitter import Node

from bicameral.server.guard.edits import syntax
from bicameral.server.guard.edits.syntax import Assertion, Skip, Syntax
from bicameral.server.guard.grammars import field_text, text_of


class Java(Syntax):
    function_types = ("method_declaration", "constructor_declaration")
    call_types = ("method_invocation",)

    def is_test(self, node: Node, name: str) -> bool:
        modifiers = text_of(node.children[0]) if node.children[0].type == "modifiers" else ""
        owner = syntax.ancestor(node, "class_declaration")
        junit3 = name.startswith("test") and owner is not None and "TestCase" in field_text(owner, "superclass")
        return junit3 or re.search(r"@[\w.]*Test(?:Factory)?\b", modifiers) is not None

    def assertion(self, node: Node) -> Assertion | None:
        if node.type != "method_invocation":
            return None
        name, given = field_text(node, "name"), syntax.arguments(node)
        start = node
        while (inner := start.child_by_field_name("object")) and inner.type == "method_invocation":
            start = inner
        if start != node:
            fluent = field_text(start, "name").startswith(("assertThat", "verify"))
            return syntax.matcher(name, syntax.arguments(start)[:1] + given) if fluent else None
        if not name.startswith(("assert", "fail")) or (name.startswith("assertThat") and len(given) == 1):
            return None
        if name == "assertThat":
            if not given:
                return None
            return syntax.matcher(text_of(given[-1]).partition("(")[0].replace("is", "equal"), given[-2:])
        has_message = len(given) > (2 if "Equals" in name else 1) and given[0].type == "string_literal"
        return syntax.matcher(name, given[1:] if has_message and given[-1].type != "string_literal" else given)

    def skip(self, node: Node) -> Skip | None:
        if node.type in ("annotation", "marker_annotation"):
            name = field_text(node, "name").rpartition(".")[2]
            if name in ("Disabled", "Ignore") or (name == "Test" and re.search(r"enabled\s*=\s*false", text_of(node))):
                return "always"
            return "sometimes" if re.match("(?:Disabled|Enabled)(?:If|On|For)", name) else None
        if node.type == "method_invocation" and field_text(node, "name") in ("assumeTrue", "assumeFalse"):
            return "always" if re.search(r"True\(false|False\(true", text_of(node)) else "sometimes"
        return None

    def is_unimplemented(self, function: Node, statement: str) -> bool:
        if not statement.startswith("throw ") or function.type == "constructor_declaration":
            return False
        # An override that refuses, as an immutable collection's do, is finished.
        bare = statement.endswith("UnsupportedOperationException();") and "@Override" not in text_of(function)
        return bare or "NotImplemented" in statement or syntax.says_unfinished(statement + syntax.comments(function))

    def swallows(self, node: Node) -> bool:
        if node.type != "catch_clause" or re.search(r"\bexpected\s*\)|\bfail\(", text_of(node.parent)):
            return False
        return syntax.is_unexplained_silence(node, node.child_by_field_name("body"))

    def cases(self, node: Node) -> int:
        if node.type != "element_value_array_initializer":
            return 0
        annotation = syntax.ancestor(node, "annotation")
        is_table = annotation is not None and field_text(annotation, "name").endswith("Source")
        return len(syntax.items(node)) if is_table else 0
