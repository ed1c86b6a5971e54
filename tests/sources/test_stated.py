"""What notes, minutes and PRDs state outright."""

import io

import docx
import pytest

from bicameral.ledger.sources.one_source import read_source
from tests.sources.support import read, sample, texts


def test_meeting_notes():
    document = sample("planning.md")
    assert texts(document) == [
        "retry a failed charge three times in `charge_card`",
        "Orders over €50 ship free",
        "Carts expire after 30 days without activity",
        "Which currency do reports use? euros",
    ]
    assert texts(document, "question") == ["Do we charge tax on shipping"]
    first = document.statements[0]
    assert (first.place.line, first.date, first.feature_group) == (10, "2026-03-12", "Payments")
    assert first.identifiers == ("charge_card",)
    assert [(each.owner, each.text) for each in document.action_items] == [("Mira", "Mira to update the pricing page")]


def test_prd():
    assert [(each.kind, each.key, each.text) for each in sample("refunds-prd.md").statements] == [
        ("decision", "FR-1", "A refund is allowed for 30 days after delivery"),
        ("decision", "FR-2", "Refunds go to the original payment method"),
        ("decision", "NFR-001", "A refund is confirmed within 2 seconds."),
        ("candidate", "out of scope: refunds in store credit", "Out of scope: Refunds in store credit"),
        ("question", "OQ-1", "Are partial refunds allowed?"),
        ("decision", "OQ-2", "Shipping costs are never refunded"),
    ]


def test_an_abandoned_prd_decides_nothing():
    document = read("# PRD: Coupons\n\n**Status**: Cancelled\n\n## Requirements\n\n- Coupons never stack")
    assert not document.statements
    assert "Cancelled" in document.warnings[0]


def test_three_copies_of_a_resolution_are_one_and_an_unadopted_proposal_is_none():
    document = read("""
        ### 1. Versions
        > **Proposed resolution: Make `@version` a string** *(Kris Lee)*

        > **Proposed resolution: Keep `@version` a number** *(Mira Holt)*

        > *Kris Lee:* +1

        > ***Resolution #1: Keep `@version` a number***
        {: #resolution1 .resolution}

        ### 2. Resolutions
        * [Resolution #1](#resolution1): Keep `@version` a number
    """)
    assert texts(document) == ["Keep `@version` a number"]
    assert (document.statements[0].speakers, document.statements[0].place.line) == (("Mira Holt",), 8)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "## Pipes\n\nAB: I object to it, as it adds too much syntax.\n\nCD: Then we cannot advance it "
            "today.\n\n### Conclusion/Resolution\n\n- NOT approved for Stage 2",
            ["Pipes: NOT approved for Stage 2"],
        ),
        (
            "# Notes\n- Range patterns\n    - Consensus:\n        - match expressions\n        - Mark to comment",
            ["Range patterns: match expressions"],
        ),
        ("**DECISION 68.1:** Ship on May 3\n\nTalk.\n\n**DECISION 68.1**: We ship May 3rd", ["Ship on May 3"]),
        (
            "## Review of previous decisions\n**DECISION 67.1:** Wait a week\n## Gas\nDECISION 68.1: Raise it",
            ["Raise it"],
        ),
        (
            "Decisions:\nUse Redis for carts\nKeep logs 30 days\n\nWe then had lunch.",
            ["Use Redis for carts", "Keep logs 30 days"],
        ),
        (
            "Decisions\n• Use Redis for carts\n• Keep logs 30 days\nRisks\n• Redis may fail",
            ["Use Redis for carts", "Keep logs 30 days"],
        ),
        (
            "### Key decisions\n\t- Billing\n\t\t- Invoices are monthly\n\t\t- VAT is included",
            ["Invoices are monthly", "VAT is included"],
        ),
        (
            "## Decisions\n### Queue\nWe use SQS. It is cheap.\n### Mail\n**Decision**: send by SES",
            ["Queue: We use SQS.", "Mail: send by SES"],
        ),
        (
            "## Decisions\n| Decision | Status |\n|-|-|\n| Use SQS here | Agreed |\n| Use Kafka here | Rejected |",
            ["Use SQS here"],
        ),
        (
            "## Decisions\n- Auth: use SSO\n- Auth: no passwords\n- Mail: use SES\n- Mail: no HTML",
            ["Auth: use SSO", "Auth: no passwords", "Mail: use SES", "Mail: no HTML"],
        ),
        ("Decisions:\nCaching: keep all carts in Redis.", ["Caching: keep all carts in Redis."]),
        (
            "Decision: use \x1b[31mRedis\x1b[0m for\0 all of the carts and the sessions of signed-in users",
            ["use Redis for all of the carts and the sessions of signed-in users"],
        ),
        ("Decisions:\n- Drop IE11\nNext meeting:\n- Tuesday at 10", ["Drop IE11"]),
        ("## Open questions\n- Which provider (RESOLVED: Stripe)", ["Which provider: Stripe"]),
        (
            "# Notes\n- Locale API\n  - Resolution: adopt option B\n- Storage\n  - Resolution: None!",
            ["Locale API: adopt option B"],
        ),
        ("## Decisions\n- S3 holds all uploads\n- SHA-256 signs them", ["S3 holds all uploads", "SHA-256 signs them"]),
        (
            "## Decisions\n- Skip `**/*.py` and `__init__`, if a * b < c",
            ["Skip `**/*.py` and `__init__`, if a * b < c"],
        ),
        ("# 議事録\n## 決定事項\n・注文は三十日で失効する", ["注文は三十日で失効する"]),
        ("Решение: хранить журналы 30 дней", ["хранить журналы 30 дней"]),
        (
            "<html><h2>Decisions</h2><ul><li><p>Use <code>SQS</code> &amp; SNS</p></li></ul><script>x</script>",
            ["Use `SQS` & SNS"],
        ),
    ],
)
def test_ways_of_stating_a_decision(text, expected):
    assert texts(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "# Tool\n## Requirements\n- Python 3.11 or later\n## Installation\nYou must run pip.",
        "# Sync\n## Decisions\n- None\n- No decisions were made today.\n- [add yours here]\n## Open questions\nTBD",
        "# Essay\n## Conclusion\nCaching is hard to get right.",
        "# Decisions\n- [Use Redis](0001-use-redis.md)\n- [ADR-2](0002-sqs.md) - Use SQS for all the queues",
        "# Guide\n```\nDecision: use this syntax\n```\n<!-- Decision: hidden from view -->",
        "# Runbook\nSymptom: the disk is full\n\nResolution: delete old logs",
        "# Sync\n## Decision drivers\n- Low running cost",
    ],
)
def test_no_junk(text):
    assert not read(text).statements


def test_each_meeting_in_a_file_keeps_its_date_and_numbers():
    document = read("## Agenda (2026-02-05)\nResolution #1: Use SQS\n## Agenda (2026-01-08)\nResolution #1: Use Redis")
    assert [(each.date, each.text) for each in document.statements] == [
        ("2026-02-05", "Use SQS"),
        ("2026-01-08", "Use Redis"),
    ]


def test_word_notes():
    word, file = docx.Document(), io.BytesIO()
    word.add_heading("Pricing sync", 1)
    word.add_heading("Decisions", 2)
    word.add_paragraph("Prices include VAT", style="List Bullet")
    word.add_heading("Open questions", 2)
    table = word.add_table(2, 1)
    table.cell(0, 0).text, table.cell(1, 0).text = "Question", "Do we round up?"
    word.save(file)
    document = read_source(file.getvalue(), "notes.bin")
    assert (texts(document), texts(document, "question")) == (["Prices include VAT"], ["Do we round up?"])


@pytest.mark.parametrize(
    "entry",
    [
        "Deferred: pricing tiers",
        "TBD: which CDN",
        "Log format: TBD",
        "We did not agree on the log format",
        "Next meeting is on Thursday",
        "Mira to write the RFC",
        "Approach: [Agile or waterfall]",
        "Decision 2",
    ],
)
@pytest.mark.parametrize(
    "layout", ["## Decisions\n- {}\n- Switch to pnpm", "Decision: {}\n\nDecision → Switch to pnpm"]
)
def test_what_decides_nothing_is_not_recorded_beside_what_does(layout, entry):
    assert texts(read("# Sync\n\nAttendees: Mira Holt, Kris\n\n" + layout.format(entry))) == ["Switch to pnpm"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Here is what we decided:\n\n- Trials last 14 days", "Trials last 14 days"),
        ("## Decisions made during planning\n- Trials last 14 days", "Trials last 14 days"),
        ("# Sync\n- We talked of trials. Decision: they last 14 days.", "they last 14 days."),
        ("# Call\n| Decision Item | Description |\n|-|-|\n| 7.1 | Trials last 14 days |", "Trials last 14 days"),
        (
            "## Decisions\n| Decision | Choice |\n|-|-|\n| How long a trial lasts | 14 days |",
            "How long a trial lasts: 14 days",
        ),
        (
            "* #12 Longer trials  (mira, 12:10:00)\n  * AGREED: APPROVED (+6, 0, -0)",
            "#12 Longer trials: APPROVED (+6, 0, -0)",
        ),
        (
            "### Decisions\n\nALIGNED\n\n* **Trial length** A trial lasts 14 days.\n\n"
            "NEEDS FURTHER DISCUSSION\n\n* **Refund window** It may grow to 60 days.",
            "Trial length: A trial lasts 14 days.",
        ),
        ("## Open questions\n- ~~Do we log addresses?~~ No, never.", "Do we log addresses? No, never."),
        ("## Open questions\n| Question | Status |\n|-|-|\n| Which queue? | Resolved: SQS |", "Which queue? SQS"),
        (
            "# PRD\n## Requirements\n### FR-7: Receipts\n**Description:** Receipts are sent at once.",
            "Receipts are sent at once.",
        ),
        (
            "# PRD\n## Requirements\n| Requirement | Priority |\n|-|-|\n| Guests can pay by card | Must |\n"
            "| Guests can save a card | Won't have |\n### Nice to have\n- Gift cards\n"
            "## Future requirements\n- Crypto coins",
            "Guests can pay by card",
        ),
    ],
)
def test_layouts_that_state_one_decision(source, expected):
    assert [each.text for each in read(source).statements] == [expected]


def test_a_reference_page_and_a_template_state_nothing():
    page = "# API\n## Resolution\nThe cache comes first.\n## Fields\n- Resolution: 300 dpi only\n- decision: a verdict"
    assert not texts(read(page))
    assert not read("## Decisions\n- What was decided", "meeting-notes-template.md").statements
    assert texts(read("# Email template\n## Decisions\n- Use plain text", "email-template.md")) == ["Use plain text"]


def test_a_note_takers_title_and_short_date():
    document = read("Checkout sync\n\nThu, 12 Mar 26\n\n### Rate limits\n\n- Decision: allow bursts")
    assert (document.title, document.date) == ("Checkout sync", "2026-03-12")


@pytest.mark.parametrize("heading", ["Constraints", "System requirements"])
def test_a_manual_is_no_prd_and_offers_no_candidates(heading):
    assert not read(f"# Routes\n## {heading}\nThe `version` key must always be a number, at most 3 digits.").statements


def test_a_specifications_entities_are_not_requirements():
    document = read("""
        # Feature Specification: Customers
        ## Requirements *(mandatory)*
        ### Functional Requirements
        - **FR-001**: The system MUST require a name
          before saving.
        ### Key Entities *(include if there is data)*
        - **Customer**: Someone who has ordered.
    """)
    assert texts(document) == ["The system MUST require a name before saving."]
