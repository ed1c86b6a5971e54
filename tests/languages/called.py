"""What a language's hooks say of an invented repository, as text."""

from textwrap import dedent

from tests.fingerprints.memory import MemoryFiles


def called(texts, name, line=None):
    """The calls in a symbol of the first file, or on one line of it: `spelling -> targets`, with ? for none."""
    files = MemoryFiles({path: dedent(text) for path, text in texts.items()})
    code = files.code(next(iter(texts)))
    [symbol] = code.symbols_named(name)
    start, end = symbol.start_byte, symbol.end_byte
    if line:
        start = code.data.index(line.encode(), start)
        end = start + len(line.encode())

    def shown(call):
        targets = [
            each.symbol.name if each.code is code else f"{each.code.path}:{each.symbol.name}" for each in call.targets
        ]
        receiver = f"({call.receiver})." if call.receiver else ""
        return f"{receiver}{code.data[call.start_byte : call.end_byte].decode()} -> {' '.join(targets) or '?'}"

    return [shown(call) for call in code.language.calls(files, code, start, end)]


def is_wrapper(path, text):
    """Of the first function."""
    code = MemoryFiles({path: text}).code(path)
    return code.language.is_wrapper(code, next(each for each in code.symbols if each.kind in ("function", "method")))


def ask_of_every_prefix(texts):
    """As when the first file is being typed."""
    path, text = next(iter(texts.items()))
    for length in range(0, len(text), 3):
        files = MemoryFiles({**texts, path: text[:length]})
        code = files.code(path)
        for call in code.language.calls(files, code, 0, len(code.data)):
            assert 0 <= call.start_byte <= call.end_byte <= len(code.data)
        for symbol in code.symbols:
            code.language.is_wrapper(code, symbol)
