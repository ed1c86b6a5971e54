"""The calls in invented code, as lines that a test can compare."""

from textwrap import dedent

from bicameral.locator.languages.engine.code_file import CodeFile
from tests.fingerprints.memory import MemoryFiles


def calls_in(texts, name):
    """Of the first symbol of this name in the first file: `spelling -> targets`, or `receiver.spelling ?`."""
    files = MemoryFiles({path: dedent(text) for path, text in texts.items()})
    code = files.code(next(iter(texts)))
    assert not code.has_errors
    symbol = code.symbols_named(name)[0]
    lines = []
    for call in code.language.calls(files, code, symbol.start_byte, symbol.end_byte):
        spelling = code.data[call.start_byte : call.end_byte].decode()
        targets = " | ".join(target.symbol.name + target.symbol.signature for target in call.targets)
        lines.append(f"{spelling} -> {targets}" if targets else f"{call.receiver}.{spelling} ?".lstrip("."))
    return lines


def wrappers_in(path, text):
    code = CodeFile(path, dedent(text))
    return [symbol.name + symbol.signature for symbol in code.symbols if code.language.is_wrapper(code, symbol)]


def ask_while_typing(path, text):
    """Every beginning of a text is asked about, and must give calls that lie inside it."""
    for length in range(len(text)):
        files = MemoryFiles({path: text[:length] + "\n}}"})
        code = files.code(path)
        for call in code.language.calls(files, code, 0, len(code.data)):
            assert 0 <= call.start_byte <= call.end_byte <= len(code.data)
        for symbol in code.symbols:
            code.language.is_wrapper(code, symbol)
