"""The functions of the repository that some Python code calls or passes on."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.calls import Call, Function
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.python.bindings import dotted_path
from bicameral.locator.languages.python.classes import CONSTRUCTORS, is_read_as_property
from bicameral.locator.languages.python.definitions import is_abstract, statements_of
from bicameral.locator.languages.python.inference import Inference
from bicameral.locator.languages.python.meanings import (
    UNKNOWN,
    ClassObject,
    Instance,
    Meaning,
    Meanings,
    Module,
    Routine,
    any_of,
)
from bicameral.locator.languages.python.outline import definition_of
from bicameral.locator.languages.shared.nodes import (
    compact,
    descendants,
    parent_beyond,
    parts_of,
    text_of,
    without_parentheses,
)
from bicameral.locator.model import Symbol

_WITHOUT_READS = frozenset(
    {"import_statement", "import_from_statement", "future_import_statement", "global_statement", "case_pattern"}
    | {"nonlocal_statement", "as_pattern_target", "pattern_list", "tuple_pattern"}
    | {"list_splat_pattern", "dictionary_splat_pattern"}
)
# Where the first named child, if it is a bare name, is bound and not read.
_BINDERS = frozenset(
    {"function_definition", "class_definition", "keyword_argument", "default_parameter", "typed_parameter"}
    | {"typed_default_parameter", "assignment", "for_statement", "for_in_clause", "named_expression"}
)
_CONTEXT_METHODS = ("__enter__", "__exit__", "__aenter__", "__aexit__")
_MAX_RECEIVER_BYTES = 60


def calls_in(files: Files, code: CodeFile, start_byte: int, end_byte: int) -> list[Call]:
    finder = _Finder(files, code, start_byte, end_byte)
    # Inner expressions first, so that a long chain is worked out link by link.
    reads = sorted(_reads_in(code.root, start_byte, end_byte), key=lambda read: read[0].end_byte)
    return [call for node, is_called in reads if (call := finder.call_at(node) if is_called else finder.read_at(node))]


def only_passes_a_call_on(code: CodeFile, symbol: Symbol) -> bool:
    return code.cached(("is wrapper", symbol), lambda: _is_one_call(code, symbol))


def _is_one_call(code: CodeFile, symbol: Symbol) -> bool:
    statements = statements_of(definition_of(code, symbol))
    if symbol.kind not in ("function", "method") or len(statements) != 1:
        return False
    node = statements[0]
    while node.type in ("return_statement", "await", "parenthesized_expression") and parts_of(node):
        node = parts_of(node)[0]
    inner = [call for part in parts_of(node) for call in descendants(part, ("call", "lambda"))]
    return node.type == "call" and all(text_of(call.children[0]) == "super" for call in inner)


class _Finder:
    def __init__(self, files: Files, code: CodeFile, start_byte: int, end_byte: int) -> None:
        self._inference = Inference(files)
        self._code = code
        self._start_byte = start_byte
        self._end_byte = end_byte

    def read_at(self, node: Node) -> Call | None:
        """A function that is passed on, or a property."""
        routines = [each for each in self._meanings(node) if isinstance(each, Routine)]
        return self._follow(node, tuple(routines)) if routines else None

    def call_at(self, node: Node) -> Call | None:
        methods = (*CONSTRUCTORS, *_CONTEXT_METHODS) if _is_entered(node) else CONSTRUCTORS
        callees = self._meanings(node) or UNKNOWN
        return self._follow(node, any_of(self._run_by_calling(callee, methods) for callee in callees))

    def _follow(self, node: Node, callees: Meanings) -> Call | None:
        routines = [each for each in callees if isinstance(each, Routine)]
        concrete = [each for each in routines if not holds_a_place(*each.function)]
        if concrete:
            return self._call(node, concrete)
        if not routines and UNKNOWN[0] not in callees:
            return None
        name, owner = node.child_by_field_name("attribute") or node, node.child_by_field_name("object")
        is_short = owner and owner.end_byte - owner.start_byte <= _MAX_RECEIVER_BYTES
        return Call(*name.byte_range, (), compact(owner) if is_short else "…" if owner else "")

    def _meanings(self, node: Node) -> Meanings:
        value = self._inference.value_of(self._code, node)
        if node.type != "attribute":
            return value
        owners = self._inference.value_of(self._code, node.child_by_field_name("object"))
        members = self._inference.members(owners, text_of(node.child_by_field_name("attribute")))
        return members if any(map(is_read_as_property, members)) else value

    def _run_by_calling(self, callee: Meaning, methods_of_class: tuple[str, ...]) -> Meanings:
        if isinstance(callee, ClassObject):
            methods = any_of(self._inference.members((callee,), name) for name in methods_of_class)
            routines = tuple(each for each in methods if isinstance(each, Routine))
            # A dataclass or a model is built by code that is made from its fields, and that no file holds.
            return UNKNOWN if not routines and self._inference.declares_fields(callee) else routines
        return self._inference.members((callee,), "__call__") if isinstance(callee, Instance) else (callee,)

    def _call(self, node: Node, routines: list[Routine]) -> Call | None:
        functions = dict.fromkeys(each.function for each in routines)
        targets = tuple(function for function in functions if not self._is_inside(function))
        if not targets:
            return None
        return Call(*self._naming_bytes(node, targets[0].symbol), targets)

    def _naming_bytes(self, node: Node, target: Symbol) -> tuple[int, int]:
        """Spellings of one function are taken to be equal, so these must hold nothing else that has meaning.

        `cls(...)`, a variable and a class with an inherited constructor don't name what they run, so `(` stands in.
        """
        name, owner = node.child_by_field_name("attribute") or node, node.child_by_field_name("object")
        meanings = self._meanings(node)
        owners = self._inference.value_of(self._code, owner) if owner else ()
        class_name = target.name.rpartition(".")[0]
        named = class_name if any(isinstance(each, ClassObject) for each in meanings) else target.name
        is_renamed_by_import = any(isinstance(each, Module) for each in owners) or (
            owner is None and self._inference.is_imported(self._code, node)
        )
        is_named = text_of(name) == named.rpartition(".")[2] or is_renamed_by_import
        is_named &= not any(isinstance(each, Instance) or _is_other_class(each, class_name) for each in meanings)
        arguments = node.next_named_sibling
        if not is_named and arguments and arguments.type in ("argument_list", "generator_expression"):
            return arguments.start_byte, arguments.start_byte + 1
        is_inherited = named == target.name and any(_is_other_class(each, class_name) for each in owners)
        return node.byte_range if self._is_namespace(owner) and not is_inherited else name.byte_range

    def _is_inside(self, function: Function) -> bool:
        code, symbol = function
        is_within = self._start_byte <= symbol.start_byte and symbol.end_byte <= self._end_byte
        return is_within and code.path == self._code.path

    def _is_namespace(self, owner: Node | None) -> bool:
        """Whether it only names modules and classes, so that a move would respell it."""
        if dotted_path(owner)[:1] in ((), ("cls",)):
            return False
        while owner:
            if not all(isinstance(each, Module | ClassObject) for each in self._inference.value_of(self._code, owner)):
                return False
            owner = owner.child_by_field_name("object")
        return True


def holds_a_place(code: CodeFile, symbol: Symbol) -> bool:
    return code.cached(("is abstract", symbol), lambda: is_abstract(definition_of(code, symbol)))


def _is_other_class(meaning: Meaning, class_name: str) -> bool:
    return isinstance(meaning, ClassObject) and meaning.symbol.name != class_name


def _is_entered(callee: Node) -> bool:
    """As in `with Lock():`."""
    holder = callee.parent and parent_beyond(callee.parent, ("as_pattern", "parenthesized_expression"))
    return holder is not None and holder.type == "with_item"


def _reads_in(root: Node, start_byte: int, end_byte: int) -> Iterator[tuple[Node, bool]]:
    """Each name and attribute that is read and whatever else is called, with whether it is called."""
    pending = [(root, False)]
    while pending:
        node, is_called = pending.pop()
        kind, (start, end) = node.type, node.byte_range
        if end <= start_byte or end_byte <= start or kind in _WITHOUT_READS:
            continue
        if kind == "identifier":
            if start_byte <= start and end <= end_byte:
                yield node, is_called
            continue
        if kind == "attribute" or (is_called and kind == "subscript"):
            last = node.child_by_field_name("attribute") or node
            if start_byte <= last.start_byte and last.end_byte <= end_byte:
                yield node, is_called
        elif kind == "string" and node.child_count == 3 and node.children[1].type == "string_content":
            continue
        children = _parts_near(node, start_byte, end_byte) if kind in ("module", "block") else parts_of(node)
        if kind in ("call", "decorator") and children:
            pending.append((without_parentheses(children.pop(0)), True))
        elif kind == "attribute":
            del children[1:]
        elif kind in ("parameters", "lambda_parameters"):
            children = [child for child in children if child.type != "identifier"]
        elif kind in _BINDERS and children and children[0].type == "identifier":
            del children[0]
        pending += [(child, False) for child in children]


def _parts_near(block: Node, start_byte: int, end_byte: int) -> list[Node]:
    """A module or class may have hundreds of statements, and the bytes are mostly in one."""
    inner = block.descendant_for_byte_range(start_byte, end_byte)
    is_within = block.start_byte <= start_byte and end_byte <= block.end_byte
    part = block.child_with_descendant(inner) if is_within and inner and inner != block else None
    return [part] if part else parts_of(block)
