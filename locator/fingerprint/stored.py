"""The form in which a verdict keeps the code that it judged. It must stay readable for ever, and needs no parser."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bicameral.locator.model import LINES

# Raise this with any change to canonical forms, or to which constants and imports are covered.
RULES_VERSION = 2

VALUE = "value"
MAX_WORD_LENGTH = 60  # in surroundings


class Excerpt(NamedTuple):
    """All that a canonical form is worked out from."""

    language: str  # empty for plain text
    kind: str  # a symbol's kind, LINES or VALUE
    text: str
    before: str = ""  # with `after`, the frame in which the text parses
    after: str = ""
    name_bytes: tuple[int, int] = (0, 0)  # the symbol's own name in the text
    class_name: str = ""  # of the class around it
    blanked_words: tuple[tuple[int, int], ...] = ()  # bytes of strings that `minor.without` blanked; never stored

    @property
    def own_name(self) -> str:
        return self.text.encode()[slice(*self.name_bytes)].decode(errors="replace") if self.name_bytes[1] else ""


class StoredConstant(NamedTuple):
    name: str
    path: str
    keys: tuple[str, ...]  # the spellings by which it is read
    excerpt: Excerpt
    implied: str


class Surroundings(NamedTuple):
    """A few tokens on either side of some lines."""

    above: tuple[str, ...]
    below: tuple[str, ...]


class LinesContext(NamedTuple):
    """What tells some lines from others just like them."""

    surroundings: Surroundings
    twins: tuple[Surroundings, ...]  # in the same symbol
    far_twins: tuple[Surroundings, ...]  # elsewhere in the file


class Stored(NamedTuple):
    rules: int
    fingerprint: str
    excerpt: Excerpt
    constants: tuple[StoredConstant, ...]
    imports: Mapping[str, str]
    callees: Mapping[str, tuple[str, str]]  # each name's path and symbol
    outer_locals: tuple[str, ...]
    context: LinesContext


def read_stored(stored: object) -> Stored | None:
    """None if it is malformed, as anything from a cloned repository may be."""
    try:
        fields = _typed(stored, dict)
        text = _text(fields["text"])
        start, end = (_typed(offset, int) for offset in fields.get("exact", (0, len(text))))
        return Stored(
            _typed(fields["rules"], int),
            _text(fields["fingerprint"]),
            _read_excerpt(fields, text[start:end], LINES),
            tuple(_read_constant(_typed(constant, dict)) for constant in _typed(fields["constants"], list)),
            {_text(name): _text(origin) for name, origin in _typed(fields.get("imports", {}), dict).items()},
            {_text(name): _read_callee(pair) for name, pair in _typed(fields.get("callees", {}), dict).items()},
            _texts(fields.get("outer_locals", [])),
            LinesContext(
                _read_surroundings(fields.get("surroundings", [[], []])),
                tuple(map(_read_surroundings, fields.get("twins", []))),
                tuple(map(_read_surroundings, fields.get("far_twins", []))),
            ),
        )
    except (KeyError, TypeError, ValueError):
        return None


def excerpt_fields(excerpt: Excerpt) -> dict[str, Any]:
    """An excerpt as JSON, without its text or whatever is empty."""
    fields = {
        "language": excerpt.language,
        "kind": excerpt.kind,
        "before": excerpt.before,
        "after": excerpt.after,
        "name_bytes": list(excerpt.name_bytes) if excerpt.name_bytes[1] else None,
        "class_name": excerpt.class_name,
    }
    return {key: value for key, value in fields.items() if value}


def context_fields(context: LinesContext) -> dict[str, Any]:
    fields = {
        "surroundings": [list(side) for side in context.surroundings],
        "twins": [[list(side) for side in twin] for twin in context.twins],
        "far_twins": [[list(side) for side in twin] for twin in context.far_twins],
    }
    return {key: value for key, value in fields.items() if value}


def _read_excerpt(fields: dict[str, Any], text: str, usual_kind: str) -> Excerpt:
    start, end = (_typed(offset, int) for offset in fields.get("name_bytes", (0, 0)))
    if not 0 <= start <= end <= len(text.encode()):
        raise ValueError("the name is outside the text")
    language, before, after, class_name = (
        _text(fields.get(key, "")) for key in ("language", "before", "after", "class_name")
    )
    return Excerpt(language, _text(fields.get("kind", usual_kind)), text, before, after, (start, end), class_name)


def _read_constant(fields: dict[str, Any]) -> StoredConstant:
    excerpt = _read_excerpt(fields, _text(fields["text"]), VALUE)
    implied = _text(fields.get("implied", ""))
    path = _typed(fields["path"], str)  # a file's name needn't be UTF-8
    return StoredConstant(_text(fields["name"]), path, _texts(fields["keys"]), excerpt, implied)


def _read_callee(pair: object) -> tuple[str, str]:
    path, symbol = _typed(pair, list)
    return _typed(path, str), _text(symbol)


def _read_surroundings(pair: Any) -> Surroundings:
    above, below = pair
    return Surroundings(_texts(above), _texts(below))


def _texts(values: object) -> tuple[str, ...]:
    return tuple(_text(value) for value in _typed(values, list))


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("expected text")
    value.encode()  # JSON can spell a lone surrogate
    return value


def _typed(value: object, expected: type) -> Any:
    if not isinstance(value, expected):
        raise TypeError(f"expected {expected.__name__}")
    return value
