"""The decorators and generic classes of the repository whose own code shows that they read no annotation."""

from __future__ import annotations

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Reference
from bicameral.locator.languages.python.bindings import dotted_path
from bicameral.locator.languages.python.definitions import decorators_of
from bicameral.locator.languages.python.lookup import Lookup
from bicameral.locator.languages.python.outline import definition_of
from bicameral.locator.languages.shared.nodes import compact, descendants, parts_of, text_of
from bicameral.locator.lazy_patterns import lazy_pattern

_LOOKS_INSIDE = lazy_pattern(
    r"\b(?:inspect|signature|__annotations__|get_type_hints|locals|vars|eval|exec|_getframe)\b"
)
_READS_TYPE_ARGUMENTS = lazy_pattern(r"__orig_class__|__class_getitem__")
_GENERIC = lazy_pattern(r"(?:\w+\.)?Generic\[.*\]")
_WRAPS = lazy_pattern(r"@(?:functools\.)?wraps\(\w+\)")
_LABELS = frozenset({"__name__", "__qualname__", "__module__", "__doc__"})


def is_inert(files: Files, code: CodeFile, use: str) -> bool:
    """`use` is a decorator, as in `@guarded`, or a class that is given type arguments, as in `Setting[]`."""
    path = tuple(use.strip("@[]").split("."))
    if not all(name.isidentifier() for name in path):
        return False
    match Lookup(files).resolve(code, "", Reference(path, 0, 0, is_in_function=True)):
        case [Callee(_, home, name)] if name == path[-1] and len(symbols := home.symbols_named(name)) == 1:
            definition = definition_of(home, symbols[0])
            if definition.has_error or decorators_of(definition):
                return False
            return _only_wraps(definition) if use.startswith("@") else _is_plain_generic(home, definition)
    return False


def _is_plain_generic(code: CodeFile, definition: Node) -> bool:
    """Any other base may act on type arguments, as a pydantic model does."""
    bases = parts_of(definition.child_by_field_name("superclasses"))
    is_generic = bool(bases or definition.child_by_field_name("type_parameters"))
    is_plain = all(_GENERIC.fullmatch(compact(base)) for base in bases) and not _READS_TYPE_ARGUMENTS.search(code.text)
    return definition.type == "class_definition" and is_generic and is_plain


def _only_wraps(decorator: Node) -> bool:
    """Neither the function nor a wrapper, which has its annotations, is handed to anything."""
    parameters, body = parts_of(decorator.child_by_field_name("parameters")), decorator.child_by_field_name("body")
    if len(parameters) != 1 or parameters[0].type not in ("identifier", "typed_parameter"):
        return False
    wrappers = list(descendants(body, ("function_definition",)))
    if not all(_WRAPS.fullmatch(compact(each)) for wrapper in wrappers for each in decorators_of(wrapper)):
        return False
    names = {text_of(next(descendants(parameters[0], ("identifier",)), None))}
    names.update(text_of(wrapper.child_by_field_name("name")) for wrapper in wrappers)
    words = list(descendants(body, ("identifier",)))
    return not any(_LOOKS_INSIDE.match(text_of(word)) for word in words) and all(
        _stays_here(word) for word in words if text_of(word) in names
    )


def _stays_here(function: Node) -> bool:
    holder = function.parent
    if holder is None:
        return False
    if holder.type == "attribute":
        return text_of(holder.child_by_field_name("attribute")) in _LABELS
    if holder.type == "argument_list" and (call := holder.parent):
        callee = dotted_path(call.children[0])[-1:]
        if callee == ("wraps",):
            return call.parent is not None and call.parent.type == "decorator"
        return callee in (("update_wrapper",), ("cast",)) and _stays_here(call)
    return holder.type in ("call", "return_statement", "function_definition", "expression_statement", "block")
