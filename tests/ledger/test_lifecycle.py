"""The life cycle and the status rule, through the workspace."""

import pytest

from bicameral.ledger.errors import UnknownDecision
from bicameral.locator.errors import LocatorError
from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.errors import StaleHash, WorkspaceError
from bicameral.server.workspace.intake.payload import record_payload
from bicameral.server.workspace.intake.payload_shape import parse_payload
from bicameral.server.workspace.writing import binding, lifecycle, verdicts
from tests.ledger_support import LOCKOUT, LOGIN, add, decisions, judge, status, verified, writing

PATH = "shop/login.py"
REGION = f"{PATH}:allow_login"


@pytest.fixture
def shop(repo):
    return repo.write({PATH: LOGIN})


def do(repo, step, *arguments):
    with writing(repo) as batch:
        return step(batch, *arguments)


def ingest(repo, payload):
    with writing(repo, "mcp") as batch:
        return [each.decision_id for each in record_payload(batch, parse_payload(payload))], batch.events


def test_all_six_statuses(shop):
    decision_id = add(shop, LOCKOUT)
    assert status(shop, decision_id) == "ungrounded"
    do(shop, binding.bind, decision_id, RegionRequest.parse(REGION))
    assert status(shop.edit(PATH, "= 5", "= 4"), decision_id) == "pending"
    judge(shop, decision_id)
    assert status(shop, decision_id) == "reflected"
    assert status(shop.edit(PATH, "= 4", "= 9"), decision_id) == "drifted"
    do(shop, lifecycle.supersede, decision_id, add(shop, "Lock after nine"))
    assert status(shop, decision_id) == "superseded"
    question = do(shop, lifecycle.add, lifecycle.Entry("How long is a lock?", is_question=True)).decision_id
    assert status(shop, question) == "gap"
    do(shop, lifecycle.answer, question, "Ten minutes")
    assert (status(shop, question), decisions(shop)[question]["answer"]) == ("ungrounded", "Ten minutes")


def test_a_decision_takes_its_worst_region_and_ignores_scopes(shop):
    decision_id = add(shop, LOCKOUT, "shop/**")
    assert status(shop, decision_id) == "ungrounded"
    add(shop, LOCKOUT, REGION, f"{PATH}:greet")
    judge(shop, decision_id, region=REGION)
    assert status(shop, decision_id) == "pending"
    assert status(shop.edit(PATH, "<", ">"), decision_id) == "drifted"


def test_an_amendment_needs_a_new_verdict_and_sign_off_even_when_undone(shop):
    decision_id = verified(shop)
    do(shop, lifecycle.ratify, decision_id, "product")
    for text in ("Lock after six", LOCKOUT):
        do(shop, lifecycle.amend, decision_id, text)
        found = decisions(shop)[decision_id]
        assert (found["status"], found["product_signoff"], found["stale_signoff"]["signer"]) == (
            "pending",
            None,
            "product",
        )


def test_nothing_but_a_verdict_or_the_code_clears_drift(shop):
    decision_id, approved = verified(shop), add(shop, "The same thing, said twice", REGION)
    shop.edit(PATH, "= 5", "= 50")
    judge(shop, approved)
    do(shop, lifecycle.amend, decision_id, "Lock after fifty")
    do(shop, binding.unbind, decision_id, REGION)
    do(shop, binding.bind, decision_id, RegionRequest.parse(REGION))
    do(shop, binding.rebind, decision_id, REGION, RegionRequest.parse(REGION))
    do(shop, lifecycle.merge, approved, decision_id)
    assert status(shop, decision_id) == "drifted"
    judge(shop, approved)
    assert status(shop, decision_id) == "reflected"


def test_the_latest_verdict_on_the_present_code_decides(shop):
    decision_id = verified(shop)
    judge(shop, decision_id, "drifted")
    assert status(shop, decision_id) == "drifted"
    judge(shop, decision_id)
    judge(shop.edit(PATH, "= 5", "= 50"), decision_id, "drifted")
    assert status(shop.edit(PATH, "= 50", "= 5"), decision_id) == "reflected"


def test_removed_or_broken_code_cannot_comply(shop):
    decision_id = verified(shop)
    with pytest.raises(WorkspaceError, match="syntax error"):
        judge(shop.edit(PATH, "store.failures(user)", "store.failures(user"), decision_id)
    with pytest.raises(WorkspaceError, match="is gone"):
        judge(shop.write({PATH: ""}), decision_id)
    judge(shop, decision_id, "not_relevant")
    assert status(shop, decision_id) == "ungrounded"


def test_a_stale_hash_is_refused(shop):
    decision_id = add(shop, LOCKOUT, REGION)
    [region] = decisions(shop)[decision_id]["code_regions"]
    shop.edit(PATH, "= 5", "= 6")
    with pytest.raises(StaleHash):
        do(
            shop,
            verdicts.judge_shown,
            decision_id,
            region["region_id"],
            region["content_hash"],
            verdicts.Judgment("compliant"),
        )
    assert status(shop, decision_id) == "pending"


def test_a_merge_keeps_both_ids_and_everything_recorded(shop):
    duplicate, kept = verified(shop), add(shop, "Five failures lock an account")
    do(shop, lifecycle.ratify, duplicate, "product")
    do(shop, lifecycle.merge, duplicate, kept)
    [found] = decisions(shop).values()
    assert (found["decision_id"], found["status"], found["stale_signoff"]["signer"]) == (kept, "reflected", "product")
    assert do(shop, lifecycle.amend, duplicate[:6], "Six failures lock an account") == kept


def test_supersession_cannot_go_round_in_a_circle(shop):
    first, second = add(shop, "One"), add(shop, "Two")
    do(shop, lifecycle.supersede, first, second)
    for old, new in ((second, first), (second, second)):
        with pytest.raises(WorkspaceError, match="can't be superseded"):
            do(shop, lifecycle.supersede, old, new)


def test_an_unknown_id_gets_near_matches(shop):
    decision_id = add(shop, LOCKOUT)
    with pytest.raises(UnknownDecision, match=f"Did you mean {decision_id}"):
        do(shop, lifecycle.retract, decision_id[:-1] + "u")


PAYLOAD = {
    "title": "Sprint 14",
    "participants": ["Ana"],
    "decisions": [
        {
            "id": "D1",
            "description": LOCKOUT,
            "product_signoff": {"signer": "Ana"},
            "code_regions": [{"file_path": PATH, "symbol": "allow_login", "start_line": 0}],
        }
    ],
    "open_questions": ["How long is a lock?"],
    "action_items": [{"action": "Write the help page", "owner": "Ana"}],
}


def test_ingesting_again_adds_nothing_and_undoes_nothing(shop):
    (decision_id, question), _ = ingest(shop, PAYLOAD)
    assert ingest(shop, PAYLOAD)[1] == []
    do(shop, lifecycle.amend, decision_id, "Reworded by hand")
    judge(shop, decision_id, "not_relevant")
    do(shop, lifecycle.retract, question)
    assert ingest(shop, PAYLOAD)[1] == []
    assert [(each["description"], each["status"]) for each in decisions(shop).values()] == [
        ("Reworded by hand", "ungrounded")
    ]


def test_only_an_explicit_id_amends(shop):
    [decision_id, _], _ = ingest(shop, PAYLOAD)
    reworded = {"description": "Lock an account after six failed logins"}
    assert ingest(shop, {"title": "Sprint 14", "decisions": [reworded]})[0] != [decision_id]
    assert ingest(shop, {"title": "Sprint 14", "decisions": [reworded | {"id": "D1"}]})[0] == [decision_id]
    assert decisions(shop)[decision_id]["description"] == reworded["description"]


@pytest.mark.parametrize(
    ("payload", "said"),
    [
        ({}, "nothing to record"),
        ([1], "malformed"),
        ({"mappings": [{"span": {}}]}, r"mappings\[0\].intent"),
        ({"decisions": ["Fine", {"description": " "}]}, r"decisions\[1\].*needs some text"),
        ({"decisions": ["Fine", {"text": "x", "code_regions": [{"file_path": "shop/logn.py"}]}]}, "mean shop/login.py"),
        (
            {"decisions": [{"text": "x", "code_regions": [{"file_path": PATH, "symbol": "alow_login"}]}]},
            "mean allow_login",
        ),
        ({"decisions": [{"text": "x", "code_regions": [{"file_path": "../secret.py"}]}]}, "outside the repository"),
    ],
)
def test_a_bad_payload_writes_nothing(shop, payload, said):
    with pytest.raises(WorkspaceError, match=said):
        ingest(shop, payload)
    assert not (shop.root / ".git" / "bicameral").exists()


def test_a_rebound_region_does_not_fall_back_to_the_code_that_it_left(shop):
    decision_id = verified(shop.write({"limits.py": "def is_blocked(user):\n    return user.strikes > 4\n"}))
    do(shop, binding.rebind, decision_id, REGION, RegionRequest.parse("limits.py:is_blocked"))
    judge(shop, decision_id)
    assert status(shop.write({"limits.py": ""}), decision_id) == "drifted"


def test_a_number_beyond_the_last_line_names_a_config_key(shop):
    decision_id = verified(shop.write({"errors.yaml": "404: gone\n"}), "Say gone", "errors.yaml:404")
    assert decisions(shop)[decision_id]["code_regions"][0]["kind"] == "key"


def test_the_advice_for_overloads_on_one_line_binds_each(repo):
    repo.write({"Tax.java": "class Tax {\n  int of(int a) { return 1; } long of(long a) { return 2; }\n}\n"})
    with pytest.raises(LocatorError, match=r"Tax.java:Tax.of#1 for \(int\), Tax.java:Tax.of#2 for \(long\)"):
        add(repo, "Either", "Tax.java:Tax.of")
    ids = [verified(repo, f"Overload {number}", f"Tax.java:Tax.of#{number}") for number in (1, 2)]
    repo.edit("Tax.java", "return 2", "return 3")
    assert [status(repo, each) for each in ids] == ["reflected", "drifted"]


@pytest.mark.parametrize("explanation", ["Read it", "Read it.\r\nTwice.", "It sends Bearer abc123def456ghi789"])
def test_a_retried_verdict_adds_no_event(shop, explanation):
    decision_id = add(shop, LOCKOUT, REGION)
    for expected in (1, 0):
        with writing(shop) as batch:
            verdicts.judge_decision(batch, decision_id, None, verdicts.Judgment("compliant", explanation))
        assert len(batch.events) == expected
