"""Loads one grammar without importing the language pack, whose start-up a hook can't afford."""

import os
from functools import cache
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language

_PACK = "tree_sitter_language_pack"


@cache
def load_grammar(name: str) -> Language:
    pack = find_spec(_PACK)
    folders = pack.submodule_search_locations if pack else None
    # Loading registers the full name, and a bare "json" would replace the standard library's.
    binding = PathFinder.find_spec(
        f"{_PACK}.bindings.{name}", [os.path.join(each, "bindings") for each in folders or ()]
    )
    # The pack gets a few grammars from packages of their own.
    return Language(module_from_spec(binding).language() if binding else import_module(_PACK).get_binding(name))
