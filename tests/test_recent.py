"""A pass over a project leaves little in the caches that serve keystrokes."""

from concurrent.futures import ThreadPoolExecutor

from bicameral.locator.recent import PARSES_OF_A_LONG_PASS, Recent, count_parse, one_pass


def held(cache, keys):
    return [key for key in keys if cache.get(key)]


def test_a_short_pass_leaves_its_values_for_the_next_keystroke():
    cache = Recent(160)
    cache.add("typed", "form", 1)
    with one_pass():
        count_parse()
        cache.add("saved", "form", 1)
    assert held(cache, ["typed", "saved"]) == ["typed", "saved"]


def test_a_long_pass_holds_little_and_leaves_only_what_was_typed_meanwhile():
    cache, keys = Recent(160), range(PARSES_OF_A_LONG_PASS + 100)
    cache.add("old", "form", 1)
    with one_pass(), ThreadPoolExecutor(1) as typist:
        for key in keys:
            count_parse()
            cache.add(key, "form", 1)
        assert held(cache, keys) == list(keys[-10:])
        typist.submit(cache.add, "typed", "form", 1).result()
    assert held(cache, ["old", *keys, "typed"]) == ["typed"]
