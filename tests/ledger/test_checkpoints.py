"""A ledger that comes from a checkpoint, with old verdicts unread, is the plain fold of every line."""

import json
import os
import random
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.ledger import ids, status
from bicameral.ledger.abridged import Abridged
from bicameral.ledger.errors import LedgerChanged
from bicameral.ledger.events import DATA, MAX_NESTING, Event, UnreadableEvent
from bicameral.ledger.fold import fold
from bicameral.ledger.model import Region
from bicameral.ledger.storage import abridging, event_files, reading, shelves
from bicameral.ledger.storage.skimming import skim_verdict
from bicameral.ledger.storage.stored_ledger import joined
from bicameral.server.workspace.checking.losses import lost_events
from bicameral.server.workspace.workspace import Workspace
from tests.ledger_support import TEAM

SUBJECTS = ["d-a", "d-b", "d-c", "d-d"]
TEXTS = ["one", "two", "three"]
TERMS = {"form": "text", "value": "x"}
DAMAGED = ["{cut", "<<<<<<< HEAD", '{"version":9}', "[]", ""]


class History:
    """Events of every type, most of them verdicts."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.events = []

    def line(self):
        chance = self.chance
        if chance.random() < 0.02:
            return chance.choice(DAMAGED)
        subject = chance.choice(SUBJECTS)
        rare = ("purged", "same_as", "superseded")
        kinds = [kind for kind in DATA if kind not in rare or chance.random() < 0.4]
        kind = chance.choice([*kinds, *["recorded", "undone"] * 3, *["judged"] * 70])
        is_repeat = self.events and chance.random() < 0.02
        event_id = chance.choice(self.events).id if is_repeat else f"e{len(self.events):04}"
        clock, who = len(self.events) + chance.randint(-6, 6), chance.choice([("ana", "cli"), ("ben", "mcp")])
        self.events.append(Event(event_id, kind, subject, clock, "2026-01-01", *who, self._data(kind, subject)))
        return self.events[-1].to_line()

    def _data(self, kind, subject):
        chance, text = self.chance, self.chance.choice(TEXTS)
        earlier = [each.id for each in self.events if each.subject == subject][-8:] or ["none"]
        revision, rule = ids.revision_id(text, []), {"rule_id": ids.rule_id(TERMS)}
        anchor = {"kind": chance.choice(["symbol"] * 30 + ["scope"]), "path": f"{text}.py"}
        capture = {"content_hash": chance.choice("abcdefgh"), "fingerprint": chance.choice("xy"), "text": text}
        placed = {"region_id": chance.choice(["r-1", "r-2"]), "anchor": anchor, "capture": capture}
        verdict = chance.choice(["compliant"] * 12 + ["drifted"] * 3 + ["not_relevant"])
        replaces = chance.sample(earlier, chance.choice([0, 0, 1]))
        place, spot = {"path": "a.py", "symbol": text}, dict.fromkeys(("key", "line_key", "sketch"), "k")
        return {
            "recorded": {"text": text, "source": {"ref": text}},
            "cited": {"source": {"ref": text}},
            "amended": {"text": text, "replaces": [ids.revision_id(chance.choice(TEXTS), [])]},
            "ratified": {"signer": "ana", "revision": revision},
            "superseded": {"by": chance.choice(SUBJECTS)},
            "answered": {"text": text},
            "same_as": {"into": chance.choice(SUBJECTS)},
            "bound": placed,
            "unbound": {"region_id": placed["region_id"]},
            "judged": placed | {"verdict": verdict, "revision": revision, "replaces": replaces},
            "renewed": {"region_id": placed["region_id"], "verdict_id": chance.choice(earlier), "capture": capture},
            "rule_added": rule | {"terms": TERMS},
            "rule_dismissed": rule,
            "waived": rule | {"reason": text, "waivers": [place | spot | {"id": text, "ordinal": 0}]},
            "unwaived": rule | {"waiver_ids": [text]},
            "approved": {"changes": [text], "seen": []},
            "undone": {"events": earlier[-2:]},
            "source_read": {"ref": text, "digest": earlier[-1]},
            **dict.fromkeys(("helper_ignored", "helper_watched", "suggested", "dismissed"), place),
        }.get(kind, {})


def facts(ledger):
    """Those that need no old verdict come first, so that they are worked out without."""
    found = [list(ledger.by_id), ledger.aliases, ledger.purged, list(ledger.sources.items()), ledger.clock]
    for decision in ledger.by_id.values():
        found += [list(decision.bindings), decision.authors, decision.timeline[-1]]
        for binding in decision.bindings.values():
            found += [type(binding), binding.removal, binding.predecessor, binding.placements[-1:]]
            if isinstance(binding, Region):
                found += [binding.seal, binding.verdicts[-1:], status.sole_approval(binding)]
                verdict_ids = [each.event.id for each in binding.verdicts]
                for present in ([], verdict_ids[-1:], verdict_ids[:1], verdict_ids[1:3]):
                    found += status.rule_on_region(decision, binding, present)
                    found.append(status.cleared_by_agent_alone(decision, binding, present))
                found += [list(binding.verdicts), list(reversed(binding.placements))]
        found.append({name: value for name, value in vars(decision).items() if name != "bindings"})
    return [*found, ledger.events]


def plain_fold(lines):
    events, problems = [], []
    for place, line in lines:
        try:
            events += event_files.parse_line(line)
        except UnreadableEvent as error:
            problems.append((*place, str(error)))
    return fold(events, problems)


def fold_of_files(repo):
    paths = sorted(event_files.list_files(repo.root))
    contents = {path: event_files.as_utf8((repo.root / path).read_bytes()) for path in paths}
    return plain_fold(((path, n), line) for path in paths for n, line in enumerate(contents[path].splitlines(), 1))


def read(repo):
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        return workspace.store.read()


@pytest.fixture(params=["parsed", "skimmed"])
def each_reader(request, monkeypatch):
    if request.param == "skimmed":
        monkeypatch.setattr(reading, "VERDICTS_BEFORE_SKIMMING", -1000)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHECKPOINT_SEEDS", "3"))))
def test_event_files_that_come_change_and_go(repo, each_reader, seed):
    history = History(seed)
    chance, folder = history.chance, repo.write(TEAM).root / event_files.EVENTS_FOLDER
    running, commits, was_abridged = Workspace.open(repo.root, "lsp"), {}, False

    def any_file():
        return chance.choice(sorted(folder.glob("*/*")))

    def add():
        for _ in range(15):
            text = chance.choice(["\n", "\r\n"]).join(history.line() for _ in range(chance.choice([1, 1, 4])))
            content = f"{text}\n".encode(chance.choice(["utf-8"] * 8 + ["utf-16", "utf-8-sig"]))
            repo.write({f"{event_files.EVENTS_FOLDER}/dev{chance.randint(0, 2)}/{chance.random()}.jsonl": content})

    def edit_unseen():
        path = any_file()
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(b'"r-1"', b'"r-2"').replace(b'"one"', b'"two"'))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def spoil_cache():
        for path in repo.root.glob(".git/bicameral/checkpoint*"):
            content = path.read_bytes()
            at = chance.randrange(len(content) or 1)
            path.write_bytes(chance.choice([content[:at], content[:at] + b"\xff" + content[at + 1 :]]))

    def check_out():
        commits[repo.commit()] = fold_of_files(repo)
        repo.git("checkout", "-q", chance.choice(list(commits)))

    for step in range(25):
        changes = [add, add, edit_unseen, spoil_cache, check_out, lambda: any_file().unlink()]
        changes.append(lambda: any_file().write_text(history.line() + "\n"))
        (add if step < 3 else chance.choice(changes))()
        expected = fold_of_files(repo)
        for ledger in (read(repo), running.store.read()):
            assert facts(ledger) == facts(expected)
            assert ledger.problems == expected.problems
            was_abridged |= any(isinstance(each.timeline, Abridged) for each in ledger.by_id.values())
        for commit, then in list(commits.items())[-2:]:
            at_commit = running.ledger_in(running.git.files(commit))
            assert (facts(at_commit), at_commit.problems) == (facts(then), then.problems)
            assert lost_events(at_commit, ledger) == lost_events(then, expected)
            assert facts(joined(at_commit, ledger)) == facts(fold([*then.events, *expected.events]))
    running.close()
    assert was_abridged


@pytest.mark.parametrize("seed", range(2))
def test_journal_rows_that_come_change_and_go(repo, each_reader, monkeypatch, seed):
    monkeypatch.setattr(shelves, "_ROWS_IN_A_FOLDER", 16)
    history, running = History(seed), Workspace.open(repo.root, "lsp")
    chance = history.chance
    for step in range(15):
        with running.journal.transaction() as connection:
            rows = [(f"{step}-{n}", history.line()) for n in range(chance.choice([0, 25]))]
            connection.executemany("INSERT INTO events VALUES (?, '', ?)", rows)
            connection.execute("UPDATE events SET line = ? WHERE rowid = ?", (history.line(), chance.randint(1, 99)))
            connection.execute("DELETE FROM events WHERE rowid = ?", (chance.randint(1, 200),))
        lines = running.journal.lines()
        expected = plain_fold(((str(running.journal.path), row), line.encode()) for row, line in lines)
        for ledger in (read(repo), running.store.read()):
            assert facts(ledger) == facts(expected)
            assert ledger.problems == expected.problems


def test_a_look_at_the_journal_in_the_midst_of_another_takes_no_row_from_it(repo, monkeypatch):
    """As when two threads of a server read at once."""
    workspace, read_row = Workspace.open(repo.root, "lsp"), shelves.JournalShelf.content
    event = Event("e0", "recorded", "d-a", 0, "now", "ana", "cli", {"text": "one", "source": {}})
    workspace.journal.append([event])
    monkeypatch.setattr(
        shelves.JournalShelf, "content", lambda self, path: [*self.listings(), read_row(self, path)][-1]
    )
    assert workspace.store.read().events == [event]


VERDICT = {
    "anchor": {"kind": "symbol", "path": "a.py", "lines": [1, 2], "twins": [["a", "b", ""]], "alone": True},
    "capture": {"content_hash": "a", "text": "x"},
    "witness": {"reads": "a.py", "digest": "d", "head": [1]},
    "region_id": "r-1",
    "verdict": "compliant",
    "revision": "v",
    "replaces": ["e0"],
    "explanation": "Fine",
}
SCALARS = st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from([1.0, "", "a b", "a\n", "é", "judged"])


@settings(max_examples=300)
@given(st.data())
def test_the_skimmer_passes_nothing_that_the_parser_refuses(data):
    record = json.loads(Event("e1", "judged", "d-a", 1, "now", "ana", "cli", VERDICT).to_line())
    assert skim_verdict(json.dumps(record).encode(), 0)
    fields = record["data"]
    target = data.draw(st.sampled_from([record, fields, fields["anchor"], fields["witness"], fields["capture"]]))
    name = data.draw(st.sampled_from([*target, "event_type", "confidence"]))
    if data.draw(st.booleans()):
        target[name] = data.draw(st.recursive(SCALARS, st.lists, max_leaves=3))
    else:
        target.pop(name, None)
    if skimmed := skim_verdict(line := json.dumps(record).encode(), 0):
        [event] = event_files.parse_line(line)
        assert event.type == "judged"
        assert skimmed == (event.subject, abridging.outline_of(event, 0))


@pytest.mark.parametrize("odd", ["", "a link", "a folder", "a stray file", "a file that goes"])
def test_a_folder_is_listed_as_it_is_without_descriptors(repo, monkeypatch, odd):
    repo.write({f"{event_files.EVENTS_FOLDER}/ana/{name}.jsonl": name for name in "abc"})
    folder, listdir = repo.root / event_files.EVENTS_FOLDER / "ana", os.listdir
    if odd == "a link":
        (folder / "d.jsonl").symlink_to("a.jsonl")
    elif odd == "a file that goes":
        monkeypatch.setattr(os, "listdir", lambda path: [*listdir(path), "gone.jsonl"])
    elif odd:
        repo.write({f"{event_files.EVENTS_FOLDER}/ana/{'d.jsonl/e.jsonl' if odd == 'a folder' else 'd.jsonl~'}": "d"})

    def listed():
        return [each[:3] for each in shelves.WorkTreeShelf(repo.root).listings()]

    with_descriptors = listed()
    assert sum(len(names) for _, names, _ in with_descriptors) == (4 if odd == "a folder" else 3)
    monkeypatch.setattr(os, "supports_fd", set())
    assert listed() == with_descriptors


def test_the_skimmer_and_the_parser_agree_on_lines_with_any_byte_changed():
    line = Event("e1", "judged", "d-a", 1, "now", "ana", "cli", VERDICT).to_line().encode()
    pieces = [b"", b"\\ud800", b"\\u0069", b"1e999", b"null", *(bytes([byte]) for byte in range(256))]
    changed = (line[:at] + piece + line[at + cut :] for at in range(len(line)) for piece in pieces for cut in (0, 1))
    passed = [(each, skimmed) for each in changed if (skimmed := skim_verdict(each, 0))]
    assert passed
    for each, skimmed in passed:
        [event] = event_files.parse_line(each)
        assert skimmed == (event.subject, abridging.outline_of(event, 0))


@pytest.mark.parametrize(
    "damage",
    [
        b'"x\xff"',
        b'"x\t"',
        b'"\\x"',
        b"01",
        b"[1,]",
        b"{1:2}",
        b"nul",
        b"1" * 5000,
        b'"x"}}} {',
        b'"\\u12"',
        b"1.",
        b"-",
        b"[" * 9999 + b"]" * 9999,
    ],
    ids=lambda each: repr(each[:9]),
)
def test_damage_inside_the_stored_code_is_left_to_the_parser(damage):
    line = Event("e1", "judged", "d-a", 1, "now", "ana", "cli", VERDICT).to_line().encode().replace(b'"x"', damage)
    assert skim_verdict(line, 0) is None


def test_deep_nesting_is_refused_at_one_depth_by_the_skimmer_and_the_parser():
    line = Event("e1", "judged", "d-a", 1, "now", "ana", "cli", VERDICT).to_line().encode()

    def nested(depth):
        lists = depth - 3  # inside the event, its data and its capture
        return line.replace(b'"x"', b"[" * lists + b"]" * lists)

    [event] = event_files.parse_line(nested(MAX_NESTING))
    assert reading.Parsed.of(event, 0).outline
    assert event_files.parse_line(line.replace(b'"x"', b'"%b"' % (b"[{" * MAX_NESTING)))
    for depth in (*range(MAX_NESTING + 1, 1_000), 3_000):
        assert skim_verdict(nested(depth), 0) is None
        with pytest.raises(UnreadableEvent):
            event_files.parse_line(nested(depth))


def test_old_verdicts_that_vanish_under_a_reader_are_an_error_and_no_answer(repo):
    events = [Event("e0", "recorded", "d-a", 0, "now", "ana", "cli", {"text": "one", "source": {}})]
    for n in range(1, 6):
        data = VERDICT | {"capture": {"content_hash": str(n)}}
        events.append(Event(f"e{n}", "judged", "d-a", n, "now", "ana", "cli", data))
    repo.write(TEAM | {f".bicameral/events/ana/{each.id}.jsonl": each.to_line() for each in events})
    [region] = read(repo).decisions[0].regions
    (repo.root / ".bicameral/events/ana/e3.jsonl").unlink()
    assert region.verdicts[-1].event == events[-1]
    with pytest.raises(LedgerChanged, match="Try again"):
        list(region.verdicts)
    assert len(read(repo).decisions[0].regions[0].verdicts) == 4
