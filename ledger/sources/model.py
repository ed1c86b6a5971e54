"""What the readers return."""

from bisect import bisect_right
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from bicameral.ledger.model import RejectedOption

# Each of these is one decision with a status. KEPs and PEPs count as RFCs.
RECORD_TYPES = ("adr", "rfc")


class SourceError(Exception):
    """A source can't be read. The message gives the cause and the remedy, but not the source's name."""


class NotASource(SourceError):
    """It is sound, but holds something else, as most spreadsheets do. In a folder it is passed over."""


class Kind(StrEnum):
    DECISION = "decision"
    QUESTION = "question"
    CANDIDATE = "candidate"


class Standing(StrEnum):
    STATED = "stated"  # The source gives no status.
    ACCEPTED = "accepted"
    PROPOSED = "proposed"
    REJECTED = "rejected"
    DEPRECATED = "deprecated"
    SUPERSEDED = "superseded"


class Role(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    ROW = "row"
    CODE = "code"


class Position(NamedTuple):
    line: int | None = None
    timestamp: str | None = None
    file: str | None = None  # Only where a source is several files, as a Slack channel is.


class Link(NamedTuple):
    label: str
    target: str


class BindingBlock(NamedTuple):
    """A code block in the language `bicameral`, as it was written but for its indentation."""

    text: str
    line: int  # Of its opening fence or directive. The first line of `text` is the next.


BINDING_LANGUAGE = "bicameral"


@dataclass(slots=True)
class Passage:
    """A heading, paragraph, list item, table row or turn, as plain text with `code` still marked."""

    text: str
    place: Position = field(default_factory=Position)
    role: Role = Role.PARAGRAPH
    depth: int = 0  # A heading's level, or how many lists hold the passage.
    speaker: str | None = None
    date: str | None = None
    cells: dict[str, str] = field(default_factory=dict)  # By lower-case column name.
    links: tuple[Link, ...] = ()
    message_id: str | None = None
    thread: str | None = None
    votes: int = 0
    is_unticked: bool = False  # An empty tick box stood before it.
    is_relayed: bool = False  # From a forwarded mail, or posted by a program: it isn't known who vouches for it.
    joints: list[tuple[int, Position]] = field(default_factory=list)  # Where each later line or cue starts in `text`.

    @property
    def is_heading(self) -> bool:
        return self.role is Role.HEADING

    def extend(self, text: str, place: Position) -> None:
        self.joints.append((len(self.text) + 1, place))
        self.text += " " + text

    def place_at(self, offset: int) -> Position:
        index = bisect_right(self.joints, offset, key=lambda joint: joint[0])
        return self.joints[index - 1][1] if index else self.place

    def is_right_above(self, other: "Passage") -> bool:
        """With no blank line between them."""
        last_line = self.place_at(len(self.text)).line
        return last_line is not None and other.place.line == last_line + 1

    def relocate(self, **changes: Any) -> None:
        """Change these fields of the position of each of its lines."""
        self.place = self.place._replace(**changes)
        self.joints = [(offset, place._replace(**changes)) for offset, place in self.joints]

    def drop_prefix(self, length: int) -> None:
        self.place = self.place_at(length)
        self.joints = [(offset - length, place) for offset, place in self.joints if offset > length]
        self.text = self.text[length:]


@dataclass(slots=True)
class Outline:
    """A source with its format taken away."""

    passages: list[Passage]
    source_type: str | None = None  # Set where the format alone tells.
    title: str | None = None
    fields: dict[str, str] = field(default_factory=dict)  # Front matter, by lower-case name.
    warnings: list[str] = field(default_factory=list)
    bindings: list[BindingBlock] = field(default_factory=list)  # These are not among the passages.
    includes_another: bool = False  # It takes text from another file when it is published.


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind
    text: str
    key: str  # The source's own id or heading for it, else its text.
    quotation: str
    place: Position
    speakers: tuple[str, ...] = ()
    date: str | None = None
    feature_group: str | None = None
    standing: Standing = Standing.STATED
    successors: tuple[str, ...] = ()  # Other ADRs, as this one names them: see `succession.py`.
    predecessors: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    score: float | None = None
    bindings: tuple[BindingBlock, ...] = ()
    rejected_options: tuple[RejectedOption, ...] = ()

    @property
    def is_question(self) -> bool:
        return self.kind is Kind.QUESTION


@dataclass(frozen=True, slots=True)
class ActionItem:
    text: str
    owner: str | None


@dataclass(frozen=True, slots=True)
class Document:
    path: str
    source_type: str
    title: str | None
    date: str | None
    digest: str  # Of its text. Where a file beside it gives its status, a plus and that file's digest follow.
    statements: tuple[Statement, ...]
    action_items: tuple[ActionItem, ...]
    passages: tuple[Passage, ...]
    warnings: tuple[str, ...]

    @property
    def is_record(self) -> bool:
        return self.source_type in RECORD_TYPES

    @property
    def text_digest(self) -> str:
        return text_digest_in(self.digest)

    @property
    def stated(self) -> list[Statement]:
        """What it says outright: its decisions and its questions."""
        return [statement for statement in self.statements if statement.kind is not Kind.CANDIDATE]

    def of_kind(self, kind: Kind) -> list[Statement]:
        return [statement for statement in self.statements if statement.kind is kind]


METADATA_FILE = "kep.yaml"  # A KEP's status is in this file, beside its README.md.


def text_digest_in(digest: str) -> str:
    return digest.partition("+")[0]


@dataclass(frozen=True, slots=True)
class PayloadFile:
    """A JSON file that holds decisions already extracted."""

    path: str
    content: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Unreadable:
    path: str
    reason: str


Reading = Document | PayloadFile | Unreadable
