"""Folders, archives, encodings, limits and what must never be stored."""

import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.ledger.sources.dates import find_date
from bicameral.ledger.sources.folders import read_bytes, read_path
from bicameral.ledger.sources.model import Document, Unreadable
from bicameral.ledger.sources.one_source import read_source
from bicameral.ledger.sources.scrubbing import scrub
from tests.benchmarks import sources as benchmark
from tests.sources.support import SAMPLES, read, sample, texts, turns
from tests.support import SHARED, Repo

TOKEN = "xoxe-" + "1234-5678-abcdef"
SLACK = {
    "users.json": [{"id": "U1", "profile": {"real_name": "Mira Holt", "email": "mira@example.com"}}],
    "channels.json": [{"id": "C1", "name": "pay"}],
    "pay/2026-03-12.json": [
        {"ts": "1773300000.000100", "user": "U2", "subtype": "channel_join", "text": "<@U2|kris> has joined"},
        {"ts": "1773300060.000200", "thread_ts": "1773300060.000200", "user": "U1", "text": "Retries, <@U2>?"},
        {"ts": "1773300120.000300", "user": "U1", "text": "Lunch?"},
        {"ts": "1773300180.000400", "user": "U1", "files": [{"url_private": f"https://example.com/f?t={TOKEN}"}]},
    ],
    "pay/2026-03-13.json": [
        {
            "ts": "1773390000.000100",
            "thread_ts": "1773300060.000200",
            "user": "U2",
            "text": "*Decision:* retry if n &lt; 3, tell <mailto:ops@example.com|ops@example.com> "
            f"<https://example.com/f?t={TOKEN}>",
        }
    ],
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("packing", ["folder", "zip"])
def test_slack_export(tmp_path, packing):
    files = {name: json.dumps(content) for name, content in SLACK.items()}
    export = zipped(tmp_path / "x", files) if packing == "zip" else Repo(tmp_path).write(files).root
    (channel,) = read_path(export, "export")
    decision = "retry if n < 3, tell [e-mail] https://example.com/f?t=[secret]"
    assert turns(channel) == [
        ("Mira Holt", "07:21:00", "Retries, @kris?"),
        ("kris", "08:20:00", f"Decision: {decision}"),
        ("Mira Holt", "07:22:00", "Lunch?"),
    ]
    (statement,) = channel.statements
    assert (statement.text, statement.key, statement.date) == (decision, "1773390000.000100", "2026-03-13")
    assert TOKEN not in repr(channel)
    assert "@example.com" not in repr(channel)


@pytest.mark.parametrize("name", ["planning.md", "standup.vtt", "refunds-prd.md", "0002-sessions.md"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", "  \n"])
def test_a_source_reads_the_same_however_it_was_saved(name, encoding, line_end):
    saved = (SAMPLES / name).read_text("utf-8").replace("\n", line_end).encode(encoding)
    assert read_source(saved, name) == sample(name)


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-25",
        "2026/3/25",
        "25.03.2026",
        "3/25/2026",
        "25/03/26",
        "Wed, 25th Mar, 2026",
        "March 25, 2026",
        "25. März 2026",
        "2026年3月25日",
        "25-Mar-26",
        "20260325-x",
    ],
)
def test_dates(spelling):
    assert find_date(spelling) == "2026-03-25"


def test_an_ambiguous_date_is_not_guessed():
    text = "Date: 01/02/2026\n\nDecision: use Redis"
    assert read(text).date is None
    assert "2026-01-02 or 2026-02-01" in read(text).warnings[0]
    assert read(text, "2026-02-01-sync.md").date == "2026-02-01"


@pytest.mark.parametrize(
    "secret",
    [
        "ghp_" + "a1" * 18,
        "sk-" + "a1" * 12,
        "AKIA" + "A1" * 8,
        "password: hunter2hunter2",
        "postgres://app:hunter2@db/x",
        "a.b+c@mail.example.org",
    ],
)
def test_secrets_are_scrubbed(secret):
    assert secret not in repr(read(f"---\ntitle: {secret} x\n---\nDecision: use {secret} here"))


@pytest.mark.parametrize(
    "text", ["git@example.com:a/b.git", "icon@2x.png", "react@18.2.0", "token: expires_after_an_hour", "`@version`"]
)
def test_what_only_looks_secret_is_kept(text):
    assert scrub(text) == text


def test_a_speaker_shown_by_address_keeps_a_name():
    document = read("WEBVTT\n\n00:01.000 --> 00:02.000\n<v mira@example.com>Hello.")
    assert turns(document)[0][0] == "mira"


def test_a_folder_names_what_it_cannot_read_and_reads_the_rest(tmp_path):
    folder = Repo(tmp_path / "docs").write(
        {
            "a.docx": b"PK\x03\x04 cut short",
            "b.json": '{"segments": [',
            "c.pdf": b"%PDF-1.7",
            "d.txt": bytes(range(256)),
            "e.json": "[" * 100_000,
            "good.md": "Decision: use Redis",
            "package.json": '{"name": "x"}',
            "logo.png": b"\x89PNG\0",
            "node_modules/x/notes.md": "Decision: not ours",
        }
    )
    (tmp_path / "outside.md").write_text("Decision: not ours")
    (folder.root / "link.md").symlink_to(tmp_path / "outside.md")
    readings = list(read_path(folder.root, "."))
    assert [each.path for each in readings if isinstance(each, Unreadable)] == [
        "a.docx",
        "b.json",
        "c.pdf",
        "d.txt",
        "e.json",
        "link.md",
    ]
    assert [texts(each) for each in readings if isinstance(each, Document)] == [["use Redis"]]


def test_limits(tmp_path):
    with (tmp_path / "huge.md").open("wb") as file:
        file.truncate(60 << 20)
    zipped(tmp_path / "big.docx", {"[Content_Types].xml": "", "word/document.xml": bytes(51 << 20)})
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("a.md", "x")
        archive.filelist[0].file_size = 1 << 30
    assert [each.reason.partition("limit of ")[2][:6] for each in read_path(tmp_path, ".")] == [
        "50 MB;",
        "50 MB;",
        "500 MB",
    ]
    assert "limit of 10 MB" in next(read_bytes(b"x" * (11 << 20), "-")).reason


def test_an_unknown_marked_section_in_html_is_a_comment():
    assert texts(read("<html><![unknown x]><p>Decision: use Redis")) == ["use Redis"]


def test_deep_nesting_is_read():
    assert texts(read("<html>" + "<ul><li>x" * 2000 + "<p>Decision: use Redis")) == ["use Redis"]


FRAGMENTS = [
    *[
        "\n",
        "\n\n",
        "  ",
        "\t",
        "# ",
        "## ",
        "- ",
        "> ",
        "| a | b |\n|-|-|\n",
        "|",
        "```",
        "`",
        "**",
        "[",
        "](x.md)",
        ": ",
        "---\n",
        "=== ",
        "…",
    ],
    *[
        "Decision",
        "Decisions",
        "Status",
        "Accepted",
        "Superseded by ",
        "Open questions",
        "RESOLVED: ",
        "Conclusion",
        "ADR-1",
        "PRD",
        "?",
    ],
    *[
        "Mira",
        "we decided to use Redis",
        "12:00",
        "00:01.000 --> 00:02.000\n",
        "<v A>",
        "<html>",
        "<li>",
        "<tr>",
        "<td>",
        "<mira> ",
        "\0",
        "é",
    ],
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_text_is_read_or_refused_and_keys_are_unique(text):
    (reading,) = read_bytes(text.encode(), "adr/1.md")
    keys = [each.key for each in getattr(reading, "statements", ()) if each.kind != "candidate"]
    assert len(keys) == len(set(keys))


@pytest.mark.skipif(not (SHARED / "sources").is_dir(), reason="the public sources are not here")
def test_public_sources():
    public = SHARED / "sources"
    assert all(isinstance(each, Document) for each in read_path(public / "formats", "formats"))
    assert [benchmark.adr_mismatches(project)[0] for project in (public / "adr").iterdir()] == [[], []]
    right, recorded, expected, unadopted = benchmark.w3c_counts(benchmark.meetings(public, "w3c"), "Markdown")
    assert (right, recorded, unadopted) == (expected, expected, 0)
