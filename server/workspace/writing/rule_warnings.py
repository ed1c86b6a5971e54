"""Signs that a sound rule finds less than its author means it to."""

import re
from collections import Counter
from collections.abc import Iterator

from bicameral.ledger.text import counted
from bicameral.locator.languages import is_program, name_of_language
from bicameral.locator.rules.checker import checker_for
from bicameral.locator.rules.patterns import Pattern
from bicameral.locator.rules.terms import Terms
from bicameral.locator.sweeps import reaches, takes_in
from bicameral.server.workspace.status.snapshot import Snapshot

NOTABLE_SHARE = 0.05  # of the code in a scope

_SLIPS_IN_PATTERNS = {
    r"[(,{]\s*\.\.\.\s*[),}]": "In a pattern, `...` stands for itself. Write $$$ for any number of parts.",
    r"(?<![\w$'\"])\$[a-z]": "In a pattern, only a name in capitals, such as $NAME, stands for any code.",
}
_SLIPS_IN_EXPRESSIONS = {
    r"^/.+/[gimsu]*$": "The slashes around a regular expression stand for themselves. Write (?i) to ignore case.",
    r"\\r(?![?*]|[^\[]*\])": r"Every line end is read as \n, so \r matches nothing.",
}


def warnings_about(snapshot: Snapshot, terms: Terms) -> Iterator[str]:
    matcher = checker_for(terms).matcher
    if terms.form == "forbid-use":
        yield from _unread_languages(snapshot, terms)
    elif terms.form == "forbid-text" and not _has_hits(snapshot, terms):
        yield from _slips(terms.value, _SLIPS_IN_EXPRESSIONS)
    elif isinstance(matcher, Pattern):
        if any(map(matcher.is_definition_in, terms.languages)):
            yield (
                "This pattern passes over a definition that has a part which it lacks, such as a modifier, a base "
                "class or a return type. To match them all, write a whole ast-grep rule with `kind:`."
            )
        if not terms.is_requirement and not _has_hits(snapshot, terms._replace(form="forbid", must="")):
            if "php" not in terms.languages:
                yield from _slips(terms.value, _SLIPS_IN_PATTERNS)
            if terms.form == "each":
                yield f"No code matches `{terms.value}` yet, so nothing is held to `{terms.must}`."


def _unread_languages(snapshot: Snapshot, terms: Terms) -> Iterator[str]:
    programs = [path for path in snapshot.view.listing.paths if is_program(path) and takes_in(terms, path)]
    unread = Counter(name_of_language(path) for path in programs if not reaches(terms, path))
    for language, count in unread.most_common():
        if language != "bash" and count >= NOTABLE_SHARE * len(programs):
            files = counted(count, f"{language} file")
            yield f"forbid-use doesn't read the {files} in its scope. Add a pattern or a text rule for {language}."


def _has_hits(snapshot: Snapshot, terms: Terms) -> bool:
    return any(scan.hits for scan in snapshot.sweep_of(terms).scans.values())


def _slips(value: str, slips: dict[str, str]) -> list[str]:
    return [warning for sign, warning in slips.items() if re.search(sign, value)]
