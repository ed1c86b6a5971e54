"""JavaScript and TypeScript: Jest, Vitest, Mocha with Chai, node:test, tap and AVA."""

import re

from tree_sitter import Node

from bicameral.server.guard.edits import syntax
from bicameral.server.guard.edits.syntax import Assertion, Skip, Syntax
from bicameral.server.guard.grammars import field_text, text_of

_CLOSURES = ("arrow_function", "function_expression")
_TEST = (
    r"(?:t\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|concurrent|serial|each|for|fails|failing|fixme|\w+If))*"
)
_SKIP = (
    r"x(?:it|test|describe)|f(?:it|describe)"
    r"|(?:it|test|describe|suite|context|this|t|ctx)(?:\.\w+)*\.(?:skip|only|todo|fixme|fails|failing)(?:\.each)?"
)
_TAP = (
    r"t\.(?:is|not\w*|ok|true|false|truthy|falsy|\w*[eE]qual|\w*[sS]ame"
    r"|match\w*|has\w*|type|throws\w*|rejects|error|regex)"
)


class JavaScript(Syntax):
    function_types = ("function_declaration", "generator_function_declaration", "method_definition")

    def function(self, node: Node) -> tuple[str, Node] | None:
        if node.type == "call_expression":
            given = syntax.arguments(node) if re.fullmatch(_TEST, _callee(node).partition("(")[0]) else []
            callback = next((argument for argument in given[1:] if argument.type in _CLOSURES), None)
            body = callback.child_by_field_name("body") if callback else None
            # A test that only groups others is a suite.
            if body is None or re.search(r"\bt\.test\(", text_of(body)):
                return None
            return text_of(given[0]).strip("'\"`"), body
        value = node.child_by_field_name("value") if node.type == "variable_declarator" else None
        if value and value.type in _CLOSURES and (body := value.child_by_field_name("body")):
            return field_text(node, "name"), body
        return super().function(node)

    def is_test(self, node: Node, name: str) -> bool:
        return node.type == "call_expression"

    def assertion(self, node: Node) -> Assertion | None:
        if node.type not in ("call_expression", "member_expression") or _is_continued(node):
            return None
        given = syntax.arguments(node)
        if given and (re.fullmatch(r"(?:t\.)?assert(?:\.\w+)*", callee := _callee(node)) or re.fullmatch(_TAP, callee)):
            name = callee.rpartition(".")[2]
            return syntax.matcher("equal" if name == "is" else name, given)
        names: list[str] = []
        current = node
        while inner := current.child_by_field_name("function") or current.child_by_field_name("object"):
            if (
                names
                and text_of(inner) in ("expect", "expect.soft", "expectTypeOf")
                and current.type == "call_expression"
            ):
                checked = syntax.matcher(".".join(reversed(names)), syntax.arguments(current)[:1] + given)
                vague = given and re.match(r"expect\.(?:any|objectContaining)", text_of(given[0]))
                return checked._replace(strength=min(checked.strength, syntax.PARTIAL)) if vague else checked
            if current.type == "member_expression":
                names.append(field_text(current, "property"))
            current = inner
        return None

    def skip(self, node: Node) -> Skip | None:
        if node.type == "pair" and field_text(node, "key") in ("skip", "todo"):
            call = node.parent.parent.parent if node.parent and node.parent.parent else None
            if call and re.fullmatch(_TEST + "|describe", _callee(call)) and field_text(node, "value") != "false":
                return "always" if re.match("true|['\"]", field_text(node, "value")) else "sometimes"
        if node.type != "call_expression":
            return None
        if re.fullmatch(r"\w+\.(?:skipIf|runIf)", _callee(node)):
            return "sometimes"
        return syntax.skip_by_call(node) if re.fullmatch(_SKIP, _callee(node)) else None

    def is_unimplemented(self, function: Node, statement: str) -> bool:
        owner = syntax.ancestor(function, "class_declaration", "abstract_class_declaration")
        if re.search("Base|Abstract", field_text(owner, "name") if owner else "") or "subclass" in statement:
            return False
        return statement.startswith("throw ") and (syntax.says_unfinished(statement) or "NotImplemented" in statement)

    def may_be_empty(self, function: Node) -> bool:
        named_for_it = re.search("(?i)^_?no?op|^on|empty", field_text(function, "name")) is not None
        return function.type != "function_declaration" or named_for_it or bool(syntax.comments(function))

    def swallows(self, node: Node) -> bool:
        if node.type == "catch_clause":
            return syntax.is_unexplained_silence(node, node.child_by_field_name("body"))
        handlers = syntax.arguments(node) if node.type == "call_expression" and _callee(node).endswith(".catch") else []
        return any(
            handler.type in _CLOSURES and syntax.is_unexplained_silence(handler, handler.child_by_field_name("body"))
            for handler in handlers
        )

    def cases(self, node: Node) -> int:
        table = syntax.arguments(node)[:1] if node.type == "call_expression" and _callee(node).endswith(".each") else []
        return len(syntax.items(table[0])) if table and table[0].type == "array" else 0


def _callee(call: Node) -> str:
    return field_text(call, "function")


def _is_continued(node: Node) -> bool:
    return node.parent is not None and node.parent.type in ("member_expression", "call_expression")
