"""What the fold makes of events. Only the fold changes these objects."""

from typing import NamedTuple

from bicameral.ledger.events import Event, Json


class Source(NamedTuple):
    """Where a decision was stated."""

    type: str = "manual"
    ref: str = ""  # the path of an ingested file, or else a title
    path: str = ""  # set when the source is a file in the repository
    quote: str = ""
    speakers: tuple[str, ...] = ()
    date: str = ""
    line: int = 0
    timestamp: str = ""
    statement: str = ""  # the decision as this source last worded it, to tell an edited source from an amendment
    mentions: tuple[str, ...] = ()  # paths and identifiers that the source names

    @classmethod
    def from_json(cls, data: Json) -> "Source":
        known = {name: value for name, value in data.items() if name in cls._fields}
        for name in ("speakers", "mentions"):
            known[name] = tuple(known.get(name, ()))
        return cls(**known)

    def to_json(self) -> Json:
        return {name: list(value) if type(value) is tuple else value for name, value in self._asdict().items() if value}


class SourceRecord(NamedTuple):
    """The latest reading of a source."""

    ref: str
    path: str
    digest: str
    title: str
    type: str
    action_items: list[Json]


class Wording(NamedTuple):
    text: str
    revision: str
    event: Event


class Ratification(NamedTuple):
    signer: str
    timestamp: str
    note: str
    revision: str
    event: Event


class Verdict(NamedTuple):
    value: str
    revision: str  # the wording that it judged
    event: Event

    @property
    def capture(self) -> Json:
        """The code that it judged. The locator owns this format."""
        capture: Json = self.event.data["capture"]
        return capture

    @property
    def explanation(self) -> str:
        return str(self.event.data.get("explanation", ""))


class Region:
    """One decision's binding to one piece of code. It outlives unbinding, so binding again clears no drift."""

    __slots__ = ("id", "placements", "removal", "verdicts")

    def __init__(self, region_id: str) -> None:
        self.id = region_id
        self.placements: list[Event] = []  # bindings and verdicts, oldest first; each holds an anchor
        self.verdicts: list[Verdict] = []  # compliant or drifted, oldest first
        self.removal: Event | None = None

    @property
    def anchor(self) -> Json:
        """The newest anchor. The locator owns this format."""
        anchor: Json = self.placements[-1].data["anchor"]
        return anchor


class Decision:
    def __init__(self, decision_id: str, wording: Wording) -> None:
        self.id = decision_id
        self.recorded = wording.event
        self.wordings = [wording]  # those that nothing replaced; more than one after concurrent amendments
        self.revisions = [wording.revision]
        self.is_question = bool(wording.event.data.get("question"))
        self.answer: Event | None = None
        self.feature_group = ""
        self.search_hint = ""
        self.sources: list[Source] = []
        self.ratifications: list[Ratification] = []
        self.superseded = False
        self.superseded_by: str | None = None
        self.retraction: Event | None = None
        self.all_regions: dict[str, Region] = {}  # unbound ones included
        self.inherited_suggestions: list[tuple[str, str]] = []  # (path, symbol), from bicameral-mcp's events
        self.dismissed: set[tuple[str, str]] = set()  # (path, symbol) never to suggest again
        self.merged_ids: list[str] = []
        self.timeline: list[Event] = []

    @property
    def text(self) -> str:
        return self.wordings[-1].text

    @property
    def revision(self) -> str:
        return self.wordings[-1].revision

    @property
    def answer_text(self) -> str:
        return str(self.answer.data["text"]) if self.answer else ""

    @property
    def is_open_question(self) -> bool:
        return self.is_question and self.answer is None

    @property
    def is_live(self) -> bool:
        return not self.superseded and self.retraction is None

    @property
    def regions(self) -> list[Region]:
        return [region for region in self.all_regions.values() if region.removal is None]

    @property
    def source(self) -> Source:
        return self.sources[0]

    @property
    def signoff(self) -> Ratification | None:
        """The first ratification of the present wording. Those of earlier wordings are stale."""
        return next((each for each in self.ratifications if each.revision == self.revision), None)
