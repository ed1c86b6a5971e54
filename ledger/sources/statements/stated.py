"""What minutes, notes and PRDs state outright: marked lines, and the entries of named sections."""

import re
from dataclasses import dataclass, field, replace

from bicameral.ledger.sentences import first_sentence
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.labels import Topic, heading_name, is_name, split_label
from bicameral.ledger.sources.model import ActionItem, Kind, Passage, Role, Standing, Statement
from bicameral.ledger.sources.statements.entries import (
    Entry,
    entry_of,
    is_detail,
    is_removed,
    is_signpost,
    is_undecided,
    lacks_its_decision,
    question_of,
    says_something,
    split_id,
)
from bicameral.ledger.sources.statements.headed_entries import (
    has_marked_line,
    headed_entry,
    is_headed_entry,
    under_heading,
    with_its_points,
    with_subject,
    with_what_follows,
)
from bicameral.ledger.sources.statements.markers import Marker, Says, marker_in, split_credit
from bicameral.ledger.sources.statements.parts import is_group_label, is_row_of_decisions, people_in
from bicameral.ledger.sources.statements.sections import Section, flattened, sections_of
from bicameral.ledger.sources.statements.status import ENDED, standing_of, warnings_of_status
from bicameral.ledger.sources.statements.wholeness import is_only_a_mark, is_step

_UNSURE_SCORE = 0.5
_UNCLEAR = re.compile(r"\[NEEDS CLARIFICATION\b", re.IGNORECASE)
_CLARIFIED = re.compile(r"Q: (?P<question>.+?) ?(?:→|->) ?A: (?P<answer>.+)")
_SHARED_SUBJECT = re.compile(r"\b(?:must|shall|should|will)(?: not)?(?: be able to| be)?:$", re.IGNORECASE)
_ASKS = re.compile(
    r"[?？]|^(?:whether|how|what|which|who|when|where|should|decide|determine|confirm|need)\b|\bTB[DC]\b", re.I
)
_ASSIGNMENT = re.compile(r"@?(?P<owner>[A-Z][\w.-]*(?:[ /][A-Z][\w.-]*)?) to [a-z]")
_CREDIT = re.compile(r"\s\((?P<name>[^()]{3,40})\)$")
_FAULT = re.compile(r"(?i)(?:symptoms?|(?:root )?cause|error|troubleshooting|known issues|incident)\b")
_LEANS_ON_TOPIC = re.compile(r"(?i)\boption \w\b|\b(?:it|this|that)\W*$|^(?:it|this) |\bwon'?t ?fix")
_BARE_VERDICT = re.compile(r"(?i)(?:approved|accepted|rejected|declined|yes|no)\W*(?:\([^()]*\))?\W*")
_MARKER_MIDWAY = re.compile(r"(?<=[.?!] )(?:Decision|DECISION|Decided|RESOLVED|AGREED): ")
# Among decisions, what stands under such a heading argues for one.
_ARGUES = re.compile(r"(?i)benefits|rationale|pros|cons|trade-?offs|consequences|alternatives(?: considered)?")
_PLAIN_HEADING = re.compile(
    r"(?:full |meeting |discussion |speaker's )?(?:notes|minutes|transcript|summary\b.*|agenda\b.*|discussion"
    r"|overview|details)"
    r"|attendees|attendance|participants|solution(?: overview)?|scope|dependencies",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Extracted:
    statements: list[Statement] = field(default_factory=list)
    action_items: list[ActionItem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    remainder: list[tuple[Passage, str | None]] = field(default_factory=list)  # With each one's subject.


@dataclass(frozen=True, slots=True)
class _Context:
    topic: Topic | None = None
    subject: str | None = None  # The nearest heading that names a matter, not a part of the document.
    parent: str | None = None  # The list item above.
    date: str | None = None
    heading: Section | None = None  # The nearest, whatever it names.
    is_under_lead_in: bool = False


def find_stated(passages: list[Passage], source_type: str) -> Extracted:
    sections = sections_of(passages)
    reader = _Reader(source_type, sections)
    reader.visit(sections, _Context())
    return reader.extracted


class _Reader:
    def __init__(self, source_type: str, sections: list[Section]) -> None:
        self.extracted = Extracted()
        self._source_type = source_type
        self._proposers: dict[str, str] = {}
        self._ignored = (
            set() if source_type in ("prd", "table") else {Topic.REQUIREMENTS, Topic.ACCEPTANCE, Topic.EXCLUSIONS}
        )
        if source_type in ("prd", "document"):
            self._ignored.add(Topic.CONCLUSION)
        everything = flattened(sections)
        self._is_about_faults = source_type == "document" and any(
            _FAULT.match(each.passage.text) for each in everything
        )
        self._people = people_in(everything)
        # Acceptance criteria restate the requirements, where there are any.
        if any(each.topic is Topic.REQUIREMENTS for each in everything):
            self._ignored.add(Topic.ACCEPTANCE)

    def visit(self, sections: list[Section], context: _Context) -> None:
        has_list = any(
            each.passage.role in (Role.ITEM, Role.ROW) or (each.children and not each.is_heading) for each in sections
        )
        has_ids = any(split_id(each.passage.text)[0] for each in sections if not each.is_heading)
        for section in sections:
            passage = section.passage
            if self._source_type == "prd" and is_removed(passage):
                continue
            marker = marker_in(passage.text) if passage.role is not Role.ROW else None
            if section.topic and section.topic not in self._ignored:
                self._visit_topic(section, replace(context, topic=section.topic))
            elif marker and self._is_binding(marker, passage) and not (section.is_heading and has_marked_line(section)):
                self._take_marked(section, marker, context)
            elif section.is_heading:
                self._visit_heading(section, context)
            elif context.topic is None and is_row_of_decisions(passage):
                self._take_entry(section, replace(context, topic=Topic.DECISIONS))
            elif context.topic is None:
                self._pass_over(section, context)
            elif (
                is_detail(passage)
                or is_signpost(passage)
                or (context.topic is Topic.DECISIONS and lacks_its_decision(passage))
            ):
                continue
            elif _SHARED_SUBJECT.search(passage.text) and passage.role is Role.PARAGRAPH and section.children:
                # Under `The exporter must:`, each item is a statement only with those words.
                for child in section.children:
                    whole = replace(
                        child.passage, text=f"{passage.text.removesuffix(':')} {child.passage.text.rstrip(',;')}"
                    )
                    self._take_entry(replace(child, passage=whole), context, child.passage.text)
            elif is_group_label(section):
                subject = heading_name(passage.text) if len(prose.words(passage.text)) <= 3 else context.subject
                self.visit(
                    section.children, replace(context, subject=subject, is_under_lead_in=passage.text.endswith(":"))
                )
            elif passage.role is not Role.PARAGRAPH or split_id(passage.text)[0] or not (has_list or has_ids):
                self._take_entry(section, context)

    def _visit_topic(self, section: Section, context: _Context) -> None:
        is_single = re.fullmatch(r"(?i)decision|resolution", heading_name(section.passage.text))
        if is_single and self._source_type == "document" and is_single[0].lower() == "resolution":
            # Outside a meeting, this is how names are resolved or a fault was mended.
            self.visit(section.children, replace(context, topic=None))
        elif context.topic is Topic.CONCLUSION or (
            is_single and section.children and not section.children[0].passage.depth
        ):
            self._take_conclusion(section, context)
        elif context.topic is not Topic.NOT_DECIDED_HERE:
            self.visit(section.children, context)

    def _visit_heading(self, section: Section, context: _Context) -> None:
        own_id, name = split_id(section.passage.text)
        date = find_date(name) if section.rank > 1 or context.date is None else None
        name = heading_name(name)
        if context.topic is Topic.DECISIONS and _ARGUES.fullmatch(name):
            self.visit(section.children, replace(context, topic=None))
            return
        is_plain = date or section.topic or _PLAIN_HEADING.fullmatch(name)
        subject = context.subject if is_plain else name
        inner = replace(context, subject=subject, date=date or context.date, heading=section)
        has_talk = any(each.passage.speaker for each in section.body)
        if is_plain or has_talk or not is_headed_entry(section, name, own_id, context.topic):
            self.visit(section.children, replace(inner, topic=None) if has_talk else inner)
        else:
            self._add(*headed_entry(section, name, own_id, context.topic), section.passage, context)

    def _pass_over(self, section: Section, context: _Context) -> None:
        passage = section.passage
        own_id, text = split_id(passage.text)
        if (
            self._source_type == "prd"
            and re.match(r"N?FR|REQ", own_id or "")
            and (passage.role is Role.ITEM or re.search(r"\b(?:must|shall)\b", text, re.I))
        ):
            self._add(Kind.DECISION, entry_of(section), passage, context)
            return
        if self._source_type == "prd" and (clarified := _CLARIFIED.fullmatch(passage.text)):
            self._add(Kind.DECISION, Entry(" ".join(clarified.groups()), passage.text), passage, context)
            return
        passage.date = passage.date or context.date
        if not passage.speaker and passage.role is not Role.ROW and (midway := _MARKER_MIDWAY.search(passage.text)):
            marked, passage = replace(passage), replace(passage, text=passage.text[: midway.start()].strip())
            marked.drop_prefix(midway.start())
            self.visit([Section(marked, section.rank)], context)
        self.extracted.remainder.append((passage, context.subject))
        is_topic_item = passage.role is Role.ITEM and not passage.speaker
        self.visit(
            section.children, replace(context, parent=split_credit(passage.text)[0]) if is_topic_item else context
        )

    def _is_binding(self, marker: Marker, passage: Passage) -> bool:
        """Said in passing, `Agreed: it's slow` and `Resolved: the outage is over` decide nothing."""
        if marker.says is Says.PROPOSAL:
            credit = _CREDIT.search(marker.text)
            named = credit if credit and is_name(credit["name"]) else None
            if proposer := named["name"] if named else passage.speaker:
                self._proposers[prose.text_key(marker.text[: named.start()] if named else marker.text)] = proposer
            return False
        word = marker.word.lower()
        if marker.word.isupper() or word.startswith("#") or marker.number:
            return not (word == "ai" and self._source_type in ("prd", "document"))
        if self._source_type == "document" and (marker.word.islower() or word in ("conclusion", "todo", "action")):
            return False
        if self._is_about_faults and word in ("resolution", "resolved"):
            return False
        if word == "resolution" and re.match(r"\d+ ?(?:[x×] ?\d|[pK]\b|[dp]pi|px|ms\b)", marker.text):
            return False
        if passage.speaker:
            return word not in ("agreed", "conclusion", "consensus") and (
                word != "resolved" or self._source_type != "slack"
            )
        return not marker.word.islower() or word in ("decision", "decided", "agreed", "resolved")

    def _take_marked(self, section: Section, marker: Marker, context: _Context) -> None:
        passage, text = section.passage, marker.text
        if passage.joints and passage.place.timestamp and passage.place.timestamp != passage.joints[-1][1].timestamp:
            # The rest of a long spoken turn is talk again.
            text = first_sentence(text)
            rest = replace(passage)
            rest.drop_prefix(passage.text.index(text) + len(text))
            self.extracted.remainder.append((rest, context.subject))
        if text.endswith(":") and section.children:
            text = f"{text} {'; '.join(each.passage.text for each in section.children)}"
        else:
            self.visit(section.children, replace(context, topic=None))
        quotation = (
            passage.text.removesuffix(marker.text) + text if passage.text.endswith(marker.text) else passage.text
        )
        own_id = f"{context.date or ''} {marker.says.name.lower()} {marker.number}".strip() if marker.number else None
        speaker = marker.speaker or self._proposers.get(prose.text_key(text)) or passage.speaker
        passage = replace(passage, place=passage.place._replace(timestamp=marker.timestamp or passage.place.timestamp))
        is_formal = marker.number or marker.word.isupper()
        if marker.says is Says.ACTION or (not is_formal and self._is_assignment(text)):
            self._add_action(Entry(text, quotation))
            return
        is_conclusion = marker.word.lower() in ("conclusion", "consensus") or _BARE_VERDICT.fullmatch(text)
        if marker.says is Says.DECISION and not is_formal and is_undecided(text):
            return
        if is_conclusion and says_something(text, 1):
            text = with_subject(context.parent or context.subject, text)
        elif says_something(text) and _LEANS_ON_TOPIC.search(text):
            text = with_subject(context.parent, text)
        kind = Kind.QUESTION if marker.says is Says.QUESTION else Kind.DECISION
        entry = Entry(text, quotation, own_id, owner=speaker)
        if kind is Kind.DECISION and self._source_type in ("prd", "document"):
            if section.is_heading:
                entry = with_what_follows(entry, section)
            elif context.heading and not is_formal:
                entry = under_heading(entry, section, context.heading, context.subject)
        self._add(kind, entry, passage, context)

    def _take_conclusion(self, section: Section, context: _Context) -> None:
        """`Not approved for Stage 2` means nothing without its topic."""
        said = [each.passage for each in section.body if not each.passage.speaker]
        said = said or [each.passage for each in section.children[:1]]
        parts = [each.text.rstrip(".:") for each in said if not (_ASSIGNMENT.match(each.text) or is_detail(each))]
        subject = context.parent or context.subject
        if says_something(text := "; ".join(parts), 1 if subject else 2):
            quotation = " ".join(each.text for each in section.passages_below)
            own_id = f"{context.date or ''} {subject}".strip() if subject else None
            self._add(Kind.DECISION, Entry(with_subject(subject, text), quotation, own_id), said[0], context)

    def _take_entry(self, section: Section, context: _Context, as_written: str = "") -> None:
        passage = section.passage
        entry = question_of(section) if context.topic is Topic.QUESTIONS else entry_of(section)
        if context.topic is Topic.DECISIONS and self._source_type in ("prd", "document") and not entry.own_id:
            entry = with_its_points(entry, section)
        if as_written:
            entry = entry._replace(quotation=as_written + entry.quotation.removeprefix(passage.text))
        is_task = (context.topic is Topic.DECISIONS and self._is_assignment(entry.text)) or (
            context.topic is Topic.DECISIONS_AND_ACTIONS and _ASSIGNMENT.match(entry.text)
        )
        if context.topic is Topic.ACTIONS or is_task:
            self._add_action(entry)
        elif context.topic is Topic.EXCLUSIONS:
            self._add(Kind.CANDIDATE, entry._replace(text=f"Out of scope: {entry.text}"), passage, context)
        elif context.topic is not Topic.QUESTIONS:
            is_live = standing_of(entry.status) not in ENDED and not is_undecided(entry.text)
            marker = marker_in(entry.text)
            if context.topic is Topic.DECISIONS and entry.status:
                entry = entry._replace(standing=standing_of(entry.status))
                self.extracted.warnings += warnings_of_status(entry.status)
            is_ticked_off = passage.is_unticked or passage.text.startswith(("[x] ", "[X] "))
            is_fragment = context.is_under_lead_in and bool(re.match(r"[a-z`]", entry.text))
            if (is_ticked_off or is_fragment) and context.topic is Topic.DECISIONS and self._source_type == "document":
                # Outside a meeting's notes, tick boxes are of work to do, and such items only end a sentence.
                self._add(Kind.CANDIDATE, entry, passage, context)
            elif is_live and not (marker and marker.says is Says.PROPOSAL):
                self._add(Kind.QUESTION if entry.text.endswith("?") else Kind.DECISION, entry, passage, context)
        elif not re.match(r"(?i)\W*(?:resolved|answered|closed|decided|done)", entry.status):
            # In a design or a guide, prose under the heading discusses the questions, or answers them.
            if _ASKS.search(entry.text) or self._source_type != "document" or passage.role is not Role.PARAGRAPH:
                self._add(Kind.QUESTION, entry, passage, context)
        elif entry.answer or "?" not in entry.text:
            self._add(
                Kind.DECISION, entry._replace(text=f"{entry.text} {entry.answer or ''}".strip()), passage, context
            )

    def _is_assignment(self, text: str) -> bool:
        """`Ana to write the RFC` is a task if Ana was there. `Switch to pnpm` has the same shape."""
        assigned = _ASSIGNMENT.match(text)
        return bool(assigned and self._people.issuperset(prose.words(assigned["owner"])))

    def _add(self, kind: Kind, entry: Entry, passage: Passage, context: _Context) -> None:
        if not says_something(entry.text) or is_only_a_mark(entry.text) or is_step(entry.text):
            return
        if kind is Kind.DECISION and _UNCLEAR.search(entry.text):
            kind = Kind.QUESTION
        elif kind is Kind.DECISION and (passage.is_relayed or entry.text.endswith(":")):
            kind = Kind.CANDIDATE
        elif kind is Kind.QUESTION and passage.is_relayed:
            return
        speaker = entry.owner or passage.speaker
        statement = Statement(
            kind,
            entry.text,
            entry.own_id or passage.message_id or prose.text_key(entry.text),
            entry.quotation,
            passage.place,
            speakers=(speaker,) if speaker else (),
            date=entry.date or passage.date or context.date,
            feature_group=context.subject,
            standing=entry.standing if kind is Kind.DECISION else Standing.STATED,
            score=_UNSURE_SCORE if kind is Kind.CANDIDATE else None,
            rejected_options=entry.rejected_options,
        )
        self.extracted.statements.append(statement)

    def _add_action(self, entry: Entry) -> None:
        labelled, assigned = split_label(entry.text), _ASSIGNMENT.match(entry.text) or _CREDIT.search(entry.text)
        named = assigned[1] if assigned else labelled.label if labelled else ""
        if says_something(entry.text):
            owner = entry.owner or (named if is_name(named) else None)
            self.extracted.action_items.append(ActionItem(entry.text, owner))
