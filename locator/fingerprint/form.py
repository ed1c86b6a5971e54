"""The canonical form of an excerpt. It rests on nothing else, so stored and present code go through the same steps."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from hashlib import blake2b
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from bicameral.locator.fingerprint.stored import Excerpt
from bicameral.locator.languages import language_named
from bicameral.locator.languages.engine.gaps import read
from bicameral.locator.languages.engine.language import Language, Reference
from bicameral.locator.languages.engine.writer import CLOSE, OPEN, Variable, Writer
from bicameral.locator.model import LINES
from bicameral.locator.recent import Recent

if TYPE_CHECKING:
    from tree_sitter import Node

    from bicameral.locator.fingerprint.runs import Run

LOCAL = "\x03"
OWN_NAME = "\x04name"
OWN_CLASS = "\x04class"
SHAPE = (OPEN, CLOSE)

_MAX_REMEMBERED_TOKENS = 60_000
_recent_forms: Recent[Form] = Recent(_MAX_REMEMBERED_TOKENS)


class Local(NamedTuple):
    name: str
    start_byte: int  # where it is visible
    end_byte: int
    is_renamable: bool
    alias: tuple[str, ...] | None


class SettledNames(NamedTuple):
    """What the names among some tokens turned out to be."""

    references: list[Reference]
    name_indexes: list[int]
    local_names: dict[str, str]


class Form:
    """Canonical tokens, each with its bytes. A long form works each part out only when it is asked for."""

    blocks: tuple[str, ...] = ()  # for lines, the kinds of statement that they are nested in
    kept_name = ""  # the symbol's own name, which is never among the tokens, if it counts
    references: Sequence[Reference] = ()
    locals: Sequence[Local] = ()
    local_names: Mapping[str, str] = MappingProxyType({})  # by the token that numbers each
    name_indexes: Sequence[int] = ()  # the tokens that could be locals of a function around the excerpt
    is_broken = False
    is_frame_sound = True

    def __init__(self, tokens: Sequence[str], starts: Sequence[int], ends: Sequence[int]) -> None:
        self.tokens = tokens
        self.starts = starts
        self.ends = ends

    @cached_property
    def digest(self) -> str:
        return digest_of((self.kept_name, *self.blocks, *filter(None, [self.text])))

    @property
    def text(self) -> str:
        """Its tokens as a digest reads them. Two texts are quicker to compare than their tokens."""
        return "\0".join(self.tokens)

    def references_at(self, excerpt_start: int) -> Sequence[Reference]:
        """For the excerpt at this byte of a file."""
        placed = excerpt_start, False
        return [tuple.__new__(Reference, each[:4] + placed) for each in self.references]

    @property
    def paths(self) -> Set[tuple[str, ...]]:
        """Of its references."""
        return {each.path for each in self.references}

    @property
    def runs(self) -> Sequence[Run]:
        from bicameral.locator.fingerprint.runs import Run

        return [Run(self.tokens, self.local_names)]


def form_of(excerpt: Excerpt) -> Form:
    if excerpt.is_long:
        from bicameral.locator.fingerprint.long.forms import long_form

        return long_form(excerpt)
    form = _recent_forms.get(excerpt)
    if form is None:
        form = whole_form(excerpt)
        characters = len(excerpt.before) + len(excerpt.text) + len(excerpt.after)
        _recent_forms.add(excerpt, form, 20 + len(form.tokens) + characters // 50)
    return form


def whole_form(excerpt: Excerpt) -> Form:
    """Written in one go, from nothing that was remembered."""
    language = language_named(excerpt.language)
    return _code_form(language, excerpt) if language else _plain_form(excerpt.text)


def forget_forms() -> None:
    """For tests that change the rules."""
    from bicameral.locator.fingerprint.long.forms import forget_long_forms

    forget_long_forms()
    _recent_forms.clear()


def digest_of(parts: Iterable[str]) -> str:
    return blake2b("\0".join(parts).encode(errors="backslashreplace"), digest_size=10).hexdigest()


def _plain_form(text: str) -> Form:
    """Each line is a token. Blank lines and white space at a line's end don't count."""
    tokens, starts, ends, position = [], [], [], 0
    for line in text.encode().split(b"\n"):
        if content := line.rstrip():
            tokens.append(" " + content.decode())
            starts.append(position)
            ends.append(position + len(content))
        position += len(line) + 1
    form = Form(tokens, starts, ends)
    form.digest = digest_of(tokens)
    return form


def _code_form(language: Language, excerpt: Excerpt) -> Form:
    writer = Writer(language, excerpt.before, excerpt.text, excerpt.after, excerpt.kind, excerpt.name_bytes)
    tree, gaps, _ = read(language, writer.data)
    root = tree.root_node
    language.write(writer, root)
    if gaps:  # which is rare, so a hook seldom pays for this import
        from bicameral.locator.languages.engine.gap_tokens import write_gaps

        write_gaps(writer, gaps)

    tokens = [token for token, _ in writer.tokens]
    return finished(writer, root, excerpt, tokens, settle_names(writer, tokens, excerpt))


def finished(writer: Writer, root: Node, excerpt: Excerpt, tokens: list[str], names: SettledNames) -> Form:
    """Of what the writer wrote, once its names are settled."""
    language, (low, high) = writer.language, writer.region
    blanked = excerpt.own_name and _blank_own_name(writer, tokens)
    kept = _indexes_in_region(writer)
    canonical = [tokens[index] for index in kept]
    extents = [writer.tokens[index][1] for index in kept]
    close_up(canonical, extents, [(low + start, low + end) for start, end in excerpt.blanked_words])
    starts, ends = array("i", [start - low for start, _ in extents]), array("i", [end - low for _, end in extents])
    form = Form(canonical, starts, ends)
    if kept and excerpt.kind == LINES:
        form.blocks = _blocks_around(language, tokens[: kept[0]])
    name = excerpt.own_name and root.descendant_for_byte_range(*writer.name_range)
    form.kept_name = (blanked or excerpt.own_name) if name and language.keeps_name(name) else ""
    form.references, form.local_names = names.references, names.local_names
    form.locals = [local_of(writer, variable) for variable in writer.variables]
    places = {index: place for place, index in enumerate(kept)} if names.name_indexes else {}
    form.name_indexes = array("i", [places[index] for index in names.name_indexes if index in places])
    form.is_broken = any(start < high and end > low for start, end in writer.errors)
    form.is_frame_sound = not root.has_error
    return form


def _indexes_in_region(writer: Writer) -> list[int]:
    """The region's tokens, with the shape between them. Shape at its edges belongs to the code around it."""
    low, high = writer.region
    tokens = writer.tokens
    inside = [
        index
        for index, (token, (start, end)) in enumerate(tokens)
        if (start < high and end > low) or (low <= start == end <= high and not token.startswith(SHAPE))
    ]
    first, last = 0, len(inside)
    while first < last and tokens[inside[first]][0].startswith(SHAPE):
        first += 1
    while first < last and tokens[inside[last - 1]][0].startswith(SHAPE):
        last -= 1
    return inside[first:last]


def settle_names(writer: Writer, tokens: list[str], excerpt: Excerpt) -> SettledNames:
    """Number the locals, blank the uses of the symbol's own name and its class's, and list what is left."""
    low, high = writer.region
    language = writer.language
    name_range = writer.name_range
    own_name = excerpt.own_name
    is_bare_name_own = excerpt.kind != "method" or language.has_implicit_self

    numbers: dict[Variable, str] = {}
    references, name_indexes = [], []
    for use in writer.uses:
        if use.start_byte >= high or use.end_byte <= low:
            continue
        name, index = use.path[0], use.token_indexes[0]
        variable = use.variable()
        is_inner = variable is not None and low <= variable.scope.start_byte and variable.scope.end_byte <= high
        if variable and is_inner:
            if _is_renamable(writer, variable):
                tokens[index] = numbers.setdefault(variable, f"{LOCAL}{len(numbers)}")
        elif name == own_name and (is_bare_name_own or use.scope.kind == "class"):
            tokens[index] = OWN_NAME
        elif name == excerpt.class_name:
            tokens[index] = OWN_CLASS
        else:
            name_indexes.append(index)
        is_on_self = name in language.self_names or tokens[index] in (OWN_CLASS, OWN_NAME)
        if is_on_self and excerpt.kind == "method" and use.path[1:2] == [own_name] and use.token_indexes[1:]:
            tokens[use.token_indexes[1]] = OWN_NAME
        if use.start_byte != name_range[0] or not own_name:
            head = (variable.alias if variable and (is_inner or variable.alias) else (name,)) or ()
            if head:
                is_in_function = use.scope.enclosing("function", "class").kind == "function"
                path = (*head, *use.path[1:])
                references.append(Reference(path, use.start_byte - low, use.end_byte - low, is_in_function))
    return SettledNames(references, name_indexes, {token: variable.name for variable, token in numbers.items()})


def _blank_own_name(writer: Writer, tokens: list[str]) -> str:
    """The token that it blanked. The rest of a name like `[Symbol.iterator]` stays among the tokens."""
    low, high = writer.name_range
    for index, (token, (start, end)) in enumerate(writer.tokens):
        if low <= start and end <= high and not token.startswith(SHAPE):
            tokens[index] = OWN_NAME
            return token
    return ""


def close_up(tokens: list[str], extents: Sequence[tuple[int, int]], blanked: Iterable[tuple[int, int]]) -> None:
    """How long the blanked words were doesn't count."""
    for start, end in blanked:
        for place, (token_start, token_end) in enumerate(extents):
            if token_start < end and start < token_end:
                tokens[place] = tokens[place].replace(" ", "").replace("\n", "")


def _is_renamable(writer: Writer, variable: Variable) -> bool:
    return variable.is_renamable and not writer.keeps_all_names and variable.name not in writer.kept_names


def local_of(writer: Writer, variable: Variable) -> Local:
    low, scope = writer.region[0], variable.scope
    start = max(scope.start_byte, variable.visible_from)
    return Local(variable.name, start - low, scope.end_byte - low, _is_renamable(writer, variable), variable.alias)


def _blocks_around(language: Language, tokens_before: Sequence[str]) -> tuple[str, ...]:
    open_kinds: list[str] = []
    for token in tokens_before:
        if token == CLOSE:
            del open_kinds[-1:]
        elif token.startswith(OPEN):
            open_kinds.append(token[1:])
    function = next((depth for depth, kind in enumerate(open_kinds) if kind in language.functions), -1)
    return tuple(outer for outer, inner in pairwise(open_kinds[function + 1 :]) if inner in language.containers)
