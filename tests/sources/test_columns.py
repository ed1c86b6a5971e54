"""A table's column is known by its whole name, and not by a word that happens to be inside it."""

import pytest

from tests.sources.support import read, texts


def test_a_statement_is_not_a_status():
    log = read(
        """
        ID,Decision statement,Status
        D-1,Removed users keep their invoices,Accepted
        D-2,Approved refunds are paid in a week,Proposed
        D-3,Carts are kept in Redis,Rejected
        """,
        "log.csv",
    )
    assert [(each.key, each.standing) for each in log.statements] == [("D-1", "accepted"), ("D-2", "proposed")]
    assert not log.warnings


@pytest.mark.parametrize(("column", "cell"), [("Decision rationale", "It is fast"), ("Decision area", "Storage")])
def test_the_decision_is_taken_from_its_own_column(column, cell):
    log = read(f"ID,{column},Decision\nD-1,{cell},Carts are kept in Redis", "log.csv")
    assert texts(log) == ["Carts are kept in Redis"]


@pytest.mark.parametrize("column", ["Owner", "Decided by"])
def test_a_successor_is_not_a_speaker(column):
    log = read(f"ID,Decision,Superseded by,{column}\nD-1,Carts are kept in Redis,D-2,Ana", "log.csv")
    assert log.statements[0].speakers == ("Ana",)


def test_each_row_has_its_own_date():
    log = read("ID,Decision,Decision date\n1,Use Redis for carts,2026-01-05\n2,Use SQS for mail,2026-02-09", "log.csv")
    assert [each.date for each in log.statements] == ["2026-01-05", "2026-02-09"]


@pytest.mark.parametrize("column", ["Decision needed by", "Decision date", "Decision maker"])
def test_a_deadline_or_a_person_is_not_an_answer(column):
    notes = read(f"# Sync\n## Open questions\n|Question|{column}|\n|-|-|\n|Do we round up?|Friday|")
    assert (texts(notes), texts(notes, "question")) == ([], ["Do we round up?"])


@pytest.mark.parametrize("column", ["Decision", "Decision statement"])
def test_a_row_with_a_blank_decision_states_none(column):
    log = read(f"ID,{column},Status,Decided by\nD-1,,Accepted,Ana Lima\nD-2,Prices include VAT,Accepted,Bo", "log.csv")
    assert texts(log) == ["Prices include VAT"]


@pytest.mark.parametrize("text", ["Decision taken", "Decision / outcome", "What we agreed", "Outcome"])
@pytest.mark.parametrize("other", ["Related decisions", "Superseding decision", "Previous decision"])
def test_a_blank_reference_to_another_decision_drops_no_row(text, other):
    notes = read(f"# Sync\n## Decisions\n|{text}|{other}|\n|-|-|\n|Exports run every night||")
    assert texts(notes) == ["Exports run every night"]


@pytest.mark.parametrize("other", ["Related decisions", "Superseded decision", "Related question"])
def test_a_reference_to_another_row_is_not_the_decision(other):
    log = read(f"ID,{other},Decision taken\nD-2,D-1,Coupons never stack", "log.csv")
    assert texts(log) == ["Coupons never stack"]


def test_a_description_stands_in_for_a_blank_decision():
    assert texts(read("ID,Decision,Description\nD-1,,Prices include VAT", "log.csv")) == ["Prices include VAT"]
