"""What is known of Rust's standard library: enough to follow a value into a container and out again."""

from __future__ import annotations

from collections.abc import Sequence

from bicameral.locator.languages.rust.signatures import BOUNDS, TUPLE
from bicameral.locator.languages.rust.types import POINTERS, Type, unless_involved
from bicameral.locator.languages.shared.library import words
from bicameral.locator.languages.shared.members import ARRAY

FALLIBLE = words("Option Result")
VISITING = words(
    "map filter for_each any all find filter_map flat_map find_map position retain and_then is_some_and is_ok_and"
    " map_or take_while skip_while inspect sort_by_key max_by_key min_by_key"
)
_SEQUENCES = words("Vec VecDeque HashSet BTreeSet BinaryHeap Iterator IntoIterator") | {ARRAY}
_MAPS = words("HashMap BTreeMap IndexMap")
_CELLS = words("Mutex RwLock RefCell")
_UNWRAPPING = words("unwrap expect unwrap_or unwrap_or_else unwrap_or_default")
_KEEPING = words("clone to_owned as_ref as_mut as_deref as_deref_mut as_slice to_vec cloned copied")
_KEEPING_FALLIBLE = words("ok ok_or ok_or_else map_err context with_context take filter or or_else")
_GIVING_ITERATOR = words("iter iter_mut into_iter drain filter rev skip take take_while skip_while peekable chain")
_GIVING_OPTION = words("get get_mut first last last_mut pop pop_front pop_back next peek find max_by_key min_by_key")
_GIVING_PLAIN = words("len is_empty count is_some is_none is_ok is_err contains contains_key any all to_string")


def element_of(holder: Type | None) -> Type | None:
    """What a loop over it gives."""
    if holder and holder.name == BOUNDS:
        holder = holder.argument(0)
    if holder and holder.code is None and holder.name in _MAPS:
        return Type(TUPLE, holder.arguments[:2])
    is_container = holder is not None and holder.code is None and holder.name in _SEQUENCES | FALLIBLE
    return holder.argument(0) if holder and is_container else unless_involved([holder])


def item_of(holder: Type | None) -> Type | None:
    """What an index gives."""
    return holder.argument(1) if holder and holder.name in _MAPS else element_of(holder)


def result_of_method(holder: Type, name: str, arguments: Sequence[Type | None]) -> Type | None:
    if name in _GIVING_PLAIN:
        return Type("")
    if name in _KEEPING or (holder.name in FALLIBLE and name in _KEEPING_FALLIBLE):
        return holder
    if holder.name in FALLIBLE and name in _UNWRAPPING:
        return holder.argument(0)
    if holder.name in _CELLS and name in ("borrow", "borrow_mut"):
        return holder.argument(0)
    if holder.name in _CELLS and name in ("lock", "read", "write"):
        return Type("Result", holder.arguments)
    if holder.name in _MAPS and name in ("values", "values_mut", "into_values"):
        return Type("Iterator", (holder.argument(1),))
    if holder.name in _SEQUENCES or holder.name in _MAPS:
        if name in _GIVING_ITERATOR:
            return Type("Iterator", (element_of(holder),))
        if name in _GIVING_OPTION:
            return Type("Option", (item_of(holder),))
        if name == "enumerate":
            return Type("Iterator", (Type(TUPLE, (Type("usize"), element_of(holder))),))
    if name in ("into", "try_into", "parse", "collect"):  # the caller chooses the type
        return None
    return unless_involved([holder, *arguments])


def result_of_function(path: Sequence[str], arguments: Sequence[Type | None]) -> Type | None:
    owner, name = ("", *path)[-2:]
    if owner in POINTERS and len(arguments) == 1:
        return arguments[0]
    if name in ("Some", "Ok") or (owner in _CELLS and name == "new"):
        return Type({"Some": "Option", "Ok": "Result"}.get(name, owner), tuple(arguments))
    if owner in _SEQUENCES or owner in _MAPS:
        return Type(owner, (None, None))
    is_of_type = owner[:1].isupper() and owner != "Default"
    # A free function may be generic in its result, as `from_str` is.
    return unless_involved(arguments) if is_of_type or path[0] in ("std", "fs", "env", "io") else None
