"""The form in which a verdict keeps the code that it judged. It must stay readable for ever, and needs no parser."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from bicameral.locator.model import LINES

# Raise this with any change to canonical forms, or to which constants, imports and calls are covered.
RULES_VERSION = 4

VALUE = "value"
LONG_CHARACTERS = 6_000
MAX_WORD_LENGTH = 60  # in surroundings

HelperAddress = tuple[str, str]  # a path and a symbol

_MALFORMED = (KeyError, TypeError, ValueError)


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
    unblanked: str = ""  # the text before that; never stored

    @property
    def as_written(self) -> str:
        return self.unblanked or self.text

    @property
    def is_long(self) -> bool:
        """Enough to be worth reading by what changed since its last version."""
        return len(self.text) >= LONG_CHARACTERS

    @property
    def own_name(self) -> str:
        start, end = self.name_bytes
        return self.text[:end].encode()[start:end].decode(errors="replace")


class StoredConstant(NamedTuple):
    name: str
    path: str
    keys: Sequence[str]  # the spellings by which it is read
    excerpt: Excerpt
    implied: str
    locals: Sequence[str] = ()  # of the block that sets it
    renames: Mapping[str, str] | None = None  # what those are called now; never stored


class Surroundings(NamedTuple):
    """A few tokens on either side of some lines."""

    above: tuple[str, ...]
    below: tuple[str, ...]


class LinesContext(NamedTuple):
    """What tells some lines from others just like them."""

    surroundings: Surroundings
    twins: tuple[Surroundings, ...]  # in the same symbol
    far_twins: tuple[Surroundings, ...]  # elsewhere in the file


class StoredCall(NamedTuple):
    """A call of a function of the repository."""

    start_byte: int  # of the function's name in the excerpt, with its module or class
    end_byte: int
    helpers: tuple[int, ...]  # positions among the verdict's helpers; none for a call that is too deep to be watched
    path: str
    symbol: str
    digest: str  # of a function that is too deep, so that its rename can be told from its replacement


class Stored(NamedTuple):
    rules: int
    fingerprint: str
    excerpt: Excerpt
    constants: tuple[StoredConstant, ...]
    imports: Mapping[str, str]
    callees: Mapping[str, tuple[str, str]]  # each name's path and symbol
    outer_locals: tuple[str, ...]
    context: LinesContext
    calls: tuple[StoredCall, ...]


class StoredHelper(NamedTuple):
    path: str
    symbol: str
    signature: str
    text: str  # its whole lines
    code: Stored


class Leniency(NamedTuple):
    """What doesn't matter to one decision."""

    allows_minor: bool = True
    decision_text: str = ""  # a log message that it quotes is not minor
    ignored: Collection[HelperAddress] = ()


class Watched(NamedTuple):
    """The names of what a fingerprint covers besides the region, and of what it can't."""

    helpers: Sequence[Sequence[str]] = ()  # each one's path and symbol
    constants: Sequence[Sequence[str]] = ()  # each one's path and name, those that helpers read included
    unfollowed: Sequence[str] = ()  # calls that may be the repository's, as the code spells them

    @property
    def paths(self) -> set[str]:
        return {path for path, _ in (*self.helpers, *self.constants)}


def read_stored(stored: object, helpers: Sequence[Any] = ()) -> Stored | None:
    """None if it is malformed, as anything from a clone may be. A helper's calls name its fellow `helpers`."""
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
            tuple(sorted(_read_call(call, fields.get("helpers", helpers)) for call in fields.get("calls", []))),
        )
    except _MALFORMED:
        return None


def read_helpers(stored: Mapping[str, Any]) -> list[StoredHelper] | None:
    """None if any is malformed. A verdict from before helpers were covered has none."""
    try:
        helpers, found = _typed(_typed(stored, dict).get("helpers", []), list), []
        for each in helpers:
            if (code := read_stored(each, helpers)) is None:
                return None
            signature = _text(each.get("signature", ""))
            found.append(StoredHelper(_typed(each["path"], str), _text(each["symbol"]), signature, each["text"], code))
    except _MALFORMED:
        return None
    return found


def covers_helpers(stored: Mapping[str, Any]) -> bool:
    return "content_hash" in stored


def uses_in(stored: Mapping[str, Any]) -> list[tuple[str, str, int, str]]:
    """Where the region was used at its verdict: each path, enclosing symbol, line and text."""
    try:
        uses = _typed(stored.get("uses", []), list)
        return [(_typed(path, str), _text(symbol), _typed(line, int), _text(text)) for path, symbol, line, text in uses]
    except _MALFORMED:
        return []


def callees_in(stored: Mapping[str, Any]) -> set[str]:
    """The functions and classes that the region or a helper named."""
    try:
        callees = (each for code in (stored, *stored.get("helpers", ())) for each in code.get("callees", {}).values())
        return {_read_callee(each)[1] for each in callees}
    except (*_MALFORMED, AttributeError):
        return set()


def watched_in(stored: Mapping[str, Any]) -> Watched:
    """Much quicker than reading all of it."""
    try:
        helpers = stored.get("helpers", ())
        constants = (each for code in (stored, *helpers) for each in code.get("constants", ()))
        return Watched(
            [(_typed(each["path"], str), _text(each["symbol"])) for each in helpers],
            list(dict.fromkeys((_typed(each["path"], str), _text(each["name"])) for each in constants)),
            _texts(stored.get("unfollowed", [])),
        )
    except (*_MALFORMED, AttributeError):
        return Watched()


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
    keys, local_names = _texts(fields["keys"]), _texts(fields.get("locals", []))
    return StoredConstant(_text(fields["name"]), path, keys, excerpt, implied, local_names)


def _read_call(fields: object, helpers: Sequence[Any]) -> StoredCall:
    match fields:
        case [int(start), int(end), str(path), str(symbol), str(digest)]:
            return StoredCall(start, end, (), path, symbol, digest)
        case [int(start), int(end), *others] if others:
            positions = tuple(_typed(each, int) for each in others)
            if all(0 <= each < len(helpers) for each in positions):
                first = helpers[positions[0]]
                return StoredCall(start, end, positions, _typed(first["path"], str), _text(first["symbol"]), "")
    raise ValueError("not a call")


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
