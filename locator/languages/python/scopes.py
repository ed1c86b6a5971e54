"""Python's scopes: which names are local, and which of those may be renamed."""

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Rule, Scope, Writer
from bicameral.locator.languages.python.bindings import imports_in
from bicameral.locator.languages.python.outline import bound_names
from bicameral.locator.languages.python.rebinding import replaces_parameter
from bicameral.locator.languages.shared.nodes import parent_beyond
from bicameral.locator.languages.shared.values import IMPORTED

_CALLS_BY_POSITION = frozenset({"map", "filter", "reduce"})


def write_function(writer: Writer, node: Node) -> None:
    """Defaults and annotations are read outside the function's own scope."""
    inner = writer.scope
    outer = inner.parent or inner
    body = node.child_by_field_name("body")
    if name := node.child_by_field_name("name"):
        writer.declare_kept(name, outer)
    writer.open(node.type, node)
    for child in node.children:
        writer.scope = inner if child == body else outer
        if child.type == "parameters":
            _parameters(writer, child, inner)
        else:
            writer.visit(child)
    writer.close(node)


def write_lambda(writer: Writer, node: Node) -> None:
    outer = writer.scope
    parameters = node.child_by_field_name("parameters")
    with writer.scoped("function", node) as inner:
        if (
            parameters
            and _is_called_by_position(writer, node)
            and all(p.type == "identifier" for p in writer.parts(parameters))
        ):
            for parameter in writer.parts(parameters):
                writer.declare(parameter)
            writer.default(node)
            return
        writer.open(node.type, node)
        for child in node.children:
            writer.scope = outer if child == parameters else inner
            if child == parameters:
                _parameters(writer, child, inner)
            else:
                writer.visit(child)
        writer.close(node)


def write_class(writer: Writer, node: Node) -> None:
    if name := node.child_by_field_name("name"):
        writer.declare_kept(name)
    writer.open(node.type, node)
    for child in node.children:
        if child.type == "block":
            with writer.scoped("class", child):
                writer.visit(child)
        elif child.type != "argument_list" or writer.parts(child):
            writer.visit(child)
    writer.close(node)


def write_comprehension(writer: Writer, node: Node) -> None:
    outer = writer.scope
    clauses = [child for child in node.named_children if child.type == "for_in_clause"]
    with writer.scoped("block", node) as inner:
        writer.open(node.type, node)
        for child in node.children:
            if child.type == "for_in_clause":
                for name in bound_names(child.child_by_field_name("left")):
                    writer.declare(name)
                writer.open(child.type, child)
                for part in child.children:
                    writer.visit(part)
                    if part.type == "in" and child == clauses[0]:
                        writer.scope = outer  # the first iterable is read outside
                writer.scope = inner
                writer.close(child)
            else:
                writer.visit(child)
        writer.close(node)


def binding_rule(field: str) -> Rule:
    def write(writer: Writer, node: Node) -> None:
        scope = writer.scope.enclosing("function", "class")
        target = node.child_by_field_name(field)
        for name in bound_names(target or node.named_children[-1]):
            if replaces_parameter(writer, node, name):
                writer.declare(name, scope, visible_from=node.end_byte)
            else:
                declare_local(writer, name, scope)
        writer.default(node)

    return write


def declare_local(writer: Writer, name: Node, scope: Scope) -> None:
    text = writer.text(name)
    if text.startswith("__") and text.endswith("__"):
        writer.declare_kept(name, scope)  # such as pytest's __tracebackhide__
    elif f"nonlocal {text}" not in scope.variables:
        writer.declare(name, scope)


def write_global(writer: Writer, node: Node) -> None:
    for name in writer.parts(node):
        writer.declare_kept(name, alias=(writer.text(name),))
    writer.default(node)


def write_nonlocal(writer: Writer, node: Node) -> None:
    """Leaves a note that tells `declare_local` that the name belongs to an outer scope."""
    for name in writer.parts(node):
        writer.scope.variables[f"nonlocal {writer.text(name)}"] = []
    writer.default(node)


def write_import(writer: Writer, node: Node) -> None:
    for name, source in imports_in(node):
        writer.declare_kept(name, alias=(IMPORTED, source.module, *source.path))
    first_use = len(writer.uses)
    writer.group(node.type, node, [child for child in node.children if child.type not in ("(", ")")])
    del writer.uses[first_use:]


def _parameters(writer: Writer, node: Node, inner: Scope) -> None:
    writer.open(node.type, node)
    for parameter in node.children:
        name = parameter
        while name.type != "identifier" and name.named_child_count and name.type != "tuple_pattern":
            name = name.named_children[0]
        if name.type != "identifier":
            writer.visit(parameter)
            continue
        text = writer.text(name)
        is_receiver = text in writer.language.self_names
        writer.declare_kept(name, inner, alias=(text,) if is_receiver else None)
        first_use = len(writer.uses)
        writer.visit(parameter)
        del writer.uses[first_use : first_use + 1]  # the name itself reads nothing
    writer.close(node)


def _is_called_by_position(writer: Writer, function: Node) -> bool:
    """Then a lambda's parameters are no more than local variables."""
    parent = parent_beyond(function, ("parenthesized_expression",))
    if parent and parent.type == "keyword_argument":
        return writer.text(parent.children[0]) == "key"
    call = parent.parent if parent and parent.type == "argument_list" else None
    return call is not None and writer.text(call.children[0]) in _CALLS_BY_POSITION
