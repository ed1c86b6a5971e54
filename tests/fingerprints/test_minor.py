"""Which changes are minor. The sample code is invented, and the expectations are model-labelled."""

import pytest

from bicameral.locator.fingerprint.excerpt import framed
from bicameral.locator.fingerprint.form import form_of
from bicameral.locator.fingerprint.minor import annotations_may_be_read, minor_parts, without
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import LINES

FUNCTIONS = {
    "py": "def f(x):\n    @@\n",
    "js": "function f(x) { @@; }\n",
    "ts": "function f(x: number) { @@; }\n",
    "tsx": "function f(x: number) { @@; return <a />; }\n",
    "go": "package a\nfunc f(x int) {\n\t@@\n}\n",
    "java": "class A { void f(int x) { @@; } }\n",
    "cs": "class A { void F(int x) { @@; } }\n",
    "rs": "fn f(x: u8) { @@; }\n",
}


def excerpt_of(suffix, text):
    code = CodeFile(f"a.{suffix}", text)
    assert not code.has_errors
    return framed(code, 0, len(code.data), LINES)


def is_minor(suffix, text, old, new):
    assert old in text
    excerpts = [excerpt_of(suffix, each) for each in (text, text.replace(old, new))]
    assert form_of(excerpts[0]).digest != form_of(excerpts[1]).digest
    digests = set()
    for excerpt in excerpts:
        parts = minor_parts(excerpt)
        blanked = without(excerpt, parts)
        before, after = excerpt.text.encode(), blanked.text.encode()
        assert list(map(len, before.split(b"\n"))) == list(map(len, after.split(b"\n")))
        changed = [index for index, byte in enumerate(before) if after[index] != byte]
        assert all(any(part.start_byte <= index < part.end_byte for part in parts) for index in changed)
        form = form_of(blanked)
        assert form.is_frame_sound
        assert not form.is_broken
        digests.add(form.digest)
    return len(digests) == 1


@pytest.mark.parametrize(
    ("suffix", "statement"),
    [
        ("py", 'log.debug("WORDS %s", x)'),
        ("py", 'self._logger.warning(f"{x!r:>3}WORDS{x=}")'),
        ("py", 'logging.getLogger(__name__).info("a "\n "WORDS %(n)d" % x)'),
        ("py", 'logger.bind(a=x).info("WORDS {}".format(x))'),
        ("py", 'logger.log(logging.INFO, """WORDS\nb""")'),
        ("js", 'console.log("WORDS", x)'),
        ("js", 'logger.log("info", "WORDS")'),
        ("ts", "this.logger?.info(`${x}WORDS`)"),
        ("tsx", 'req.log.error({ x }, "WORDS")'),
        ("go", 'log.Printf("WORDS %d", x)'),
        ("go", 'slog.InfoContext(ctx, "WORDS", "key", x)'),
        ("go", 's.log.WithField("k", x).Warnf("a" +\n"WORDS")'),
        ("go", "zap.L().Error(`WORDS`)"),
        ("go", 'log.Info().Int("k", x).Msg("WORDS")'),
        ("java", 'LOG.info("WORDS {}", x)'),
        ("java", 'LOGGER.log(Level.FINE, () -> "WORDS" + x)'),
        ("java", 'log.warn(String.format("WORDS %d", x))'),
        ("java", 'log.atInfo().log("""\n  WORDS\n  """)'),
        ("cs", '_logger.LogError(ex, "WORDS {Count}", x)'),
        ("cs", '_logger?.LogDebug($"{x}WORDS")'),
        ("cs", 'Log.Information(@"WORDS")'),
        ("rs", 'log::info!("WORDS {x} {}", x)'),
        ("rs", 'warn!(target: "net", key = "v", r#"WORDS"#)'),
    ],
)
@pytest.mark.parametrize("words", ["", "naïve, and 100% longer"])
def test_the_words_of_a_log_message_are_minor(suffix, statement, words):
    assert is_minor(suffix, FUNCTIONS[suffix].replace("@@", statement), "WORDS", words)


@pytest.mark.parametrize(
    ("suffix", "statement", "old", "new"),
    [
        ("py", 'log.info("a b")', '"a b"', "'it\\'s\\n' f'{{c}}'"),
        ("py", 'log.info("a b")', '"a b"', '"a \\\n b"'),
        ("java", 'log.info("a " + x)', "+ x", '+ x\n + " done"'),
        ("js", 'log.info("a " + x)', '"a "', '"b" + " c "'),
    ],
)
def test_a_message_may_be_respelled_as_it_is_reworded(suffix, statement, old, new):
    assert is_minor(suffix, FUNCTIONS[suffix].replace("@@", statement), old, new)


@pytest.mark.parametrize(
    ("suffix", "statement", "old", "new"),
    [
        ("py", 'log.info("a %s", x)', "%s", "%r"),
        ("py", 'log.info("a %s", x)', "%s", "%s %s"),
        ("py", 'log.info("a %s", x)', "%s", "%%s"),
        ("py", 'log.info("a")', "info", "debug"),
        ("py", 'log.info(f"a {x.id}")', "x.id", "x.card"),
        ("py", """log.info(f"a {x['b c']} d")""", "b c", "bc"),
        ("py", 'log.info("a %s", "b c")', "b c", "bc"),
        ("py", 'log.info("a", user=x)', "user", "name"),
        ("py", 'log.info(TEXT, "one")', "one", "two"),
        ("py", 'logger.log("INFO", "a")', "INFO", "DEBUG"),
        *(
            ("py", f'{callee}("one")', "one", "two")
            for callee in ("print", "raise ValueError", "math.log", "dialog.error", "catalog.info", "log.append")
        ),
        ("py", 'audit_log.info("one")', "one", "two"),
        ("py", 'logging.getLogger("audit").info("one")', "one", "two"),
        ("js", 'logger.log("info", "a")', "info", "warn"),
        ("js", 'logger.info({ key: "one" }, "a")', "one", "two"),
        ("ts", 'this.auditLogger.info("one")', "one", "two"),
        ("go", 'slog.Info("a", "one", x)', "one", "two"),
        ("go", 'log.Panic("one")', "one", "two"),
        ("go", 'fmt.Printf("one")', "one", "two"),
        ("java", 'log.info("a {}", x)', "{}", ""),
        ("java", 'log.info(x + " " + x)', ' " " +', ""),
        ("cs", 'Log.Information("a {One}", x)', "One", "Two"),
        ("rs", 'info!("a {x}")', "{x}", "{x:?}"),
        ("rs", 'info!(key = "one", "a")', "one", "two"),
        ("rs", 'info!(target: "audit", "one")', "one", "two"),
        ("rs", 'panic!("one")', "one", "two"),
    ],
)
def test_everything_else_about_a_message_counts(suffix, statement, old, new):
    assert not is_minor(suffix, FUNCTIONS[suffix].replace("@@", statement), old, new)


def test_each_part_has_the_words_of_its_whole_message_and_no_expression():
    excerpt = excerpt_of("py", 'log.info(f"Refund of {LIMIT} wasn\\\'t sent")\n')
    assert [
        (excerpt.text[part.start_byte : part.end_byte], part.kind, part.words) for part in minor_parts(excerpt)
    ] == [
        ("Refund of ", "log wording", "Refund of wasn't sent"),
        (" wasn\\'t sent", "log wording", "Refund of wasn't sent"),
    ]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("def f(a: int, *b: int, c: int = 1, **d: int): pass\n", ": int", ""),
        ("def f(a): pass\n", "(a)", "(a: 'A') -> Dict[\n    str,  # key (name)\n    int,\n]"),
        ("def f():\n    x = 1\n", "x =", "x: Tuple[\n        int\n    ] ="),
        ("def f():\n    x = 1\n", "x = 1", "x: int\n    x = 1"),
        ("def f(a):\n    if a:\n        x: int\n", "int", "str"),
        ("class A:\n    def __init__(self):\n        self.x = []\n", "x =", "x: list[A] ="),
        ("class A:\n    @functools.lru_cache(maxsize=2)\n    @staticmethod\n    def f(a: int): pass\n", "int", "str"),
        ("@inject\nclass A:\n    def f(self, a: int): pass\n", "int", "str"),
        ("def f(a: Literal[1], b: int): pass\n", "int", "str"),
        ("def f(a): return cast(List[int], a)\n", "List[int]", "'list[int]'"),
        ("def f(a): return typing.cast(kind, A())\n", "kind", "other"),
    ],
)
def test_annotations_that_nothing_reads_are_minor(text, old, new):
    assert is_minor("py", text, old, new)


@pytest.mark.parametrize(
    "text",
    [
        "class A:\n    x: int = 1\n",
        "def f():\n    class A:\n        x: int\n",
        "x: int = 1\n",
        "@router.post('/')\ndef f(a: int): pass\n",
        "@cache(expire=1)\ndef f() -> int: pass\n",
        "@inject\nclass A:\n    def __init__(self, a: int): pass\n",
        "def f(a: int, b=Depends(g)): pass\n",
        "def f(a: int, b: Annotated[str, Option()]): pass\n",
        "def f(a: 'Annotated[int, X]'): pass\n",
        "def f(a: Literal['int']): pass\n",
        "def f(a: conint(gt=1)): pass\n",
        "def f(a=int): pass\n",
        "def f(): return cast(Order.points, Text)\n",
        "def f(): return cast(pointer, c_void_p)\n",
        "def f(): return cast(A, int)\n",
    ],
)
def test_annotations_that_may_be_read_count(text):
    assert not is_minor("py", text, "int", "float")


def test_lines_see_the_decorator_above_them():
    code = CodeFile("a.py", "@app.command()\ndef f(\n    a: int,\n): pass\ndef g(\n    a: int,\n): pass\n")
    assert [len(minor_parts(framed(code, *code.line_bytes(line, line), LINES))) for line in (3, 6)] == [0, 1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from fastapi.params import Depends\n", True),
        ("import os, typer\n", True),
        ("hints = typing.get_type_hints(f)\n", True),
        ("print(f.__annotations__)\n", True),
        ("from __future__ import annotations\nimport typing\n", False),
    ],
)
def test_files_whose_signatures_may_be_read(text, expected):
    assert annotations_may_be_read(CodeFile("a.py", text)) is expected
