"""Code that a framework or the language may reach by itself, so that it needs no use in the project."""

import re
from itertools import islice

from tree_sitter import Node

from bicameral.locator.following.decorators import is_registered
from bicameral.locator.following.default_exports import exported_as_default_at
from bicameral.locator.languages.ecmascript.modules import find_module
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.language import Callee, Reference
from bicameral.locator.languages.python.bindings import ENUM_BASES
from bicameral.locator.languages.shared.nodes import parts_of, text_of
from bicameral.locator.model import Symbol

_SPECIAL_NAME = re.compile(
    r"__\w+__|[Mm]ain|handler|lambda_handler|constructor|to(?:String|JSON)|valueOf|equals|hashCode|ng[A-Z]\w+"
    r"|ToString|Equals|GetHashCode|Dispose(?:Async)?"
)
_SETTINGS_FILE = re.compile(r"(?:^|/)(?:settings(?:/\w+)?|conf|\w+\.conf)\.py$")
# Frameworks find these modules by their paths, and call their default exports.
_LOADED_BY_PATH = re.compile(
    r"(?:^|/)(?:pages/(?!.*components/).*|app/(?:.*/)?(?:page|layout|template|loading|error|not-found)"
    r"|middleware|[\w.-]+\.config)\.\w+$"
)
# What the base classes of well-known frameworks and standard libraries call.
_HOOK = re.compile(
    r"run|call|close|save|delete|(?:full_)?clean|validate|create|update|destroy|list|retrieve|get|post|put|patch"
    r"|dispatch|handle|forward|render|emit|format|filter|default|ready|setup|compare(?:To)?|accept|apply|iterator|hasNext"
    r"|(?:clean|validate|visit|perform|resolve|process|on)_\w+|do_[A-Z]+|do(?:Get|Post|Filter)|form_(?:in)?valid"
    r"|get_(?:queryset|object|context_data|absolute_url|success_url|permissions|initial|(?:form|serializer)(?:_\w+)?)"
    r"|has_(?:\w+_)?permission|to_(?:representation|internal_value|python)|test_func|model_post_init"
    r"|component(?:Did|Will)\w+|shouldComponentUpdate|getDerivedState\w+|(?:(?:dis)?connected|attributeChanged)Callback"
    r"|canActivate|intercept|transform|onModule\w+|_(?:read|write|transform|flush|final|destroy)|_\w+_"
    r"|Compare(?:To)?|Handle|(?:Start|Stop|Execute)Async|On(?:Get|Post|Action)\w*|Awake|Start|(?:Fixed|Late)?Update"
    r"|[A-Z]+_FIELDS?"
)
_IMPLEMENTS_OR_DECLARES = re.compile(rb"\b(?:override|abstract|extern|native|partial)\s")
_HERITAGE = (
    "argument_list",
    "class_heritage",
    "superclass",
    "super_interfaces",
    "base_list",
    "extends_interfaces",
    "extends_type_clause",
)
_BASE = re.compile(r"(?:^|[,(:]|\bextends\b|\bimplements\b)\s*(?!extends\b|implements\b)([\w$.]+)")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_BASES_THAT_CALL_NOTHING = frozenset({"object", "ABC", "Generic", "Serializable"})
_MAX_ANCESTORS = 20


def is_entry_point(files: Files, code: CodeFile, symbol: Symbol) -> bool:
    """Only on evidence that something outside calls it. A base class or a decorator is none in itself."""
    name = code.name_node(symbol)
    if name is None or code.language is None or _SPECIAL_NAME.fullmatch(symbol.own_name):
        return True
    if symbol.kind == "constant" and (_SETTINGS_FILE.search(code.path) or _is_enum_member(name)):
        return True
    if _LOADED_BY_PATH.search(code.path) and exported_as_default_at(code, symbol) is not None:
        return True
    if is_registered(files, code, symbol, name):
        return True
    owner = _owner(code, symbol)
    if owner is None or code.language.family in ("go", "rust") or _is_in_interface(name):
        return code.language.keeps_name(name)
    if symbol.own_name == owner.own_name or symbol.own_name in code.language.special_methods:
        return True
    if _says_it_overrides(code, symbol, name):
        return True
    is_declared, outside_bases = _ancestry(files, code, owner, symbol.own_name)
    return is_declared or (bool(outside_bases) and _is_for_a_base(code, symbol, outside_bases))


def may_stand_in(files: Files, code: CodeFile, symbol: Symbol) -> bool:
    """Whether a call of another class's method may reach this one. When in doubt it may."""
    owner = _owner(code, symbol)
    return is_entry_point(files, code, symbol) or bool(owner and _ancestry(files, code, owner, symbol.own_name)[1])


def _owner(code: CodeFile, symbol: Symbol) -> Symbol | None:
    return next((each for each in code.symbols_named(symbol.name.rpartition(".")[0]) if each.kind == "class"), None)


def _is_in_interface(name: Node) -> bool:
    body = name.parent and name.parent.parent
    return body is not None and body.parent is not None and body.parent.type == "interface_declaration"


def _says_it_overrides(code: CodeFile, symbol: Symbol, name: Node) -> bool:
    """By a modifier, by naming its interface, or by calling the method that it replaces."""
    before = (each for each in (name.parent or name).children if each.end_byte <= name.start_byte)
    for each in before:
        if each.type == "explicit_interface_specifier" or _IMPLEMENTS_OR_DECLARES.search((each.text or b"") + b" "):
            return True
    parent = rb"base" if code.path.endswith(".cs") else rb"super(?:\([^()]*\))?"
    call = re.compile(rb"\b%s\s*\.\s*%s\b" % (parent, re.escape(symbol.own_name.encode())))
    return name.type == "computed_property_name" or bool(call.search(code.data, name.end_byte, symbol.end_byte))


def _is_for_a_base(code: CodeFile, symbol: Symbol, outside_bases: list[str]) -> bool:
    name = symbol.own_name
    if _HOOK.fullmatch(name):
        return True
    if symbol.kind == "method" or name.startswith("_") or not code.path.endswith(".py"):
        return False
    # A model's fields, a view's options and an enum's members are declared for the base to read.
    return not name.isupper() or any(base.endswith(ENUM_BASES) for base in outside_bases)


def _is_enum_member(name: Node) -> bool:
    """Its number or its name, read from outside, reaches it."""
    return name.parent is not None and name.parent.type.startswith("enum_")


def _ancestry(files: Files, code: CodeFile, owner: Symbol, member: str) -> tuple[bool, list[str]]:
    """Whether an ancestor in the project declares such a member, and the ancestors that aren't the project's."""
    ancestors = [(code, owner)]
    outside: list[str] = []
    for file, subclass in islice(ancestors, _MAX_ANCESTORS):
        for base in _bases(file, subclass):
            reference = Reference(tuple(base.split(".")), 0, 0, False, subclass.start_byte)
            targets = file.language.resolve(files, file, "", reference) if file.language else ()
            classes = [
                (target.code, each)
                for target in targets
                if isinstance(target, Callee)
                for each in target.code.symbols_named(target.symbol)
            ]
            classes = classes or _types_named(files, file, base)
            if any(_declares(*each, member) for each in classes):
                return True, outside
            if not classes:
                outside.append(base)
            ancestors += classes
    return False, outside


def _types_named(files: Files, code: CodeFile, name: str) -> list[tuple[CodeFile, Symbol]]:
    """Lookups pass over types that are no values. Java and C# name a type's file after it."""
    candidates = [code]
    if code.path.endswith((".java", ".cs")):
        name = name.rpartition(".")[2]
        file_name = f"{name}.{code.path.rpartition('.')[2]}"
        candidates += filter(None, map(files.code, files.paths_ending(file_name)))
    if imported := re.search(rf"""\bimport\b[^;'"]*\b{re.escape(name)}\b[^;'"]*\bfrom\s*['"]([^'"]+)""", code.text):
        candidates += filter(None, [find_module(files, code, imported[1])])
    return [(file, each) for file in candidates for each in file.symbols_named(name) if each.kind != "constant"]


def _declares(code: CodeFile, owner: Symbol, member: str) -> bool:
    if code.symbols_named(f"{owner.name}.{member}"):
        return True
    # An interface's members needn't be symbols.
    signature = re.compile(rb"[{;,\n]\s*(?:readonly\s+)?%s\??\s*[(<:]" % re.escape(member.encode()))
    is_type = re.match(rb"(?:export\s+)?(?:interface|type)\b", code.data[owner.start_byte : owner.end_byte])
    return bool(is_type and signature.search(code.data, owner.start_byte, owner.end_byte))


def _bases(code: CodeFile, owner: Symbol) -> list[str]:
    name = code.name_node(owner)
    bases = []
    for clause in parts_of(name and name.parent):
        text = text_of(clause) if clause.type in _HERITAGE else ""
        while _TYPE_ARGUMENTS.search(text):
            text = _TYPE_ARGUMENTS.sub("", text)
        bases += _BASE.findall(text)
    return [base for base in bases if base.rpartition(".")[2] not in _BASES_THAT_CALL_NOTHING]
