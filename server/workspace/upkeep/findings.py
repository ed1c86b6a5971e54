"""What `doctor` has to say."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bicameral.ledger.events import Json

REPAIR = "Run `bicameral doctor --repair`."


class Finding(NamedTuple):
    code: str
    level: Literal["error", "warning", "note"]  # a note needs no action, and doesn't fail the check
    message: str
    remedy: str = ""
    repair: Callable[[], str] | None = None  # returns what it did

    def to_json(self) -> Json:
        fields = {"code": self.code, "level": self.level, "message": self.message, "remedy": self.remedy}
        return fields | {"repairable": self.repair is not None}
