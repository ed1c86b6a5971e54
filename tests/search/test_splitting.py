"""Decisions and code are split into terms by two functions, since the ledger and the locator share no code."""

import pytest

from bicameral.ledger.search import words as for_decisions
from bicameral.locator.index import terms as for_code

CASES = {
    "failedRetries": "fail retri",
    "FAILED_RETRIES": "fail retri",
    "parseHTTPHeader": "pars http header",
    "the locked accounts": "lock account",
    "sha256": "sha256",
    "SHA256": "sha256",
    "SHA-256": "sha256",
    "GitHub": "github",
    "github": "github",
    "GraphQL": "graphql",
    "WebSockets": "websocket",
    "JWT": "jwt",
    "JWTs": "jwt",
    "SKUs": "sku",
    "Café": "cafe",
    "返金は": "返金 金は",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items())
def test_both_give_the_same_terms(text, expected):
    assert for_decisions.terms(text) == expected.split()
    assert for_code.terms(text.encode()).split() == expected.split()


def test_both_keep_the_same_names_whole():
    assert [name.lower() for name in for_code.MIXED_CASE_NAMES] == " ".join(for_decisions.lexicon("names")).split()
