"""The Python annotations that nothing reads at run time. When in doubt, one is read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.minor import ANNOTATION, MinorPart, spaces_for
from bicameral.locator.languages.python.bindings import dotted_path
from bicameral.locator.languages.python.definitions import decorators_of
from bicameral.locator.languages.shared.logs import SIGN_OF_LOGGING
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, parts_of, text_of
from bicameral.locator.lazy_patterns import lazy_pattern

SIGN_OF_MINOR_PARTS = lazy_pattern(SIGN_OF_LOGGING.pattern + rb"|->|cast|\]\(|:[ \t]*[^\s#]")
_IMPORT_THAT_READS_SIGNATURES = lazy_pattern(
    r"\n[ \t]*+(?:from[ \t]+|import[ \t]+(?:[\w. ]+,[ \t]*)*)"
    r"(?:fastapi\w*|typer|litestar|ninja|blacksheep|strawberry|cyclopts|defopt|tyro|jsonargparse|injector|dishka|punq"
    r"|lagom|beartype|typeguard|mcp|fastmcp|langchain\w*|pydantic_ai|annotationlib|cython)\b"
)
_NAME_THAT_READS_SIGNATURES = (
    r"\b(?:get_type_hints|get_annotations|__annotations__|getfullargspec|return_annotation|singledispatch\w*"
    r"|validate_call|validate_arguments|Depends)\b|\.annotation\b"
)
# Each of those names holds one of these. Trying the pattern on every line would take as long as parsing the file.
_PARTS_OF_THOSE_NAMES = ("annotation", "get_type_hints", "getfullargspec", "singledispatch", "validate_", "Depends")

_TYPING = r"(?:typing|typing_extensions|t|te|tp)\."
_INERT_DECORATOR = lazy_pattern(
    r"@(?:staticmethod|classmethod|property|\w+\.(?:setter|getter|deleter)|(?:abc\.)?abstractmethod"
    rf"|(?:{_TYPING})?(?:overload|override|final|no_type_check)|(?:contextlib\.)?(?:async)?contextmanager"
    r"|(?:functools\.)?(?:cache|cached_property|total_ordering|(?:lru_cache|wraps)(?:\(.*\))?))"
)
# Python never evaluates the annotation of a local, but these read the function's source.
_COMPILING_DECORATOR = lazy_pattern(r"(?i)jit|script|cython|compile|kernel|typecheck|beartype|\b(?:ti|wp|numba)\.")
_CAST = lazy_pattern(rf"(?:{_TYPING})?cast")
_HOLDS_CALL = lazy_pattern(r"[\w\])]\s*\(|\bAnnotated\b")
_HOLDS_VALUES = lazy_pattern(rf"{_HOLDS_CALL.pattern}|\bLiteral\b")
_TYPE_CONSTRUCTOR = lazy_pattern(
    r"\b(?:TypeVar(?:Tuple)?|ParamSpec|NewType|TypeAliasType|ForwardRef|TypedDict|[nN]amed[tT]uple|type)\s*\("
)
_TYPE_NAME = lazy_pattern(
    r"""[("'\s]*(?:\w+\.)*(?:_?[A-Z]\w*|str|bytes|int|float|bool|list|dict|set|frozenset|tuple|type)\b(?!\.)"""
)


def has_sign_of_read_signatures(text: str) -> bool:
    if _IMPORT_THAT_READS_SIGNATURES.search("\n" + text):
        return True
    lines = text.split("\n")
    suspects = [line for part in _PARTS_OF_THOSE_NAMES if part in text for line in lines if part in line]
    return bool(suspects and re.search(_NAME_THAT_READS_SIGNATURES, "\n".join(suspects)))


def is_more_than_a_type(value: str) -> bool:
    return _HOLDS_CALL.search(_TYPE_CONSTRUCTOR.sub("[", _without_comments(value))) is not None


def unread_annotations(root: Node) -> Iterator[MinorPart]:
    if root.has_error:
        return  # a decorator may have been lost
    pending: list[tuple[Node, Node | None, bool]] = [(root, None, False)]
    while pending:
        node, owner, are_locals_unread = pending.pop()
        if node.type == "function_definition":
            is_constructor = text_of(node.child_by_field_name("name")) in ("__init__", "__new__")
            decorators = [*decorators_of(node), *(decorators_of(owner) if is_constructor and owner else ())]
            unknown = tuple(each for each in map(compact, decorators) if not _INERT_DECORATOR.fullmatch(each))
            owner, are_locals_unread = None, not any(map(_COMPILING_DECORATOR.search, unknown))
            yield from (part._replace(relies_on=unknown) for part in _in_signature(node))
        elif node.type == "class_definition":
            owner, are_locals_unread = node, False
        elif node.type == "assignment" and are_locals_unread:
            yield from _of_local(node)
        elif node.type == "call":
            yield from _of_cast(node)
            yield from _of_generic(node.children[0])
        pending += [(child, owner, are_locals_unread) for child in node.named_children]


def _in_signature(function: Node) -> Iterator[MinorPart]:
    parameters = parts_of(function.child_by_field_name("parameters"))
    for parameter in parameters:
        # `Depends(...)` or `Option(...)` shows that a framework reads all of the signature.
        has_call = next(descendants(parameter.child_by_field_name("value"), ("call",)), None)
        if has_call or _HOLDS_CALL.search(_code_of(parameter.child_by_field_name("type"))):
            return
    for parameter in parameters:
        yield from _from_mark(parameter, ":", parameter.child_by_field_name("type"))
    yield from _from_mark(function, "->", function.child_by_field_name("return_type"))


def _of_local(assignment: Node) -> Iterator[MinorPart]:
    annotation = assignment.child_by_field_name("type")
    if assignment.child_by_field_name("right"):
        yield from _from_mark(assignment, ":", annotation)
    elif _is_only_a_type(annotation) and dotted_path(assignment.children[0]):
        # A lone string is no statement to the canonical form, and keeps a block from being empty.
        yield MinorPart(*assignment.byte_range, ANNOTATION, stand_in=b'""')


def _of_cast(call: Node) -> Iterator[MinorPart]:
    function, arguments = call.children[0], parts_of(child_of(call, "argument_list"))
    name = ".".join(dotted_path(function)) if len(arguments) == 2 else ""
    if not _CAST.fullmatch(name) or not _is_only_a_type(arguments[0]) or arguments[0].type == "keyword_argument":
        return
    # The `cast` of SQLAlchemy and of ctypes takes the value first.
    first, second = map(text_of, arguments)
    if name.startswith("typing") or (_TYPE_NAME.match(first) and (name != "cast" or not _TYPE_NAME.match(second))):
        yield MinorPart(*arguments[0].byte_range, ANNOTATION, stand_in=b"0")


def _of_generic(callee: Node) -> Iterator[MinorPart]:
    """The `[bool]` of `Setting[bool](...)`."""
    bracket = child_of(callee, "[") if callee.type == "subscript" else None
    path = dotted_path(callee.child_by_field_name("value")) if bracket else ()
    if bracket and path and _is_only_a_type(callee) and "\n" not in text_of(callee):
        yield MinorPart(bracket.start_byte, callee.end_byte, ANNOTATION, relies_on=(".".join(path) + "[]",))


def _from_mark(holder: Node, mark: str, annotation: Node | None) -> Iterator[MinorPart]:
    """An annotation with the `:` or `->` before it."""
    first = child_of(holder, mark)
    if first is None or annotation is None or not _is_only_a_type(annotation):
        return
    data = (holder.text or b"")[first.start_byte - holder.start_byte : annotation.end_byte - holder.start_byte]
    # Its brackets go, so backslashes must hold its lines together.
    blank = spaces_for(data).replace(b" \n", b"\\\n")
    if b"\n\n" not in blank:
        yield MinorPart(first.start_byte, annotation.end_byte, ANNOTATION, stand_in=blank)


def _is_only_a_type(annotation: Node | None) -> bool:
    return annotation is not None and not _HOLDS_VALUES.search(_code_of(annotation))


def _code_of(annotation: Node | None) -> str:
    """Without comments. What is in quotes is searched as well."""
    return _without_comments(text_of(annotation))


def _without_comments(text: str) -> str:
    return re.sub(r"#[^\n\"']*\n", "", text)
