"""A value may be set by several statements of a block, whose variables can be renamed like any other locals."""

from __future__ import annotations

from collections.abc import Sequence

from bicameral.locator.fingerprint.constants import Constant
from bicameral.locator.fingerprint.excerpt import MAX_OUTER_FUNCTION_BYTES, framed
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.stored import VALUE, StoredConstant
from bicameral.locator.languages.engine.code_file import Files
from bicameral.locator.languages.engine.frame import ancestors_at


def locals_in(files: Files, value: Constant) -> list[str]:
    """All the variables of the block around it, in order, if it names any of them."""
    code = files.code(value.path)
    if code is None or code.language is None or not value.excerpt.language:
        return []
    form, (start, end) = form_of(value.excerpt), code.byte_range(value.span)
    kinds = {*code.language.functions, *code.language.scopes}

    def read() -> list[str]:
        block = next((each for each in ancestors_at(code.root, start, end) if each.type in kinds), None)
        if block is None or block.end_byte - block.start_byte > MAX_OUTER_FUNCTION_BYTES:
            return []
        variables = form_of(framed(code, *block.byte_range, VALUE)).locals
        names = list(dict.fromkeys(each.name for each in variables if each.is_renamable))
        return names if any(form.tokens[index] in names for index in form.name_indexes) else []

    return code.cached(("locals in value", start, end), read) if form.name_indexes else []


def renamed_locals(files: Files, old: Sequence[StoredConstant], present: Sequence[Constant]) -> dict[str, str]:
    """Each that is wholly gone from the blocks that set these values, with the new one that took its place."""
    before = dict.fromkeys(name for each in old for name in each.locals)
    now = dict.fromkeys(name for each in present for name in locals_in(files, each)) if before else {}
    gone, new = [name for name in before if name not in now], [name for name in now if name not in before]
    if not gone or len(gone) != len(new):
        return {}
    # A name that the stored text already had for something else mustn't come to mean a local.
    taken = {path[0] for each in old if each.locals for path in form_of(each.excerpt).paths}
    return dict(zip(gone, new, strict=True)) if taken.isdisjoint(new) else {}
