"""Cut a reply into pages that a host will pass to its model whole."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError

Json = dict[str, Any]

# Measured in JSON's longest usual spelling, with spaces and \u escapes, and leaving room below 25 KB.
PAGE_BYTES = 23_000
_ITEM_BYTES = 16_000
_FIXED_BYTES = 6_000
_CUT_MARK = "\n[cut to fit the reply]"


def paged(reply: Json, page: int, *names: str) -> Json:
    """One page of the named lists, with the rest of the reply. A dotted name reaches into an object.

    The lists take turns, so the first page holds the start of each. `totals` gives their full lengths.
    """
    lists = {name: _holder(reply, name)[_key(name)] for name in names}
    frame = _with_lists(reply, {name: [] for name in names})
    frame = _fitted(frame, _FIXED_BYTES) | {"totals": {_key(name): len(items) for name, items in lists.items()}}
    number = 0
    pages = _pages(lists, room=PAGE_BYTES - _size(frame))
    for number, chosen in enumerate(pages, 1):
        if number == page:
            return _with_lists(frame, chosen) | {"next_page": page + 1 if next(pages, None) else None}
    raise ToolError(f"There is no page {page}: the reply now has {number}. Call again without `page`.")


def _pages(lists: dict[str, list[Any]], room: int) -> Iterator[dict[str, list[Any]]]:
    chosen: dict[str, list[Any]] = {name: [] for name in lists}
    used = 0
    for row in zip_longest(*lists.values()):
        for name, whole in zip(lists, row, strict=True):
            if whole is None:
                continue
            item = _fitted(whole, _ITEM_BYTES)
            size = _size(item) + len(", ")
            if used and used + size > room:
                yield chosen
                chosen, used = {name: [] for name in lists}, 0
            chosen[name].append(item)
            used += size
    yield chosen


def _fitted(value: Any, limit: int) -> Any:
    """The value, with its longest texts and lists cut if it can't fit on a page by itself."""
    fitted, longest = value, limit
    while _size(fitted) > limit and longest > 100:
        longest = longest * 3 // 4
        fitted = _cut(value, longest)
    return fitted | {"truncated": True} if fitted is not value and isinstance(fitted, dict) else fitted


def _cut(value: Any, longest: int) -> Any:
    if isinstance(value, str) and len(value) > longest:
        return value[:longest] + _CUT_MARK
    if isinstance(value, list):
        return [_cut(item, longest) for item in value[: max(2, longest // 100)]]
    if isinstance(value, dict):
        return {key: _cut(item, longest) for key, item in value.items()}
    return value


def _with_lists(reply: Json, lists: dict[str, list[Any]]) -> Json:
    copy = {key: dict(value) if isinstance(value, dict) else value for key, value in reply.items()}
    for name, items in lists.items():
        _holder(copy, name)[_key(name)] = items
    return copy


def _holder(reply: Json, name: str) -> Json:
    return reply[name.partition(".")[0]] if "." in name else reply  # type: ignore[no-any-return]


def _key(name: str) -> str:
    return name.rpartition(".")[2]


def _size(value: Any) -> int:
    return len(json.dumps(value))
