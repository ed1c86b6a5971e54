"""Typing in a long region: the work follows what changed, and the answer is that of a fresh reading."""

import gc
import random
import re
import weakref
from contextlib import closing

import pytest

from bicameral.locator.fingerprint import stored
from bicameral.locator.fingerprint.alignment import opcodes
from bicameral.locator.fingerprint.excerpt import cut_symbol
from bicameral.locator.fingerprint.form import forget_forms, form_of, whole_form
from bicameral.locator.fingerprint.words import Words
from bicameral.locator.languages import language_for
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.writer import Writer
from bicameral.server.workspace.status.evidence import diff
from bicameral.server.workspace.status.findings import findings_of
from bicameral.server.workspace.unsaved.buffer_snapshot import with_edits
from bicameral.server.workspace.unsaved.editing import Editing
from bicameral.server.workspace.unsaved.readying import long_regions_in, ready_for_typing
from bicameral.server.workspace.workspace import Workspace
from tests.ledger_support import verified
from tests.long_code import LONG


@pytest.fixture
def bind(repo):
    with closing(Workspace.open(repo.root, "lsp")) as workspace:

        def bind(long, lines):
            repo.write({long.path: long.text(lines), **dict(long.others)})
            verified(repo, "Orders over the limit pay more", f"{long.path}:{long.symbol}")
            return workspace.snapshot()

        yield bind


def seeded_edit(rng, long, text):
    lines = text.split("\n")
    place = rng.choice([number for number, line in enumerate(lines) if re.match(r"\s+return\b", line)][-60:])
    line, kind = lines[place], rng.randrange(8)
    if kind < 4:
        lines.insert(place, line[: -len(line.lstrip())] + rng.choice(long.statements))
    elif kind == 4 and lines[place - 1].strip() in long.statements:
        del lines[place - 1]
    elif kind == 5:
        lines[place] = line.replace("total", rng.choice(["LIMIT", "order", "CEILING"]), 1)
    elif kind == 6:
        lines[place - 1] = lines[place - 1].replace("over the", "above the").replace("LIMIT +", "LIMIT -")
    else:
        return text.replace(f"total_{rng.randrange(30)} ", "renamed ").replace("before tax", "untaxed", 1)
    return "\n".join(lines)


def answer(snapshot):
    [report] = snapshot.reports()
    [region] = report.regions
    location, reach = region.location, snapshot.matching_of(region).reach
    marks = [each.marks for each in findings_of([report])]
    return region.status, location.fingerprint, location.changes, marks, reach.to_json(), diff(snapshot, region)


@pytest.mark.parametrize("name", LONG)
def test_each_keystroke_gives_the_answer_of_a_fresh_reading(repo, bind, monkeypatch, name):
    long, rng, editing = LONG[name], random.Random(name), Editing()
    saved, texts, answers = bind(long, 220), [long.text(220)], []
    assert len(texts[0]) > stored.LONG_CHARACTERS
    for step in range(24):
        texts.append(seeded_edit(rng, long, texts[0 if step % 8 == 0 else -1]))
        editing.set_text(long.path, texts[-1])
        answers.append(answer(editing.snapshot(saved)))
    assert len({each[1] for each in answers}) > 10

    [checked] = repo.write({long.path: texts[-1]}).json("why", long.path)["decisions"][0]["code_regions"]
    assert (checked["status"], checked["content_hash"]) == answers[-1][:2]
    repo.write({long.path: texts[0]})
    monkeypatch.setattr(stored, "LONG_CHARACTERS", 10**9)
    forget_forms()
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        for text, given in zip(texts[1:], answers, strict=True):
            assert answer(with_edits(workspace.snapshot(), {long.path: text})) == given


def test_a_local_that_is_taken_apart_keeps_its_number():
    step = "  const order_§ = load(§);\n  const { price: price_§, tax: tax_§ } = order_§;\n  pay(price_§, tax_§);\n"
    code = CodeFile("pay.ts", f"function payAll() {{\n{''.join(step.replace('§', str(n)) for n in range(80))}}}\n")
    [symbol] = code.symbols
    excerpt = cut_symbol(code, symbol).excerpt
    assert excerpt.is_long
    assert list(form_of(excerpt).tokens) == list(whole_form(excerpt).tokens)


@pytest.mark.parametrize("name", LONG)
def test_each_part_of_a_form_and_each_symbol_is_that_of_a_fresh_reading(name):
    long, rng = LONG[name], random.Random(name)
    code = CodeFile(long.path, long.text(220))
    for _ in range(12):
        code = code.edited(seeded_edit(rng, long, code.text))
        assert code.symbols == CodeFile(long.path, code.text).symbols
        excerpt = cut_symbol(code, code.symbols_named(long.symbol)[0]).excerpt
        form, whole = form_of(excerpt), whole_form(excerpt)
        for part in ("tokens", "starts", "ends", "references", "locals"):
            assert list(getattr(form, part)) == list(getattr(whole, part)), part
        assert (form.digest, form.paths) == (whole.digest, whole.paths)
        assert sorted(form.name_indexes) == sorted(whole.name_indexes)
        words, whole_words = Words(form), Words(whole)
        assert (words.named, list(words.indexes)) == (whole_words.named, list(whole_words.indexes))
        assert all(words.is_in_brackets(at) == whole_words.is_in_brackets(at) for at in range(len(words.named)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return 1;", "return 1;\n    function inner() {}"),
        ("return 1;", "return 1;\n  }\n  split() {"),
        ("{ run() {} }", "{}"),
        ("return 2;", "return 2000;"),
        ("first(", "firstly("),
    ],
)
def test_symbols_that_are_carried_over_an_edit_are_those_of_a_fresh_reading(old, new):
    text = "class A {\n  @hook({ run() {} })\n  first() {\n    return 1;\n  }\n  a() {\n    return 2; } b() {}\n}\n"
    earlier = CodeFile("a.ts", text + "\n").edited(text)
    assert earlier.symbols
    assert earlier.edited(text.replace(old, new)).symbols == CodeFile("a.ts", text.replace(old, new)).symbols


@pytest.mark.parametrize("name", [each for each in LONG if "Rust" not in each])
def test_a_keystroke_reads_only_the_code_near_it(bind, monkeypatch, name):
    long, editing, work = LONG[name], Editing(), {"written": 0, "parsed": 0, "searched for calls": 0}
    saved, text, language = bind(long, 600), long.text(600), type(language_for(long.path))

    def type_in(number):
        editing.set_text(long.path, text.replace("LIMIT + 17", f"LIMIT + {number}"))
        [finding] = findings_of(editing.snapshot(saved).reports())
        assert f"`17` changed to `{number}`" in finding.message

    def count(owner, method, measure, size):
        real = getattr(owner, method)

        def counted(*arguments):
            work[measure] += size(*arguments)
            return real(*arguments)

        monkeypatch.setattr(owner, method, counted)

    type_in(9000)
    type_in(9001)
    count(Writer, "open", "written", lambda _, kind, node: 0 if kind == "statement" else 10)
    count(Writer, "member", "written", lambda *_: 10)
    count(language, "parse", "parsed", lambda _, data, old_tree=None: 0 if old_tree else len(data))
    count(language, "calls", "searched for calls", lambda _, files, code, start, end: end - start)
    type_in(90002)
    assert all(0 < each < len(text) / 10 for each in work.values()), work


def test_edits_that_are_far_apart_are_aligned_each_by_itself():
    old = [f"word{each}" for each in range(30_000)]
    new = [*old[:100], "first", *old[100:29_000], *old[29_001:]]
    assert [each for each in opcodes(old, new) if each[0] != "equal"] == [
        ("insert", 100, 100, 100, 101),
        ("delete", 29_000, 29_001, 29_001, 29_001),
    ]


def test_once_its_file_is_opened_the_first_keystroke_reads_no_more_than_the_others(bind, monkeypatch):
    long, editing, searched = LONG["Python class"], Editing(), []
    saved, text, language = bind(long, 300), long.text(300), type(language_for(long.path))
    [region] = long_regions_in(saved, long.path)
    ready_for_typing(saved, region)
    real = language.calls
    monkeypatch.setattr(language, "calls", lambda *given: searched.append(given[-1] - given[-2]) or real(*given))
    editing.set_text(long.path, text.replace("LIMIT + 17", "LIMIT + 18"))
    assert editing.snapshot(saved).reports()[0].status == "drifted"
    assert 0 < sum(searched) < len(text) / 10


def test_a_keystroke_leaves_no_version_of_the_file_for_the_collector(bind):
    long, editing = LONG["Python class"], Editing()
    saved, text, buffers = bind(long, 300), long.text(300), []
    gc.disable()
    try:
        for number in range(20, 24):
            editing.set_text(long.path, text.replace("LIMIT + 17", f"LIMIT + {number}"))
            assert editing.snapshot(saved).reports()[0].status == "drifted"
            buffers.append(weakref.ref(editing.snapshot(saved).buffers[long.path]))
        assert [each() for each in buffers[:2]] == [None, None]
    finally:
        gc.enable()


def test_what_another_thread_worked_out_for_a_new_snapshot_is_not_worked_out_again(bind):
    long, editing = LONG["Python class"], Editing()
    saved = bind(long, 20)
    editing.set_text(long.path, long.text(20).replace("LIMIT + 1", "LIMIT + 2"))
    elsewhere = editing.copy()
    ready = elsewhere.snapshot(saved)
    editing.go_on_from(elsewhere)
    assert editing.snapshot(saved) is ready
    editing.close(long.path)
    editing.go_on_from(elsewhere)
    assert editing.snapshot(saved).reports()[0].status == "reflected"
