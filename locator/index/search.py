"""Ranking code for a sentence: what it names comes first, then what matches its words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bicameral.locator.index.graph import Graph
from bicameral.locator.index.mentions import Mention, mentions
from bicameral.locator.index.scoring import Collection, Floats, Integers
from bicameral.locator.index.selection import is_test
from bicameral.locator.index.tables import Entry, Tables, rows_of_file
from bicameral.locator.index.terms import terms

NAMED, BM25, GRAPH, FUSED = "named", "bm25", "graph", "bm25+graph"
MAX_QUERY_CHARACTERS = 4000
MAX_SEEDS = 10

_MAX_TERMS = 64
_PROMOTED_PER_MENTION = 3
_MENTION_BOOST = 1.3
_MAX_FILES_FOR_MENTION_BOOST = 20
_CONFIDENT_COVERAGE, _CONFIDENT_LEAD = 0.5, 1.15
_RRF_OFFSET = 60
_FUSED_DEPTH = 50


class Hit(NamedTuple):
    entry: Entry
    score: float  # orders one answer's hits; it doesn't compare across queries
    method: str
    is_confident: bool = False


def search(tables: Tables, text: str, limit: int) -> list[Hit]:
    text = text[:MAX_QUERY_CHARACTERS]
    collection = _collection(tables)
    query = _query_terms(text)
    scores = collection.scores(tables, query)
    named: dict[int, bool] = {}  # by position: whether the text can mean nothing else
    for mention in mentions(text):
        positions = collection.rows.searchsorted(_rows_named(tables, mention))
        for position in positions[np.argsort(-scores[positions], kind="stable")][:_PROMOTED_PER_MENTION]:
            if mention.name or scores[position]:
                is_sure = mention.is_surely_code and bool(mention.name) and len(positions) == 1
                named[int(position)] = is_sure or named.get(int(position), False)
        scores[positions if mention.path else collection.rows.searchsorted(_rows_using(tables, mention))] *= (
            _MENTION_BOOST
        )

    matched = [position for position in _best(scores, limit + len(named) + 5) if position not in named]
    order = sorted(named, key=lambda position: (not named[position], -scores[position])) + matched
    entries = {entry.row: entry for entry in tables.entries_at(collection.rows[order].tolist())}
    top = float(scores.max(initial=0))
    hits = [
        Hit(entries[collection.rows[position]], top + len(named) - rank, NAMED, named[position])
        if position in named
        else Hit(entries[collection.rows[position]], float(scores[position]), BM25)
        for rank, position in enumerate(order)
    ]
    if hits and not any(named.values()) and not is_test(hits[0].entry.path):
        rivals = [scores[at] for at, hit in zip(order, hits, strict=True) if not _are_nested(hit.entry, hits[0].entry)]
        coverage = collection.coverage(tables, query, order[0])
        hits[0] = hits[0]._replace(
            is_confident=_is_confident(len(query), coverage, scores[order[0]], max(rivals, default=0))
        )
    return hits[:limit]


def search_near(tables: Tables, text: str, seeds: Sequence[Entry], limit: int) -> list[Hit]:
    """The text's hits and the seeds' neighbours, joined by reciprocal rank fusion."""
    graph, collection = Graph(tables), _collection(tables)
    by_text = [hit.entry for hit in search(tables, text, max(limit, _FUSED_DEPTH))]
    links: dict[Entry, int] = defaultdict(int)
    for seed in seeds[:MAX_SEEDS]:
        for neighbor in {seed, *(edge.neighbor for edge in graph.edges(seed))}:
            links[neighbor] += 1
    scores = collection.scores(tables, _query_terms(text))

    def closeness(entry: Entry) -> tuple[bool, int, float, int]:
        return is_test(entry.path), -links[entry], -scores[collection.rows.searchsorted(entry.row)], entry.symbol_id

    fused: dict[Entry, float] = defaultdict(float)
    for ranking in (by_text, sorted(links, key=closeness)):
        for rank, entry in enumerate(ranking, 1):
            fused[entry] += 1 / (_RRF_OFFSET + rank)
    return [
        Hit(entry, score, BM25 if entry not in links else FUSED if entry in by_text else GRAPH)
        for entry, score in sorted(fused.items(), key=lambda pair: -pair[1])[:limit]
    ]


def _query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text[:MAX_QUERY_CHARACTERS].encode(errors="replace")).split()))[:_MAX_TERMS]


def _collection(tables: Tables) -> Collection:
    collection: Collection | None = tables.memory.get("collection")
    if collection is None or collection.generation != tables.fact("generation"):
        collection = tables.memory["collection"] = Collection(tables)
    return collection


def _is_confident(term_count: int, coverage: float, score: float, rival_score: float) -> bool:
    return bool(term_count >= 3 and coverage >= _CONFIDENT_COVERAGE and score >= _CONFIDENT_LEAD * rival_score)


def _best(scores: Floats, count: int) -> list[int]:
    positions: Integers = np.flatnonzero(scores)
    if len(positions) > count:
        positions = positions[scores[positions] >= np.partition(scores[positions], -count)[-count]]
    return list(positions[np.argsort(-scores[positions], kind="stable")][:count].tolist())


def _rows_named(tables: Tables, mention: Mention) -> list[int]:
    if not mention.path:
        entries = tables.entries_named(mention.name) or _named_with_module(tables, mention.name)
        return [entry.row for entry in _without_tests(entries) or (entries if mention.is_surely_code else ())]
    file_ids = tables.files_at(mention.path)
    if not mention.name:
        return [row for file_id in file_ids for row in tables.rows_between(*rows_of_file(file_id))]
    entries = [entry for file_id in file_ids[:_MAX_FILES_FOR_MENTION_BOOST] for entry in tables.entries_in(file_id)]
    line = mention.name.partition("-")[0]
    if line.isdecimal():
        return [entry.row for entry in entries if entry.symbol.start_line <= int(line) <= entry.symbol.end_line][-1:]
    return [entry.row for entry in entries if f".{entry.symbol.name}".endswith(f".{mention.name}")]


def _named_with_module(tables: Tables, name: str) -> list[Entry]:
    """`shop.login.allow_login`, or `settings.MAX_FAILURES`."""
    entries = tables.entries_named(name.rpartition(".")[2]) if "." in name else []
    return [entry for entry in entries if f".{entry.qualified_name}".endswith(f".{name}")]


def _rows_using(tables: Tables, mention: Mention) -> list[int]:
    word = mention.name.rpartition(".")[2]
    if len(tables.files_mentioning([word])) > _MAX_FILES_FOR_MENTION_BOOST:
        return []
    return tables.rows_mentioning([word], [""])


def _without_tests(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not is_test(entry.path)]


def _are_nested(first: Entry, second: Entry) -> bool:
    return first.holds(second) or second.holds(first)
