"""The shape of an ingest payload. Unknown fields are ignored, and null is the same as absent."""

import json
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator, model_validator

from bicameral.ledger.secret_shapes import without_secrets
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.errors import WorkspaceError

MAX_ITEMS = 20_000
EXPECTED_SHAPE = (
    'Expected any of: {"title": "Sprint 14", "decisions": [{"description": "...", "code_regions": [{"file_path": '
    '"shop/login.py", "symbol": "allow_login"}]}], "open_questions": ["..."]}; {"mappings": [{"intent": "...", '
    '"span": {"text": "...", "source_ref": "..."}, "code_regions": []}]}; '
    '{"text": "a raw source"}; {"path": "notes.vtt"}.'
)

Line = Annotated[int, Field(ge=0)]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    bare_text_is: ClassVar[str] = ""  # the field that a plain string stands for

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, value: Any) -> Any:
        if isinstance(value, str) and cls.bare_text_is:
            return {cls.bare_text_is: value}
        return {name: each for name, each in value.items() if each is not None} if isinstance(value, dict) else value

    @field_validator("*")
    @classmethod
    def _drop_secrets(cls, value: Any, field: ValidationInfo) -> Any:
        # The readers scrub a raw source, and keep its line numbers. Names of code are not prose.
        if cls is CodeRegion or (cls is Payload and field.field_name in ("text", "path")):
            return value
        if isinstance(value, list):
            return [without_secrets(each) if isinstance(each, str) else each for each in value]
        return without_secrets(value) if isinstance(value, str) else value


class CodeRegion(_Part):
    file_path: str
    symbol: str = ""
    start_line: Line = 0
    end_line: Line = 0

    @property
    def request(self) -> RegionRequest:
        return RegionRequest(self.file_path, self.symbol, self.start_line, self.end_line)


class Signoff(_Part):
    bare_text_is = "signer"
    signer: str = ""
    timestamp: str = ""
    note: str = ""


class SourceSpan(_Part):
    bare_text_is = "text"
    text: str = ""
    source_type: str = ""
    source_ref: str = ""
    speakers: list[str] = []
    meeting_date: str = ""


class Item(_Part):
    search_hint: str = ""
    feature_group: str = ""
    product_signoff: Signoff | None = None
    code_regions: list[CodeRegion] = []

    @model_validator(mode="after")
    def _drop_empty_signoff(self) -> "Item":
        if self.product_signoff and not self.product_signoff.signer.strip():
            self.product_signoff = None
        return self


class IntentMapping(Item):
    intent: str
    span: SourceSpan = SourceSpan()
    symbols: list[str] = []


class StatedDecision(Item):
    bare_text_is = "description"
    id: str = ""
    description: str = ""
    title: str = ""
    text: str = ""
    source_excerpt: str = ""
    participants: list[str] = []


class ActionItem(_Part):
    bare_text_is = "action"
    action: str = ""
    text: str = ""
    owner: str = ""
    due: str = ""


class Payload(_Part):
    query: str = ""
    mappings: list[IntentMapping] = Field([], max_length=MAX_ITEMS)
    source: str = ""
    title: str = ""
    date: str = ""
    participants: list[str] = []
    decisions: list[StatedDecision] = Field([], max_length=MAX_ITEMS)
    open_questions: list[str] = Field([], max_length=MAX_ITEMS)
    action_items: list[ActionItem] = Field([], max_length=MAX_ITEMS)
    text: str = ""
    path: str = ""


def parse_payload(value: object) -> Payload:
    """From a decoded JSON value, or from JSON text, which some agent hosts send in its place."""
    try:
        payload = Payload.model_validate(json.loads(value) if isinstance(value, str) else value)
    except ValidationError as error:
        faults = "; ".join(f"{_spell(each['loc'])}: {each['msg']}" for each in error.errors()[:3])
        raise WorkspaceError(f"The payload is malformed ({faults}). {EXPECTED_SHAPE}") from None
    except (ValueError, RecursionError) as error:
        raise WorkspaceError(f"The payload is not valid JSON ({error}). {EXPECTED_SHAPE}") from None
    lists = (payload.mappings, payload.decisions, payload.action_items)
    if not (any(lists) or any(text.strip() for text in (payload.text, payload.path, *payload.open_questions))):
        raise WorkspaceError(f"The payload holds nothing to record. {EXPECTED_SHAPE}")
    return payload


def _spell(location: tuple[int | str, ...]) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".") or "payload"
