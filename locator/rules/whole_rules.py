"""A whole ast-grep rule, as its YAML file has it."""

from collections.abc import Collection
from typing import Any

from bicameral.locator.rules.model import BadRule
from bicameral.locator.rules.pattern_process import AST_GREP
from bicameral.locator.rules.patterns import Config, Structural, any_reading, why_unreadable, words_in_pattern
from bicameral.locator.rules.repeated_keys import repeated_key
from bicameral.locator.rules.terms import Terms

_MATCHING_KEYS = ("rule", "constraints", "utils")  # the rest only word or fix a match
_OTHER_KEYS = "id language message note severity url metadata labels files ignores fix transform rewriters".split()
_MOST_DEPTH = 40


class WholeRule(Structural):
    def __init__(self, text: str, languages: Collection[str]) -> None:
        super().__init__(languages)
        self._document = read_document(text)
        self.words = _words_needed(self._document["rule"])

    def _config_in(self, language: str) -> Config:
        return {key: _checked(self._document[key], language) for key in _MATCHING_KEYS if key in self._document}


def with_own_scope(terms: Terms) -> Terms:
    """Where the terms give no language or globs, those that the rule's file does."""
    document = read_document(terms.value)

    def listed(key: str) -> tuple[str, ...]:
        value = document.get(key) or []
        if not all(isinstance(each, str) for each in (value if isinstance(value, list) else [value])):
            raise BadRule(f"In an ast-grep rule, `{key}` must be text, or a list of texts.")
        return tuple(value) if isinstance(value, list) else (value,)

    within, without = terms.within or listed("files"), terms.without or listed("ignores")
    return terms._replace(within=within, without=without, languages=terms.languages or listed("language"))


def words_needed(text: str) -> set[str]:
    """Those that every match holds. There are none for a rule that can't be read."""
    try:
        return _words_needed(read_document(text)["rule"])
    except BadRule:
        return set()


def read_document(text: str) -> dict[str, Any]:
    import yaml

    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise BadRule("An ast-grep rule can't hold YAML aliases here. Share its parts through `utils`.")
        documents = [each for each in yaml.safe_load_all(text) if each is not None]
    except (yaml.YAMLError, RecursionError) as error:
        raise BadRule(f"The ast-grep rule is not valid YAML: {' '.join(str(error).split())}") from None
    if key := repeated_key(text):
        raise BadRule(f"The ast-grep rule has `{key}` twice in one place. List conditions of one kind under `all:`.")
    if len(documents) > 1:
        raise BadRule(f"The file holds {len(documents)} ast-grep rules. Give one at a time.")
    document = documents[0] if documents else None
    if not (isinstance(document, dict) and isinstance(document.get("rule"), dict)):
        raise BadRule("An ast-grep rule needs a `rule:` key, with `pattern`, `kind` or the like under it.")
    if unknown := [str(key) for key in document if key not in (*_MATCHING_KEYS, *_OTHER_KEYS)]:
        raise BadRule(f"An ast-grep rule has no key `{unknown[0]}`. Conditions go under `rule:`.")
    _require_plain([document.get(key) for key in _MATCHING_KEYS], _MOST_DEPTH)
    return document


def _require_plain(value: object, depth: int) -> None:
    if depth == 0:
        raise BadRule(f"The ast-grep rule nests over {_MOST_DEPTH} deep. Simplify it.")
    if isinstance(value, dict | list):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            _require_plain(each, depth - 1)
    elif not isinstance(value, str | int | None):
        raise BadRule(f"YAML doesn't read {value} as text. Put it in quotes.")


def _checked(value: Any, language: str) -> Any:
    """With each bare pattern in the readings that can match. One that has none is refused."""
    if isinstance(value, list):
        return [_checked(each, language) for each in value]
    if not isinstance(value, dict):
        return value
    rule = {key: _checked(each, language) for key, each in value.items()}
    pattern = value.get("pattern")
    if isinstance(pattern, str) and isinstance(others := rule.get("all", []), list):
        del rule["pattern"]
        # ast-grep matches a rule's pattern first, and the rest may use its metavariables.
        rule["all"] = [any_reading(pattern, language), *others]
    elif isinstance(pattern, dict) and not AST_GREP.parses(context := str(pattern.get("context")), language):
        raise BadRule(why_unreadable(context, language))
    return rule


def _words_needed(rule: Any) -> set[str]:
    if not isinstance(rule, dict):
        return set()
    words = words_in_pattern(rule["pattern"]) if isinstance(rule.get("pattern"), str) else set()
    needed = [rule.get(key) for key in ("has", "inside", "follows", "precedes")]
    needed += rule["all"] if isinstance(rule.get("all"), list) else []
    if isinstance(rule.get("any"), list) and rule["any"]:
        words |= set.intersection(*map(_words_needed, rule["any"]))
    return words.union(*map(_words_needed, needed))
