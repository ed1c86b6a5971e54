"""What a language says of the parts of some code in which a change is minor."""

from typing import NamedTuple

LOG_WORDING = "log wording"
ANNOTATION = "annotation"

_TO_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class MinorPart(NamedTuple):
    """A message has a part for each run of words, so that its placeholders and expressions lie in none."""

    start_byte: int
    end_byte: int
    kind: str
    words: str = ""  # the literal words of the whole log message
    stand_in: bytes = b""  # what its blank must start with for the code to parse
    relies_on: tuple[str, ...] = ()  # it is minor only if `Language.is_inert` holds for each


def spaces_for(data: bytes) -> bytes:
    """As many bytes, and the same lines."""
    return data.translate(_TO_SPACES)
