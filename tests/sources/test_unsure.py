"""What only looks accepted, stated or like a source."""

import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from bicameral.ledger.sources.formats.slack_message import parts_of_message
from bicameral.ledger.sources.model import SourceError
from bicameral.ledger.sources.one_source import read_source
from tests.sources.support import adr, read, texts
from tests.sources.test_ingest import ask

NAME = "adr/0001-cache.md"


@pytest.mark.parametrize(
    "status",
    [
        "Accepted in principle",
        "Accepted (tentative)",
        "Accepted, pending legal",
        "Accepted on condition that legal agrees",
        "Accepted, but not yet approved by security",
        "Approved for review",
        "Approved: false",
        "Approved by: TBD",
        "Approved by:",
        "Implemented: 0%",
        "Merged into ADR-12",
        "Accepted (revoked)",
        "Accepted\n\nUpdate: this was reversed in March",
        "Accepted -> Proposed",
        "Accepted ADRs are never edited.",
        "Proposed, Accepted",
        "- Proposed\n- Accepted",
        "❌ Accepted",
        "Akzeptiert, wenn Legal zustimmt",
        "Accepté sous réserve",
        "Aceptado si legal aprueba",
    ],
)
def test_a_status_that_takes_its_word_back_ratifies_nothing_and_is_quoted(status):
    document = read(adr(status), NAME)
    assert document.statements[0].standing == "stated"
    assert "was not understood" in document.warnings[0]


@pytest.mark.parametrize(
    "status",
    [
        "Proposed\n\nApproved by: ____",
        "Proposed. Approved: not yet",
        "- ( ) Accepted\n- (x) Proposed",
        "🔲 Accepted ✅ Draft",
        '<span style="text-decoration: line-through">Accepted</span> Draft',
        "| Status | Date |\n|---|---|\n| Proposed | 2024-01-02 |\n| Accepted | |",
    ],
)
def test_a_proposal_stays_one_beside_an_acceptance_that_is_not_marked(status):
    assert read(adr(status), NAME).statements[0].standing == "proposed"


@pytest.mark.parametrize(
    "status",
    [
        "Accepted by the platform team on 2024-01-02",
        "Accepted March 3, 2024",
        "Accepted (lazy consensus)",
        "Accepted, implementation pending",
        "Accepted, pending implementation",
        "Accepted (not yet implemented)",
        "Accepted. If traffic doubles, look again.",
        "Accepted with amendments",
        "Proposed 2024-01-02, accepted 2024-02-01",
        "Angenommen am 02.01.2024",
    ],
)
def test_when_and_by_whom_cast_no_doubt(status):
    assert read(adr(status), NAME).statements[0].standing == "accepted"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0001-cache.adoc", "= Cache\n\n== Status\n\n[line-through]#Accepted# Draft\n\n== Decision\n\nUse Redis.\n"),
        (
            "0001-cache.rst",
            "Cache\n=====\n\nStatus\n------\n\n:strike:`Accepted` Draft\n\nDecision\n--------\n\nUse Redis.\n",
        ),
    ],
)
def test_a_status_is_struck_out_in_other_markup(name, text):
    assert read(text, f"adr/{name}").statements[0].standing == "proposed"


@pytest.mark.parametrize(
    ("tags", "standing"),
    [("active, directory", "stated"), ("dropped, packets", "stated"), ("api, Accepted", "accepted")],
)
def test_a_tag_that_is_a_topic_is_no_status(tags, standing):
    text = f"---\ntags: [{tags}]\n---\n# Cache\n\n## Context\n\nIt is slow.\n\n## Decision\n\nUse Redis.\n"
    assert read(text, NAME).statements[0].standing == standing


@pytest.mark.parametrize(
    ("part", "text"),
    [
        ("## What\n\nA cache can be local or shared.", "Cart storage"),
        ("## What\n\nThis ADR describes the layout of the servers.", "Cart storage"),
        ("## What\n\nA cache can be shared. The shop will run Redis.", "Cart storage: The shop will run Redis."),
        ("## Decision\n\n### Keys\n\nA key has a prefix.\n\n### Expiry\n\nA day is usual.", "Cart storage"),
        ("## Decision\n\nOption 2, we will run Redis.", "Cart storage: We will run Redis."),
    ],
)
def test_background_and_details_give_way_to_the_title(part, text):
    assert texts(read(f"# Shop - ADR-0001 - Cart storage\n\nStatus: Accepted\n\n{part}\n", NAME)) == [text]


def run_of(text, marks=""):
    return f'<w:r><w:rPr>{marks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_a_word_file_reads_as_it_would_with_its_changes_accepted():
    inserted = f"{run_of('Decision: We will ')}<w:ins>{run_of('not ')}</w:ins>{run_of('store cards.')}"
    chosen = (
        f"{run_of('Decision: Carts go in ')}<w:sdt><w:sdtPr/><w:sdtContent>{run_of('Redis.')}</w:sdtContent></w:sdt>"
    )
    document = docx.Document()
    for runs in (inserted, chosen):
        document.add_paragraph()._p.addnext(parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    document.add_heading("Decisions")
    table = document.add_table(2, 2)
    table.cell(0, 0).text, table.cell(0, 1).text = "Decision", "Owner"
    cell = table.cell(1, 0).paragraphs[0]
    cell.add_run("Send events through ")
    cell.add_run("Kafka ").font.strike = True
    cell.add_run("NATS")
    document.save(data := io.BytesIO())
    assert texts(read_source(data.getvalue(), "notes.docx")) == [
        "We will not store cards.",
        "Carts go in Redis.",
        "Send events through NATS",
    ]


def test_a_quotation_that_is_never_closed_does_not_run_rows_together():
    with pytest.raises(SourceError, match="line 2 is never closed"):
        read('Decision,Status\n"Use Redis for carts,Accepted\nUse Kafka for events,Rejected\n', "log.csv")


def test_with_no_path_what_only_looks_like_a_source_is_left(repo):
    lesson = "# Branching\n\n## Context\n\nYou learn if.\n\n## Decision\n\nAn if statement picks a branch.\n"
    repo.write(
        {
            "data/loan_decisions.csv": "id,decision\n1,approved a loan of 5000\n",
            "deploy/prd/README.md": "# Production\n\n## Requirements\n\n- You must be on the VPN\n",
            "docs/lessons/02-branching.md": lesson,
            ".github/ISSUE_TEMPLATE/adr.md": adr(),
            "docs/adr/new.md": adr(title="NNNN - Name of the decision"),
            "docs/design/01-cache.md": adr(),
            "docs/design/02-queue.md": "# Queue\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe will use NATS.\n",
        }
    )
    found = ask(repo, "ingest")
    assert [each["path"] for each in found["found"]] == ["docs/adr", "docs/design"]
    assert len(found["decisions"]) == 2


@pytest.mark.parametrize("heading", ["REMOVED", "❌ REMOVED Requirements", "Deprecated requirements", "Old (removed)"])
def test_requirements_under_any_heading_of_removal_give_nothing(heading):
    new, old = (f"### Requirement: Login {n}\nThe system SHALL use {x}.\n" for n, x in enumerate(["keys", "passwords"]))
    spec = f"## ADDED Requirements\n\n{new}\n## {heading}\n\n{old}"
    assert texts(read(spec, "openspec/changes/keys/specs/login/spec.md")) == ["Login 0: The system SHALL use keys."]


def test_a_requirement_that_is_marked_or_struck_as_removed_gives_nothing():
    criteria = "#### Acceptance Criteria\n\n1. WHEN a user pays THEN the system SHALL"
    kiro = (
        f"### Requirement 1\n\n{criteria} thank them\n2. [REMOVED] WHEN idle THEN the system SHALL sleep\n\n"
        f"### Requirement 2 (REMOVED)\n\n{criteria} fax them\n\n### ~~Requirement 3~~\n\n{criteria} page them\n"
    )
    assert texts(read(kiro, ".kiro/specs/pay/requirements.md")) == ["WHEN a user pays THEN the system SHALL thank them"]
    spec_kit = """
        ## Functional Requirements

        - **FR-001**: System MUST drop the v1 route (deprecated)
        - **FR-002**: ~~System MUST fax users~~ REMOVED after review
        - **FR-003** (removed): System MUST telex users
        - ~~**FR-004**~~: System MUST page users
        """
    assert texts(read(spec_kit, "specs/001-pay/spec.md")) == ["System MUST drop the v1 route (deprecated)"]


def test_slack_strikes_after_punctuation_too():
    assert next(parts_of_message({"text": "Use:~Java~ Kotlin"}, {})).markdown == "Use:Kotlin"


def test_a_short_line_that_stops_mid_sentence_goes_on():
    record = adr(decision="We will keep carts in Redis,\nas the shop asked.")
    assert texts(read(record, NAME)) == ["Cache: We will keep carts in Redis, as the shop asked."]


def test_a_file_with_no_words_is_no_record_whatever_its_name():
    docx.Document().save(data := io.BytesIO())
    assert texts(read_source(data.getvalue(), "adr/0001-cart-storage.docx")) == []
    assert texts(read("<!-- to do -->\n", "adr/0001-cart-storage.md")) == []


def test_a_wrapped_line_may_start_as_a_chat_line_does():
    spec = "## Requirements\n\n- FR-1: The page MUST have an\n  <enter> button.\n- FR-2: It MUST load fast.\n"
    assert texts(read(spec, "specs/001-page/spec.md"))[0] == "The page MUST have an <enter> button."


def test_the_research_beside_a_spec_gives_its_decisions_and_no_requirements():
    research = "# Research\n\n## Scripts\n\nDecision: Hardhat tasks\n\n### Requirements\n\n- Prompts must confirm\n"
    assert texts(read(research, "specs/001-page/research.md")) == ["Scripts: Hardhat tasks"]


def test_the_next_speaker_is_no_part_of_a_resolution_that_ends_in_a_small_word():
    minutes = "Ana: shall we?\nRESOLVED: Keep the flag on\n<bo> next topic\nAna: yes\n"
    assert texts(read(minutes)) == ["Keep the flag on"]


@pytest.mark.parametrize("mark", ["draft: true", "isDraft: Yes", "published: false", "tags: [cache, draft]"])
def test_an_accepted_record_that_is_marked_a_draft_ratifies_nothing(mark):
    document = read(f"---\nstatus: accepted\n{mark}\n---\n{adr()}", NAME)
    assert document.statements[0].standing == "proposed"
    assert "also marked" in document.warnings[0]


@pytest.mark.parametrize(
    ("status", "mark", "standing"),
    [
        ("Accepted", "draft: false", "accepted"),
        ("Accepted", "tags: [draft orders]", "accepted"),
        ("Rejected", "draft: true", "rejected"),
    ],
)
def test_a_draft_mark_changes_no_other_standing(status, mark, standing):
    document = read(f"---\n{mark}\n---\n{adr(status)}", NAME)
    assert (document.statements[0].standing, list(document.warnings)) == (standing, [])


@pytest.mark.parametrize("blank", ["TBA", "TBC", "TBD", "undecided", "to be determined", "to be confirmed"])
def test_a_choice_that_is_left_blank_is_no_decision_anywhere(blank):
    assert texts(read(f"# Sync\n## Decisions\n- Database: {blank}\n- Prices include VAT")) == ["Prices include VAT"]
    assert not texts(read(adr("Proposed", blank)))
