"""Ranking code for a decision that a document in the repository states, with the repository's own evidence.

A document names much code as background, so here a name lifts its symbol but doesn't put it first.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from bicameral.locator.index.citations import Citation, citations
from bicameral.locator.index.hit import BM25, CITED, HISTORY, NAMED, Hit
from bicameral.locator.index.mentions import mentions, with_mentions
from bicameral.locator.index.question import CREATED_NEARLY_ALONE, Evidence
from bicameral.locator.index.scoring import Floats
from bicameral.locator.index.search import (
    MAX_QUERY_CHARACTERS,
    best_positions,
    collection_of,
    query_terms,
    rows_named,
    search,
)
from bicameral.locator.index.tables import Entry, Tables, rows_of_file
from bicameral.locator.languages import is_program

_NAMED_BOOST = 1.5
_MOST_NAMESAKES = 3
_MOST_FILES_NAMING = 20  # a name that more files hold is part of the scenery
_RELEVANCE_EXPONENT = 2.0
_LEAST_SHARE_OF_BEST = 0.2  # commits also bump versions and mend what they pass
_DEPTH = 20  # entries looked at for each hit that is wanted
_BOILERPLATE = ("equals", "hashCode", "toString", "Equals", "GetHashCode", "ToString", "__init__", "constructor")


def rank(tables: Tables, text: str, evidence: Evidence, limit: int) -> list[Hit]:
    """At most `limit` hits for each kind of evidence, best first."""
    citing = list(citations(tables, evidence.cited))
    # A file of many decisions gives each the names in its own passage, so they aren't background.
    found = [] if evidence.subject else search(tables, with_mentions(text, evidence.mentions), limit)
    if not (evidence.subject or citing or evidence.touched):
        return found
    ranking = _Ranking(tables, text, evidence)
    if evidence.subject:
        found = ranking.found(limit) + ranking.named(limit)
    return ranking.cited(citing, limit) + ranking.touched(evidence.touched, limit) + found


class _Ranking:
    def __init__(self, tables: Tables, text: str, evidence: Evidence) -> None:
        text = f"{evidence.subject}\n{text}"
        self._tables, self._collection, self._query = tables, collection_of(tables), query_terms(text)
        self._scores: Floats = self._collection.scores(tables, self._query) * self._collection.is_source
        self._named = self._positions_named(with_mentions(text[:MAX_QUERY_CHARACTERS], evidence.mentions))
        self._scores[list(self._named)] *= _NAMED_BOOST

    def cited(self, found: Iterable[Citation], limit: int) -> list[Hit]:
        lines: dict[int, int] = {}
        for file_id, line, entry in found:
            position = int(self._collection.rows.searchsorted(entry.row)) if entry else self._best_in(file_id)
            if position is not None and self._collection.is_source[position] and (entry or self._scores[position]):
                lines[position] = lines.get(position) or (line if entry else 0)
        order = sorted(lines, key=lambda position: (not lines[position], -self._scores[position]))[:limit]
        return [hit._replace(line=lines[at]) for at, hit in zip(order, self._hits(order, CITED), strict=True)]

    def touched(self, weights: Iterable[tuple[str, float]], limit: int) -> list[Hit]:
        """The best entry of each file, by how much of the commits' work it was and how well it fits the words."""
        worth, floor = {}, _LEAST_SHARE_OF_BEST * self._scores.max(initial=0)
        for path, weight in weights:
            file_id = self._tables.file_id(path)
            position = self._best_in(file_id) if file_id is not None else None
            if position is None or not self._collection.is_source[position]:
                continue
            score = float(self._scores[position])
            if score > floor or (weight >= CREATED_NEARLY_ALONE and is_program(path)):
                worth[position] = weight * (score + 1) ** _RELEVANCE_EXPONENT
        return self._widened(self._hits(sorted(worth, key=lambda position: -worth[position])[:limit], HISTORY))

    def found(self, limit: int) -> list[Hit]:
        """From different files before any comes again."""
        by_file: dict[int, list[int]] = defaultdict(list)
        for position in best_positions(self._scores, limit * _DEPTH):
            by_file[self._collection.file_of(position)].append(position)
        turns = sorted((turn, -self._scores[at], at) for each in by_file.values() for turn, at in enumerate(each))
        return self._widened(self._hits([position for _, _, position in turns[:limit]], BM25))

    def named(self, limit: int) -> list[Hit]:
        order = sorted(self._named, key=lambda position: (not self._named[position], -self._scores[position]))[:limit]
        hits = zip(order, self._hits(order, NAMED), strict=True)
        return [hit._replace(is_confident=self._named[position]) for position, hit in hits]

    def _hits(self, positions: list[int], method: str) -> list[Hit]:
        rows = self._collection.rows[positions].tolist()
        entries = {entry.row: entry for entry in self._tables.entries_at(rows)}
        shares = self._collection.coverage(self._tables, self._query, positions)
        return [
            Hit(entries[row], float(self._scores[at]), method, share)
            for at, row, share in zip(positions, rows, shares, strict=True)
        ]

    def _widened(self, hits: list[Hit]) -> list[Hit]:
        """A constructor or an `equals` has its class's words, and it is the class that carries the decision out."""

        def widen(entry: Entry) -> Entry:
            owner, _, own_name = entry.symbol.name.rpartition(".")
            if owner and own_name in (*_BOILERPLATE, owner.rpartition(".")[2]):
                around = self._tables.entries_in(entry.file_id)
                return next((each for each in around if each.symbol.name == owner and each.holds(entry)), entry)
            return entry

        return [hit._replace(entry=widen(hit.entry)) for hit in hits]

    def _best_in(self, file_id: int) -> int | None:
        first, last = rows_of_file(file_id)
        start, end = self._collection.rows.searchsorted([first, last + 1])
        return int(start + np.argmax(self._scores[start:end])) if end > start else None

    def _positions_named(self, text: str) -> dict[int, bool]:
        """Each with whether it was given as a region, with its path, which no background is."""
        named: dict[int, bool] = {}
        for mention in mentions(text):
            positions = self._collection.rows.searchsorted(rows_named(self._tables, mention))
            positions = positions[self._collection.is_source[positions]]
            if mention.path and len(positions):
                best = int(positions[np.argmax(self._scores[positions])])
                if self._scores[best] or mention.name:
                    named[best] = named.get(best) or bool(mention.name)
            elif 0 < len(positions) <= _MOST_NAMESAKES and not mention.is_plain_word:
                users = self._tables.files_mentioning([mention.name.rpartition(".")[2]])
                if len(users) <= _MOST_FILES_NAMING:
                    named = dict.fromkeys(positions.tolist(), False) | named
        return named
