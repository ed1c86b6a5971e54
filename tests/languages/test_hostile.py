"""Files that are deep, circular or half typed give an answer."""

import random
import tomllib

import pytest

from bicameral.locator.fingerprint.capture import capture_lines, capture_symbol
from tests.fingerprints.memory import MemoryFiles, capture
from tests.languages.test_forms import AROUND
from tests.support import DATA

DEPTH = 600
NESTED = {"yaml": "[]", "json": "[]", "toml": "[]", "sh": ("$(", ")")}
LANGUAGES = "go rust java csharp c cpp ruby php kotlin swift scala bash lua sql hcl yaml json toml"


@pytest.mark.parametrize("suffix", AROUND)
def test_a_change_at_the_bottom_of_deep_nesting_is_seen(suffix):
    opener, closer = NESTED.get(suffix, ("g(", ")"))
    end = ";" if suffix in ("java", "cs", "c", "cpp", "php") else ""
    body = f"{'a = ' * (suffix == 'tf')}{opener * DEPTH}41{closer * DEPTH}{end}"
    name = "A.f" if suffix in ("java", "cs") else "f"
    before, after = (capture({f"a.{suffix}": AROUND[suffix] % body.replace("41", n)}, name=name) for n in ("1", "2"))
    assert before.fingerprint != after.fingerprint


@pytest.mark.parametrize(
    "body", ["\n" + "- " * DEPTH + "a", "\n" + "".join(f"{' ' * n}a:\n{' ' * n}-\n" for n in range(1, 400))]
)
def test_yaml_that_would_crash_the_grammar_is_an_error(body):
    assert MemoryFiles({"a.yaml": f"f: {body}\n"}).code("a.yaml").has_errors


def test_an_alias_bomb_is_not_expanded():
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 40))
    before, after = (capture({"a.yaml": f"a0: &a0 {value}\n{levels}"}, name="a39") for value in "xy")
    assert before.fingerprint != after.fingerprint


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        ({"a.yaml": "f: &f {<<: *f, a: [*f, 41]}\n"}, "f"),
        ({"a.go": "package p\nconst a = b\nconst b = a + 41\nfunc f() { g(a) }\n"}, "f"),
        ({"a.rs": "mod a { pub use crate::b::*; } mod b { pub use crate::a::*; } fn f() { a::K + 41 }"}, "f"),
        ({"A.java": "class A extends B { int f() { return K + 41; } } class B extends A {}"}, "A.f"),
    ],
)
def test_circles_end(texts, name):
    changed = {path: text.replace("41", "42") for path, text in texts.items()}
    assert capture(texts, name=name).fingerprint != capture(changed, name=name).fingerprint


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_damaged_files_can_be_captured(language):
    texts = tomllib.loads((DATA / "drift" / f"{language}.toml").read_text())["files"]
    chance = random.Random(language)
    for _ in range(15):
        path = chance.choice(sorted(texts))
        start = chance.randrange(len(texts[path]))
        damaged = (
            texts[path][:start] + chance.choice(["", *"({[\"'}=é\n"]) + texts[path][start + chance.randrange(30) :]
        )
        files = MemoryFiles({**texts, path: damaged})
        code = files.code(path)
        line = code.line_at(start)
        captures = [capture_symbol(files, code, symbol) for symbol in code.symbols]
        for captured in [*captures, capture_lines(files, code, line, line)]:
            assert captured.exact_text in damaged
            assert captured.to_json()["fingerprint"]
