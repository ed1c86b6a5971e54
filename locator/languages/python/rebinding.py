"""Where a parameter's name is taken over by what is really a new local, which may then be renamed like any other."""

from tree_sitter import Node

from bicameral.locator.languages.engine.writer import Writer
from bicameral.locator.languages.shared.nodes import descendants

_WHOLE_DEFINITIONS = ("function", "method", "class")
_CLOSURES = ("function_definition", "class_definition", "lambda", "generator_expression")
_LOOPS = ("for_statement", "while_statement")


def replaces_parameter(writer: Writer, binding: Node, name: Node) -> bool:
    """Whether no later code can see the parameter's value, and no earlier code the new one."""
    variables = writer.scope.variables.get(writer.text(name), ())
    if len(variables) != 1 or variables[0].is_renamable or variables[0].alias:
        return False
    around = _up_to_function(binding)
    if writer.region_kind not in _WHOLE_DEFINITIONS or not around or not writer.is_in_region(around[-1]):
        return False
    body = around[-1].child_by_field_name("body")
    if body is None or variables[0].declared_at > body.start_byte:
        return False
    kinds = [node.type for node in around[:-1] if node.type != "expression_statement"]
    if binding.type == "assignment":
        value = binding.child_by_field_name("right")
        is_split = (
            kinds == ["block"] and binding.children[0] == name and value is not None and value.type != "assignment"
        )
    elif binding.type == "as_pattern" and kinds[0] == "except_clause" and not set(kinds).intersection(_LOOPS):
        is_split = all(each.start_byte < around[0].end_byte for each in _namesakes(body, name))
    else:
        return False
    return is_split and not any(_namesakes(closure, name) for closure in descendants(body, _CLOSURES))


def _up_to_function(node: Node) -> list[Node]:
    around = []
    while node.parent and node.type != "function_definition":
        node = node.parent
        around.append(node)
    return around


def _namesakes(top: Node, name: Node) -> list[Node]:
    return [each for each in descendants(top, ("identifier",)) if each.text == name.text]
