"""pytest, unittest and mock."""

import re

from tree_sitter import Node

from bicameral.server.guard.edits import syntax
from bicameral.server.guard.edits.syntax import Assertion, Skip, Syntax
from bicameral.server.guard.grammars import field_text, text_of

_SKIPS = r"(?:\w+\.)*(?:mark\.(?:skip|xfail)|expectedFailure|SkipTest|skipTest)|(?:pytest\.|unittest\.)?(?:skip|xfail)"
_CONDITIONAL_SKIPS = r"(?:\w+\.)*(?:skipif|skipIf|skipUnless|importorskip)"
_ABSTRACT = r"Protocol|ABC|Base|Abstract|Interface|Mixin"
# Catching one of these and carrying on is ordinary control flow.
_EXPECTED_ERRORS = (
    r"Import|NotFound|Exists?|Key|Index|Attribute|Lookup|Stop|Cancelled|Timeout|Empty|BrokenPipe|SystemExit|Skip"
)


class Python(Syntax):
    function_types = ("function_definition",)
    call_types = ("call",)

    def is_test(self, node: Node, name: str) -> bool:
        return name.startswith("test") and "fixture" not in _decorators(node) and not _is_in_plain_class(node)

    def assertion(self, node: Node) -> Assertion | None:
        if node.type == "assert_statement" and node.named_children:
            checked = syntax.condition(node.named_children[0])
            if approx := re.search(r"approx\((?:.*(?:rel|abs)=([\d.e-]+))?", text_of(node), re.DOTALL):
                return checked._replace(tolerance=syntax.number(approx[1] or "1e-6"))
            return checked
        if node.type == "raise_statement" and re.match(
            r"raise (?:AssertionError|self.failureException)", text_of(node)
        ):
            return Assertion((text_of(node.parent.parent if node.parent else node),), syntax.EXACT)
        if node.type != "call":
            return None
        owner, _, name = field_text(node, "function").rpartition(".")
        if not (
            name.lstrip("_").startswith("assert")
            or (name in ("raises", "warns", "fail") and owner in ("pytest", "self", ""))
        ):
            return None
        given = [argument for argument in syntax.arguments(node) if not text_of(argument).startswith("msg=")]
        mock = node.children[0].child_by_field_name("object") if re.search("_(called|awaited|calls?)", name) else None
        checked = syntax.matcher(name, [mock, *given] if mock else given)
        if re.search("(?i)raises|warns", name) and checked.strength == syntax.EXACT:
            has_message = "match=" in text_of(node) or name.endswith(("Regex", "Message"))
            return checked._replace(strength=syntax.EXACT if has_message else syntax.PARTIAL)
        if "aises" in name:
            return checked._replace(strength=syntax.EXISTS)
        return checked._replace(strength=syntax.PARTIAL) if name == "assert_called_once" else checked

    def skip(self, node: Node) -> Skip | None:
        if node.type not in ("attribute", "identifier") or (parent := node.parent) is None:
            return None
        used = parent.type in ("decorator", "raise_statement", "keyword_argument", "call")
        if not used and not (node.type == "attribute" and parent.type in ("assignment", "list")):
            return None
        name = text_of(node)
        if re.fullmatch(_CONDITIONAL_SKIPS, name):
            return "always" if re.search(r"(?i)if\(\s*True|unless\(\s*False", text_of(parent)) else "sometimes"
        is_parameter = parent.type == "keyword_argument" and node.type == "identifier"
        return syntax.skip_by_call(node) if re.fullmatch(_SKIPS, name) and not is_parameter else None

    def is_unimplemented(self, function: Node, statement: str) -> bool:
        if not statement.startswith("raise ") or _is_declaration(function):
            return False
        if re.search(r"(?i)subclass|overrid|support|must|derived", text_of(function)):
            return False
        return "NotImplemented" in statement or syntax.says_unfinished(statement)

    def may_be_empty(self, function: Node) -> bool:
        name = field_text(function, "name")
        hook = name.startswith(("on_", "__", "visit", "log_")) or re.search("noop|no_op", name) is not None
        nested = syntax.ancestor(function, "function_definition", "if_statement", "try_statement") is not None
        decorated = re.sub(r"@(?:staticmethod|classmethod|property)", "", _decorators(function)).strip()
        explained = len(syntax.comments(function).split()) > 3
        # An empty method is usually a hook for subclasses, or one that its interface demands.
        owner = syntax.ancestor(function, "class_definition")
        if owner and (
            field_text(owner, "superclasses") or re.search("Dummy|Null|Noop|Fake", field_text(owner, "name"))
        ):
            return True
        return hook or nested or explained or bool(decorated) or _is_declaration(function)

    def swallows(self, node: Node) -> bool:
        if node.type == "call":
            return (
                re.match(r"(?:contextlib\.)?suppress\((?:Base)?(?:Exception|AssertionError)\)", text_of(node)[:60])
                is not None
            )
        if node.type != "except_clause":
            return False
        caught = text_of(node).partition(":")[0]
        body = next((child for child in node.children if child.type == "block"), None)
        if re.fullmatch(r"except\s*", caught) or re.search(r"\b(?:(?:Base)?Exception|AssertionError)\b", caught):
            return syntax.is_unexplained_silence(node, body)
        attempt = text_of(node.parent)
        falls_back = "return " in attempt and node.parent is not None and node.parent.next_named_sibling is not None
        alternative = falls_back or re.search(r"\b(?:else:|fail\()", attempt)
        passes = [text_of(statement) for statement in syntax.statements(body)] in (["pass"], ["..."])
        return passes and not (alternative or re.search(_EXPECTED_ERRORS, caught) or syntax.comments(node))

    def cases(self, node: Node) -> int:
        if node.type != "call" or not field_text(node, "function").endswith("parametrize"):
            return 0
        table = syntax.arguments(node)[1:2]
        listed = table and table[0].type in ("list", "tuple")
        return len(syntax.items(table[0])) if listed else 0


def _decorators(function: Node) -> str:
    siblings = function.parent.children if function.parent and function.parent.type == "decorated_definition" else []
    return " ".join(text_of(sibling) for sibling in siblings if sibling.type == "decorator")


def _is_in_plain_class(function: Node) -> bool:
    """No runner collects from a class that has neither a base nor a telling name."""
    owner = syntax.ancestor(function, "class_definition")
    if owner is None or field_text(owner, "superclasses"):
        return False
    return not re.search("Test|Mixin|Base|Common|Suite", field_text(owner, "name"))


def _is_declaration(function: Node) -> bool:
    owner = syntax.ancestor(function, "class_definition")
    if re.search("abstract|overload|dispatch", _decorators(function)):
        return True
    if owner is None:
        return False
    bases = field_text(owner, "superclasses")
    return bool(re.search(_ABSTRACT, field_text(owner, "name")) or re.search("Protocol|ABC|Interface", bases))
