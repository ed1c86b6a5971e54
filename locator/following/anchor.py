"""Where a region was when it was bound or judged. Events store this, so its fields are part of their format."""

from typing import Any, NamedTuple

from bicameral.locator.model import Symbol

_STORED_KEYS = {"has_many_twins": "crowded"}  # where a field's key isn't its name


class Address(NamedTuple):
    """What names a symbol in any version of its file. A file alone has an empty symbol and signature."""

    path: str
    symbol: str
    signature: str

    @classmethod
    def of(cls, path: str, symbol: Symbol) -> "Address":
        return cls(path, symbol.name, symbol.signature)

    @property
    def own_name(self) -> str:
        return self.symbol.rpartition(".")[2]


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
    twins: tuple[Address, ...] = ()  # lookalikes that existed already, and so are not where it moved to
    has_many_twins: bool = False  # too many to list, so `twins` has only other files' symbols of the same full name
    alone: bool = False  # nothing else in its file had the same code

    @property
    def own_name(self) -> str:
        return self.symbol.rpartition(".")[2]

    @property
    def address(self) -> Address:
        return Address(self.path, self.symbol, self.signature)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Anchor":
        known: dict[str, Any] = {
            _FIELDS[key]: tuple(value) if type(value) is list else value
            for key, value in data.items()
            if key in _FIELDS
        }
        known["twins"] = tuple(Address(*twin) for twin in data.get("twins", ()) if len(twin) == 3)
        return cls(**known)

    def to_json(self) -> dict[str, Any]:
        data = {
            key: list(value) if type(value) is tuple else value
            for key, value in zip(_FIELDS, self, strict=True)
            if value
        }
        return data | ({"twins": [list(twin) for twin in self.twins]} if self.twins else {})


class Footprint(NamedTuple):
    """An anchor, and the capture that was stored with it."""

    anchor: Anchor
    stored: dict[str, Any]


_FIELDS = {_STORED_KEYS.get(name, name): name for name in Anchor._fields}  # by stored key
