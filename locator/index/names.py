"""Finding a symbol from a name that may be misspelt, or spelt in another convention."""

from collections.abc import Sequence

from bicameral.locator.index.for_tests import is_test_file
from bicameral.locator.index.selection import is_peripheral
from bicameral.locator.index.tables import Entry, Tables

MATCHES_PER_CANDIDATE = 3
MIN_SCORE = 80

_MAX_NAME_LENGTH = 300
_WITHOUT_SEPARATORS = str.maketrans("", "", "_-$# ")


def close_matches(tables: Tables, candidates: Sequence[str]) -> list[tuple[str, Entry, float]]:
    """(candidate, entry, score out of 100), best first for each candidate. Only an exact name scores 100."""
    from rapidfuzz import fuzz, process

    own_names = [name for (name,) in tables.connection.execute("SELECT DISTINCT own_name FROM entries") if name]
    folded_names = [_folded(name) for name in own_names]
    matches = []
    for candidate in dict.fromkeys(candidates):
        path, name = _path_and_name(candidate[:_MAX_NAME_LENGTH])
        # `Client.charge` is looked up by `charge`, and `client charge` as a whole.
        close = process.extract(
            _folded(name.rpartition(".")[2]), folded_names, scorer=fuzz.ratio, score_cutoff=MIN_SCORE - 5, limit=12
        )
        entries = [entry for _, _, position in close for entry in tables.entries_named(own_names[position])]
        scored = [(_score(name, entry), entry) for entry in entries if entry.path.endswith(path)]
        scored.sort(key=lambda pair: (-pair[0], is_test_file(pair[1].path), is_peripheral(pair[1].path)))
        matches += [(candidate, entry, score) for score, entry in scored[:MATCHES_PER_CANDIDATE] if score >= MIN_SCORE]
    return matches


def _path_and_name(candidate: str) -> tuple[str, str]:
    path, _, name = candidate.strip(" `").removesuffix("()").replace("::", ".").rpartition(":")
    return path, name


def _score(name: str, entry: Entry) -> float:
    from rapidfuzz import fuzz

    comparable = ".".join(entry.qualified_name.split(".")[-(name.count(".") + 1) :])
    if comparable == name:
        return 100.0
    whole = fuzz.ratio(_folded(name), _folded(comparable))
    # The right name under the wrong class or module is still worth showing.
    own = 0.82 * fuzz.ratio(_folded(name.rpartition(".")[2]), _folded(entry.symbol.own_name))
    return round(min(99.0, max(whole, own)), 1)


def _folded(name: str) -> str:
    return name.translate(_WITHOUT_SEPARATORS).casefold()
