"""What each language must tell us about its syntax, and the pieces that they share."""

import re
from abc import ABC, abstractmethod
from typing import Literal, NamedTuple

from tree_sitter import Node

from bicameral.locator.languages.shared.nodes import without_parentheses
from bicameral.server.guard.grammars import field_text, named_nodes_in, text_of

# How much an assertion pins down.
VACUOUS, EXISTS, PARTIAL, EXACT = range(4)

Skip = Literal["always", "sometimes"]

_UNFINISHED = (
    r"\b(?:TODO|FIXME|XXX)\b|(?i:\btodo\b|not (?:yet )?implemented|unimplemented|implement (?:me|this|later)"
    r"|\bplaceholder\b|\bstub(?:bed)?\b|for now|real implementation|rest of the|goes here)"
)
_NOTHING = frozenset(("None", "null", "undefined", "nil", "0", '""', "''"))
_CONSTANT = r"""(?i:true|false|none|null|nil|undefined)|-?[\d.]+|"[^"]*"|'[^']*'|\[\]|\{\}|\(\)"""
_EXISTS_NAMES = r"notnone|notnull|notnil|defined|truthy|notempty|notzero|^exists?$|present"
_PARTIAL_NAMES = (
    r"^not(?!in$|contain|match|throw|raise|called|havebeencalled|panic)|^ne$|greater|less|above|below|least|most"
    r"|contain|include|^in$|regex|match(?!es?(inline)?snapshot)|instance|type|^an?$|start|end[s]?with|property|subset"
    r"|^(?:havebeen)?called$"
)
_STANDARD_NAMES = (
    r"(?:not)?(?:true|false|that|none|null|in|same|instance(?:of)?|regex|contains|\w*equals?|(?:greater|less)\w*"
    r"|(?:raises|warns|throws)\w*|(?:any|has)?(?:call|await)\w*|)"
)


class Assertion(NamedTuple):
    operands: tuple[str, ...]
    strength: int
    tolerance: float = 0.0
    helper: str = ""  # the name of a project's own assertion, which may check any number of things


class Syntax(ABC):
    function_types: tuple[str, ...]
    call_types: tuple[str, ...] = ("call_expression",)

    def function(self, node: Node) -> tuple[str, Node] | None:
        """The name and body, if the node defines a function or a test."""
        body = node.child_by_field_name("body") if node.type in self.function_types else None
        return (field_text(node, "name"), body) if body else None

    @abstractmethod
    def is_test(self, node: Node, name: str) -> bool: ...

    @abstractmethod
    def assertion(self, node: Node) -> Assertion | None: ...

    @abstractmethod
    def skip(self, node: Node) -> Skip | None: ...

    @abstractmethod
    def is_unimplemented(self, function: Node, statement: str) -> bool:
        """Whether this statement, as the whole of the function, says that it is yet to be written."""

    @abstractmethod
    def swallows(self, node: Node) -> bool: ...

    def may_be_empty(self, function: Node) -> bool:
        """Whether an empty body is normal for a new function of this kind."""
        return True

    def cases(self, node: Node) -> int:
        """How many rows of a test's table the node holds."""
        return 0

    def discarded_call(self, node: Node) -> str:
        """The call whose error this node throws away, if any."""
        return ""


def comparison(left: str, operator: str, right: str) -> Assertion:
    if re.fullmatch(r"len\(.*\)|.*\.(?:length|len\(\)|size\(\))", left) and (operator, right) == (">=", "0"):
        return Assertion((left,), VACUOUS)
    if operator in ("==", "===", "is", "not in"):
        return graded((left, right), EXACT)
    return Assertion((left,), EXISTS) if right in _NOTHING else graded((left, right), PARTIAL)


def condition(node: Node) -> Assertion:
    """An assertion that this expression is true."""
    node = without_parentheses(node)
    parts = [text_of(child) for child in node.children if not child.is_extra]
    if node.type in ("comparison_operator", "binary_expression", "boolean_operator"):
        operator = " ".join(parts[1:-1])
        if operator in ("or", "||", "and", "&&"):
            left, right = condition(node.children[0]), condition(node.children[-1])
            strengths = (left.strength, right.strength)
            strength = max(strengths) if operator in ("and", "&&") else min(*strengths, PARTIAL)
            return Assertion(left.operands + right.operands, strength)
        return comparison(parts[0], operator, parts[-1])
    return truth(text_of(node))


def truth(expression: str) -> Assertion:
    if expression in ("False", "false"):
        return Assertion((expression,), EXACT)
    if re.match(r"isinstance\(|hasattr\(|callable\(", expression) or expression.endswith((".is_ok()", ".is_some()")):
        return Assertion((expression,), PARTIAL)
    if expression.startswith(("not ", "!")):
        return Assertion((expression.removeprefix("not ").lstrip("!"),), EXACT)
    return graded((expression,), EXISTS)


def matcher(name: str, operands: list[Node]) -> Assertion:
    """An assertion by a named matcher, such as `assertEqual`, `not.toBeNull` or `Contains`."""
    words = re.findall(r"[A-Z]?[a-z]+", name)
    kind = "".join(word.lower() for word in words if word.lower() not in ("assert", "to", "be", "is", "expect"))
    texts = tuple(map(text_of, operands))
    if name.endswith("toBe") or (name == "assertIs" and operands):
        return graded(texts[:2], EXACT)
    if name.lstrip("_").startswith("assert") and not re.fullmatch(_STANDARD_NAMES, kind):
        return Assertion((kind, *texts), EXACT, helper=name)
    if kind in ("", "true", "ok", "that") and operands:
        checked = condition(operands[0])
        is_true = name.endswith((".true", "isTrue")) and checked.strength == EXISTS
        return checked._replace(strength=EXACT) if is_true else checked
    if re.search(_EXISTS_NAMES + "|notundefined", kind) and kind != "undefined":
        return graded(texts[:1], EXISTS)
    if re.search("throw|raise|reject|error", kind) and not kind.startswith("no"):
        vague = (
            not texts[1:]
            if name.rpartition(".")[2].startswith("to")
            else texts[:1] in (("Exception",), ("Exception.class",))
        )
        return Assertion(texts or (kind,), PARTIAL if vague else EXACT)
    if re.search("almost|close|delta|approx|epsilon", kind):
        return Assertion(texts[:2], EXACT, _tolerance(kind, texts[2:]))
    if kind in ("equals", "arrayequals") and len(texts) == 3 and re.fullmatch(r"[\d.e-]+[fd]?", texts[2]):
        return Assertion(texts[:2], EXACT, number(texts[2]))
    if kind.startswith("not") and "equal" in kind and len(texts) > 1:
        return comparison(texts[0], "!=", texts[1])
    strength = PARTIAL if re.search(_PARTIAL_NAMES, kind) else EXACT
    return graded(texts[:2], strength) if len(texts) > 1 else Assertion(texts or (kind,), strength)


def graded(operands: tuple[str, ...], strength: int) -> Assertion:
    same = len(operands) == 2 and operands[0] == operands[1] and "(" not in operands[0]
    constant = all(re.fullmatch(_CONSTANT, operand) for operand in operands)
    return Assertion(operands, VACUOUS if same or constant else strength)


def number(text: str) -> float:
    match = re.search(r"\d+(?:\.\d+)?(?:e-?\d{1,2})?", text)
    return float(match[0]) if match else 0.0


def arguments(call: Node) -> list[Node]:
    return items(call.child_by_field_name("arguments"))


def items(node: Node | None) -> list[Node]:
    """What a list, a table or a block holds, without its comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def statements(body: Node | None) -> list[Node]:
    """What a block does, without its comments and docstring."""
    if body is None:
        return []
    if body.type not in ("block", "statement_block", "statement_list", "constructor_body"):
        return [body]
    found = [child for child in items(body) if not _is_docstring(child)]
    return statements(found[0]) if found and found[0].type == "statement_list" else found


def does_nothing(body: Node | None) -> bool:
    """Whether a block is empty or only gives back a constant."""
    wrapped = rf"(?:{_CONSTANT}|Ok\((?:{_CONSTANT})\)|vec!\[\]|(?:Vec|String)::new\(\)|Default::default\(\))"
    idle = rf"(?:pass|\.\.\.|continue|(?:return\b\s*)?(?:{wrapped}(?:, {wrapped})*)?);?"
    return all(re.fullmatch(idle, text_of(statement)) for statement in statements(body))


def is_unexplained_silence(handler: Node, body: Node | None) -> bool:
    """Whether an error handler does nothing, and no comment gives a reason."""
    remarks = comments(handler)
    answers = any(re.search(r"(?i)^return (?:true|false)", text_of(statement)) for statement in statements(body))
    return does_nothing(body) and not answers and (len(remarks.split()) < 6 or says_unfinished(remarks))


def comments(node: Node) -> str:
    return " ".join(text_of(child) for child in named_nodes_in(node) if child.type.endswith("comment"))


def says_unfinished(text: str) -> bool:
    return re.search(_UNFINISHED, text) is not None


def ancestor(node: Node, *types: str) -> Node | None:
    current = node.parent
    while current and current.type not in types:
        current = current.parent
    return current


def skip_by_call(node: Node) -> Skip:
    return "sometimes" if ancestor(node, "if_statement", "except_clause", "catch_clause") else "always"


def _is_docstring(node: Node) -> bool:
    return node.type == "string" or (node.type == "expression_statement" and node.children[0].type == "string")


def _tolerance(kind: str, extras: tuple[str, ...]) -> float:
    if not extras:
        return 0.005 if kind == "close" else 1e-7
    counts_digits = extras[0].isdigit() or extras[0].startswith("places")
    return 10 ** -min(number(extras[0]), 99) if counts_digits and "delta" not in kind else number(extras[0])
