import pytest
from hypothesis import given
from hypothesis import strategies as st

from bicameral.ledger.search.phrasing import vague_phrases
from bicameral.ledger.search.ranking import DecisionIndex, Document, is_too_generic
from bicameral.ledger.search.supersession import likely_predecessors
from tests.benchmarks.preflight import rows

LOCKOUT = Document("lockout", "Lock an account after five failed logins in a minute")
SHOP = [Document(row["key"], row["text"], row["feature_group"]) for row in rows("decisions")]


def relevant(documents, query):
    return [match.id for match in DecisionIndex(documents).relevant(query)]


@pytest.mark.parametrize("others", [0, 1, 2, 20, 190])
@pytest.mark.parametrize("query", ["failed logins", "why do people get locked out when they sign in", "lock accounts"])
def test_the_right_decision_leads_in_a_ledger_of_any_size(others, query):
    assert relevant([*SHOP[10 : 10 + others], LOCKOUT], query)[0] == "lockout"


@pytest.mark.parametrize("size", [1, 2, 5, 30])
def test_small_ledgers_are_silent_on_unrelated_prompts(size):
    index = DecisionIndex(SHOP[:: len(SHOP) // size])
    unrelated = [row["prompt"] for row in rows("tuning") if not row["expected"]]
    assert sum(bool(index.relevant(prompt)) for prompt in unrelated) <= len(unrelated) // 10


def test_one_telling_word_is_enough_in_a_small_ledger():
    assert relevant([LOCKOUT], "add a captcha to the login form") == ["lockout"]


def test_so_is_an_everyday_word_that_the_decision_is_about():
    assert relevant([LOCKOUT, Document("csv", "Export reports as CSV")], "add PDF export") == ["csv"]


@pytest.mark.parametrize("query", ["fix the failing tests", "fix the failing build", "CI is failing"])
def test_a_programmers_own_failures_are_not_the_products(query):
    assert relevant([LOCKOUT], query) == []


def test_a_word_that_every_decision_holds_still_matches():
    documents = [Document(str(number), f"Refunds need {word}") for number, word in enumerate(("receipts", "approval"))]
    assert relevant(documents, "refund") == ["0", "1"]


@pytest.mark.parametrize(
    ("document", "query"),
    [
        (Document("d", "Five tries", symbols=("Gate.allow_login",)), "allowLogin"),
        (Document("d", "Five tries", feature_group="Onboarding"), "onboarding"),
        (Document("d", "Five tries", quotation="credential stuffing hurt us"), "credential stuffing"),
        (Document("d", "Passwords are hashed"), "pasword"),
        (Document("d", "Coupons cannot be stacked"), "vouchers"),
        (Document("d", "JWTs live for 15 minutes"), "make the JWT last longer"),
        (Document("d", "A SKU is never reused"), "SKUs"),
        (Document("d", "The waiting list is first come, first served"), "let VIPs jump the waitlist"),
        (Document("d", "A class has at most 30 students"), "raise the class size limit"),
        (Document("d", "No GraphQL"), "graphql"),
        (Document("d", "Le café est remboursé"), "CAFE"),
        (Document("d", "Блокировать аккаунт"), "аккаунт"),
        (Document("d", "ログインに五回失敗したらロックする"), "ログイン"),
    ],
)
def test_what_a_decision_can_be_found_by(document, query):
    assert relevant([Document("other", "Invoices are kept"), document], query) == ["d"]


@pytest.mark.parametrize("query", ["", "?!", "fix the bug", "please implement this feature", "update the code"])
def test_a_request_with_no_subject_is_too_generic(query):
    assert is_too_generic(query)


@given(st.lists(st.text(), max_size=4), st.text())
def test_any_text_gives_ordered_confidences(texts, query):
    index = DecisionIndex(Document(str(number), text) for number, text in enumerate(texts))
    confidences = [match.confidence for match in index.search(" ".join([query, *texts[:1]]))]
    assert confidences == sorted(confidences, reverse=True)
    assert all(0 <= each <= 1 for each in confidences)


@pytest.mark.parametrize(
    ("text", "predecessors"),
    [
        ("Lock an account after ten failed logins", ["lockout"]),
        ("Keep sessions in Postgres", ["session-store"]),
        ("Coupons can be stacked", ["stack"]),
        ("Image uploads are limited to 50 MB", ["upload-size"]),
        ("Show the time of the last login on the profile page", []),
        ("Coupons can be printed as QR codes", []),
    ],
)
def test_supersession_candidates(text, predecessors):
    assert [each.id for each in likely_predecessors(text, DecisionIndex(SHOP))] == predecessors


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Search should be fast", ["unmeasured"]),
        ("Search is fast: under 200 ms", []),
        ("Maybe retry, and handle errors gracefully; the limit is TBD", ["undecided", "hedged", "unspecified"]),
        (LOCKOUT.text, []),
    ],
)
def test_vague_phrases(text, kinds):
    assert [each.kind for each in vague_phrases(text)] == kinds
