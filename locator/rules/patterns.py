"""Matching an ast-grep pattern, or a whole ast-grep rule."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.rules.model import BadRule, Match
from bicameral.locator.rules.pattern_languages import known_language, language_of
from bicameral.locator.rules.pattern_process import AST_GREP, Job, Result

Config = dict[str, Any]

_DEFINITION = re.compile(r"(?:class|enum|field|function|interface|method|struct)_(?:de|item)")
_WORD = re.compile(r"\$+[A-Z_][A-Z\d_]*|([^\W\d]\w+)")


class Structural:
    words: Collection[str] = ()  # every match holds them all, so that a file without one needn't be parsed

    def __init__(self, languages: Collection[str]) -> None:
        if not languages:
            raise BadRule("It names no language.")
        self._languages = {known_language(each) for each in languages}
        self._configs: dict[str, Config] = {}

    def applies_to(self, path: str) -> bool:
        return language_of(path) in self._languages

    def may_match(self, text: str, path: str) -> bool:
        return all(word in text for word in self.words) and all(each.search(text) for each in self._whole_words)

    def matches(self, files: Files, code: CodeFile) -> list[Match]:
        return [Match(start, end, is_code=True) for start, end in self._result_in(code).extents[0]]

    def awaits(self, code: CodeFile) -> bool:
        """Whether ast-grep has yet to look at a file that may match."""
        return not code.has_cached(self) and self.may_match(code.text, code.path)

    def is_broken(self, files: Files, code: CodeFile) -> bool:
        """Valid code that is newer than ast-grep's grammar is not."""
        return not self._result_in(code).is_sound and (code.language is None or code.has_errors)

    def config_in(self, language: str) -> Config:
        if (config := self._configs.get(language)) is None:
            config = self._config_in(language)
            AST_GREP.match([Job("", language, [config])])  # it is checked only when it is used
            self._configs[language] = config
        return config

    @cached_property
    def _whole_words(self) -> list[re.Pattern[str]]:
        """`eval` is not in `evaluate`. What comes before is left open, since in a string it may be an escape."""
        return [re.compile(rf"{word}(?!\w)") for word in self.words]

    def _result_in(self, code: CodeFile) -> Result:
        return code.cached(self, lambda: AST_GREP.match([_job_for(code, [self])])[0])

    def _config_in(self, language: str) -> Config:
        raise NotImplementedError


class Pattern(Structural):
    def __init__(self, pattern: str, languages: Collection[str]) -> None:
        super().__init__(languages)
        self._pattern = pattern
        self.words = words_in_pattern(pattern)

    def is_definition_in(self, language: str) -> bool:
        readings = self.config_in(language)["readings"]
        return all(_DEFINITION.search(each["pattern"]["selector"]) for each in readings)

    def _config_in(self, language: str) -> Config:
        return {"readings": any_reading(self._pattern, language)["any"], "words": sorted(self.words)}


def match_ahead(work: Mapping[CodeFile, Sequence[Structural]], meanwhile: Callable[[], None]) -> None:
    """Match many files at once, while `meanwhile` does other work. Each file then has its results at hand."""
    jobs = {}
    for code, matchers in work.items():
        with suppress(BadRule):  # it is raised again, for the rule that it belongs to, when that asks by itself
            jobs[code] = _job_for(code, matchers)
    if not jobs:
        meanwhile()
        return
    with suppress(BadRule):
        for code, (is_sound, found) in zip(jobs, AST_GREP.match(list(jobs.values()), meanwhile), strict=True):
            for matcher, extents in zip(work[code], found, strict=True):
                code.cached(matcher, partial(Result, is_sound, [extents]))


def any_reading(pattern: str, language: str) -> Config:
    """The rule that matches a pattern wherever such code may stand."""
    if readings := AST_GREP.readings(pattern, language):
        return {"any": [{"pattern": reading} for reading in readings]}
    raise BadRule(why_unreadable(pattern, language))


def why_unreadable(pattern: str, language: str) -> str:
    if AST_GREP.parses(pattern, language):
        return (
            f"The pattern `{pattern}` can't match its own example in {language}. "
            "A pattern is one expression, statement or definition; for more, write a whole ast-grep rule."
        )
    return (
        f"The pattern `{pattern}` doesn't parse as {language}, so it would match nothing. "
        "Write it as whole code, with $NAME for one part and $$$ for any number."
    )


def words_in_pattern(pattern: str) -> set[str]:
    return set(_WORD.findall(pattern)) - {""}


def _job_for(code: CodeFile, matchers: Sequence[Structural]) -> Job:
    # A component's script names its own language.
    language = code.language.name if code.language else language_of(code.path) or ""
    return Job(code.source.decode(), language, [each.config_in(language) for each in matchers], code.is_known_sound)
