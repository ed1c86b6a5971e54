import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicameral.locator.index.terms import words
from tests.index.shop import hits_for, indexed, names_for


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("Accounts are locked when attempts keep failing", "allow_login"),
        ("Money goes back to the card", "issueRefund"),
        ("issuing refunds", "issueRefund"),
        ("Pictures are made smaller", "shrink_image"),
    ],
)
def test_the_code_for_a_sentence_comes_first(index, text, symbol):
    assert names_for(index, text)[0] == symbol


@pytest.mark.parametrize(
    ("mention", "symbol"),
    [
        ("shrink_image", "shrink_image"),
        ("issueRefund", "issueRefund"),
        ("`explain`", "LoginPolicy.explain"),
        ("explain()", "LoginPolicy.explain"),
        ("LoginPolicy.check", "LoginPolicy.check"),
        ("LoginPolicy#check", "LoginPolicy.check"),
        ("shop.audit.record", "record"),
        ("shop/other.py:record", "record"),
        ("shop\\other.py::Bag::get", "Bag.get"),
        ("views.py:5", "sign_in"),
    ],
)
def test_what_the_text_names_comes_first_and_is_confident(index, mention, symbol):
    first = hits_for(index, f"Lock the account after failed attempts, in {mention}.")[0]
    assert (first.entry.symbol.name, first.method, first.is_confident) == (symbol, "named", True)


def test_a_named_file_puts_its_best_symbol_first(index):
    assert names_for(index, "The user's account is locked (views.py)")[0] == "sign_in"
    assert hits_for(index, "See shop/images.py")[0].entry.path == "shop/images.py"


def test_a_name_with_two_meanings_is_not_confident(index):
    assert [(hit.method, hit.is_confident) for hit in hits_for(index, "`record`")[:2]] == [("named", False)] * 2


def test_confidence_needs_most_of_the_decision(index):
    assert hits_for(index, "Lock the account after too many failed attempts")[0].is_confident
    assert not any(hit.is_confident for hit in hits_for(index, "Lock the warehouse door after the evening delivery"))


def test_a_test_ranks_below_the_code_but_is_found(index):
    names = names_for(index, "account is locked after failed attempts")
    assert names.index("allow_login") < names.index("test_account_is_locked_after_failed_attempts")


def test_an_anonymous_handler_is_found_by_its_lines(index):
    symbol = hits_for(index, "Expired coupons are refused")[0].entry.symbol
    assert (symbol.name, symbol.start_line, symbol.end_line) == ("", 10, 12)


def test_config_keys_are_found(shop):
    index = indexed(
        shop.write({"app.yaml": "auth:\n  # Idle people are signed out\n  session_minutes: 30\n  sso: no\n"})
    )
    assert names_for(index, "Sessions last 30 minutes")[0] == "auth.session_minutes"
    assert names_for(index, "idle people")[0] == "auth.session_minutes"
    assert hits_for(index, "Turn on auth.sso")[0].entry.symbol.name == "auth.sso"


@pytest.mark.parametrize(("comment", "text"), [("返金は三十日以内に限る", "返金は何日まで"), ("Срок возврата", "срок")])
def test_other_scripts_are_searched(shop, comment, text):
    assert names_for(indexed(shop.write({"a.py": f"# {comment}\ndef limit(): pass\n"})), text) == ["limit"]


def test_identifiers_split_at_case_and_digits():
    assert words("parseHTTPHeader2") == ["parse", "http", "header", "2"]
    assert words("allowedIPs") == words("ALLOWED_IPS") == ["allowed", "ips"]


def test_nothing_in_common_finds_nothing(index):
    assert hits_for(index, "zygote xylophone") == hits_for(index, "the of") == []


def test_any_text_is_only_text(index):
    pieces = [*"\"'`*^:()/\\.-%_ \0\ud800é²٣", " NEAR ", " OR ", "login", "a.py", "shop", "9" * 30, "allow_login"]

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(pieces), max_size=12).map("".join))
    def check(text):
        scores = [hit.score for hit in hits_for(index, text, 5)]
        assert len(scores) <= 5
        assert scores == sorted(scores, reverse=True)

    check()
