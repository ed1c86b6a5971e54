"""The calls in an invented repository as text, with each receiver and the file of each target."""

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
