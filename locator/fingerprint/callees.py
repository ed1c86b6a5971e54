"""Tells a function that moved from an import that was switched to another function of its name."""

from collections.abc import Iterator

from bicameral.locator.fingerprint.capture import Capture, capture_symbol
from bicameral.locator.fingerprint.stored import Stored
from bicameral.locator.languages.engine.code_file import CodeFile


def switched_callees(old: Stored, present: Capture) -> Iterator[tuple[str, str, str]]:
    """Each name, with its old path and its new, whose old definition is still there and differs from the new one."""

    def fingerprints(code: CodeFile, name: str) -> list[str]:
        symbols = (symbol for symbol in code.symbols_named(name) if symbol.kind != "constant")  # not an alias
        return [capture_symbol(present.files, code, symbol).fingerprint for symbol in symbols]

    for name, (path, symbol) in old.callees.items():
        callee = present.callees.get(name)
        if callee and callee.code.path != path and (old_file := present.files.code(path)):
            left_behind = fingerprints(old_file, symbol)
            if left_behind and left_behind != fingerprints(callee.code, callee.symbol):
                yield name, path, callee.code.path
