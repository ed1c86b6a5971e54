"""The rules in AGENTS.md, CLAUDE.md and their like. Many are about an agent's manners, so each is only a candidate."""

import re
from collections.abc import Iterator

from bicameral.ledger.sentences import split_sentences
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import heading_name, split_label
from bicameral.ledger.sources.model import Kind, Passage, Role, Statement
from bicameral.ledger.sources.statements.entries import entry_of, is_detail, is_signpost
from bicameral.ledger.sources.statements.markers import marked_decision
from bicameral.ledger.sources.statements.sections import Section, sections_of
from bicameral.ledger.sources.statements.wholeness import is_imperative, is_whole

_FILES = re.compile(
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|QWEN|WARP|CONVENTIONS)(?:\.local|\.override)?\.md"
    r"|\.(?:cursor|windsurf|cline|roo)rules|copilot-instructions\.md|[^/]+\.instructions\.md"
    r"|\.(?:cursor|windsurf|claude|roo|continue|augment|amazonq)/rules/.+\.(?:mdc?|txt)|\.clinerules/.+\.md"
    r"|\.kiro/steering/.+\.md|\.junie/guidelines\.md|memory/constitution\.md|openspec/project\.md)$"
)
_FIRM = re.compile(
    r"\b(?:must|shall|never|always|do not|don['’]t|forbidden|prohibited|not allowed|is required|are required)\b"
    r"|^(?:no|only) (?!longer)",
    re.IGNORECASE,
)
_MILD = re.compile(
    r"\b(?:should|prefer|avoid|instead of|rather than|only)\b|なければならない|こと$|禁止|必须|必須", re.IGNORECASE
)
_OF_RULES = re.compile(r"rules?\b|conventions?|guidelines|constraints|principles|standards|style|decisions|polic", re.I)
_FORBIDS = re.compile(r"(?:do not|don['’]ts?|never|avoid|forbidden|prohibited)(?: do)?", re.IGNORECASE)
_RUNS_A_COMMAND = re.compile(
    r"(?:run|use|install|start|build) [^`]{0,30}`[^`]* [^`]*`|`[^`]*`\s*[-–—:#]", re.IGNORECASE
)
_MARKED_SCORE, _FIRM_SCORE, _MILD_SCORE = 0.9, 0.7, 0.45


def is_instruction_file(path: str) -> bool:
    return bool(_FILES.search(path))


def find_rules(passages: list[Passage]) -> list[Statement]:
    """Best first."""
    rules = {each.key: each for each in _rules(sections_of(passages), None, "")}
    return sorted(rules.values(), key=lambda each: -(each.score or 0))


def _rules(sections: list[Section], subject: str | None, label: str) -> Iterator[Statement]:
    """`label` is the heading or lead-in right above. Under `Never:`, an item says the opposite of what it seems to."""
    for section in sections:
        passage = section.passage
        name = heading_name(passage.text)
        # `setup` writes a section of its own into these files.
        if "bicameral" in passage.text.casefold() or is_signpost(passage) or passage.role is Role.ROW:
            continue
        if section.children and is_detail(passage):
            continue
        if section.is_heading:
            yield from _rules(section.children, name, name)
        elif (
            section.children
            and (passage.text.endswith(":") or len(prose.words(name)) < 4)
            and not _binds_its_list(name)
        ):
            yield from _rules(section.children, subject, name)
        else:
            for text, score in _scored(section, label):
                quotation = entry_of(section).quotation
                key = prose.text_key(text)
                yield Statement(Kind.CANDIDATE, text, key, quotation, passage.place, feature_group=subject, score=score)
            if not passage.text.endswith(":"):
                yield from _rules(section.children, subject, label)


def _binds_its_list(lead_in: str) -> bool:
    """`Every handler must:` is no rule without its list."""
    return bool(_FIRM.search(lead_in)) and not _FORBIDS.fullmatch(lead_in) and len(prose.words(lead_in)) > 1


def _scored(section: Section, label: str) -> Iterator[tuple[str, float]]:
    text = re.sub(r"^[^\w`\"“'@./]+", "", entry_of(section).text)
    is_item = section.passage.role is Role.ITEM
    if decided := marked_decision(text):
        yield decided, _MARKED_SCORE
        return
    if is_item and _FORBIDS.fullmatch(label) and not _FIRM.search(text):
        yield f"{label}: {text}", _FIRM_SCORE
        return
    if is_item and re.match(r"❌|🚫", section.passage.text) and not _FIRM.search(text):
        yield f"Don't: {text}", _FIRM_SCORE
        return
    # A short item is one rule, whose later sentences explain the first.
    rules = [text] if is_item and len(text) < 240 else split_sentences(text)
    for sentence in rules:
        said = labelled.text if (labelled := split_label(sentence)) else sentence
        if (
            not is_whole(sentence)
            or len(prose.words(sentence)) < 3
            or re.match(r"(?i)(?:it|this|these|they) ", sentence)
        ):
            continue
        if _FIRM.search(sentence) or _FIRM.search(said):
            yield sentence, _FIRM_SCORE
        elif _RUNS_A_COMMAND.match(said):
            continue
        elif _MILD.search(sentence) or (is_item and (is_imperative(said) or _OF_RULES.search(label))):
            yield sentence, _MILD_SCORE
