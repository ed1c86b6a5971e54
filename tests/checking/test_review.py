"""What a branch did to the ledger, and a second person's approval of it."""

import json

import pytest

from bicameral.server.workspace.writing import binding, lifecycle
from tests.checking.team import LOGIN, PATH, Team, rules_of
from tests.ledger_support import add, judge, verified, writing
from tests.support import Repo

REVIEW = "--require-review"
REGION = f"{PATH}:allow_login"


def rule_id(team):
    return team.json("show", team.no_requests)["rules"][0]["rule_id"]


def rebind_to_a_copy(team):
    team.write({"shop/old.py": LOGIN}).break_lockout()
    team.run("bind", team.lockout, "shop/old.py:allow_login", "--replace", REGION)


def merge_and_judge(team):
    kept = add(team, "Lock accounts some time")
    team.run("merge", team.lockout, kept)
    judge(team.break_lockout(), kept)


def forge(team, kind, data, clock=99):
    event = {"id": "f" * 20, "type": kind, "subject": team.lockout, "clock": clock, "time": "", "data": data}
    event |= {"author": "dev@example.com", "surface": "cli", "version": 1}
    team.write({f".bicameral/events/dev/{event['id']}.jsonl": json.dumps(event)})


def undo_the_verdict(team):
    forge(team.break_lockout(), "undone", {"events": [team.event_files('"judged"')[0].stem]})


def make_it_a_question(team):
    forge(team.break_lockout(), "recorded", {"text": "Lock?", "source": {}, "question": True}, clock=0)


# Each breaks a ratified decision and gets the drift out of the way, by an event of this type.
WAYS = {
    "verdict": ("judged", lambda t: t.break_lockout().run("resolve", t.lockout, "--verdict", "compliant")),
    "not relevant": ("judged", lambda t: t.break_lockout().run("resolve", t.lockout, "--verdict", "not_relevant")),
    "unbind": ("unbound", lambda t: t.break_lockout().run("unbind", t.lockout, REGION)),
    "retract": ("retracted", lambda t: t.break_lockout().run("retract", t.lockout)),
    "supersede": ("superseded", lambda t: t.break_lockout().run("supersede", t.lockout, add(t, "Never lock"))),
    "purge": ("purged", lambda t: t.break_lockout().run("purge", t.lockout, "--yes")),
    "ignore": ("helper_ignored", lambda t: t.edit(PATH, "len(", "0 * len(").run("ignore", t.lockout, "count")),
    "rebind": ("bound", rebind_to_a_copy),
    "merge": ("same_as", merge_and_judge),
    "undo": ("undone", undo_the_verdict),
    "question": ("recorded", make_it_a_question),
    "waive": ("waived", lambda t: t.break_rule().run("waive", t.no_requests, "shop/tax.py", "-m", "Soon")),
    "remove the rule": ("unbound", lambda t: t.break_rule().run("unbind", t.no_requests, rule_id(t))),
    "retract the rule": ("retracted", lambda t: t.break_rule().run("retract", t.no_requests)),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_clearing_is_named_with_what_it_excused_and_takes_a_second_person(team, way):
    kind, clear = WAYS[way]
    clear(team)
    team.commit()
    [change] = [each for each in team.check()["ledger_changes"] if each["kind"] == kind and each["needs_review"]]
    assert (change["author"], change["by_agent"], bool(change["excused"])) == ("dev@example.com", False, True)
    assert change["decision_id"] in team.run("check", "--base", "main").stdout
    assert rules_of(team.check(REVIEW, status=1)) == ["needs-review"]
    assert "another person" in team.run("approve", "--yes", status=2).stderr
    team.acting_as("Dev@Example.com").run("approve", "--yes", status=2)
    team.acting_as("lead@example.com").run("approve", "--yes")
    team.check(REVIEW)
    assert "decision-missing" not in team.run("doctor", "--json", status=None).stdout


def test_a_whole_pull_request_between_two_clones(team, tmp_path):
    team.git("switch", "-q", "main")
    remote = Repo(tmp_path / "remote.git")
    team.git("clone", "-q", "--bare", ".", str(remote.root))
    dev, lead = (Team(remote.clone(tmp_path / name, email=f"{name}@example.com").root) for name in ("dev", "lead"))

    def pushed_check(author, status):
        author.commit()
        author.git("push", "-q", "origin", "HEAD:feature")
        for each in (dev, lead):
            each.git("pull", "-q", "--ff-only", "origin", "feature")
        return lead.json("check", "--base", "origin/main", REVIEW, status=status)

    for each in (dev, lead):
        each.git("switch", "-qc", "feature")
    assert rules_of(pushed_check(dev.break_lockout(6), 1)) == ["drifted"]
    dev.run("resolve", team.lockout, "--verdict", "compliant", "-m", "Support asked for six")
    [change] = pushed_check(dev, 1)["ledger_changes"]
    assert (change["reason"], "+MAX_FAILURES = 6" in change["excused"][0]["diff"]) == ("Support asked for six", True)
    dev.run("approve", "--base", "origin/main", "--yes", status=2)
    refused = lead.run("approve", "--base", "origin/main", status=2)
    assert ("+MAX_FAILURES = 6" in refused.stdout, "--yes" in refused.stderr) == (True, True)
    lead.run("approve", "--base", "origin/main", "--yes")
    assert pushed_check(lead, 0)["ledger_changes"][0]["approved_by"] == "lead@example.com"

    pushed_check(dev.edit(PATH, "hello", "hi").edit(PATH, "= 6", "=  6  # six"), 0)
    dev.edit(PATH, "  6 ", " 600 ").run("resolve", team.lockout, "--verdict", "compliant")
    assert not any(each["approved_by"] for each in pushed_check(dev, 1)["ledger_changes"])
    lead.run("approve", "--base", "origin/main", "--yes")
    pushed_check(lead, 0)

    lead.git("switch", "-q", "main")
    lead.git("merge", "-q", "--no-ff", "--no-edit", "feature")
    lead.run("check", "--base", "origin/main", REVIEW)
    lead.git("push", "-q", "origin", "main")
    assert lead.json("check", "--base", "origin/main", REVIEW)["ledger_changes"] == []


def edit_the_verdict(team):
    [file] = [each for each in team.event_files('"judged"') if each.name in team.git("ls-files", "--others")]
    file.write_text(file.read_text().replace('"replaces"', '"explanation":"Added later","replaces"'))


LATER = {
    "the code of a retracted decision": ("retract", lambda t: t.edit(PATH, "= 500", "= 900")),
    "the verdict's file": ("verdict", edit_the_verdict),
    "a second verdict": ("verdict", lambda t: t.run("resolve", t.lockout, "--verdict", "compliant", "-m", "Again")),
    "the code, back again": ("verdict", lambda t: t.edit(PATH, "= 500", "= 5")),
    "the successor's words": (
        "supersede",
        lambda t: t.run("amend", t.json("show", t.lockout)["superseded_by"], "Else"),
    ),
    "a further violation": ("remove the rule", lambda t: t.write({"shop/more.py": "import requests\n"})),
}


@pytest.mark.parametrize("what", LATER)
def test_an_approval_covers_only_what_was_seen(team, what):
    way, change = LATER[what]
    WAYS[way][1](team)
    team.acting_as("lead@example.com").run("approve", "--yes")
    team.check(REVIEW)
    change(team.acting_as("dev@example.com"))
    assert rules_of(team.check(REVIEW, status=1)) == ["needs-review"]


def test_rewording_and_loosening_take_review_though_no_code_changed(team):
    team.write({".bicameral/config.yaml": "mode: team\ndrift: strict\n"}).commit()
    team.git("branch", "-f", "main")
    team.write({".bicameral/config.yaml": "mode: team\n"}).run("amend", team.lockout, "Lock after fifty failures")
    team.commit()
    setting, amendment = team.check(REVIEW, status=1)["ledger_changes"]
    assert (setting["kind"], setting["author"], setting["needs_review"]) == (
        "settings_changed",
        "dev@example.com",
        True,
    )
    assert amendment["former_description"] == "Lock an account after five failed logins"
    team.run("approve", "--yes", status=2)
    assert len(team.acting_as("lead@example.com").json("approve", "--yes")["approved"]) == 2
    team.check(REVIEW)


def test_fields_that_the_fold_ignores_do_not_make_an_event_harmless(team):
    data = {"text": "Anything goes", "replaces": [], "verdict": "drifted", "region_id": "r-none"}
    forge(team, "amended", data)
    team.check(REVIEW, status=1)


@pytest.mark.parametrize("field", ["digest", "slice"])
def test_a_note_that_was_edited_to_fit_drifted_code_takes_review(team, field):
    [first] = team.event_files('"judged"')
    judge(team.break_lockout(), team.lockout)
    [second] = set(team.event_files('"judged"')) - {first}
    data, fitting = (json.loads(each.read_text())["data"] for each in (first, second))
    second.unlink()
    data["witness"][field] = fitting["witness"][field]
    forge(team, "judged", data | {"replaces": [first.stem]})
    assert rules_of(team.check(REVIEW, status=1)) == ["needs-review"]


def test_a_renewal_takes_review(team):
    [verdict] = map(json.loads, team.event_files('"judged"')[0].read_text().splitlines())
    data = {name: verdict["data"][name] for name in ("region_id", "capture")}
    forge(team, "renewed", data | {"verdict_id": verdict["id"]})
    team.check(REVIEW, status=1)


def test_a_verdict_that_moves_its_region_to_a_copy_takes_review(team):
    before = set(team.event_files())
    team.write({"shop/old.py": LOGIN}).run("bind", team.lockout, "shop/old.py:allow_login", "--replace", REGION)
    [rebinding] = set(team.event_files()) - before
    team.run("resolve", team.lockout, "--verdict", "compliant", "-m", "The same code")
    rebinding.unlink()
    assert [each["kind"] for each in team.check(REVIEW, status=1)["ledger_changes"]] == ["judged"]


def test_a_verdict_kept_for_a_later_branch_takes_review(team):
    judge(team.break_lockout(), team.lockout)
    [change] = team.edit(PATH, "= 500", "= 5").check(REVIEW, status=1)["ledger_changes"]
    assert "another version of the code" in change["summary"]


def test_what_tightens_or_is_unratified_needs_nobody(team):
    greeting = verified(team, "Greet people by name", f"{PATH}:greet")
    team.commit()
    team.git("branch", "-f", "main")
    judge(team.edit(PATH, "hello", "hi"), greeting)
    team.run("ratify", verified(team, "Count the failures", f"{PATH}:count"))
    team.run("bind", team.lockout, f"{PATH}:count")
    team.run("resolve", team.lockout, "--verdict", "compliant")
    team.run("rule", team.no_requests, "--forbid-use", "logging", "--baseline")
    changes = team.check(REVIEW)["ledger_changes"]
    assert {each["kind"] for each in changes} == {"judged", "recorded", "bound", "ratified", "rule_added", "waived"}
    assert "Nothing" in team.run("approve").stdout


def test_a_purged_decisions_words_reach_no_report(team):
    WAYS["purge"][1](team)
    for name in ("text", "json", "markdown", "sarif", "github"):
        assert "five failed" not in team.run("check", REVIEW, "--format", name, status=1).stdout


def test_lost_events_cannot_be_approved_and_solo_mode_has_no_second_person(team, tmp_path):
    team.event_files('"judged"')[0].unlink()
    assert "can't be approved" in team.acting_as("lead@example.com").run("approve", "--yes", status=2).stderr
    solo = Team(Repo.create(tmp_path / "solo").root)
    solo.commit()
    assert "team mode" in solo.run("check", REVIEW, status=2).stderr


@pytest.mark.parametrize("base", [[], ["--base", "main"]])
@pytest.mark.parametrize("step", ["retract", "unbind"])
def test_an_agent_alone_cannot_take_a_rule_out_of_its_way(team, step, base):
    arguments = [team.no_requests, *([rule_id(team)] if step == "unbind" else [])]
    with writing(team.break_rule(), "mcp") as batch:
        getattr(lifecycle if step == "retract" else binding, step)(batch, *arguments)
    team.run("check", *base)
    assert f"bicameral {step} {' '.join(arguments)}" in team.run("check", "--require-human", *base, status=1).stdout
    team.run(step, *arguments)
    team.run("check", "--require-human", *base)


def test_review_lists_what_the_gate_would_fail_on_and_an_approval_answers_both_demands(team):
    judge(team.break_lockout(), team.lockout, surface="mcp")
    assert [each["rule"] for each in team.json("review")["awaiting_a_person"]] == ["cleared-by-agent", "needs-review"]
    assert "bicameral approve" in team.run("review").stdout
    team.run("approve", "--yes", status=2)
    team.acting_as("lead@example.com").run("approve", "--yes")
    team.check(REVIEW, "--require-human")
    assert team.json("review")["awaiting_a_person"] == []
    team.commit()
    team.run("check", "--require-human")


def test_an_approved_waiver_may_move_and_a_voided_approval_says_whose_it_was(team):
    WAYS["waive"][1](team)
    WAYS["retract"][1](team)
    team.acting_as("lead@example.com").run("approve", "--yes")
    team.commit()
    team.git("mv", "shop/tax.py", "shop/vat.py")
    team.check(REVIEW)
    team.edit(PATH, "= 500", "= 900")
    for name in ("text", "markdown"):
        shown = team.run("check", REVIEW, "--format", name, status=1).stdout
        assert "has changed since lead@example.com approved it" in shown.replace("`", "")


def test_a_printed_command_names_the_main_branch_as_every_clone_has_it(team, tmp_path):
    team.git("switch", "-q", "main")
    clone = Team(team.clone(tmp_path / "clone").root)
    clone.run("retract", team.lockout)
    assert "approve --base origin/main`" in clone.run("check", REVIEW, status=1).stdout


def test_having_no_address_makes_nobody_a_second_person(team):
    team.run("retract", team.lockout)
    assert "user.email" in team.acting_as("").run("approve", "--yes", status=2).stderr
