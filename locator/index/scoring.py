"""BM25 over FTS5's postings.

FTS5's own bm25() can't weigh a query's terms, or take the best of a word and its synonyms, or give each field its own
length. So the postings are read through fts5vocab and scored here.
"""

import math
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicameral.locator.index.database import POSITION_BITS
from bicameral.locator.index.passages import FIELDS
from bicameral.locator.index.related_words import meaning_of
from bicameral.locator.index.tables import Tables

Floats = NDArray[np.float32]
Integers = NDArray[np.integer[Any]]

# In the order of FIELDS.
_FIELD_WEIGHTS = np.array([2.5, 0.8, 1.4, 1.0])
# Prose holds a near synonym of almost any word, so there a related word says less than it does in a name.
_RELATED_FIELD_SHARES = np.array([1.3, 1.3, 0.5, 1.0], np.float32)
_LENGTH_PENALTIES = np.array([0.3, 0.0, 0.5, 0.65])
_SATURATION = 1.0
# A word that is rare in code is often just a word of ordinary speech, so rarity counts for less than in prose.
_RARITY_EXPONENT = 0.8
_UNRELATED_SIMILARITY = 0.3
_RELATED_SLOPE = 1.85
_MAX_RELATED_WEIGHT = 0.9
_FILE_BOOST = 0.3
_MAX_REMEMBERED_TERMS, _MAX_REMEMBERED_WIDENED_TERMS = 20_000, 64

_POSTINGS = "SELECT group_concat(doc * 8 + CASE col {} END) FROM term_instances WHERE term = ?".format(
    " ".join(f"WHEN '{field}' THEN {number}" for number, field in enumerate(FIELDS))
)


class Matches(NamedTuple):
    """The entries that hold a term, by position in the collection, and what it is worth to each."""

    positions: Integers
    values: Floats
    values_as_related: Floats
    rarity: float


class Widened(NamedTuple):
    """Each entry's best match among a term and its related words, and what those come to for each file."""

    positions: Integers
    values: Floats
    by_file: Floats


class Collection:
    """The statistics of one state of the index, and the terms scored on it so far."""

    def __init__(self, tables: Tables) -> None:
        self.generation = tables.fact("generation")
        files = tables.connection.execute("SELECT id, is_test, statistics FROM file_statistics ORDER BY id").fetchall()
        width = len(FIELDS) + 1
        statistics = np.frombuffer(b"".join(file[2] for file in files), np.float32).reshape(-1, width)
        self._sizes = sizes = np.array([len(file[2]) // (4 * width) for file in files], np.int64)
        self._file_of = np.repeat(np.arange(len(files)), sizes)
        self._file_damping = np.maximum(sizes, 1) ** -0.15
        first_rows = np.array([file[0] << POSITION_BITS for file in files], np.int64) - (np.cumsum(sizes) - sizes)
        self.rows: Integers = first_rows[self._file_of] + np.arange(len(statistics))
        self._priors = statistics[:, -1].copy()
        # Tests repeat the words that matter, and mustn't make them look common.
        self.is_source = np.array([not file[1] for file in files], bool)[self._file_of]
        self._source_count = int(self.is_source.sum())
        lengths = statistics[:, :-1]
        averages = np.maximum(lengths.sum(axis=0), 1) / np.maximum(np.count_nonzero(lengths, axis=0), 1)
        norms = 1 - _LENGTH_PENALTIES + _LENGTH_PENALTIES * lengths / averages
        self._occurrence_weights = (_FIELD_WEIGHTS / norms).astype(np.float32)
        self._exact: dict[str, Matches] = {}
        self._widened: OrderedDict[str, Widened] = OrderedDict()

    def file_of(self, position: int) -> int:
        return int(self._file_of[position])

    def scores(self, tables: Tables, terms: list[str]) -> Floats:
        """Every entry's score for these distinct terms, in the order of `rows`."""
        if len(self._exact) > _MAX_REMEMBERED_TERMS:
            self._exact = {}
        scores, file_scores = np.zeros(len(self.rows), np.float32), np.zeros(len(self._sizes), np.float32)
        for term in terms:
            positions, values, by_file = self._widened[term] = self._widened.get(term) or self._widen(tables, term)
            self._widened.move_to_end(term)
            scores[positions] += values
            file_scores += by_file
        while len(self._widened) > _MAX_REMEMBERED_WIDENED_TERMS:
            self._widened.popitem(last=False)
        if file_scores.any():
            scores *= self._priors
            scores *= np.repeat(1 + _FILE_BOOST * file_scores / file_scores.max(), self._sizes)
        return scores

    def coverage(self, tables: Tables, terms: list[str], positions: list[int]) -> list[float]:
        """The share of the terms, weighed by rarity, that each of these entries holds word for word.

        A number alone is chance, so it counts only beside a word.
        """
        matches = [self._exact.get(term) or self._match(tables, term) for term in terms]
        worths = [match.rarity * meaning_of(term).weight for term, match in zip(terms, matches, strict=True)]
        held, wanted = np.zeros(len(positions)), np.array(positions, np.int32)
        holds_a_word = np.zeros(len(positions), bool)
        for term, (holders, *_), worth in zip(terms, matches, worths, strict=True):
            holds = holders.searchsorted(wanted, "right") > holders.searchsorted(wanted)
            held += worth * holds
            if not term.isdecimal():
                holds_a_word |= holds
        return list((held * holds_a_word / (sum(worths) or 1)).tolist())

    def _widen(self, tables: Tables, term: str) -> Widened:
        own = self._exact.get(term) or self._match(tables, term)
        best = np.zeros(len(self.rows), np.float32)
        best[own.positions] = own.values * own.rarity
        meaning = meaning_of(term)
        for other, similarity in meaning.related.items():
            positions, _, values, rarity = self._exact.get(other) or self._match(tables, other)
            if positions.size:
                weight = min(_MAX_RELATED_WEIGHT, _RELATED_SLOPE * (similarity - _UNRELATED_SIMILARITY))
                np.maximum.at(best, positions, values * (weight * min(rarity, own.rarity)))
        positions = np.flatnonzero(best > 0)
        values = best[positions] * meaning.weight
        by_file = np.sqrt(np.bincount(self._file_of[positions], values * values, len(self._sizes))) * self._file_damping
        return Widened(positions, values, by_file.astype(np.float32))

    def _match(self, tables: Tables, term: str) -> Matches:
        positions, values, as_related = np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.float32)
        if postings := tables.connection.execute(_POSTINGS, (term,)).fetchone()[0]:
            occurrences = np.fromstring(postings, np.int64, sep=",")
            places, fields = self.rows.searchsorted(occurrences >> 3), occurrences & 7
            starts = np.concatenate(([True], places[1:] != places[:-1])).nonzero()[0]
            weights = self._occurrence_weights[places, fields]
            positions, values = places[starts].astype(np.int32), _saturated(weights, starts)
            as_related = _saturated(weights * _RELATED_FIELD_SHARES[fields], starts)
        holders = int(np.count_nonzero(self.is_source[positions]))
        # The added entries keep a word's rarity meaningful in a repository of a few functions.
        rarity = math.log(1 + (self._source_count + 20 - holders) / (holders + 0.5)) ** _RARITY_EXPONENT
        self._exact[term] = matches = Matches(positions, values, as_related, rarity)
        return matches


def _saturated(weights: Floats, starts: Integers) -> Floats:
    """Sum each entry's run of occurrences. A repeat adds less than the first did."""
    frequencies = np.add.reduceat(weights, starts)
    return np.asarray(frequencies / (frequencies + _SATURATION), np.float32)
