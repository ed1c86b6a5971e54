"""Our part of a text file: a block between two marks, or a whole file that is signed."""

import re
import zlib
from pathlib import Path

from bicameral.server.setup.piece import Piece, Unparsable

_OPENING = "# >>> bicameral >>>"
_CLOSING = "# <<< bicameral <<<"
_BLOCK = re.compile(rf"^{_OPENING}\r?\n.*?^{_CLOSING}(?:\r?\n|\Z)", re.MULTILINE | re.DOTALL)
_SIGNATURE = re.compile(r"(?<=\n).*Written by `bicameral setup` \((\w{8})\).*\n\Z")


def block_piece(path: Path, purpose: str, lines: list[str]) -> Piece:
    def add(text: str) -> str:
        ended = f"{text}\n" if text and not text.endswith("\n") else text
        return with_block(text if has_block(text) else ended, lines, len(ended))

    return Piece(path, purpose, add, lambda text, original: without_block(text))


def signed_piece(path: Path, purpose: str, content: str, comment: str) -> Piece:
    """Its checksum tells a copy from any release, which is ours to replace, from one that the user edited."""
    signature = comment.format(f"Written by `bicameral setup` ({_checksum(content)}). Once edited, it is left alone.")

    def is_ours(text: str) -> bool:
        found = _SIGNATURE.search(text)
        return not text or (found is not None and found[1] == _checksum(text[: found.start()]))

    return Piece(
        path,
        purpose,
        lambda text: f"{content}{signature}\n" if is_ours(text) else text,
        lambda text, original: "" if is_ours(text) else text,
    )


def has_block(text: str) -> bool:
    if text.count(_OPENING) != len(_BLOCK.findall(text)):
        line = text.count("\n", 0, text.index(_OPENING)) + 1
        raise Unparsable(f"its Bicameral block has lost its last line, `{_CLOSING}`", line)
    return _OPENING in text


def with_block(text: str, lines: list[str], position: int) -> str:
    """In place of the block that is there, or else at this position."""
    block = "\n".join([_OPENING, *lines, _CLOSING, ""])
    if has_block(text):
        return _BLOCK.sub(lambda found: block, text)
    return text[:position] + block + text[position:]


def without_block(text: str) -> str:
    return _BLOCK.sub("", text) if has_block(text) else text


def _checksum(content: str) -> str:
    return f"{zlib.crc32(content.encode(errors='replace')):08x}"
