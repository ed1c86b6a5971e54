"""Invented code and sources, saved in each way that a release can read, with a harmless and a real edit for each."""

import codecs
from typing import NamedTuple


class Saving(NamedTuple):
    codec: str
    start: bytes = b""
    line_end: str = "\n"
    # Two words that differ in one character outside ASCII, so that a reading which loses it can't tell them apart.
    word: str = "café – 5 €"
    other_word: str = "cafè – 5 €"


SAVINGS = {
    "windows_1252": Saving("cp1252"),
    "utf16_le_marked": Saving("utf-16-le", codecs.BOM_UTF16_LE, "\r\n"),
    "utf16_be_marked": Saving("utf-16-be", codecs.BOM_UTF16_BE),
    "utf16_le": Saving("utf-16-le"),
    "utf16_be": Saving("utf-16-be"),
    "utf32_marked": Saving("utf-32-le", codecs.BOM_UTF32_LE),
    "utf8_marked": Saving("utf-8", codecs.BOM_UTF8),
    "utf8_crlf": Saving("utf-8", line_end="\r\n"),
    # A lone surrogate stands for one stray byte. 0x81 is no character in Windows-1252 either.
    "mixed": Saving("utf-8", word="naïve caf\udce9", other_word="naïve caf\udce8"),
    "mixed_undefined": Saving("utf-8", word="naïve \udc81 caf\udce9", other_word="naïve \udc81 caf\udce8"),
    "declared_1251": Saving("cp1251", b"# coding: cp1251\n", word="кофе", other_word="кафе"),
    # With nothing to say which code page it is, a detector would guess differently from the fixed reading.
    "undeclared_1251": Saving("cp1251", word="Спасибо за покупку кофе", other_word="Спасибо за покупку кафе"),
}
CODE = """\
from {name}.words import TITLE


def label(order):
    number = order.number
    return "{word}: " + number


def heading(order):
    return TITLE + order.name
"""
NOTES = "# Réunion\n\nWe met at noon.\n\n## Decisions\n\n- {}\n\n## Open questions\n\n- {}\n"


class Files:
    """Each edit is `[path, codec, old, new]`. None moves a line, so every region keeps its place."""

    def __init__(self):
        self.contents, self.harmless, self.real, self.regions, self.sources = {}, [], [], [], {}

    def add(self, path, saving, text, harmless, real=None, regions=()):
        self.contents[path] = saving.start + encode(text.replace("\n", saving.line_end), saving.codec)
        self.harmless.append([path, saving.codec, *harmless])
        self.real += [[path, saving.codec, *real]] if real else []
        self.regions += regions


def encode(text, codec):
    return text.encode(codec, "surrogateescape")


def apply(repo, edits):
    for path, codec, old, new in edits:
        content = (repo.root / path).read_bytes()
        assert encode(old, codec) in content, path
        repo.write({path: content.replace(encode(old, codec), encode(new, codec))})


def encoded_files():
    files = Files()
    for name, saving in SAVINGS.items():
        real, code = (saving.word, saving.other_word), CODE.format(name=name, word=saving.word)
        harmless = ("(order):", "(order):  # as agreed")
        files.add(f"{name}/labels.py", saving, code, harmless, real, [f"{name}/labels.py:label"])
        constant = f'TITLE = "{saving.word}"\n'
        files.add(f"{name}/words.py", saving, constant, ('"', "'"), real, [f"{name}/labels.py:heading"])
    for name in ("windows_1252", "utf16_le_marked"):
        _add_other_kinds(files, name, SAVINGS[name])
    for name, decision, question in [
        ("windows_1252", "Crème brûlée costs €5 – “always”", "Does Zoë pay for the soufflé?"),
        ("utf16_le_marked", "Parcels to Łódź and 東京 are insured", "Who signs in Kraków?"),
    ]:
        path, saving = f"notes/{name}.md", SAVINGS[name]
        files.add(path, saving, NOTES.format(decision, question), ("at noon", "at one"))
        files.sources[path] = saving.codec
    return files


def _add_other_kinds(files, name, saving):
    word = saving.word
    for file, region, text, harmless in [
        ("menu.yaml", ":menu.title", f"menu:\n  title: {word}\n  size: 3\n", ("size: 3", "size: 4")),
        ("menu.txt", ":2-3", f"Our menu\nserve {word}\nuntil noon\nClosed on Sundays\n", ("Sundays", "Mondays")),
        ("menu.sh", "", f'echo "{word}"\nexit 0\n', ("exit 0", "exit 0  # done")),
        ("menu.js", ":title", f'function title() {{\n  return "{word}";\n}}\n', ('"', "'")),
    ]:
        files.add(f"{name}/{file}", saving, text, harmless, (word, saving.other_word), [f"{name}/{file}{region}"])
