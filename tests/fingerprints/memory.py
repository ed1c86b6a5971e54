"""A repository in memory, and the verdict on an edit to it."""

import posixpath
from textwrap import dedent

from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.languages.engine.code_file import CodeFile


class MemoryFiles:
    def __init__(self, texts):
        self.files = {path: CodeFile(path, text) for path, text in texts.items()}
        self._by_name = {}
        for path in texts:
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def code(self, path):
        return self.files.get(path)

    def remembered(self, key, compute):
        return compute()

    def list_folder(self, folder):
        return [path for path in self.files if posixpath.dirname(path) == folder]

    def paths_ending(self, suffix):
        return [path for path in self._by_name.get(posixpath.basename(suffix), ()) if f"/{path}".endswith(f"/{suffix}")]


def capture(texts, path=None, name=None):
    """The capture of a symbol: by default, the first one of the first file."""
    files = MemoryFiles({path: dedent(text) for path, text in texts.items()})
    code = files.code(path or next(iter(texts)))
    symbol = code.symbols_named(name)[0] if name else code.symbols[0]
    return capture_symbol(files, code, symbol)
