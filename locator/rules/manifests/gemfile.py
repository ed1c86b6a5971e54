"""Gemfile. It is a Ruby program, and is parsed but never run."""

from __future__ import annotations

from collections.abc import Iterator

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.nodes import child_of, first_part, parts_of, text_of
from bicameral.locator.rules.manifests.model import Declared
from bicameral.locator.rules.model import Unjudged
from bicameral.locator.text import whole_words


def read(files: Files, code: CodeFile) -> Iterator[Declared]:
    ruby = CodeFile("Gemfile.rb", code.text)
    if ruby.has_errors:
        raise Unjudged(f"it isn't valid Ruby at line {ruby.line_at(ruby.errors[0][0])}")
    for extent in whole_words(ruby.data, "gem"):
        word = ruby.root.descendant_for_byte_range(*extent)
        call = word and word.parent
        if call and call.child_by_field_name("method") == word:
            first = first_part(call.child_by_field_name("arguments"))
            if first and len(parts_of(first)) == 1 and (name := child_of(first, "string_content")):
                yield Declared(text_of(name), *name.byte_range)
