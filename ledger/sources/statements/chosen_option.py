"""The option that a Decision section names outright, in words where it gives only a number."""

import re
from itertools import pairwise

from bicameral.ledger.sentences import first_sentence
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.labels import heading_name
from bicameral.ledger.sources.model import Passage, Role
from bicameral.ledger.sources.statements.record_parts import CONTENDERS, OPTION, part
from bicameral.ledger.sources.statements.record_sentences import prose_in

Y_STATEMENT = re.compile(
    r"in the context of\b.{1,900}?\bwe (?:have )?(?:decided?|chose)(?: for| on| to)?:? (?P<choice>.{3,600}?)"
    r"(?:,? (?:and |but )?(?:neglect\w+|against|instead of|rather than|to achieve|to gain|accepting)\b)",
    re.IGNORECASE,
)

_CHOSEN = re.compile(
    r"(?:choo?sen|selected) (?:option|alternative|solution)s?(?: is)?:? "
    r"(?:[\"“](?P<quoted>[^\"“”]+)[\"”](?=,? because\b|\.?$)"
    r"|(?P<choice>.+?)(?:,? (?:because|since)\b|(?<!\b\d)\.(?: |$)|\.?$))",
    re.IGNORECASE,
)
# After `Chosen option`, a number needs no word before it: `(3)`, `2. Redis`.
_BARE_NUMBER = re.compile(r"[`(#]*(?P<number>\d{1,2})(?:[`).:]+(?: |$)|$| [-–—] |(?=,| as\b))")
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NTH_OPTION = re.compile(rf"\bthe ({'|'.join(_ORDINALS)}) (?:option|alternative|approach)\b", re.IGNORECASE)


def named_outright(body: list[Passage], passages: list[Passage]) -> str:
    """By MADR's `Chosen option` or a Y-statement."""
    said = prose_in(body)
    if chosen := next(filter(None, (_CHOSEN.search(each.text) for each in said)), None):
        choice = chosen["quoted"] or chosen["choice"]
    else:
        found = Y_STATEMENT.search(" ".join(each.text for each in said))
        choice = found["choice"] if found else ""
    choice = re.sub(r"[\"“”]", "", choice).strip(" ,;:")
    if numbered := _BARE_NUMBER.match(choice):
        name = first_sentence(choice[numbered.end() :])
        is_name = name and not re.match(r"(?:as|is|was|and|with|for)\b|,", name)
        return name if is_name else f"Option {numbered['number']}"
    return choice


def in_words(choice: str, passages: list[Passage]) -> str:
    """`We go with Option 2` is put as the record's other passages describe that option."""
    number = option_named(choice)
    described = _describe(number, passages) if number else ""
    only_points = len(prose.content_words(choice)) < 5 or re.match(rf"(?i){OPTION.pattern}\W+is ", choice)
    if described and only_points:
        choice = described
    elif described and not prose.content_words(described) & prose.content_words(choice):
        choice = f"{described.rstrip('.:')}. {choice}"
    return re.sub(rf"(?i)^{OPTION.pattern} ?[:.,–—-] ", "", choice)


def option_named(text: str) -> str | None:
    """The `2` of `Option 2` or `the second option`."""
    if ordinal := _NTH_OPTION.search(text):
        return str(_ORDINALS.index(ordinal[1].lower()) + 1)
    return found["number"] if (found := OPTION.search(text)) else None


def _describe(number: str, passages: list[Passage]) -> str:
    """By its heading, or else by the first line that goes on to say what it is."""
    named = [
        (not passage.is_heading, passage.text[found.end() :].lstrip(" :.,)–—-") or following.text)
        for passage, following in pairwise([*passages, Passage("")])
        if (found := OPTION.match(passage.text))
        and found["number"] == number
        and not re.match(r" [a-z]", passage.text[found.end() :])
    ]
    return first_sentence(min(named, key=lambda each: each[0])[1]) if named else _nth_listed(number, passages)


def _nth_listed(number: str, passages: list[Passage]) -> str:
    listed = part(passages, CONTENDERS)
    if headings := [each.text for each in listed if each.is_heading]:
        return next((heading_name(text) for text in headings if re.match(rf"\(?{number}[.):] ", text)), "")
    items = [each.text for each in listed if each.role is Role.ITEM and each.depth == 1]
    # A list that prose interrupts may be several, of which one is an option's pros.
    is_one_list = sum(above.depth == 0 and below.depth > 0 for above, below in pairwise([Passage(""), *listed])) == 1
    is_listed = is_one_list and number.isdigit() and 0 < int(number) <= len(items)
    return first_sentence(items[int(number) - 1]) if is_listed else ""
