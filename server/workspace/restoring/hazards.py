"""What could make a restoration do harm. Each check returns its reason as a clause, or nothing."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from bicameral.ledger.model import Verdict
from bicameral.ledger.text import one_line
from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.renames import spellings
from bicameral.locator.fingerprint.stored import Stored
from bicameral.locator.following.place import Place
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Symbol
from bicameral.server.workspace.restoring.former_names import ASSIGNED, OWN_OBJECT, names_in, redefined, vanished
from bicameral.server.workspace.restoring.pieces import functions_of
from bicameral.server.workspace.status.location import anchor_of
from bicameral.server.workspace.status.matching import Matching
from bicameral.server.workspace.status.reports import RegionReport
from bicameral.server.workspace.status.snapshot import Snapshot

if TYPE_CHECKING:
    from tree_sitter import Node

_WORD = re.compile(r"[\w$]+")
_CALLING_WORD = re.compile(
    rb"\b(?:async|static|suspend|staticmethod|classmethod|property|export|pub|public|protected|private|internal)\b"
)
_OWN_FIELD = re.compile(rf"{OWN_OBJECT}(\w+)({ASSIGNED})?")
_CALL = re.compile(r"\b(\w+)(?=\(((?:[^()]|\([^()]*\)){0,400}+)\))")
_KEYWORD = re.compile(r"\b(\w+)=(?!=)")
_DECLARED_FIELD = re.compile(r"(?m)^[ \t]+(\w+): [^=\n,]+$")
_INTERFACE_FIELDS = ("parameters", "parameter", "receiver", "result", "return_type", "type")
_DEFAULT_FIELDS = ("value", "right", "default_value")
_MOST_LEVELS_TO_FUNCTION = 3


def why_not_the_same_code(snapshot: Snapshot, region: RegionReport, verified: Verdict, stored: Stored) -> str:
    """The verified text may only be written over the code that came from it."""
    then = anchor_of(verified.event)
    if verified.revision != region.decision.revision:
        return "the verified code is from before the decision was amended"
    if region.is_broken:
        return "the code has a syntax error"
    if region.is_guess:
        return f"{then.symbol or 'the verified code'} is gone, and {region.symbol or 'this'} only looks like it"
    since = [each for each in region.region.placements if each.clock > verified.event.clock]
    if any(each.type == "bound" and anchor_of(each).address != then.address for each in since):
        return f"the verified code is that of {then.symbol or then.path}, which it was bound to before"
    code, name = snapshot.view.code(region.path), re.escape(then.own_name)
    if region.is_removed and name and code and re.search(rf"(?m)^\s*(?:from|import|use)\b.*\b{name}\b", code.text):
        return f"{then.own_name} is now imported here"
    place = snapshot.place_of(region)
    if place and place.capture.cut.excerpt.kind != stored.excerpt.kind:
        return f"it was a {stored.excerpt.kind} when it was verified, and is now a {place.capture.cut.excerpt.kind}"
    owner = region.symbol.rpartition(".")[0]
    was_nested = owner and verified.capture["text"][:1].isspace()  # a Go method stands by itself
    if (
        region.is_removed
        and was_nested
        and code
        and not any(f"{each.name}.".startswith(f"{owner}.") for each in code.symbols)
    ):
        return f"{owner}, which held it, is gone too"
    return ""


def harm_to_file(before: CodeFile, after: CodeFile) -> str:
    if len(after.errors) > len(before.errors) or len(after.gaps) > len(before.gaps):
        return f"{before.path} would not parse"
    if lost := Counter(each.name for each in before.symbols) - Counter(each.name for each in after.symbols):
        return f"it would delete {next(iter(lost))}, which is new"
    defined = _fields_set(after) | {each.own_name for each in after.symbols}
    read = {name for name, _ in _OWN_FIELD.findall(after.text)}
    if unset := sorted((_fields_set(before) - defined) & read):
        return f"it would leave {unset[0]} unset, which other code reads"
    for symbol in before.symbols:
        position = before.symbols_named(symbol.name).index(symbol)
        now = after.symbols_named(symbol.name)[position]
        is_edited = before.data[symbol.start_byte : symbol.end_byte] != after.data[now.start_byte : now.end_byte]
        if is_edited and symbol.kind in ("function", "method") and _interface(before, symbol) != _interface(after, now):
            return f"the signature of {symbol.own_name} has changed, and its callers may rely on that"
    return ""


def dangling_name(before: Snapshot, matching: Matching, verified: Verdict, edited: Collection[str]) -> str:
    """A name that the result would use, and that no longer stands for anything."""
    name = next(_dangling_names(before, matching, verified, edited), "")
    return name and f"the verified code needs {name}, which is no longer there"


def misfitting_call(before: Snapshot, matching: Matching, verified: Verdict, edited: Collection[str]) -> str:
    """A call that would get its old arguments back, while what it calls isn't watched and has moved on."""
    for _, capture in functions_of(verified, matching):
        if capture.path in edited and (was := before.view.code(capture.path)):
            names = {name for name, *_ in _calls(capture.code.text) - _calls(was.text)}
            for then, now in redefined(names, before, capture, anchor_of(verified.event).commit):
                if _interface(*then) != _interface(*now) or _fields(*then) != _fields(*now):
                    return f"what {now[1].own_name} takes has changed, and the verified call may not fit it"
    return ""


def broken_local(before: Place | None, after: Place, stored: Stored) -> str:
    """Some lines share their function's locals with the code around them."""
    if not (before and before.symbol and after.symbol and after.kind == "lines"):
        return ""
    names = [
        {each.path[0] for each in capture_symbol(place.reads, place.code, symbol).form.references}
        for place, symbol in ((before, before.symbol), (after, after.symbol))
    ]
    outside = {each.path[0] for each in form_of(stored.excerpt).references} - set(stored.outer_locals)
    return next((f"it would leave {name} undefined" for name in sorted(names[1] - names[0] - outside)), "")


def harm_to_others(before: Snapshot, after: Snapshot, edited: Collection[str]) -> str:
    for report in before.reports_near(edited):
        for other in report.regions_with("reflected", "pending"):
            if not other.is_held and after.region_report(other.decision, other.region).status == "drifted":
                return f"it would drift another decision, “{one_line(other.decision.text, 50)}”"
    for decision in dict.fromkeys(decision for decision, _ in before.rules_in_force):
        for rule in decision.rules:
            if len(after.rule_report(decision, rule).unwaived) > len(before.rule_report(decision, rule).unwaived):
                return f"it would break a rule of “{one_line(decision.text, 50)}”"
    return ""


def _dangling_names(before: Snapshot, matching: Matching, verified: Verdict, edited: Collection[str]) -> Iterator[str]:
    for stored, capture in functions_of(verified, matching):
        was = before.view.code(capture.path)
        if capture.path not in edited or was is None:
            continue
        returning = Counter(_WORD.findall(capture.code.text)) - Counter(_WORD.findall(was.text))
        followed = {capture.spelling_of(call) for call in capture.calls if call.targets}
        calls = (each for each in spellings(stored) if each not in followed)
        callees = (each for each in stored.callees if each not in capture.callees and each in capture.exact_text)
        yield from (each for each in (*calls, *callees) if returning.keys() & _WORD.findall(each))
        # Of fields, and of calls that aren't followed, what the project used to define is all there is to go by.
        names = (returning.keys() & names_in(capture.form)) - set(_WORD.findall(" ".join(followed)))
        yield from vanished(names, before, capture, anchor_of(verified.event).commit)


def _calls(text: str) -> Counter[tuple[str, int, tuple[str, ...]]]:
    """Each by its name, its number of arguments, and their keywords."""
    return Counter(
        (name, len(list(filter(str.strip, arguments.split(",")))), tuple(_KEYWORD.findall(arguments)))
        for name, arguments in _CALL.findall(text)
    )


def _fields(code: CodeFile, symbol: Symbol) -> list[str]:
    """Those that a class declares with no default, which a generated constructor needs."""
    text = code.data[symbol.start_byte : symbol.end_byte].decode(errors="replace")
    return _DECLARED_FIELD.findall(text) if symbol.kind == "class" else []


def _fields_set(code: CodeFile) -> set[str]:
    return {name for name, assignment in _OWN_FIELD.findall(code.text) if assignment}


def _interface(code: CodeFile, symbol: Symbol) -> list[bytes]:
    """What a call must fit. Default values aren't part of it."""
    name_start, name_end = code.byte_range(symbol.name_span)
    node, words = code.root.descendant_for_byte_range(name_start, name_end), []
    for _ in range(_MOST_LEVELS_TO_FUNCTION):
        if node is None or (node := node.parent) is None:
            break
        function = node.child_by_field_name("value") or node
        parts = [part for name in _INTERFACE_FIELDS for part in function.children_by_field_name(name)]
        parts = parts or [each for each in function.children if "parameter" in each.type]
        if parts:
            parts += [each for each in function.children if each.type == "throws"]
            words = [code.data[each.start_byte : each.end_byte] for part in parts for each in _leaves(part)]
            name_end = max(name_end, min(part.start_byte for part in parts))
            break
    return [*_CALLING_WORD.findall(code.data, symbol.start_byte, name_end), *words]


def _leaves(node: Node) -> Iterator[Node]:
    if not node.child_count and not node.is_extra:
        yield node
    for index, child in enumerate(node.children):
        if child.type == "=":
            yield child
            return
        if node.field_name_for_child(index) not in _DEFAULT_FIELDS and child.type != ",":
            yield from _leaves(child)
