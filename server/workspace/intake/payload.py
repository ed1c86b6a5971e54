"""Recording the decisions of a JSON payload. Everything is checked first, so a bad payload writes nothing."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from bicameral.ledger import ids
from bicameral.ledger.model import Source
from bicameral.ledger.sources.scrubbing import scrub
from bicameral.ledger.storage.legacy import QUESTION_PREFIX
from bicameral.locator.errors import LocatorError
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.intake.payload_shape import Item, Payload
from bicameral.server.workspace.writing import binding, lifecycle
from bicameral.server.workspace.writing.batch import Batch
from bicameral.server.workspace.writing.lifecycle import Entry, Recorded


class _Stated(NamedTuple):
    where: str  # its place in the payload, for errors
    entry: Entry
    item: Item | None


def record_payload(batch: Batch, payload: Payload, warn: Callable[[str], object] = lambda _: None) -> list[Recorded]:
    """Its mappings, decisions, open questions and action items. `text` and `path` are for the source readers."""
    recorded: dict[str, Recorded] = {}
    for where, entry, item in _statements(payload):
        try:
            result = lifecycle.record(batch, entry)
            if item and result.outcome != "withdrawn":
                _bind(batch, result, item)
                if objection := _sign_off(batch, result, entry, item):
                    warn(f"{where}: {objection}")
        except (WorkspaceError, LocatorError) as error:
            raise WorkspaceError(f"{where}: {error} Nothing was recorded.") from error
        recorded.setdefault(result.decision_id, result)
    _keep_action_items(batch, payload)
    return list(recorded.values())


def _statements(payload: Payload) -> Iterator[_Stated]:
    common = Source(payload.source or "manual", payload.title, speakers=tuple(payload.participants), date=payload.date)
    for position, mapping in enumerate(payload.mappings):
        span = mapping.span
        source = common._replace(
            type=span.source_type or common.type,
            ref=span.source_ref or common.ref,
            quote=span.text,
            speakers=tuple(span.speakers) or common.speakers,
            date=span.meeting_date or common.date,
            mentions=tuple(mapping.symbols),
        )
        yield _Stated(f"mappings[{position}]", _entry(mapping.intent, "", source, mapping), mapping)
    for position, each in enumerate(payload.decisions):
        source = common._replace(quote=each.source_excerpt, speakers=tuple(each.participants) or common.speakers)
        text = each.description.strip() or each.title.strip() or each.text
        yield _Stated(f"decisions[{position}]", _entry(text, each.id, source, each), each)
    for position, question in enumerate(payload.open_questions):
        if question.strip():
            entry = Entry(question.removeprefix(QUESTION_PREFIX), common, is_question=True)
            yield _Stated(f"open_questions[{position}]", entry, None)


def _entry(text: str, item_key: str, source: Source, item: Item) -> Entry:
    # An agent pastes quotations as it finds them, and team events are shared.
    source = source._replace(quote=scrub(source.quote))
    is_question = text.startswith(QUESTION_PREFIX)
    return Entry(
        text.removeprefix(QUESTION_PREFIX), source, item_key, is_question, item.feature_group, item.search_hint
    )


def _bind(batch: Batch, result: Recorded, item: Item) -> None:
    for region in item.code_regions:
        binding.bind_unless_removed(batch, result.decision_id, region.request)


def _sign_off(batch: Batch, result: Recorded, entry: Entry, item: Item) -> str:
    """Why the item's sign-off was left out, if it was."""
    if not (signoff := item.product_signoff):
        return ""
    decision = batch.find(result.decision_id)
    # The same sign-off, sent again, was given to the wording of its day and doesn't cover an amendment.
    if any(
        each.signer == signoff.signer and signoff.timestamp in ("", each.timestamp) for each in decision.ratifications
    ):
        return ""
    if ids.comparable(lifecycle.checked_remark(entry.text)) != ids.comparable(decision.statement):
        return (
            f"its sign-off was not recorded, because {decision.id} was amended, answered or merged since those words."
        )
    lifecycle.ratify(batch, decision.id, signoff.signer, signoff.note, signoff.timestamp)
    return ""


def _keep_action_items(batch: Batch, payload: Payload) -> None:
    known = batch.snapshot.ledger.sources.get(payload.title)
    kept = known.action_items if known else []
    items = [
        {"action": each.action or each.text, "owner": each.owner, "due": each.due} for each in payload.action_items
    ]
    if new := [item for item in items if item["action"] and item not in kept]:
        record = known._asdict() if known else {"ref": payload.title, "title": payload.title, "type": payload.source}
        batch.emit("source_read", ids.source_id(payload.title), record | {"action_items": kept + new})
