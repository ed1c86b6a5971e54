"""Where a region was when it was bound or judged. Events store this, so its fields are part of their format."""

from typing import Any, NamedTuple

Twin = tuple[str, str, str]  # path, symbol and signature


class Anchor(NamedTuple):
    kind: str  # symbol, key, lines, file or scope
    path: str  # a glob, for a scope
    symbol: str = ""  # for lines, the symbol around them
    type: str = ""  # that symbol's kind
    signature: str = ""
    lines: tuple[int, ...] = ()  # only to show where lost code was
    commit: str = ""
    branch: str = ""
    ignored: bool = False  # git ignores the file
    landmarks: tuple[str, ...] = ()  # words to search for, which harmless edits leave alone
    neighbours: tuple[str, ...] = ()  # own names of the symbols before and after it
    twins: tuple[Twin, ...] = ()  # lookalikes that existed already, and so are not where it moved to
    crowded: bool = False  # too many lookalikes to list, so other files' twins are only those of its full name
    alone: bool = False  # nothing else in its file had the same code

    @property
    def own_name(self) -> str:
        return self.symbol.rpartition(".")[2]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Anchor":
        known: dict[str, Any] = {
            name: tuple(value) if type(value) is list else value for name, value in data.items() if name in _FIELDS
        }
        known["twins"] = tuple(tuple(twin) for twin in data.get("twins", ()) if len(twin) == 3)
        return cls(**known)

    def to_json(self) -> dict[str, Any]:
        data = {name: list(value) if type(value) is tuple else value for name, value in self._asdict().items() if value}
        return data | ({"twins": [list(twin) for twin in self.twins]} if self.twins else {})


class Mark(NamedTuple):
    """An anchor, and the capture that was stored with it."""

    anchor: Anchor
    stored: dict[str, Any]


_FIELDS = frozenset(Anchor._fields)
