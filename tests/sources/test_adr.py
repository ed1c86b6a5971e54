import pytest

from bicameral.ledger.sources.succession import resolve, successors_among
from tests.sources.support import adr, read, sample, texts


def test_nygard():
    (record,) = sample("0002-sessions.md").statements
    assert (
        record.text
        == "Session storage: We will keep sessions in Redis for 30 minutes, behind `SessionStore` in shop/sessions.py."
    )
    assert (record.standing, record.date, record.place.line) == ("accepted", "2026-03-12", 15)
    assert (record.paths, record.identifiers) == (("shop/sessions.py",), ("SessionStore",))


@pytest.mark.parametrize(
    ("status", "standing", "successors"),
    [
        ("Adopted (lazy consensus)", "accepted", ()),
        ("Accepted\n\nSuperceded by [16. Queue](0016-queue.md)", "superseded", ("0016-queue.md",)),
        ("Accepted. Overridden by ADR-0057.", "superseded", ("0057",)),
        ("Superseded by ADR 23 and 26", "superseded", ("23", "26")),
        ("Deprecated in favor of [Queue](0009-queue.md)", "superseded", ("0009-queue.md",)),
        ("Superseded on 2026-01-02", "superseded", ()),
        ("Accepted; supersedes ADR-0045", "accepted", ()),
        ("Accepted\n\nAmended by [4. More](0004-more.md)", "accepted", ()),
        ("Partially superseded by ADR-7", "accepted", ()),
        ("Accepted. May be superseded by ADR-9 later.", "accepted", ()),
        ("Accepted, although Kafka was rejected", "accepted", ()),
        ("Accepted<!-- |Rejected|Superseded -->", "accepted", ()),
        ("~~Accepted~~ Rejected", "rejected", ()),
        ("Accepted 2024-01-02. Deprecated 2025-03-04.", "deprecated", ()),
        ("Proposed 2026-01-02\n\nAccepted 2026-01-09", "accepted", ()),
        ("Proposed, not implemented yet", "proposed", ()),
        ("Proposed. Implemented behind a flag.", "proposed", ()),
        ("Not yet accepted", "proposed", ()),
        ("On hold", "proposed", ()),
        ("Not-Implemented", "stated", ()),
    ],
)
def test_status(status, standing, successors):
    (record,) = read(adr(status)).statements
    assert (record.standing, record.successors) == (standing, successors)


@pytest.mark.parametrize(
    "text",
    [
        '---\nstatus: "accepted"\n---\n# Cache\n## Considered Options\n* Memcached\n'
        '## Decision Outcome\nChosen option: "Use Redis", because it is fast.\n```\nstatus: rejected\n```',
        "# Cache\n\n- Status: accepted\n\n## Decision\n\nUse Redis",
        "# ADR-4: Cache\n\n**Status**: Accepted\n**Context**: It is slow.\n**Decision**: Use "
        "Redis\n**Consequences**: More to run.",
        "# Cache\n\n| Status | Accepted |\n|-|-|\n\n> In the context of carts, facing load,\n> we decided to use "
        "Redis and neglected Memcached, to achieve speed.",
        "# Cache\nStatus: Accepted\n\n**In the context of** carts,\n\n**we decided to** use "
        "Redis,\n\n**accepting** its cost.",
        "0018: Cache\n###########\n\nStatus\n******\n\n**Accepted** *2023-06-09*\n\nDecision\n********\n\nUse "
        "Redis\n\n.. code-block::\n\n   Decision: no",
        "= ADR013: Cache\n:status: accepted\n\n* Status: {status}\n\n== Decision\n\nOption 2 was picked.\n\n== "
        "Options\n\n=== Option 2\n\nUse Redis",
    ],
)
def test_layouts(text):
    assert [(each.text, each.standing) for each in read(text).statements] == [("Cache: Use Redis", "accepted")]


def test_templates_are_not_records_but_a_record_about_templates_is():
    assert not read(adr("[proposed | accepted | rejected]"), "adr/0000-x.md").statements
    assert not read(adr(title="{short title}"), "adr/x.md").statements
    assert not read(adr(), "adr/adr-template.md").statements
    assert not read("## Decision log\n| # | Title |\n|-|-|\n| 1 | Use Redis |", "adr/README.md").statements
    assert read(adr(), "adr/0007-email-template.md").statements


def test_a_log_holds_many_records():
    log = "# Log\n## ADR-001: Cache\nStatus: Accepted\n### Decision\nUse Redis\n"
    log += "## ADR-002: Queue\nStatus: Proposed\n### Decision\nUse SQS"
    assert [(each.key, each.standing) for each in read(log).statements] == [
        ("adr 1", "accepted"),
        ("adr 2", "proposed"),
    ]


def test_the_key_survives_any_edit():
    assert read(adr()).statements[0].key == read(adr(title="9. Other", decision="Use files.")).statements[0].key


def test_a_title_that_says_it_all_stands_alone():
    assert texts(read(adr(title="Use Redis for carts", decision="We will use Redis."))) == ["Use Redis for carts"]


def test_succession_may_be_stated_by_either_record_or_in_the_body():
    sources = {
        "adr/0001-a.md": adr(),
        "adr/0002-b.md": adr(more="This decision supersedes ADR 1."),
        "adr/0003-c.md": adr("Proposed. Supersedes ADR-2"),
        "adr/0004-d.md": adr("Superseded by [x](0003-c.md)", more="Note that ADR 9 supersedes ADR 2."),
    }
    records = {path: read(text, path).statements[0] for path, text in sources.items()}
    assert successors_among(records) == {"adr/0001-a.md": "adr/0002-b.md", "adr/0004-d.md": "adr/0003-c.md"}


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("90", "adr/90/index.adoc"),
        ("/adr/23", "adr/2023-04-26_023-state.md"),
        ("20201016-slug", "adr/20201016-slug.md"),
        ("9", None),
        ("7", None),
    ],
)
def test_references(reference, expected):
    records = [
        "adr/90/index.adoc",
        "adr/2023-04-26_023-state.md",
        "adr/20201016-slug.md",
        "adr/0009-a.md",
        "adr/0009-b.md",
        "other/0007-x.md",
    ]
    assert resolve(reference, "adr/0001-old.md", records) == expected


@pytest.mark.parametrize(
    "status",
    [
        "Accepted\n\nRejected alternatives are listed below.",
        "Accepted (supersedes ADR-2, which is now deprecated)",
        "Supersedes ADR-2 (rejected)\n\nAccepted",
        "Accepted. Amended by [3. Deprecated fields](0003-c.md)",
    ],
)
def test_a_status_word_about_something_else_ends_nothing(status):
    assert read(adr(status)).statements[0].standing == "accepted"


@pytest.mark.parametrize(
    ("title", "name"), [("Short phrase", "adr/template-madr.md"), ("ADR-XXX: Decision Title", "adr/0000-copy-me.md")]
)
def test_a_template_is_known_by_its_name_or_its_title(title, name):
    assert not read(adr("Proposed", "What is the change?", title), name).statements


def test_a_title_and_a_paragraph_in_a_numbered_series_is_a_record():
    text = "# Pages are widgets\n\n**Superseded by [ADR 32](0032-fixed.md).** It is gone.\n\nEach snaps to a grid."
    (record,) = read(text, "docs/adr/0007-widgets.md").statements
    assert (record.text, record.quotation) == ("Pages are widgets", "Each snaps to a grid.")
    assert record.successors == ("0032-fixed.md",)
    assert not read(text, "docs/guide/0007-widgets.md").statements
    assert not read("# Records\n\nThey are kept here.", "docs/adr/000-index.md").statements


def test_superseding_some_points_leaves_a_record_live():
    document = read(adr("Accepted; points 2 and 4 superseded by [ADR 15](0015-b.md)"))
    assert (document.statements[0].standing, len(document.warnings)) == ("accepted", 1)


def test_an_asciidoc_attribute_is_filled_in_however_it_is_spelt():
    record = (
        "= Retries\n:max-retries: 5\n\n== Status\n\nAccepted\n\n== Decision\n\nWe will retry {max-retries} times.\n"
    )
    assert texts(read(record, "adr/0001-retries.adoc")) == ["Retries: We will retry 5 times."]
