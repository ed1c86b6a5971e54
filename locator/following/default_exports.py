"""Who takes a module's default export. Each importer chooses its name, so it is traced by the module's path."""

import posixpath
import re
from collections.abc import Iterator

from bicameral.locator.following.mentions import Mention
from bicameral.locator.languages.ecmascript.modules import find_module
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.model import Symbol

_EXPORTED = (
    rb"(?:\bexport\s+default\s+|\bexport\s*=\s*|\bmodule\.exports\s*=\s*)(%s)[ \t]*(?:;|$)|\b(%s)\s+as\s+default\b"
)
_LOAD = re.compile(
    rb"""\b(?:(?:import|export)\b(?P<clause>[^;'"`()=]{0,2000}?)\bfrom\s*"""
    rb"""|(?:(?:const|let|var|import)\s+(?P<local>[\w$]+)\s*=\s*(?=require\([^()]*\)[ \t]*(?:;|$)))?"""
    rb"""(?:require|import)\s*\(\s*(?:/\*.*?\*/\s*)?)['"`](?P<specifier>[^'"`\n]*)['"`]""",
    re.MULTILINE,
)
_COMPUTED_LOAD = re.compile(
    rb"""\b(?:import|require)\s*\((?!\s*(?:/\*.*?\*/\s*)?['"`][^'"`$\n]*['"`]\s*[,)])|\bimport\.meta\.glob|\brequire\.context"""
)
_DEFAULT_NAME = re.compile(rb"\A\s*([\w$]+)\s*(?:,|\Z)|\bdefault\s+as\s+([\w$]+)")
_PASSED_ON = re.compile(rb"\bdefault\b(?!\s+as\s+(?!default\b))|\*\s*as\b")


def exported_as_default_at(code: CodeFile, symbol: Symbol) -> int | None:
    """Where its name stands in the statement that makes it the default export, if one does."""
    if code.language is None or code.language.family != "ecmascript" or "." in symbol.name:
        return None
    if code.data.startswith(b"export default", symbol.start_byte):
        return code.byte_range(symbol.name_span)[0]
    name = re.escape(symbol.name.encode())
    found = re.search(_EXPORTED % (name, name), code.source, re.MULTILINE)
    return max(found.start(1), found.start(2)) if found else None


def words_in_imports_of(path: str) -> list[str]:
    """A file that imports this one from another folder holds one of them."""
    *folders, name = path.split("/")
    parts = [name.partition(".")[0], *folders[-1:], *(folders[-2:-1] if folders[-1:] == ["src"] else ())]
    words = (max(re.findall(r"[\w$]+", part), key=len, default="") for part in parts)
    return [word for word in words if word not in ("", "src")]


def imports_of_default(files: Files, code: CodeFile, home: CodeFile) -> Iterator[Mention]:
    """An alias where the importer names it, and text where it may be used under no name that can be traced."""
    for load in _LOAD.finditer(code.source):
        if not _may_load(files, code, load["specifier"].decode(), home):
            continue
        clause = re.sub(rb"//.*|/\*(?s:.*?)\*/|\Atype\s", b"", (load["clause"] or b"").lstrip())
        named = _DEFAULT_NAME.search(clause)
        if alias := load["local"] or (named and (named[1] or named[2])):
            yield Mention("alias", *load.span("specifier"), (alias.decode(),))
        if _PASSED_ON.search(clause) or not (alias or clause):
            yield Mention("text", *load.span("specifier"))


def computed_imports(code: CodeFile) -> Iterator[Mention]:
    """Those whose path is put together at run time, or is a pattern."""
    return (Mention("text", *load.span()) for load in _COMPUTED_LOAD.finditer(code.source))


def _may_load(files: Files, code: CodeFile, specifier: str, home: CodeFile) -> bool:
    if module := find_module(files, code, specifier):
        return module.path == home.path
    # It may go through a bundler's alias.
    folder, name = posixpath.split(home.path)
    stem = posixpath.basename(folder) if name.startswith("index.") else name.partition(".")[0]
    return "/" in specifier and re.split(r"[.?]", posixpath.basename(specifier))[0] == stem
