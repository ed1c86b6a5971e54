"""A user's file as text, written back in the encoding and line ends that it came in."""

import codecs
from pathlib import Path
from typing import NamedTuple

from bicameral.server.setup.piece import Unparsable

MAX_FILE_BYTES = 4 * 1024 * 1024

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class TextFile(NamedTuple):
    text: str
    mark: bytes = b""
    line_end: str = "\n"

    @classmethod
    def of(cls, content: bytes | None) -> "TextFile":
        content = content or b""
        mark = next((each for each in _MARKS if content.startswith(each)), b"")
        try:
            text = content[len(mark) :].decode(_MARKS.get(mark, "utf-8"), errors="surrogateescape")
        except UnicodeDecodeError:
            raise Unparsable("it is not text") from None
        if "\r\n" in text and text.count("\r\n") == text.count("\n"):
            return cls(text.replace("\r\n", "\n"), mark, "\r\n")
        return cls(text, mark)

    def encode(self, text: str) -> bytes:
        encoding = _MARKS.get(self.mark, "utf-8")
        return self.mark + text.replace("\n", self.line_end).encode(encoding, errors="surrogateescape")


def read_if_present(path: Path) -> bytes | None:
    if not path.exists():
        return None
    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise Unparsable(f"it is not a file of at most {MAX_FILE_BYTES >> 20} MiB")
    return path.read_bytes()


def read_text(path: Path) -> str:
    return TextFile.of(read_if_present(path)).text
