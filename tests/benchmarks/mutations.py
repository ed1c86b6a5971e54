"""Real edits that go unseen: seeded mutations of operators, literals, names and statement order in real functions.

Mutations are made from Pygments' tokens and from lines of text, so they owe nothing to the canonical form. One that
breaks the syntax would be caught for that alone, and isn't counted. Name languages to run only those.
"""

import random
import re
import sys
from collections import Counter
from itertools import pairwise

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, Number, Operator, Punctuation, String

from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.languages.engine.code_file import CodeFile
from tests.benchmarks.formatters import sources
from tests.fingerprints.memory import MemoryFiles
from tests.fingerprints.verdicts import compared, stored_of

EACH_KIND = 150  # for each language
OTHER_OPERATOR = {
    "==": "!=",
    "!=": "==",
    "===": "==",
    "!==": "===",
    "<": "<=",
    "<=": "<",
    ">": ">=",
    ">=": ">",
    "+": "-",
    "-": "+",
    "*": "/",
    "/": "*",
    "%": "/",
    "<<": ">>",
    ">>": "<<",
    "&": "|",
    "^": "&",
    "&&": "||",
    "||": "&&",
    "??": "||",
    "and": "or",
    "or": "and",
    "+=": "-=",
    "-=": "+=",
    "|=": "&=",
    ":=": "=",
}


def operators(text, tokens, own_name, chance):
    starts = {start for start, kind, _ in tokens if kind in Operator or kind in Punctuation}
    for match in re.finditer(r"(?<=\s)\S+(?=\s)", text):
        if match.start() in starts and match[0] in OTHER_OPERATOR:
            yield *match.span(), OTHER_OPERATOR[match[0]]


def literals(text, tokens, own_name, chance):
    for start, kind, word in tokens:
        if kind in Number and word[-1].isdigit():
            yield start + len(word) - 1, start + len(word), "0" if word[-1] == "1" else "1"
        elif kind in String and kind not in (String.Doc, String.Affix) and (letter := re.search(r"[a-z ]", word)):
            yield start + letter.start(), start + letter.end(), letter[0].upper() if letter[0] != " " else "  "
        elif kind not in Comment and kind not in String and word.lower() in ("true", "false"):
            other = "false" if word.lower() == "true" else "true"
            yield start, start + len(word), other.title() if word.istitle() else other


def names(text, tokens, own_name, chance):
    """One use of a name becomes another name of the same function, which a blind rename would hide."""
    found = [(start, word) for start, kind, word in tokens if kind in Name and word.isidentifier() and word != own_name]
    seen = []
    for start, word in found:
        if word in seen and (others := sorted(set(seen) - {word})):
            yield start, start + len(word), chance.choice(others)
        seen.append(word)


def statement_order(text, tokens, own_name, chance):
    """Two neighbouring lines change places, if each is a whole statement."""
    in_code = {start for start, kind, _ in tokens if kind not in String and kind not in Comment}
    lines = re.finditer(r"(?m)^([ \t]+)((?!use |import |from )\w.*[\w)\];])$", text)
    for first, second in pairwise(line for line in lines if line.start(2) in in_code and _is_balanced(line[2])):
        if first.end() + 1 == second.start() and first[1] == second[1] and first[2] != second[2]:
            yield first.start(), second.end(), f"{second[0]}\n{first[0]}"


def _is_balanced(line):
    return sum(map(line.count, "([{")) == sum(map(line.count, ")]}"))


def measure(language):
    """How many mutations of each kind were tried, and those that were missed."""
    chance, lexer = random.Random(language), get_lexer_by_name(language)
    files = MemoryFiles(sources(language))
    paths = sorted(path for path, code in files.files.items() if 1000 < len(code.text) < 40_000)
    counts, missed, tried = Counter(), [], set()
    for mutations_of in (operators, literals, names, statement_order):
        while counts[mutations_of] < EACH_KIND:
            code = files.code(chance.choice(paths))
            functions = [symbol for symbol in code.symbols if symbol.kind in ("function", "method")]
            if not functions or code.has_errors:
                continue
            symbol = chance.choice(functions)
            text = code.data[symbol.start_byte : symbol.end_byte].decode()
            options = list(mutations_of(text, list(lexer.get_tokens_unprocessed(text + "\n")), symbol.own_name, chance))
            if not options or (code.path, symbol, option := chance.choice(options)) in tried:
                continue
            tried.add((code.path, symbol, option))
            start, end, replacement = option
            is_seen = _is_seen(files, code, symbol, text[:start] + replacement + text[end:])
            counts[mutations_of] += is_seen is not None
            if is_seen is False:
                line = symbol.start_line + text.count("\n", 0, start)
                missed.append(f"{code.path}:{line}: {text[start:end]!r} to {replacement!r}")
    return counts.total(), missed


def _is_seen(files, code, symbol, mutated):
    """None if the mutant doesn't parse. One in a log message or an annotation is seen if it gets its note."""
    verified = stored_of(capture_symbol(files, code, symbol))
    text = code.data[: symbol.start_byte].decode() + mutated + code.data[symbol.end_byte :].decode()
    mutant = CodeFile(code.path, text)
    match = next((each for each in mutant.symbols_named(symbol.name) if each.start_byte == symbol.start_byte), None)
    if mutant.has_errors or match is None:
        return None
    files.files[code.path] = mutant
    present = capture_symbol(files, mutant, match)
    comparison = compared(verified, present)
    files.files[code.path] = code
    return None if present.broken else not comparison.is_same or bool(comparison.minor)


def main():
    total, all_missed = 0, []
    for language in sys.argv[1:] or ("python", "typescript", "go", "rust", "java"):
        count, missed = measure(language)
        print(f"{language}: {len(missed)} missed of {count}", *missed, sep="\n  ", flush=True)
        total, all_missed = total + count, all_missed + missed
    print(f"In all: {len(all_missed)} missed of {total} (target: none of at least 2000)")
    sys.exit(bool(all_missed))


if __name__ == "__main__":
    main()
