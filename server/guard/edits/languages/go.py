"""The testing package and testify."""

import re

from tree_sitter import Node

from bicameral.server.guard.edits import syntax
from bicameral.server.guard.edits.syntax import Assertion, Skip, Syntax
from bicameral.server.guard.grammars import field_text, text_of

_FAILS = r"(?:t|b|tb|tt|\w+\.T\(\))\.(?:Errorf?|Fatalf?|Fail|FailNow)"
_OPPOSITES = {"!=": "==", "==": "!=", "<": ">=", ">": "<=", "<=": ">", ">=": "<"}


class Go(Syntax):
    function_types = ("function_declaration", "method_declaration")

    def is_test(self, node: Node, name: str) -> bool:
        return name.startswith(("Test", "Fuzz")) and name != "TestMain"

    def assertion(self, node: Node) -> Assertion | None:
        if node.type != "call_expression":
            return None
        callee = field_text(node, "function")
        if callee.startswith(("assert.", "require.")):
            return syntax.matcher(callee.partition(".")[2], syntax.arguments(node)[1:])
        if not re.fullmatch(_FAILS, callee):
            return None
        guard = syntax.ancestor(node, "if_statement")
        failure = guard.child_by_field_name("condition") if guard else None
        if failure is None:
            return Assertion((text_of(node),), syntax.EXACT)
        if operator := _OPPOSITES.get(field_text(failure, "operator")):
            return syntax.comparison(field_text(failure, "left"), operator, field_text(failure, "right"))
        text = text_of(failure)
        if re.match(r"false\b", text) or text.endswith("&& false"):
            return Assertion((text,), syntax.VACUOUS)
        return Assertion((text,), syntax.PARTIAL if re.match(r"!strings\.(?:Contains|Has)", text) else syntax.EXACT)

    def skip(self, node: Node) -> Skip | None:
        if node.type == "comment" and text_of(node).startswith("//go:build ignore"):
            return "always"
        skips = node.type == "call_expression" and re.fullmatch(
            r"(?:t|b|tb|\w+\.T\(\))\.Skip(?:f|Now)?", field_text(node, "function")
        )
        return syntax.skip_by_call(node) if skips else None

    def is_unimplemented(self, function: Node, statement: str) -> bool:
        return statement.startswith(("panic(", "return ")) and syntax.says_unfinished(
            " ".join(re.findall('"[^"]*"', statement))
        )

    def swallows(self, node: Node) -> bool:
        if node.type == "assignment_statement":
            return text_of(node) == "_ = err"
        if node.type != "if_statement" or field_text(node, "condition") != "err != nil":
            return False
        body = node.child_by_field_name("consequence")
        function = syntax.ancestor(node, *self.function_types, "func_literal")
        could_report = function is not None and "error" in field_text(function, "result")
        returned = [text_of(statement) for statement in syntax.statements(body)]
        hides = not returned or (could_report and returned[-1].endswith("nil"))
        return hides and syntax.is_unexplained_silence(node, body)

    def cases(self, node: Node) -> int:
        is_table = node.type == "composite_literal" and re.match(
            r"(?:\[\]|map\[string\])struct", field_text(node, "type")
        )
        return len(syntax.items(node.child_by_field_name("body"))) if is_table else 0

    def discarded_call(self, node: Node) -> str:
        if node.type not in ("assignment_statement", "short_var_declaration"):
            return ""
        call = field_text(node, "right")
        return call if field_text(node, "left").rpartition(" ")[2] == "_" and call.endswith(")") else ""
