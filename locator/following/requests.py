"""From what a user asked to bind to the place that it names. What doesn't exist is refused, with near matches."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bicameral.locator.errors import LocatorError
from bicameral.locator.following.place import Place, place_of_file, place_of_lines, place_of_symbol
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.locator.reads import Reads
from bicameral.locator.text import MAX_FILE_BYTES
from bicameral.locator.views import View

_MOST_COLONS = 8
_LINES = re.compile(r"L?(\d{1,9})(?:-L?(\d{1,9}))?")
_NUMBERED = re.compile(r"(.+)#([1-9]\d{0,8})")


class RegionRequest(NamedTuple):
    path: str
    symbol: str = ""
    start_line: int = 0  # 0 when no line is given
    end_line: int = 0

    @classmethod
    def parse(cls, text: str, folder: Path | None = None) -> "RegionRequest":
        """Read `path`, `path:symbol`, `path:40-46`, or `path:symbol:40` or `path:symbol#2` to choose an overload."""
        path, target = split_region(text.strip(), folder)
        symbol, _, last = target.rpartition(":")
        if lines := _LINES.fullmatch(last):
            if int(lines[1]) == 0:
                raise LocatorError(f"{text} names line 0, but lines count from 1.")
            return cls(path, symbol, int(lines[1]), int(lines[2] or lines[1]))
        return cls(path, target)


def split_region(text: str, folder: Path | None) -> tuple[str, str]:
    """The path, and what follows its colon. A path may hold colons itself, if it exists in `folder`."""
    drive, rest = os.path.splitdrive(text)
    parts = rest.split(":")
    paths = [drive + ":".join(parts[:count]) for count in range(1, min(len(parts), _MOST_COLONS) + 1)]
    path = next((each for each in paths if folder and os.path.isfile(folder / each)), paths[0])
    return path, text[len(path) + 1 :]


def find_place(request: RegionRequest, view: View) -> Place:
    reads = Reads(view)
    code = reads.bound_code(request.path) or require_code(request.path, view)
    if request.symbol and (code.language or not request.start_line):
        return place_of_symbol(reads, code, _find_symbol(code, request))
    if not request.start_line:
        return place_of_file(reads, code)
    start, end, count = request.start_line, request.end_line or request.start_line, len(code.lines)
    if start == end > count and (keys := code.symbols_named(str(start))):  # such as `errors.yaml:404`
        return place_of_symbol(reads, code, keys[-1])
    if not 1 <= start <= end <= count:
        raise LocatorError(f"Lines {start}-{end} are not in {code.path}, which has {count} lines.")
    if not "".join(code.lines[start - 1 : end]).strip():
        raise LocatorError(f"Lines {start}-{end} of {code.path} are blank. Choose lines that hold code.")
    return place_of_lines(reads, code, start, end)


def request_for_selection(code: CodeFile, start_line: int, end_line: int) -> RegionRequest:
    """What an editor's selection means: a symbol if it covers one or sits on its name, and otherwise its lines."""
    start, end = start_line, min(end_line, len(code.lines))
    while start < end and _is_filler(code, start):
        start += 1
    while start < end and _is_filler(code, end):
        end -= 1
    for symbol in code.symbols:
        on_head = symbol.start_line <= start <= symbol.name_span.start_line
        if on_head and (end == symbol.end_line or end <= symbol.name_span.start_line):
            return _request_for(code, symbol)
    return RegionRequest(code.path, "", start, end)


def request_at_cursor(code: CodeFile, line: int) -> RegionRequest:
    """The innermost symbol around a line, or else the line."""
    symbol = code.symbol_around(line, line)
    return _request_for(code, symbol) if symbol else RegionRequest(code.path, "", line, line)


def request_for_comment(code: CodeFile, start_line: int, end_line: int) -> RegionRequest:
    """The code that a comment is about: the symbol below it, or else the one that it is in."""
    below = next((symbol for symbol in code.symbols if symbol.start_line == end_line + 1), None)
    symbol = below if below and _is_filler(code, start_line) else code.symbol_around(start_line, end_line)
    line = end_line + 1 if _is_filler(code, end_line) and end_line < len(code.lines) else end_line
    return _request_for(code, symbol) if symbol else RegionRequest(code.path, "", line, line)


def require_code(path: str, view: View) -> CodeFile:
    if code := view.code(path):
        return code
    if view.read(path) is not None:
        raise LocatorError(f"{path} is a binary file. Only text can be bound.")
    namesakes = list(view.listing.ending(path.rpartition("/")[2]))[:3]
    hint = _did_you_mean(namesakes or _near(path, view.listing.paths, 75))
    raise LocatorError(f"There is no file {path} (or it is over {MAX_FILE_BYTES >> 20} MiB).{hint}")


def _request_for(code: CodeFile, symbol: Symbol) -> RegionRequest:
    return RegionRequest(code.path, symbol.name, symbol.start_line, symbol.end_line)


def _is_filler(code: CodeFile, line: int) -> bool:
    """Blank, or nothing but a comment."""
    text = code.lines[line - 1].strip()
    return not text or (text.startswith(("#", "//", "/*", "*", "--")) and code.comment_at(line) is not None)


def _find_symbol(code: CodeFile, request: RegionRequest) -> Symbol:
    name = request.symbol.strip()
    found = _symbols_called(code, name)
    if not found and (numbered := _NUMBERED.fullmatch(name)):
        found = _symbols_called(code, numbered[1])[int(numbered[2]) - 1 :][:1]
    if not found:
        raise LocatorError(_unknown_symbol(code, name))
    if len(found) > 1 and request.start_line:
        found = _nearest(found, request.start_line, max(request.start_line, request.end_line))
    if len(found) > 1:
        choices = ", ".join(_choice(code, symbol) for symbol in found[:6])
        raise LocatorError(f"{code.path} has {len(found)} symbols named {name}. Choose one: {choices}.")
    return found[0]


def _symbols_called(code: CodeFile, name: str) -> list[Symbol]:
    dotted = name.replace("::", ".").replace("#", ".").removesuffix("()")
    return list(code.symbols_named(name)) or [each for each in code.symbols if f".{each.name}".endswith(f".{dotted}")]


def _nearest(symbols: list[Symbol], first_line: int, last_line: int) -> list[Symbol]:
    overlap = {each: min(each.end_line, last_line) - max(each.start_line, first_line) for each in symbols}
    return [each for each in symbols if overlap[each] == max(overlap.values()) >= 0] or symbols


def _choice(code: CodeFile, symbol: Symbol) -> str:
    """By its line, or by its number among its namesakes where another is on that line too."""
    namesakes, line = list(code.symbols_named(symbol.name)), symbol.name_span.start_line
    if _nearest(namesakes, line, line) == [symbol]:
        return f"{code.path}:{symbol.name}:{line}"
    signature = symbol.signature.partition("#")[0]
    return f"{code.path}:{symbol.name}#{namesakes.index(symbol) + 1}" + (f" for {signature}" if signature else "")


def _unknown_symbol(code: CodeFile, name: str) -> str:
    if code.language is None:
        return f"{code.path} is in no language whose symbols are known. Bind its lines, as in {code.path}:1-5."
    names = [symbol.name for symbol in code.symbols]
    own = _near(name.rpartition(".")[2], {each.rpartition(".")[2] for each in names}, 60)
    near = [each for word in own for each in names if each.rpartition(".")[2] == word][:3]
    more = " and more" if len(names) > 6 else ""
    hint = _did_you_mean(near) or (f" It has {', '.join(names[:6])}{more}." if names else "")
    error = " The file has a syntax error." if code.has_errors else ""
    return f"{code.path} has no symbol {name}.{error}{hint}"


def _near(wanted: str, choices: Iterable[str], cutoff: int) -> list[str]:
    from rapidfuzz import fuzz, process

    found = process.extract(
        wanted, sorted(choices), scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=cutoff
    )
    return [match[0] for match in found]


def _did_you_mean(choices: list[str]) -> str:
    return f" Did you mean {' or '.join(choices)}?" if choices else ""
