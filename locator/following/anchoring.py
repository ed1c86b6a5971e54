"""Making an anchor: noting enough about a region to find it later, and to tell it from its twins."""

from collections.abc import Iterable
from itertools import islice

from bicameral.locator.code_search import CodeSearch, symbols_mentioning
from bicameral.locator.fingerprint.excerpt import cut_symbol
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.following.anchor import Address, Anchor
from bicameral.locator.following.place import Place, neighbours_of, same_sort, suffixes_like
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol, SymbolAt
from bicameral.locator.views import View

MOST_TWINS = 24
MOST_NAMESAKES = 200


def anchor_at(place: Place, view: View, search: CodeSearch) -> Anchor:
    path, symbol, capture = place.code.path, place.symbol, place.capture
    anchor = Anchor(place.kind, path, lines=(capture.start_line, capture.end_line), ignored=view.is_ignored(path))
    if symbol is None:
        # A whole file, or lines outside any symbol: a twin is any other file that holds the region's longest line.
        holders = search.files_holding(view, longest_line(capture.text), suffixes_like(path))
        others = list(islice((other for other in holders if other != path), MOST_TWINS + 1))
        return anchor._replace(
            twins=tuple(Address(other, "", "") for other in others), has_many_twins=len(others) > MOST_TWINS
        )
    # A config key is known by its name, and words from an ignored file must not reach shared events.
    landmarks = () if symbol.kind == "key" or anchor.ignored else _telling_words(place)
    suffixes = suffixes_like(path)
    search.expect_another_anchor()
    elsewhere = _others(search.mentioning(view, landmarks, suffixes) if landmarks else (), place, MOST_TWINS + 1)
    in_file = [each for each in symbols_mentioning(view, path, landmarks) if same_sort(each.kind, symbol.kind)]
    has_many_twins = not landmarks or max(len(elsewhere), len(in_file)) > MOST_TWINS
    if has_many_twins:
        # A body such as `return True` is everywhere, so only the symbol's name can pick it out in other files.
        namesakes = (hit for hit in search.named(view, symbol.own_name, suffixes) if hit.symbol.name == symbol.name)
        elsewhere = _others(namesakes, place, MOST_NAMESAKES)
    return anchor._replace(
        symbol=symbol.name,
        type=symbol.kind,
        signature=symbol.signature,
        landmarks=landmarks,
        neighbours=() if anchor.ignored else neighbours_of(place.code, symbol),
        twins=(*_twins_in_file(place.code, symbol, in_file), *elsewhere),
        has_many_twins=has_many_twins,
        alone=_is_alone(place, symbol, in_file),
    )


def longest_line(text: str) -> str:
    return max((line.strip() for line in text.split("\n")), key=len)


def _telling_words(place: Place) -> tuple[str, ...]:
    language = place.code.language
    return tuple(word for word in place.capture.landmarks if not (language and language.is_keyword(word)))


def _others(hits: Iterable[SymbolAt], place: Place, limit: int) -> list[Address]:
    kind = place.symbol.kind if place.symbol else ""
    others = (hit for hit in hits if hit.path != place.code.path and same_sort(hit.symbol.kind, kind))
    return [Address.of(path, symbol) for path, symbol in islice(others, limit)]


def _is_alone(place: Place, symbol: Symbol, alike: list[Symbol]) -> bool:
    """Whether no other symbol in the file has the region's code. In doubt, False."""
    others = [each for each in alike if each != symbol]
    if place.kind == "lines":
        return not others
    if place.kind == "key" or len(others) > MOST_TWINS:
        return False
    cuts = (cut_symbol(place.code, each) for each in others)
    return all(form_of(cut.excerpt).digest != place.capture.form.digest for cut in cuts)


def _twins_in_file(code: CodeFile, symbol: Symbol, alike: list[Symbol]) -> list[Address]:
    """Among many twins a rename counts only in the old spot, so the nearest twins and the namesakes are enough."""
    if symbol.kind == "key":
        return []
    nearest = sorted(alike, key=lambda each: abs(each.start_line - symbol.start_line))[: MOST_TWINS + 1]
    namesakes = [each for each in code.symbols if each.own_name == symbol.own_name]
    return list(dict.fromkeys(Address.of(code.path, each) for each in nearest + namesakes if each != symbol))
