"""The named parts of an ADR or RFC, whether a heading, a bold line or a `Label:` opens them."""

import re

from bicameral.ledger.sources.labels import heading_name, split_label
from bicameral.ledger.sources.model import Passage, Role

DECISION = re.compile(
    r"(?:the |proposed |final |our |key |architectur(?:e|al) )?decisions?(?: outcome| made| taken| summary|\(s\)"
    r"| (?:and|&) (?:rationale|reasoning|justification|consequences|outcomes?|details|implementation|status))?"
    r"|entscheidung|décision|decisi[óo]ne?|decisão|besluit|beslissing|beslut|decyzja|rozhodnutí|karar"
    r"|решение|рішення|決定(?:事項|内容)?|决定|决策|결정"
)
STATUS = re.compile(r"status|state|statut|estado|stato|situação|stav|durum|статус|ステータス|状态|狀態|状態|상태")
CONTEXT = re.compile(
    r"context\b.*|considered options|consequences|kontext|contexte|contexto|contesto|kontekst|контекст|背景"
    r"|コンテキスト|上下文|맥락|배경"
)
OPTION = re.compile(
    r"\b(?:option|alternative|variant|approach|solution|proposal) [#`]?(?P<number>\d+|(?-i:[A-Z]))\b`?", re.I
)
OPTION_WORDS = r"(?:options?|alternatives?|ideas|approaches|solutions|designs|proposals|suggestions)"
# Under the first, all that is listed lost. Under the second, the winner is listed too.
LOSERS = re.compile(
    rf"(?:rejected|discarded|dismissed|other|alternative)(?: \w+){{0,3}} {OPTION_WORDS}(?: considered)?"
    rf"|(?:considered |rationale and )?alternatives?(?: considered| rejected)?|{OPTION_WORDS} (?:rejected|not chosen)"
    r"|alternativen|alternativas(?: consideradas)?|代替案(?:検討)?"
)
CONTENDERS = re.compile(
    rf"(?:(?:considered|possible|available|evaluated|decision|proposed) )?options(?: considered| evaluated)?"
    rf"|(?:considered|possible|evaluated) {OPTION_WORDS}|pros and cons of the options"
    r"|betrachtete optionen|options envisagées|opciones consideradas|opções consideradas"
)
_BESIDE_THE_CHOICE = re.compile(
    r".*\b(?:consequences|non-? ?goals|out of scope|questions|risks|drawbacks|limitations|pros|cons|trade-?offs|future"
    r"|references|links|change ?log|history|drivers|background|motivation|problems?|alternatives?|options)\b.*|why"
)
_OTHER_PARTS = re.compile(
    r"(?:\w+ )?(?:consequences|alternatives|options)|alternatives .*|pros and cons.*|confirmation|rationale|links|date"
)


def part_name(passage: Passage) -> str:
    """The part of a record that this passage opens."""
    if passage.role in (Role.CODE, Role.ROW):
        return ""
    labelled = split_label(passage.text)
    name = labelled.label if labelled else passage.text
    is_prose = not passage.is_heading and (name[:1].islower() or len(name) > 30 or (passage.depth and not labelled))
    return "" if is_prose else heading_name(name).casefold()


def part(passages: list[Passage], name: re.Pattern[str]) -> list[Passage]:
    """What stands under the first heading of this name, or else the first such label."""
    openers = [index for index, each in enumerate(passages) if name.fullmatch(part_name(each))]
    if not openers:
        return []
    start = next((index for index in openers if passages[index].is_heading), openers[0])
    opener = passages[start]
    labelled = split_label(opener.text)
    section = [Passage(labelled.text, opener.place, links=opener.links)] if labelled and labelled.text else []
    for passage in passages[start + 1 :]:
        is_part = any(each.fullmatch(part_name(passage)) for each in (DECISION, STATUS, CONTEXT, _OTHER_PARTS))
        if not opener.is_heading:
            is_over = section and name is STATUS and not (passage.role is section[-1].role is Role.ITEM)
            if is_part or is_over or passage.is_heading:
                break
        elif passage.is_heading and (passage.depth <= opener.depth or (is_part and section)):
            break
        section.append(passage)
    return section


def own_design(passages: list[Passage]) -> list[Passage]:
    """A record less its title, status, background, rival options and effects."""
    kept: list[Passage] = []
    skipped_depth: int | None = None
    for passage in passages[1:]:
        if passage.is_heading and (skipped_depth is None or passage.depth <= skipped_depth):
            name = part_name(passage)
            is_beside = any(each.fullmatch(name) for each in (STATUS, CONTEXT, LOSERS, CONTENDERS, _BESIDE_THE_CHOICE))
            skipped_depth = passage.depth if is_beside or OPTION.match(heading_name(passage.text)) else None
        if skipped_depth is None:
            kept.append(passage)
    return kept


def headings_of(passages: list[Passage]) -> list[str]:
    return [part_name(each) for each in passages if each.is_heading]
