"""The one line that says what a record decided: a whole statement of its choice, or else its title."""

import re
from collections.abc import Iterable
from itertools import takewhile

from bicameral.ledger.sentences import first_sentence, split_sentences
from bicameral.ledger.sources import prose
from bicameral.ledger.sources.model import Passage, Role, Standing
from bicameral.ledger.sources.statements import cues
from bicameral.ledger.sources.statements.chosen_option import in_words, named_outright
from bicameral.ledger.sources.statements.entries import says_something
from bicameral.ledger.sources.statements.record_parts import OPTION, own_design
from bicameral.ledger.sources.statements.record_sentences import LONGEST, Sentence, prose_in, sentences_in
from bicameral.ledger.sources.statements.wholeness import is_imperative, is_whole

_OPENING_WORDS = re.compile(
    r"^(?:to (?:that|this) end,|to \w+ (?:this|that|these)(?: \w+)?,|(?:therefore|thus|hence|so),|in light of this,?"
    r"|tl;?dr:?|decision:|in (?:a nutshell|short|summary),) ",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r" ?\[[#^]?[\w.-]*\]_| ?\[\^\w+\]|(?<![\w`\]#])\[(?P<label>[^\[\]]{2,80})\]\[[\w -]*\]")
_PLAIN_TITLE = re.compile(r"(?:design|plan|roadmap|readme|index|summary|decisions?|source|pasted text)", re.IGNORECASE)
_WRAPPED_LINK = re.compile(r"(?<![\w`\]])\[([^\[\]]+)\] ?\((?:https?:|\.{0,2}/|#)[^()\s]*\)")
_WEIGHS_RIVALS = re.compile(r"\b(?:vs|versus|or)\b|\?$", re.IGNORECASE)
_MOST_SENTENCES = 3
_WORDS_OF_A_TOPIC = 6


def headline(title: str, choice: str) -> str:
    """The title leads, unless the choice says it all."""
    opening = first_sentence(choice)
    in_title, in_opening = cues.stems(title), cues.stems(opening)
    adds_nothing = choice == title or (cues.stems(choice) <= in_title and not _WEIGHS_RIVALS.search(title))
    if adds_nothing or not says_something(choice, 1) or len(choice) > prose.MAX_TEXT:
        return title
    # `We chose Redis` has no need of the verb of `Use Redis`.
    verb = cues.stems(title.split()[0]) if is_imperative(title) else set()
    says_it_all = in_title - verb <= in_opening and len(in_title & in_opening) >= 0.75 * len(in_title)
    says_it_all &= _commits(title, opening) if cues.states_a_choice(title) else is_whole(opening)
    joined = f"{title}{'' if title.endswith('?') else ':'} {choice}"
    return choice if says_it_all or _PLAIN_TITLE.fullmatch(title) or len(joined) > prose.MAX_TEXT else joined


def choice_in(title: str, body: list[Passage], passages: list[Passage]) -> str:
    """From a Decision section. The record's other passages may say what `Option 2` is."""
    body = _with_table_as_list(body)
    choice = named_outright(body, passages) or _leading_statement(title, body, own_design(passages))
    return _finished(in_words(choice, passages))


def leaves_choice_open(body: list[Passage], standing: Standing) -> bool:
    """A Decision section opens by saying that the choice is still to be made, and doesn't go on to make it."""
    said = [sentence for each in prose_in(body) for sentence in split_sentences(each.text)]
    # A record that was accepted for its design often keeps its template's `TBD`.
    if not (said and (cues.puts_off(said[0]) or (cues.is_left_blank(said[0]) and standing is not Standing.ACCEPTED))):
        return False
    return not named_outright(body, body) and not any(map(cues.is_settled, said[1:]))


def proposal_in(title: str, summary: list[Passage], proposal: list[Passage], motivation: list[Passage]) -> str:
    """From a summary, which often opens with how things stand, or else from the start of the proposal itself."""
    sentences, later = (
        [each for each in sentences_in(passages) if len(prose.content_words(each.text)) > 2]
        for passages in (summary, proposal)
    )
    alone = [each for each in sentences if each.stands_alone]
    first = [each for each in alone[:1] if not each.before]
    later = [each for each in later[:5] if each.text not in {one.text for one in sentences}]
    proposed = [each for each in later if each.stands_alone and cues.proposes(each.text)]
    proposed += (each for each in sentences_in(motivation) if each.stands_alone and cues.announces(each.text))
    foreseen = [each for each in later if each.stands_alone and cues.prescribes(each.text)]
    ranked = [each for each in first if " should " in each.text]
    proposing = (each for each in alone if cues.proposes(each.text))
    ranked += sorted(proposing, key=lambda each: cues.only_describes(each.text))
    ranked += (each for each in first if cues.foresees(each.text))
    if not cues.states_a_choice(title):
        # A title that is only a name gains by a sentence about the thing, unless that tells of the past.
        present = [each for each in first if not cues.recounts(each.text)]
        # What follows a sentence that presents the thing tells of its details and effects.
        ranked += (each for each in first if cues.presents(title, each.text))
        ranked += (each for each in sentences if cues.proposes(each.text) and not cues.names_its_subject(each.text))
        ranked += (each for each in present if len(sentences) == 1 or cues.is_about(title, each.text))
        ranked += (each for each in sentences[:2] if cues.names_its_subject(each.text))
        ranked += [*proposed, *(each for each in sentences[:4] if cues.foresees(each.text)), *present, *foreseen]
        ranked += sentences[-1:]
    if not ranked:
        return ""
    best = ranked[0]
    if listed := _list_around(title, best, sentences):
        return _finished(listed)
    section = next(each for each in (sentences, later, proposed) if best in each)
    following = section[section.index(best) + 1 :]
    near = [each for each in following[:2] if each.passage == best.passage or _commits(title, each.text)]
    commits = _commits(title, best.text)
    is_weak = cues.is_bare(title, best.text) or cues.only_describes(best.text) or cues.is_vague(title, best.text)
    # One sentence may finish the thought. Any more should come from where the record gets down to it.
    sequels = [*near[:1], *(each for each in near if _settles(title, each.text)), *proposed, *foreseen, *later[:1]]
    told = _told(title, best, sequels, is_enough=commits and not is_weak)
    return _finished(told) if commits or not cues.is_thin(title, told) else ""


def announcement_in(title: str, background: list[Passage]) -> str:
    """Where the Decision section says nothing whole, the context may say what `this ADR proposes`."""
    sentences = [] if cues.states_a_choice(title) else [each for each in sentences_in(background) if each.stands_alone]
    announced = [each for each in sentences if cues.announces(each.text)]
    announced.sort(key=lambda each: cues.is_vague(title, each.text))
    return _finished(_told(title, announced[0], announced[1:])) if announced else ""


def commitments_in(title: str, passages: list[Passage]) -> str:
    """Where no sentence is about the whole, the first of those that commit to something say more than a topic."""
    if cues.states_a_choice(title):
        return ""
    committing = [
        each.text
        for each in sentences_in(passages)
        if each.opens_its_passage and each.stands_alone and not cues.only_limits_scope(title, each.text)
        if cues.proposes(each.text)
        or (cues.foresees(each.text) and (not each.before or cues.is_about(title, each.text)))
    ]
    return _finished(_joined(committing[:_MOST_SENTENCES]))


def _commits(title: str, sentence: str) -> bool:
    commits = cues.proposes(sentence) or cues.foresees(sentence) or cues.presents(title, sentence)
    return commits and not cues.names_its_subject(sentence)


def _settles(title: str, sentence: str) -> bool:
    """After a weak opening, nothing more is needed than this."""
    is_particular = "`" in sentence or _commits(title, sentence) or cues.prescribes(sentence)
    return is_particular and not (cues.only_describes(sentence) or cues.is_vague(title, sentence))


def _list_around(title: str, best: Sentence, sentences: list[Sentence]) -> str:
    """Where a section is a list of changes, one of them is not the whole."""
    items = [each for each in takewhile(lambda each: each.is_listed, sentences) if each.opens_its_passage]
    if best not in items[:_MOST_SENTENCES] or len(items) < 2 or cues.states_a_choice(title):
        return ""
    return _joined([each.text for each in items[:_MOST_SENTENCES]])


def _told(title: str, best: Sentence, sequels: Iterable[Sentence], *, is_enough: bool = True) -> str:
    """The sentence, with the one that it refers to, and with those that go on to say what it leaves vague."""
    told = [best.text]
    fits = len(best.before) + len(best.text) < LONGEST and is_whole(best.before)
    if fits and cues.needs_what_precedes(title, best.text):
        told.insert(0, best.before)
    if cues.states_a_choice(title):
        return _joined(told)
    # A long title says much of it, whatever its grammar.
    is_enough = is_enough or len(cues.stems(title)) > _WORDS_OF_A_TOPIC
    said = best.text
    for sequel in sequels:
        if len(told) == _MOST_SENTENCES or (is_enough and not cues.is_vague(title, said)):
            break
        follows_on = sequel.before == told[-1]
        is_new = cues.stems(sequel.text) - cues.stems(f"{title} {' '.join(told)}")
        if is_new and (follows_on or (sequel.stands_alone and not cues.is_vague(title, sequel.text))):
            told.append(sequel.text)
            said, is_enough = f"{said} {sequel.text}", is_enough or _settles(title, sequel.text)
    return _joined(told)


def _joined(sentences: list[str]) -> str:
    """The first, and as many more as leave room for a title."""
    text = sentences[0] if sentences else ""
    for sentence in sentences[1:]:
        if len(text) + len(sentence) < prose.MAX_TEXT - 100:
            text = f"{text}{'' if re.search(r'[.!?。][)”]?$', text) else '.'} {prose.capitalise(sentence)}"
    return text


def _finished(choice: str) -> str:
    plain = _REFERENCE.sub(lambda found: found["label"] or "", _WRAPPED_LINK.sub(r"\1", choice))
    return prose.capitalise(_OPENING_WORDS.sub("", plain))


def _leading_statement(title: str, body: list[Passage], design: list[Passage]) -> str:
    # What is said under `Option 1` describes it, chosen or not.
    own = list(takewhile(lambda each: not (each.is_heading and OPTION.match(each.text)), body))
    opens_with_heading = bool(own) and own[0].is_heading
    if opens_with_heading and is_imperative(own[0].text) and len(prose.words(own[0].text)) > 3:
        headings = (each.text for each in own if each.is_heading and each.depth == own[0].depth)
        return _joined(list(filter(is_imperative, headings))[:_MOST_SENTENCES])
    every = sentences_in(own)
    sentences = [each for each in every if each.stands_alone]
    decisive = [each for each in sentences if cues.is_decisive(each.text)]
    opening = [each for each in sentences[:5] if each.passage < 3]
    # Under a heading of its own, a first sentence is about some detail.
    first = [each for each in sentences[:1] if each.passage == 0 and not opens_with_heading]
    foreseen = [each for each in sentences if cues.foresees(each.text)]
    committing = [each for each in first if each in foreseen or cues.states_practice(title, each.text)]
    ranked = [each for each in opening if each in decisive or each in committing]
    ranked.sort(key=lambda each: cues.only_limits_scope(title, each.text))
    settled = [each for each in decisive if cues.is_settled(each.text)]
    if cues.states_a_choice(title):
        # A title that states the choice says more than a list of details, or a sentence from further down.
        ranked = [each for each in ranked + first if each in decisive or ": " not in each.text]
    else:
        # A section that is split into aspects has a sentence about each, and none about the whole.
        if opens_with_heading and not any(cues.is_settled(each.text) for each in ranked[:1]):
            return settled[0].text if settled and not ranked else ""
        ranked += [
            *settled,
            *first,
            *(each for each in foreseen if each in opening),
            *opening[:1],
            *decisive,
            *foreseen,
        ]
    if not ranked:
        return ""
    best = ranked[0]
    if not cues.is_settled(best.text) and (listed := _list_around(title, best, every)):
        return listed
    following = every[every.index(best) + 1 :]
    sequels = [*following[:1], *(each for each in following if each in decisive or each in foreseen)]
    sequels += (each for each in sentences_in(design) if cues.announces(each.text))
    return _told(title, best, sequels, is_enough=best in (*decisive, *foreseen, *committing))


def _with_table_as_list(body: list[Passage]) -> list[Passage]:
    """Where a section opens by leading into a table of names and values, the table is what was decided."""
    rows = list(takewhile(lambda each: each.role is Role.ROW, body[1:]))
    if len(rows) < 2 or not body[0].text.endswith(":") or any(len(each.cells) != 2 for each in rows[1:]):
        return body
    if not (cues.is_decisive(body[0].text) or cues.foresees(body[0].text) or body[0].text.startswith("We have ")):
        return body
    items = [Passage(" = ".join(each.cells.values()), each.place, Role.ITEM, body[0].depth + 1) for each in rows[1:]]
    return [body[0], *items, *body[1 + len(rows) :]]
