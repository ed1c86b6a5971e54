import json

import pytest
from click.testing import CliRunner

from bicameral.ledger.model import Source
from bicameral.server.cli.main import main
from bicameral.server.workspace.search.suggestions import decisions_json, suggest, suggest_if_indexed
from bicameral.server.workspace.writing import lifecycle
from bicameral.server.workspace.writing.binding import bind, dismiss_suggestion, unbind
from tests.index.shop import database_of

LOCK = "Lock the account after too many failed attempts"


def add(workspace, text, **details):
    with workspace.writing() as batch:
        return lifecycle.add(batch, lifecycle.Entry(text, **details)).decision_id


def suggestions_for(workspace, decision_id):
    snapshot = workspace.snapshot()
    return suggest(snapshot, snapshot.ledger.decisions).get(decision_id)


def labels_for(workspace, decision_id):
    return [each.label for each in suggestions_for(workspace, decision_id)]


def test_a_suggestion_is_no_event_and_no_status(workspace):
    decision_id = add(workspace, LOCK)
    [shown] = decisions_json(workspace.snapshot(), workspace.snapshot().reports())
    assert (shown["status"], shown["code_regions"]) == ("ungrounded", [])
    assert [(each["symbol"], each["confident"]) for each in shown["suggestions"]][:1] == [("allow_login", True)]
    assert not any(each["file_path"].startswith("tests/") for each in shown["suggestions"])
    assert len(workspace.snapshot().find(decision_id).decision.timeline) == 1


@pytest.mark.parametrize("text", [LOCK, "Expired coupons are refused"])
def test_a_confirmed_suggestion_grounds_and_an_unbound_one_stays_away(workspace, text):
    decision_id = add(workspace, text)
    first = suggestions_for(workspace, decision_id)[0]
    with workspace.writing() as batch:
        region_id = bind(batch, decision_id, first.request)
    assert [each.label for each in workspace.snapshot().find(decision_id).regions] == [first.label]
    assert suggestions_for(workspace, decision_id) is None
    with workspace.writing() as batch:
        unbind(batch, decision_id, region_id)
    assert first.label not in labels_for(workspace, decision_id)


@pytest.mark.parametrize("text", [LOCK, "Expired coupons are refused"])
def test_a_dismissed_suggestion_stays_dismissed(workspace, text):
    decision_id = add(workspace, text)
    first = suggestions_for(workspace, decision_id)[0]
    with workspace.writing() as batch:
        dismiss_suggestion(batch, decision_id, first.request)
    assert first.label not in labels_for(workspace, decision_id)
    assert not any(each.is_confident for each in suggestions_for(workspace, decision_id))


def test_an_unrelated_decision_gets_none(workspace):
    assert labels_for(workspace, add(workspace, "The summer party moves to the rooftop garden, with a user band")) == []


def test_hints_and_mentions_count(workspace):
    hinted = add(workspace, "Keep bandwidth low", search_hint="resize")
    mentioned = add(workspace, "Everything is written down", source=Source(mentions=("shop/audit.py:record",)))
    assert labels_for(workspace, hinted)[0] == "shop/images.py:shrink_image"
    assert labels_for(workspace, mentioned)[0] == "shop/audit.py:record"


def test_old_suggestions_are_offered_while_their_code_exists(workspace):
    decision_id = add(workspace, "Quarterly planning moves to Tuesdays")
    with workspace.writing() as batch:
        for symbol in ("is_enabled", "gone"):
            batch.emit("suggested", decision_id, {"path": "shop/base.py", "symbol": symbol})
    [inherited] = suggestions_for(workspace, decision_id)
    assert (inherited.label, inherited.is_confident) == ("shop/base.py:Policy.is_enabled", False)
    with workspace.writing() as batch:
        dismiss_suggestion(batch, decision_id, inherited.request)
    assert suggestions_for(workspace, decision_id) == []


def test_kept_answers_follow_the_code_and_hold_no_wording(shop, workspace):
    decision_id = add(workspace, f"{LOCK} (zanzibar)")
    assert suggestions_for(workspace, decision_id) == suggestions_for(workspace, decision_id)
    shop.edit("shop/login.py", "def allow_login", "def may_enter")
    assert labels_for(workspace, decision_id)[0] == "shop/login.py:may_enter"
    assert not any(b"zanzibar" in path.read_bytes() for path in database_of(shop).parent.glob("index.*"))


def test_no_index_is_built_needlessly(shop, workspace):
    assert suggestions_for(workspace, add(workspace, "Should accounts be locked?", is_question=True)) is None
    add(workspace, LOCK)
    snapshot = workspace.snapshot()
    assert suggest_if_indexed(snapshot, snapshot.ledger.decisions) == {}
    assert not database_of(shop).exists()
    assert suggest(snapshot, snapshot.ledger.decisions) == suggest_if_indexed(snapshot, snapshot.ledger.decisions) != {}


def test_the_locate_command(shop):
    def run(*arguments):
        return CliRunner().invoke(main, ["locate", *arguments, "--repo", str(shop.root)])

    [result] = json.loads(run(LOCK, "--limit", "1", "--json").stdout)["results"]
    assert (result["file_path"], result["symbol"], result["lines"]) == ("shop/login.py", "allow_login", [7, 12])
    assert "shop/login.py:allow_login  lines 7-12  confident" in run(*LOCK.split()).stdout
    assert "No code matches" in run("zygote").stdout
    assert run(" ").exit_code == 2


def test_neither_a_shared_number_nor_the_source_itself_is_suggested(repo):
    payload = {"segments": [{"start": 0, "text": "Decision: archive invoices after 365 nights."}]}
    repo.write({"call.json": json.dumps(payload), "limits.py": "def ceiling():\n    return 365\n"})
    done = CliRunner().invoke(main, ["ingest", "call.json", "--json", "--repo", str(repo.root)])
    assert [each["suggestions"] for each in json.loads(done.stdout)["decisions"]] == [[]]
