"""The options that a record weighed and did not choose, each with why."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bicameral.ledger.model import RejectedOption
from bicameral.ledger.sentences import first_sentence, split_sentences
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import heading_name, split_label
from bicameral.ledger.sources.model import Passage, Role
from bicameral.ledger.sources.statements.chosen_option import Y_STATEMENT, option_named
from bicameral.ledger.sources.statements.entries import is_detail, says_something
from bicameral.ledger.sources.statements.record_parts import CONTENDERS, LOSERS, OPTION, OPTION_WORDS
from bicameral.ledger.sources.statements.sections import Section, sections_of

_MARKED_CHOSEN = re.compile(
    r"[(\[:–—-] ?(?:chosen|selected|accepted|recommended|preferred|adopted)\b ?[)\]]?$|✅", re.I
)
_MARKED_REJECTED = re.compile(r" ?(?:[(\[](?:rejected|declined|discarded)[)\]]|[:–—-] rejected$|❌)", re.IGNORECASE)
_AGAINST = re.compile(
    r"(?:bad(?:,? because)?|cons?|disadvantages?|drawbacks?|downsides?|why (?:not|rejected))\b[:,]? ?", re.I
)
_OBJECTS = re.compile(
    r"\b(?:rejected|ruled out|discarded|dismissed|however|but|too|not|no|cannot|lacks?|downside|drawback)\b|n['’]t\b",
    re.I,
)
_NAME_ENDS = re.compile(
    r"(?<!https)(?<!http): |：| [-–—]{1,2} |,? (?=because\b)| (?=(?:was|were) (?:rejected|ruled out)\b)"
)
_NOT_AN_OPTION = re.compile(
    r"(?:pros?|cons?|good|bad|neutral|advantages|disadvantages|benefits|drawbacks|rationale|summary|comparison|decision"
    r"|conclusion|recommendation|references|notes?|none|n/a)\b[^a-z]*(?:$|because)",
    re.IGNORECASE,
)
_NEGLECTED = re.compile(
    r"\b(?:neglect(?:ed|ing)|(?:and|but) against|instead of|rather than):? (?P<options>.{2,400}?),? "
    r"(?:(?P<reason>to (?:achieve|gain) .{2,300}?)(?:,? (?:and )?accepting\b|\.(?: |$)|$)|accepting\b)",
    re.IGNORECASE,
)
_TURNS_AWAY = re.compile(r"\b(?:instead of|rather than|over|not|because|since|replac\w+|from)\b.*", re.IGNORECASE)
_MOST_OPTIONS = 12
_LONGEST_NAME, _LONGEST_REASON = 160, 300


class _Option(NamedTuple):
    name: str
    number: str | None
    said: list[str]  # All that the record says of it.
    has_lost: bool  # Whether its place or a mark says so.
    is_marked_chosen: bool = False


def rejected_options(passages: list[Passage], choice: str, body: list[Passage]) -> tuple[RejectedOption, ...]:
    """Where the winner can't be told from the others, none is given: it must never be called rejected."""
    decided = " ".join(each.text for each in body if each.role is not Role.CODE)
    options = _merged(list(_options_in(sections_of(passages))))
    chosen = _chosen(options, choice, decided)
    because = re.search(r"(?i)\bchosen option\b.{1,300}?\b(because .+?)(?:\.(?: |$)|$)", decided)
    fallback = f"{chosen[0].name} was chosen {because[1]}" if chosen and because else ""
    rejected = [
        RejectedOption(each.name, _reason(each.said) or fallback)
        for each in options
        if each not in chosen and (chosen or each.has_lost)
    ]
    if not rejected and Y_STATEMENT.search(decided) and (neglected := _NEGLECTED.search(decided)):
        reason = f"Neglected {neglected['reason']}" if neglected["reason"] else ""
        rejected = [RejectedOption(name, reason) for name in re.split(r",? (?:and|or) |, ", neglected["options"])]
    return tuple(
        RejectedOption(prose.abridge(option.rstrip(".:"), _LONGEST_NAME), prose.abridge(reason, _LONGEST_REASON))
        for option, reason in rejected[:_MOST_OPTIONS]
    )


def _options_in(sections: list[Section]) -> Iterator[_Option]:
    for section in sections:
        passage = section.passage
        label, inline = split_label(passage.text) or (passage.text, "")
        name = re.sub(r" ?\([^()]*\)$", "", heading_name(label)).casefold()
        if passage.role is not Role.ROW and (LOSERS.fullmatch(name) or CONTENDERS.fullmatch(name)):
            entries = _entries(section) if not inline else [Section(Passage(inline), 0, None, section.children)]
            for position, entry in enumerate(entries, 1):
                option = _option(entry, str(position))
                is_prose = entry.passage.role is Role.PARAGRAPH and not OPTION.match(entry.passage.text)
                if option and (LOSERS.fullmatch(name) or not is_prose):
                    yield option._replace(has_lost=option.has_lost or bool(LOSERS.fullmatch(name)))
        elif section.is_heading and OPTION.match(heading_name(passage.text)):
            yield from filter(None, [_option(section, None)])
        else:
            yield from _options_in(section.children)


def _entries(section: Section) -> list[Section]:
    """Its subheadings, else its list or table, else the paragraphs that bring an option up."""
    children = section.children
    if headings := [each for each in children if each.is_heading]:
        return headings
    if numbered := [each for each in children if OPTION.match(each.passage.text)]:
        return numbered
    # A list under a paragraph is of options only if the paragraph says so. More often it lists one option's flaws.
    lead_ins = (each for each in children if _leads_into_options(each.passage.text))
    for holder in (section, *lead_ins):
        if listed := [each for each in holder.children if each.passage.role in (Role.ITEM, Role.ROW)]:
            return listed
    brings_up = re.compile(r"(?i)^[^.:]{2,60}: \w|^[^.]*\b(?:could|might|considered|alternative\w*|instead|rejected)\b")
    return [each for each in children if brings_up.search(each.passage.text) and not is_detail(each.passage)]


def _leads_into_options(text: str) -> bool:
    return text.endswith(":") and bool(re.search(rf"(?i)\b{OPTION_WORDS}\b", text.rpartition(".")[2]))


def _option(entry: Section, position: str | None) -> _Option | None:
    passage = entry.passage
    said = [each.text for each in entry.passages_below]
    text = heading_name(passage.text) if entry.is_heading else passage.text
    if passage.role is Role.ROW:
        columns = [(column, cell) for column, cell in passage.cells.items() if cell.strip("0123456789.#")]
        if not columns or not re.search(rf"{OPTION_WORDS}|name|approach|solution|tool", columns[0][0]):
            return None
        text, said = (
            columns[0][1],
            [f"{column}: {cell}" if _AGAINST.match(column) else cell for column, cell in columns[1:]],
        )
    is_chosen = any(_MARKED_CHOSEN.search(each) for each in (text, *(f": {each}" for each in said if len(each) < 16)))
    has_lost = bool(_MARKED_REJECTED.search(text))
    text = _MARKED_REJECTED.sub("", _MARKED_CHOSEN.sub("", text)).strip()
    if numbered := OPTION.match(text):
        position, text = numbered["number"], text[numbered.end() :].lstrip(" :.)–—-")
    if not text and said:
        text, *said = said
    name = first_sentence(text)
    if not entry.is_heading:
        name = _NAME_ENDS.split(name, maxsplit=1)[0]
    rest = text[len(name) :].lstrip(" :：,–—-")
    if not says_something(name, 1) or _NOT_AN_OPTION.match(name) or re.match(r"Not (?:implemented|chosen)\b", name):
        return None
    return _Option(name, position, [rest, *said] if rest else said, has_lost, is_chosen)


def _merged(options: list[_Option]) -> list[_Option]:
    """MADR names each option in a list, and again over its pros and cons."""
    by_name: dict[str, _Option] = {}
    for option in options:
        words = prose.content_words(option.name)
        key = next(
            (
                key
                for key, each in by_name.items()
                if each.number == option.number and words & prose.content_words(each.name)
            ),
            prose.text_key(option.name),
        )
        first = by_name.setdefault(key, option)
        if first is not option:
            by_name[key] = first._replace(
                said=first.said + option.said,
                has_lost=first.has_lost or option.has_lost,
                is_marked_chosen=first.is_marked_chosen or option.is_marked_chosen,
            )
    return list(by_name.values())


def _chosen(options: list[_Option], choice: str, decided: str) -> list[_Option]:
    if marked := [each for each in options if each.is_marked_chosen]:
        return marked
    wanted = _TURNS_AWAY.sub("", choice)
    if same := [each for each in options if prose.text_key(each.name) == prose.text_key(choice)]:
        return same
    opening = _TURNS_AWAY.sub("", first_sentence(decided))
    if number := option_named(wanted) or option_named(opening):
        numbers = {number, *(found["number"] for found in OPTION.finditer(opening))}
        numbers |= set(re.findall(r"(?:\band|&|\+) (\d|[A-Z])\b", opening))
        return [each for each in options if each.number in numbers]
    words = prose.content_words(wanted)
    # Only the words that set an option apart from the others can show that it is the one.
    named = [prose.content_words(each.name) for each in options]
    shared = set.intersection(*named) if len(named) > 1 else set()
    shares = [len(words & (own - shared)) / max(1, len(own - shared)) for own in named]
    return [each for each, share in zip(options, shares, strict=True) if share >= (0.99 if each.has_lost else 0.6)]


def _reason(said: list[str]) -> str:
    """Its cons if they are listed, else the sentences that object to it, else how it is described."""
    cons: list[str] = []
    under_cons = False
    for text in said:
        against = _AGAINST.match(text)
        is_label = bool(_NOT_AN_OPTION.match(text))
        under_cons = bool(against and not text[against.end() :]) or (under_cons and not is_label)
        if against or under_cons:
            cons.append(text[against.end() :] if against else text)
    if cons := list(filter(None, cons)):
        return "; ".join(each.rstrip(".;") for each in (prose.capitalise(cons[0]), *cons[1:]))
    sentences = [each for text in said if not _NOT_AN_OPTION.match(text) for each in split_sentences(text)]
    start = next((index for index, each in enumerate(sentences) if _OBJECTS.search(each)), 0)
    return prose.capitalise(" ".join(sentences[start : start + 2]))
