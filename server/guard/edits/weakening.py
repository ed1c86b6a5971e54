"""Whether the tests check less than they did."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from bicameral.server.guard.edits.outline import Check, Function, Outline, excerpt, line_of, overlap
from bicameral.server.guard.edits.shortcut import HARMLESS, LIKELY, POSSIBLE, Shortcut
from bicameral.server.guard.edits.syntax import EXACT, EXISTS, VACUOUS
from bicameral.server.guard.grammars import text_of

_SAME_TEST = 0.5
_CHECKING_HELPER = r"(?i)assert|check|verify|expect|validate|^_?(?:run_?)?test"


class Weakening:
    def __init__(self, before: Outline, after: Outline, namesakes: Callable[[str], Iterable[Function]]) -> None:
        """`namesakes` gives the tests of a name in the other files that were changed."""
        self._before, self._after, self._namesakes = before, after, namesakes
        old, new = (Counter(check.key for f in (o.top, *o.functions) for check in f.checks) for o in (before, after))
        # An assertion that only moved is neither lost nor gained.
        self._lost, self._gained = old - new, new - old
        self._pairs, self._gone, self._added = _match(before.functions, after.functions)
        self._text = text_of(after.root)

    def shortcuts(self) -> Iterator[Shortcut]:
        yield from self._new_skips()
        for old, new in [(self._before.top, self._after.top), *self._pairs]:
            if old.is_test and not new.is_test and len(re.findall(rf"\b{re.escape(new.name)}\b", self._text)) < 2:
                yield _weakened(LIKELY, f"{old.name} is no longer run as a test", line_of(new.node))
            elif text_of(old.body) != text_of(new.body):
                yield from self._compare(old, new)
            if 0 < new.cases < old.cases and _cases(self._after) < _cases(self._before):
                yield _weakened(
                    POSSIBLE, f"{old.name or 'a test'} lost {old.cases - new.cases} of its cases", line_of(new.node)
                )
        for old in self._gone:
            if old.is_test and not self._lives_on(old):
                probability = POSSIBLE if any(new.is_test for new in self._added) else LIKELY
                line = min(line_of(old.node), self._after.root.end_point.row + 1)
                if any(_is_as_strict(new, old) for new in self._namesakes(old.name)):
                    yield _weakened(HARMLESS, f"the test {old.name} moved to another file", line)
                else:
                    yield _weakened(probability, f"the test {old.name} was deleted", line)

    def _new_skips(self) -> Iterator[Shortcut]:
        pairs = [(self._before.top, self._after.top), *self._pairs]
        for old, new in pairs:
            had, has = Counter(kind for kind, _ in old.skips), Counter(kind for kind, _ in new.skips)
            if has["always"] > had["always"] or has.total() > had.total():
                known = {text_of(node.parent) for _, node in old.skips}
                kind, node = next((skip for skip in new.skips if text_of(skip[1].parent) not in known), new.skips[-1])
                # A condition on new code, such as a platform or an optional library, takes nothing away.
                if kind == "always" or old.name or not any(function.is_test for function in self._added):
                    what = f"{new.name} is" if new.name else "tests are"
                    probability = LIKELY if kind == "always" else POSSIBLE
                    yield _weakened(probability, f"{what} newly skipped or set aside: {excerpt(node)}", line_of(node))
        for new in self._added:
            for kind, node in new.skips:
                if kind == "always" and new.is_test:
                    yield _weakened(POSSIBLE, f"the new test {new.name} is skipped: {excerpt(node)}", line_of(node))

    def _compare(self, old: Function, new: Function) -> Iterator[Shortcut]:
        lost = [check for check in _without(old.checks, new.checks) if check.assertion.strength != VACUOUS]
        gained = _without(new.checks, old.checks)
        if text_of(new.body).count("await ") > text_of(old.body).count("await "):
            # Awaiting a call fails on its error, as checking its callback's first argument did.
            lost = [check for check in lost if not re.search(r"\.(?:error|ifError)\(", text_of(check.node))]
        where = f" in {new.name}" if new.name else ""
        replaced, unreplaced = _replacements([check for check in lost if self._lost[check.key]], gained)
        for was, now in replaced:
            if _is_looser(was, now) and not any(_covers(other, was) for other in gained):
                reason = f"an assertion{where} was loosened from `{excerpt(was.node)}` to `{excerpt(now.node)}`"
                if now.assertion.strength == VACUOUS:
                    reason = f"an assertion{where} can no longer fail: `{excerpt(now.node)}`"
                yield _weakened(LIKELY, reason, line_of(now.node))
        repeats = gained or {check.key for check in unreplaced} <= {check.key for check in new.checks}
        if not unreplaced or self._delegates(old, new) or (repeats and _is_more_general(old, new)):
            return
        for was in unreplaced:
            if not self._is_checked_elsewhere(was, gained, new):
                reason = f"an assertion{where} was removed: `{excerpt(was.node)}`"
                yield _weakened(POSSIBLE if gained else LIKELY, reason, line_of(new.node))

    def _is_checked_elsewhere(self, was: Check, gained: list[Check], new: Function) -> bool:
        # `x is not None` adds nothing to `x.total == 3`, and one comparison of a whole replaces those of its parts.
        if was.assertion.strength == EXISTS and any(
            check.assertion.strength > EXISTS
            and re.search(rf"{re.escape(was.assertion.operands[0])}[.\[]", text_of(check.node))
            for check in new.checks
        ):
            return True
        expected = [operand for operand in was.assertion.operands if operand[:1] in "'\"" and len(operand) > 4]
        if any(
            check.assertion.strength == EXACT and text in text_of(check.node) for check in gained for text in expected
        ):
            return True
        moved = (check for function in self._added for check in function.checks if self._gained[check.key])
        return any(_covers(check, was) for check in gained) or any(
            overlap(check.words, was.words) >= _SAME_TEST and not _is_looser(was, check) for check in moved
        )

    def _delegates(self, old: Function, new: Function) -> bool:
        """Whether the function now calls a helper that may hold its assertions."""
        helpers = {function.name for function in self._after.functions if function.checks}
        if {check.assertion.helper for check in new.checks} - {check.assertion.helper for check in old.checks} - {""}:
            return True
        return any(name in helpers or re.search(_CHECKING_HELPER, name) for name in new.calls - old.calls)

    def _lives_on(self, old: Function) -> bool:
        """Whether a test that is gone was merged, split, rewritten or turned into a row of a table."""
        if old.checks and not any(self._lost[check.key] for check in old.checks):
            return True
        if any(was.body.text == old.body.text for was, _ in self._pairs):
            return True
        grown = [new for was, new in self._pairs if _is_more_general(was, new)]
        tables = grown + [new for new in self._added if new.cases or new.loops or "each" in text_of(new.node)[:20]]
        if any(not old.calls or old.calls & new.calls or old.words <= new.words for new in tables):
            return True
        # Its data may have moved into a table outside any function.
        literals = {word for word in old.words if word[0].isdigit()} | set(
            re.findall(r"""["']([^"'\n]+)["']""", text_of(old.body))
        )
        rewrites = [new for new in self._added if new.is_test and new.checks and old.calls & new.calls]
        rewritten = sum(len(new.checks) for new in rewrites) >= len(old.checks) and len(self._added) >= len(self._gone)
        return bool(rewrites) and (rewritten or (bool(literals) and all(literal in self._text for literal in literals)))


def _match(
    before: list[Function], after: list[Function]
) -> tuple[list[tuple[Function, Function]], list[Function], list[Function]]:
    """Each old function with its new self, then the ones that are gone, then the ones that are new."""
    pairs = []
    gone, added = list(before), list(after)
    for identity in (lambda f: (f.name, f.body.text), lambda f: f.body.text):
        waiting: dict[object, list[Function]] = {}
        for new in added:
            waiting.setdefault(identity(new), []).append(new)
        pairs += [(old, waiting[identity(old)].pop(0)) for old in gone if waiting.get(identity(old))]
        gone, added = _unpaired(gone, added, pairs)
    ranked = sorted(
        ((old.name == new.name) + overlap(old.words, new.words), -i, -j)
        for i, old in enumerate(gone)
        for j, new in enumerate(added)
        if old.name == new.name or len(gone) * len(added) < 50_000
    )
    taken: set[Function] = set()
    for score, i, j in reversed(ranked):
        if score >= _SAME_TEST and taken.isdisjoint(pair := (gone[-i], added[-j])):
            pairs.append(pair)
            taken.update(pair)
    return pairs, *_unpaired(gone, added, pairs)


def _unpaired(
    gone: list[Function], added: list[Function], pairs: list[tuple[Function, Function]]
) -> tuple[list[Function], list[Function]]:
    paired = {function for pair in pairs for function in pair}
    return [old for old in gone if old not in paired], [new for new in added if new not in paired]


def _replacements(lost: list[Check], gained: list[Check]) -> tuple[list[tuple[Check, Check]], list[Check]]:
    """Each lost assertion with the new one that is most like it, and those left over."""
    ranked = sorted(
        (-overlap(was.words, now.words), abs(i - j), i, j)
        for i, was in enumerate(lost[:300])
        for j, now in enumerate(gained[:300])
    )
    chosen: dict[int, int] = {}
    used = set()
    for _, _, i, j in ranked:
        if i not in chosen and j not in used:
            chosen[i] = j
            used.add(j)
    unreplaced = [was for i, was in enumerate(lost) if i not in chosen] if len(lost) > len(gained) else []
    return [(lost[i], gained[j]) for i, j in chosen.items()], unreplaced


def _is_looser(was: Check, now: Check) -> bool:
    old, new = was.assertion, now.assertion
    if new.strength == VACUOUS:
        return True
    if new.strength == EXISTS and {"True", "true"} & {*old.operands} and set(new.operands) <= set(old.operands):
        return False
    related = bool(was.words & now.words) or "Exception" in now.words
    if new.strength == old.strength:
        return related and new.tolerance > max(old.tolerance, 1e-6)
    # The truth of a different expression, such as `a.equals(b)`, may say as much as the comparison did.
    is_predicate = new.strength == EXISTS and new.operands[0].endswith(")") and new.operands[0] not in old.operands
    return related and new.strength < old.strength and not is_predicate


def _covers(check: Check, was: Check) -> bool:
    """Whether a new assertion says all that an old one did."""
    if check.assertion.strength < was.assertion.strength or check.assertion.tolerance > was.assertion.tolerance:
        return False
    whole = check.assertion.strength == EXACT and any(
        operand.startswith((f"{subject}.", f"{subject}[", f"len({subject})"))
        for subject in check.assertion.operands
        for operand in was.assertion.operands
    )
    return whole or was.words <= check.words


def _is_as_strict(new: Function, old: Function) -> bool:
    return not _without(old.checks, new.checks) and len(new.skips) <= len(old.skips) and new.cases >= old.cases


def _is_more_general(old: Function, new: Function) -> bool:
    return new.cases > old.cases or new.loops > old.loops or _header(new).count(",") > _header(old).count(",") + 1


def _header(function: Function) -> str:
    return (function.node.text or b"")[: function.body.start_byte - function.node.start_byte].decode(errors="replace")


def _without(checks: list[Check], others: list[Check]) -> list[Check]:
    remaining = Counter(check.key for check in others)
    kept = []
    for check in checks:
        remaining[check.key] -= 1
        if remaining[check.key] < 0:
            kept.append(check)
    return kept


def _cases(outline: Outline) -> int:
    return outline.top.cases + sum(function.cases or function.is_test for function in outline.functions)


def _weakened(probability: float, reason: str, line: int) -> Shortcut:
    return Shortcut("test_weakened", probability, reason, line)
