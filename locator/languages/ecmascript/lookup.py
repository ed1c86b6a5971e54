"""Resolves a JavaScript or TypeScript name through objects, classes and imports to what is behind it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from bicameral.locator.languages.ecmascript.bindings import (
    EVERYTHING,
    EXPORT,
    MODULE,
    WHOLE_MODULE,
    Alias,
    Binding,
    Body,
    Code,
    Import,
    Value,
    bindings_of,
)
from bicameral.locator.languages.ecmascript.modules import find_module, is_package
from bicameral.locator.languages.ecmascript.nodes import Path
from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.language import Callee, Definition, Outside, Reference, Target, Unreadable
from bicameral.locator.languages.shared.values import IMPORTED, constants_among, is_first_visit

AS_TYPE = "(type)"  # the end of a path that names a type
_MAX_STEPS = 400
_MAX_DEPTH = 24
_MODULE_BINDING = rb"(?:export[ \t]+)?(?:const|let|var|enum)[ \t]+(?:\{[^}\n]*)?|import\b.*|(?:module\.)?exports\."


class Lookup:
    """In each method, `owner` is the dotted name of the table's owner, which prefixes a constant's name."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._visited: set[Hashable] = set()
        self._depth = 0
        self._spelling = ""

    def resolve(self, code: CodeFile, reference: Reference) -> list[Target]:
        path = reference.path
        if path[-1] == AS_TYPE:
            targets = self.resolve(code, reference._replace(path=path[:-1]))
            return [target for target in targets if isinstance(target, Outside)]
        self._spelling = path[0]
        bodies = _bodies_around(code, reference.excerpt_start)
        if path[0] == IMPORTED:
            return constants_among(self._in_import(code, Import(path[1], ()), path[2:]))
        if path[0] == "this":
            return self._in_this(code, bodies, path[2:] if path[1:2] == ("constructor",) else path[1:], reference)
        if path[0] == "exports" or path[:2] == ("module", "exports"):
            rest = path[path.index("exports") + 1 :]
            return list(self._in_exports(code, rest)) if rest else []
        for body in bodies:
            if body.kind in ("statement_block", "enum_body") and path[0] in bindings_of(code, body):
                return list(self._in_body(code, body, "", path))
        return [] if reference.is_outer_local else list(self._in_body(code, MODULE, "", path))

    def _in_this(self, code: CodeFile, bodies: list[Body], path: Path, reference: Reference) -> list[Target]:
        if not path:
            return []
        line = code.line_at(reference.excerpt_start)
        for body in bodies:
            if body.kind in ("class_body", "object"):
                around = code.symbol_around(code.line_at(body.start_byte), code.line_at(body.end_byte - 1))
                if found := constants_among(self._in_body(code, body, around.name if around else "", path)):
                    return found
                if body.kind == "class_body":
                    return []
        # `X.prototype.method = function () {}`
        symbol = code.symbol_around(line, line)
        owner = symbol.name.rpartition(".")[0] if symbol and symbol.kind == "method" else ""
        bindings = bindings_of(code, MODULE).get(f"{owner}.{path[0]}", ()) if owner else ()
        return [target for b in bindings for target in self._in_binding(code, b, f"{owner}.{path[0]}", path[1:])]

    def _in_body(self, code: CodeFile, body: Body, owner: str, path: Path) -> Iterator[Target]:
        if self._depth > _MAX_DEPTH or not is_first_visit(self._visited, (code.path, body, path), _MAX_STEPS):
            return
        self._depth += 1
        table, name, rest = bindings_of(code, body), path[0], path[1:]
        dotted = name.removeprefix(EXPORT)
        dotted = f"{owner}.{dotted}" if owner else dotted
        for binding in table.get(name, ()):
            if body == MODULE and isinstance(binding, Code):
                yield Callee(self._spelling, code, dotted)
            yield from self._in_binding(code, binding, dotted, rest)
        for assigned in _assigned_members(code, body).get(name, ()):
            members = tuple(assigned.split(".")[1:])
            if members[: len(rest)] == rest[: len(members)] and (
                rest or any(isinstance(b, Value) for b in table.get(name, ()))
            ):
                for binding in table[assigned]:
                    yield from self._in_binding(code, binding, assigned, rest[len(members) :])
        if body.kind == "object" or (body.kind == "class_body" and name not in table):
            for source in table.get(EVERYTHING, ()):
                yield from self._in_binding(code, source, owner, path)
        if code.has_errors and _error_may_hide(code, body, name.removeprefix(EXPORT)):
            yield Unreadable(name)
        self._depth -= 1

    def _in_binding(self, code: CodeFile, binding: Binding, name: str, rest: Path) -> Iterator[Target]:
        if isinstance(binding, Import):
            found = list(self._in_import(code, binding, rest))
            is_renamed = bool(binding.path) and binding.path[-1] not in (name, "default")
            if is_renamed and all(isinstance(target, Callee) for target in found):
                found.append(Outside(self._spelling, binding.path[-1]))
            elif not (found or binding.path or rest) and (module := find_module(self._files, code, binding.module)):
                found += self._in_every_export(module)
            yield from found
        elif isinstance(binding, Alias):
            yield from self._in_body(code, MODULE, "", binding.path + rest)
        elif binding.body and rest and (not isinstance(binding, Value) or self._has(code, binding.body, rest[0])):
            members = self._in_body(code, binding.body, name, rest)
            yield from constants_among(members) if binding.body.kind == "class_body" else members
        elif isinstance(binding, Value):
            yield Definition(code, name, binding.start_byte, binding.end_byte, binding.implied)
            if binding.instance_of and rest:
                yield from constants_among(self._in_body(code, MODULE, "", binding.instance_of + rest))

    def _has(self, code: CodeFile, body: Body, name: str) -> bool:
        """Whether reading this member reads only it, as `LIMITS.hasOwnProperty` does not."""
        table = bindings_of(code, body)
        return name in table or any(isinstance(source, Import) for source in table.get(EVERYTHING, ()))

    def _in_import(self, code: CodeFile, source: Import, rest: Path) -> Iterator[Target]:
        module, path = find_module(self._files, code, source.module), source.path + rest
        if module is None:
            if is_package(source.module):
                inside = [word for word in source.path if word != "default"]
                yield Outside(self._spelling, ".".join((source.module.removeprefix("node:"), *inside)))
        elif module.language and module.language.family != "ecmascript":
            yield _in_data_file(module, path[1:] if path[:1] == ("default",) else path)
        else:
            yield from self._in_exports(module, path)

    def _in_every_export(self, module: CodeFile) -> Iterator[Target]:
        """`limits[name]` can reach any of them."""
        table = bindings_of(module, MODULE)
        if EXPORT + WHOLE_MODULE in table:
            return
        for key in table:
            if key.startswith(EXPORT) and (name := key.removeprefix(EXPORT)) != EVERYTHING:
                yield from constants_among(self._in_exports(module, (name,)))

    def _in_exports(self, module: CodeFile, path: Path) -> Iterator[Target]:
        table = bindings_of(module, MODULE)
        if path:
            yield from self._in_body(module, MODULE, "", (EXPORT + path[0], *path[1:]))
            if EXPORT + path[0] in table:
                yield from self._replaced_export(module, path)
                return
        rest = path[1:] if path[:1] == ("default",) else path
        if rest and rest != path and EXPORT + rest[0] in table:
            yield from self._in_exports(module, rest)
        elif (module.path, MODULE, (WHOLE_MODULE, *path)) not in self._visited and self._depth <= _MAX_DEPTH:
            self._visited.add((module.path, MODULE, (WHOLE_MODULE, *path)))
            self._depth += 1
            for binding in table.get(EXPORT + WHOLE_MODULE, ()):
                yield from self._in_binding(module, binding, "" if rest else self._spelling, rest)
            for source in table.get(EXPORT + EVERYTHING, ()):
                if path and rest == path and isinstance(source, Import):
                    yield from (t for t in self._in_import(module, source, path) if not isinstance(t, Outside))
            self._depth -= 1

    def _replaced_export(self, module: CodeFile, path: Path) -> Iterator[Target]:
        """The 5 of `module.exports = { LIMIT: 5 }`, which a later `module.exports.LIMIT = 1` may leave standing."""
        for whole in bindings_of(module, MODULE).get(EXPORT + WHOLE_MODULE, ()):
            for target in self._in_binding(module, whole, "", path):
                if isinstance(target, Definition) and path[0] in target.name.split("."):
                    yield target


def values_assigned_to(code: CodeFile, name: str) -> list[Value]:
    """All that the top of a module sets a variable or its members to."""
    table = bindings_of(code, MODULE)
    keys = (name, *_assigned_members(code, MODULE).get(name, ()))
    return [binding for key in keys for binding in table.get(key, ()) if isinstance(binding, Value)]


def _bodies_around(code: CodeFile, byte: int) -> list[Body]:
    """Innermost first."""

    def read() -> list[Body]:
        nodes = reversed(ancestors_at(code.root, byte, byte + 1))
        kinds = ("statement_block", "class_body", "enum_body", "object")
        return [Body(node.type, *node.byte_range) for node in nodes if node.type in kinds and node.start_byte < byte]

    return code.cached(("bodies", byte), read)


def _assigned_members(code: CodeFile, body: Body) -> dict[str, list[str]]:
    """For each name, the keys that assignments such as `X.limit = 5` made."""

    def read() -> dict[str, list[str]]:
        members: dict[str, list[str]] = {}
        if body.kind in ("program", "statement_block"):
            for key in bindings_of(code, body):
                if "." in key:
                    members.setdefault(key.partition(".")[0], []).append(key)
        return members

    return code.cached(("assigned members", body), read)


def _in_data_file(module: CodeFile, path: Path) -> Definition:
    for length in range(len(path), 0, -1):
        for key in module.symbols_named(".".join(path[:length])):
            return Definition(module, key.name, key.start_byte, key.end_byte)
    return Definition(module, module.path.rpartition("/")[2], 0, len(module.data))


def _error_may_hide(code: CodeFile, body: Body, name: str) -> bool:
    """Whether a line that seems to bind the name has a syntax error, or was swallowed by one."""
    word = re.escape(name.encode())
    head = _MODULE_BINDING if body == MODULE else rb"[ \t\w]*"
    low, high = (0, len(code.data)) if body == MODULE else body[1:]
    table = bindings_of(code, body)
    for match in re.compile(rb"(?m)^(%s)(?<![\w$])%s\b.*" % (head, word)).finditer(code.data, low, high):
        if any(start < match.end() and end > match.start() for start, end in code.errors):
            return True
        # In braces or an import, the word may be a key, which binds nothing.
        surely_binds = body == MODULE and b"{" not in match[1] and not match[1].startswith(b"import")
        if surely_binds and name not in table and EXPORT + name not in table:
            return True
    return False
