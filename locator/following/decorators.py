"""Whether a decorator, annotation or attribute hands code to something that will call it, or only wraps it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Reference
from bicameral.locator.languages.shared.nodes import text_of
from bicameral.locator.model import Symbol

_DECORATORS = ("decorator", "annotation", "marker_annotation", "attribute_item", "attribute")
_PATH = re.compile(r"[@#\[\s]*(?:unsafe\()?((?:\w+(?:\.|::))*\w+)")
# These two are matched against a name in snake case.
_REGISTERS = re.compile(
    r"(?:\w+_)?(?:mapping|listener|handler|receiver|subscriber?|consumer|callback|hook|hookimpl|signal|event|task|job"
    r"|actor|cron|scheduled?|route|router|endpoint|controller|resolver|command|tool|fixture|validator|serializer"
    r"|middleware|filter|plugin|provider|provides|bean|component|service|repository|configuration|entity|module"
    r"|directive|pipe|binding|advice|pattern|override|overrides|export|main|slot|test)s?"
    r"|(?:register|subscribe|listens?|on|http|json|xml|proc_macro|py|export)(?:_\w+)?|before|after|around|pointcut"
    r"|(?:pre|post)_(?:construct|destroy|persist|update|remove|load|dump)|validates(?:_\w+)?|computed_field"
    r"|get|post|put|patch|delete|head|options|all|path|action|api_view|view_config|group|query|mutation|subscription"
    r"|field|resolve_field|inject|injectable|autowired|resource|value|produces|model|init_binder|input|output"
    r"|watch|interval|function|function_name|web_method|whitelist|exposed?|abstractmethod|no_mangle|wasm_bindgen|napi"
    r"|pyfunction|pyclass|ctor|used"
)
_WRAPS = re.compile(
    r"(?:cached_)?property|\w*cached?|memoize|atomic|\w*retry|on_exception|on_predicate|limit|wraps?|time|setter"
    r"|requires?_\w+|\w+_required|\w+_passes_test|\w*span|instrument"
)
_FIRST_PARAMETER = re.compile(r"(?:def|function)\s+\w+\(\s*(\w+)")
_STORES = r"(?:\]\s*=\s*|\b(?:append|push|add|set|insert|register|connect|subscribe)\w*\(.*?)\b%s\b(?!\s*[(.])"


def is_registered(files: Files, code: CodeFile, symbol: Symbol, name: Node) -> bool:
    return any(_registers(files, code, path) for path in _decorator_paths(code, symbol, name))


def _registers(files: Files, code: CodeFile, path: tuple[str, ...]) -> bool:
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", path[-1]).lower().removesuffix("_attribute")
    if _WRAPS.fullmatch(name):
        return False
    if _REGISTERS.fullmatch(name):
        return True
    if code.language is None or code.language.family not in ("python", "ecmascript"):
        return False
    targets = code.language.resolve(files, code, "", Reference(path, 0, 0, is_in_function=True))
    definitions = [
        target.code.data[each.start_byte : each.end_byte].decode()
        for target in targets
        if isinstance(target, Callee)
        for each in target.code.symbols_named(target.symbol)
        if each.kind == "function" and each.own_name == path[-1]
    ]
    if definitions:
        return any(map(_stores_its_argument, definitions))
    return len(path) > 1 and not _is_module(code, path[0])  # an object keeps what it is handed: `@app.websocket`


def _stores_its_argument(definition: str) -> bool:
    return any(re.search(_STORES % name, definition) for name in _FIRST_PARAMETER.findall(definition))


def _is_module(code: CodeFile, name: str) -> bool:
    return (
        re.search(rf"^import\s+(?:\S+\s+as\s+)?{name}\b(?!.*\bfrom\b)|\*\s+as\s+{name}\b", code.text, re.M) is not None
    )


def _decorator_paths(code: CodeFile, symbol: Symbol, name: Node) -> Iterator[tuple[str, ...]]:
    pending = [code.root.descendant_for_byte_range(symbol.start_byte, name.end_byte) or name]
    while pending:
        node = pending.pop()
        if node.type in _DECORATORS and (found := _PATH.match(text_of(node))):
            yield tuple(re.split(r"\.|::", found[1]))
        else:
            pending += [
                each
                for each in node.children
                if symbol.start_byte < each.end_byte and each.start_byte < name.start_byte
            ]
