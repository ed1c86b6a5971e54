"""Ranking code for a sentence: what it names comes first, then what matches its words."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bicameral.locator.index.for_tests import is_inline_test, is_test_file
from bicameral.locator.index.graph import Graph
from bicameral.locator.index.hit import BM25, FUSED, GRAPH, NAMED, Hit
from bicameral.locator.index.mentions import Mention, mentions
from bicameral.locator.index.scoring import Collection, Floats
from bicameral.locator.index.tables import Entry, Tables
from bicameral.locator.index.terms import terms

MAX_QUERY_CHARACTERS = 4000

_MAX_TERMS = 64
_PROMOTED_PER_MENTION = 3
_MENTION_BOOST = 1.3
_MAX_FILES_FOR_MENTION_BOOST = 20
_CONFIDENT_TERMS = 3
# Either will do: the least share of the query held, with the least lead over the next unrelated hit.
_CONFIDENT_COVERAGE_AND_LEAD = ((0.6, 1.3), (0.5, 2.0))
_MAX_CONFIDENT_MENTIONS = 3
_RIVALS = 5
_RRF_OFFSET = 60
_FUSED_DEPTH = 50


def search(tables: Tables, text: str, limit: int) -> list[Hit]:
    collection, query = collection_of(tables), query_terms(text)
    scores = collection.scores(tables, query)
    named = _promote_named(tables, collection, text, scores)
    order = sorted(named, key=lambda position: (not named[position], -scores[position]))
    order += [position for position in best_positions(scores, limit + len(named) + _RIVALS) if position not in named]
    scores[order[: len(named)]] = scores.max(initial=0) + np.arange(len(named), 0, -1)
    entries = {entry.row: entry for entry in tables.entries_at(collection.rows[order].tolist())}
    hits = []
    for at, share in zip(order, collection.coverage(tables, query, order), strict=True):
        entry, method = entries[collection.rows[at]], NAMED if at in named else BM25
        is_test = not collection.is_source[at] or is_inline_test(entry.path, entry.symbol)
        hits.append(Hit(entry, float(scores[at]), method, share, named.get(at, False) and not is_test, is_test))
    if hits and len(named) <= 1 and _stands_out(hits, len(query)):
        hits[0] = hits[0]._replace(is_confident=True)
    return hits[:limit]


def search_near(tables: Tables, text: str, seeds: Sequence[Entry], limit: int) -> list[Hit]:
    """The text's hits and the seeds' neighbours, joined by reciprocal rank fusion."""
    graph, collection = Graph(tables), collection_of(tables)
    by_text = [hit.entry for hit in search(tables, text, max(limit, _FUSED_DEPTH))]
    links: dict[Entry, int] = defaultdict(int)
    for seed in seeds:
        for neighbor in {seed, *(edge.neighbor for edge in graph.edges(seed))}:
            links[neighbor] += 1
    scores = collection.scores(tables, query_terms(text))

    def closeness(entry: Entry) -> tuple[bool, int, float, int]:
        return (
            is_test_file(entry.path),
            -links[entry],
            -scores[collection.rows.searchsorted(entry.row)],
            entry.symbol_id,
        )

    fused: dict[Entry, float] = defaultdict(float)
    for ranking in (by_text, sorted(links, key=closeness)):
        for rank, entry in enumerate(ranking, 1):
            fused[entry] += 1 / (_RRF_OFFSET + rank)
    return [
        Hit(entry, score, BM25 if entry not in links else FUSED if entry in by_text else GRAPH)
        for entry, score in sorted(fused.items(), key=lambda pair: -pair[1])[:limit]
    ]


def query_terms(text: str) -> list[str]:
    return list(dict.fromkeys(terms(text[:MAX_QUERY_CHARACTERS].encode(errors="replace")).split()))[:_MAX_TERMS]


def collection_of(tables: Tables) -> Collection:
    collection: Collection | None = tables.memory.get("collection")
    if collection is None or collection.generation != tables.fact("generation"):
        collection = tables.memory["collection"] = Collection(tables)
    return collection


def _promote_named(tables: Tables, collection: Collection, text: str, scores: Floats) -> dict[int, bool]:
    """The positions of the entries that go first, each with whether the text can mean no other. Boosts `scores`."""
    named: dict[int, bool] = {}
    for mention in mentions(text[:MAX_QUERY_CHARACTERS]):
        positions = collection.rows.searchsorted(rows_named(tables, mention))
        is_sure = mention.is_surely_code and bool(mention.name) and len(positions) == 1
        if is_sure and mention.is_plain_word:
            is_sure = _rest_points_to(tables, collection, text, mention, int(positions[0]))
        for position in positions[np.argsort(-scores[positions], kind="stable")][:_PROMOTED_PER_MENTION].tolist():
            if mention.name or scores[position]:
                named[position] = is_sure or named.get(position, False)
        related = positions if mention.path else collection.rows.searchsorted(_rows_using(tables, mention))
        scores[related] *= _MENTION_BOOST
    # A text that names much code is describing its surroundings.
    return named if sum(named.values()) <= _MAX_CONFIDENT_MENTIONS else dict.fromkeys(named, False)


def _rest_points_to(tables: Tables, collection: Collection, text: str, mention: Mention, position: int) -> bool:
    """Whether the text's other words, if it has any, fit this entry's file best."""
    own = query_terms(mention.name)
    if not (rest := [term for term in query_terms(text) if term not in own]):
        return True
    best = best_positions(collection.scores(tables, rest), 1)
    return bool(best) and collection.file_of(best[0]) == collection.file_of(position)


def _stands_out(hits: list[Hit], term_count: int) -> bool:
    """No score alone tells a decision that the code carries out from one that it doesn't. These two together do."""
    best = hits[0]
    rival = max((hit.score for hit in hits[:_RIVALS] if not _are_nested(hit.entry, best.entry)), default=0)
    is_clear = any(
        best.coverage >= share and best.score >= lead * rival for share, lead in _CONFIDENT_COVERAGE_AND_LEAD
    )
    return is_clear and term_count >= _CONFIDENT_TERMS and not best.is_test


def best_positions(scores: Floats, count: int) -> list[int]:
    positions = np.flatnonzero(scores > 0)  # most score nothing, and so many equal values make partitioning slow
    if len(positions) > count:
        positions = positions[scores[positions] >= np.partition(scores[positions], -count)[-count]]
    return list(positions[np.argsort(-scores[positions], kind="stable")][:count].tolist())


def rows_named(tables: Tables, mention: Mention) -> list[int]:
    if not mention.path:
        entries = tables.entries_named(mention.name) or _named_with_module(tables, mention.name)
        outside_tests = [entry.row for entry in entries if not is_test_file(entry.path)]
        if outside_tests or mention.is_plain_word or not mention.is_surely_code:
            return outside_tests
        return [entry.row for entry in entries]
    file_ids = tables.files_at(mention.path)
    if not mention.name:
        return [row for file_id in file_ids for row in tables.rows_in(file_id)]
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


def _are_nested(first: Entry, second: Entry) -> bool:
    return first.holds(second) or second.holds(first)
