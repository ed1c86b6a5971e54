"""Code that a framework or the language may reach by itself, so that it needs no use in the project."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Reference
from bicameral.locator.languages.shared.nodes import parts_of, text_of
from bicameral.locator.model import Symbol

_SPECIAL_NAME = re.compile(
    r"__\w+__|[Mm]ain|handler|lambda_handler|constructor|to(?:String|JSON)|valueOf|equals|hashCode|ng[A-Z]\w+"
    r"|ToString|Equals|GetHashCode|Dispose(?:Async)?"
)
_SETTINGS_FILE = re.compile(r"(?:^|/)(?:settings(?:/\w+)?|conf|\w+\.conf)\.py$")
_DECORATORS = ("decorator", "annotation", "marker_annotation", "attribute_item", "attribute")
_DECORATOR_NAME = re.compile(r"[@#\[\s]*(?:\w+(?:\.|::))*(\w+)")
# These change how code runs, or say something of it, and hand it to nobody.
_REGISTERS_NOTHING = re.compile(
    r"staticmethod|classmethod|(?:cached_)?property|(?:lru_)?cache|(?:async)?contextmanager|wraps|dataclass|final"
    r"|total_ordering|atomic|(?i:deprecated)|SuppressWarnings|SafeVarargs|Nullable|No[nt][Nn]ull|VisibleForTesting"
    r"|FunctionalInterface|Transactional|Obsolete|MethodImpl|Pure|inline|cold|must_use|track_caller|derive|allow"
    r"|expect|cfg|doc|repr|non_exhaustive|instrument"
)
_HERITAGE = ("argument_list", "class_heritage", "superclass", "super_interfaces", "base_list")
_BASE = re.compile(r"(?:^|[,(:]|\bextends\b|\bimplements\b)\s*(?!extends\b|implements\b)([\w$.]+)")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_BASES_THAT_CALL_NOTHING = frozenset({"object", "ABC", "Generic", "Serializable"})
_MAX_ANCESTORS = 20


def is_entry_point(files: Files, code: CodeFile, symbol: Symbol) -> bool:
    """When in doubt it is one, since losing a use would then be a false alarm."""
    name = code.root.descendant_for_byte_range(*code.byte_range(symbol.name_span))
    if name is None or code.language is None or _SPECIAL_NAME.fullmatch(symbol.own_name):
        return True
    if symbol.kind == "constant" and (_SETTINGS_FILE.search(code.path) or _is_enum_member(name)):
        return True
    if code.data.startswith(b"export default", symbol.start_byte) or _is_registered(code, symbol, name):
        return True
    owners = [each for each in code.symbols_named(symbol.name.rpartition(".")[0]) if each.kind == "class"]
    if owners and owners[0].own_name == symbol.own_name:  # a constructor
        return True
    if owners and _bases(code, owners[0]) and (symbol.kind != "method" or code.language.keeps_name(name)):
        return _may_override(files, code, owners[0], symbol.own_name)
    return code.language.keeps_name(name)


def _is_enum_member(name: Node) -> bool:
    """Its number or its name, read from outside, reaches it."""
    return name.parent is not None and name.parent.type.startswith("enum_")


def _is_registered(code: CodeFile, symbol: Symbol, name: Node) -> bool:
    return any(not _REGISTERS_NOTHING.fullmatch(each) for each in _decorator_names(code, symbol, name))


def _decorator_names(code: CodeFile, symbol: Symbol, name: Node) -> Iterator[str]:
    pending = [code.root.descendant_for_byte_range(symbol.start_byte, name.end_byte) or name]
    while pending:
        node = pending.pop()
        if node.type in _DECORATORS and (found := _DECORATOR_NAME.match(text_of(node))):
            yield found[1]
        else:
            pending += [
                each
                for each in node.children
                if symbol.start_byte < each.end_byte and each.start_byte < name.start_byte
            ]


def _may_override(files: Files, code: CodeFile, owner: Symbol, member: str) -> bool:
    """Whether an ancestor has such a member, or is outside the project and may have one."""
    pending = [(code, owner)]
    for _ in range(_MAX_ANCESTORS):
        if not pending:
            return False
        code, owner = pending.pop()
        for base in _bases(code, owner):
            reference = Reference(tuple(base.split(".")), 0, 0, False, owner.start_byte)
            targets = code.language.resolve(files, code, "", reference) if code.language else ()
            classes = [
                (target.code, each)
                for target in targets
                if isinstance(target, Callee)
                for each in target.code.symbols_named(target.symbol)
            ]
            if not classes or any(file.symbols_named(f"{each.name}.{member}") for file, each in classes):
                return True
            pending += classes
    return True


def _bases(code: CodeFile, owner: Symbol) -> list[str]:
    name = code.root.descendant_for_byte_range(*code.byte_range(owner.name_span))
    bases = []
    for clause in parts_of(name and name.parent):
        text = text_of(clause) if clause.type in _HERITAGE else ""
        while _TYPE_ARGUMENTS.search(text):
            text = _TYPE_ARGUMENTS.sub("", text)
        bases += _BASE.findall(text)
    return [base for base in bases if base.rpartition(".")[2] not in _BASES_THAT_CALL_NOTHING]
