"""One interruption for one change, and nothing said twice."""

from itertools import pairwise

import pytest

from tests.guard.agent import Agent, context, decision, reason
from tests.guard.shop import LOCKOUT, LOGIN, SHOP, decide

VERSIONS = [
    "failures < MAX_FAILURES",
    *(f"int(failures) + {each} < MAX_FAILURES" for each in range(4)),
    "failures >= 0",
]
RESOLVE = "mcp__bicameral__bicameral_resolve_compliance"


@pytest.fixture
def agent(repo):
    return Agent(repo.write(SHOP))


@pytest.fixture
def lockout(agent):
    decision_id = decide(agent.repo)
    agent.prompt("Go on")
    return decision_id


@pytest.fixture
def guided(monkeypatch):
    monkeypatch.setenv("BICAMERAL_GUIDED_MODE", "1")


def questions(*answers):
    return sum(decision(each) == "ask" for each in answers)


@pytest.mark.parametrize(("is_guided", "asked"), [("0", 1), ("1", 2)])
def test_five_edits_and_a_verdict_ask_once_or_in_guided_mode_twice(agent, lockout, monkeypatch, is_guided, asked):
    monkeypatch.setenv("BICAMERAL_GUIDED_MODE", is_guided)
    edits = [agent.edit(LOGIN, old, new) for old, new in pairwise(VERSIONS)]
    verdict = agent.asks(RESOLVE, verdicts=[{"decision_id": lockout, "verdict": "compliant"}])
    assert questions(*(answer for edit in edits for answer in edit), verdict) == asked
    for before, after in edits[1:]:
        assert lockout in context(before)
        assert (context(before).count("\n"), after) == (1, None)
    assert ">= 0" in context(edits[-1][0])


def test_five_edits_that_break_one_rule_ask_once(agent, lockout, guided):
    agent.repo.run("rule", lockout, "--forbid", "print($$$)")
    agent.read("shop/cart.py")
    edits = [agent.edit("shop/cart.py", "    return", f"    print({each})\n    return")[0] for each in range(5)]
    assert [decision(each) for each in edits] == ["ask", None, None, None, None]
    assert "this edit breaks a rule" in context(edits[-1])
    assert decision(agent.write("shop/new.py", "print(1)\n")[0]) == "ask"


def test_a_no_is_not_consent_and_a_yes_lasts_until_the_next_prompt(agent, lockout, guided):
    edit = {"file_path": str(agent.repo.root / LOGIN), "old_string": VERSIONS[0], "new_string": VERSIONS[1]}
    assert questions(agent.asks("Edit", **edit), agent.asks("Edit", **edit)) == 2
    agent.edit(LOGIN, *VERSIONS[:2])
    agent.write(LOGIN, SHOP[LOGIN])
    assert decision(agent.asks("Edit", **edit)) is None
    agent.prompt("Now something else")
    assert decision(agent.asks("Edit", **edit)) == "ask"


@pytest.mark.parametrize("through", ["tool", "shell"])
def test_a_further_change_to_anothers_drift_is_the_agents_until_it_is_undone(agent, lockout, through):
    agent.repo.edit(LOGIN, *VERSIONS[:2])
    agent.prompt("Go on")
    if through == "tool":
        answer = agent.edit(LOGIN, VERSIONS[1], "failures >= 0")[0]
    else:
        answer = agent.bash(
            f"sed -i s/a/b/ {LOGIN}", effect=lambda: agent.repo.edit(LOGIN, VERSIONS[1], "failures >= 0")
        )[1]
    assert "further changes" in context(answer)
    assert lockout in reason(agent.stop(""))
    agent.edit(LOGIN, "failures >= 0", VERSIONS[1])
    assert agent.stop("") is None


def test_harmless_edits_to_drifted_code_stay_silent(agent):
    agent.repo.edit(LOGIN, "    return", "    logger.info('checking')\n    return")
    decide(agent.repo)
    agent.edit(LOGIN, *VERSIONS[:2])
    assert agent.edit(LOGIN, "'checking'", "'checking a login'") == (None, None)
    assert agent.edit(LOGIN, "    return", "    # Five strikes.\n    return") == (None, None)


def test_every_further_change_is_told_however_like_the_last(agent, lockout):
    long = "x" * 200
    versions = [VERSIONS[0], *(f"check('{long}{each}', [{'1, ' * 60}{each}])" for each in range(3))]
    for old, new in pairwise(versions):
        assert lockout in context(agent.edit(LOGIN, old, new)[0])


def test_a_request_to_clear_drift_shows_the_diff_and_the_reason(agent, lockout):
    agent.edit(LOGIN, *VERSIONS[:2])
    verdict = {"decision_id": lockout, "verdict": "compliant", "explanation": "Only a cast"}
    command = f"bicameral resolve {lockout} --verdict compliant"
    for answer in (agent.asks(RESOLVE, verdicts=[verdict]), agent.asks("Bash", command=f"{command} -m 'Only a cast'")):
        assert 'Its reason: "Only a cast"' in reason(answer)
        assert f"+    return {VERSIONS[1]}" in reason(answer)
    assert "It gives no reason" in reason(agent.asks("Bash", command=command))


def test_a_request_to_waive_shows_the_violation_and_the_reason(agent, lockout):
    agent.repo.run("rule", lockout, "--forbid", "print($$$)")
    agent.write("shop/new.py", "print(1)\n")
    asked = reason(agent.asks("Bash", command=f"bicameral waive {lockout} shop/new.py -m Debugging"))
    assert 'Its reason: "Debugging"' in asked
    assert "shop/new.py:1: `print(1)` matches" in asked


@pytest.mark.parametrize(
    ("message", "may_finish"),
    [
        ("This leaves {id} drifted. That is your call.", True),
        ("I changed `allow_login`, so it no longer matches the lockout decision.", True),
        ("I think it still complies, but {id} needs your verdict.", True),
        ("Die Änderung widerspricht {id}.", True),
        ("allow_login does not yet comply with the decision.", True),
        ("I changed allow_login.", False),
        ("allow_login has not yet drifted from the decision.", False),
        ("I kept to {id}.", False),
        ("There is no drift on {id}.", False),
        ("allow_login doesn't violate the decision.", False),
        ("Another decision has drifted, in cart.py.", False),
    ],
)
def test_an_agent_that_has_told_the_user_may_finish(agent, lockout, message, may_finish):
    agent.edit(LOGIN, *VERSIONS[:2])
    assert (lockout not in reason(agent.stop(message.format(id=lockout)))) == may_finish


def test_what_was_told_stands_until_the_code_changes_again(agent, lockout):
    agent.edit(LOGIN, *VERSIONS[:2])
    agent.stop(f"{lockout} has drifted.")
    assert reason(agent.stop("I ran no tests.")) == ""
    agent.edit(LOGIN, *VERSIONS[1:3])
    assert lockout in reason(agent.stop("I ran no tests."))


def test_context_comes_once_and_again_when_the_decision_changes(agent, lockout):
    prompt = "Change how many failed logins lock an account"
    assert LOCKOUT in context(agent.prompt(prompt))
    assert (agent.prompt(prompt), agent.read(LOGIN)) == (None, (None, None))
    agent.repo.run("amend", lockout, "Lock an account after ten failed logins")
    assert "ten failed" in context(agent.prompt(prompt))


def test_context_gives_the_rule_and_its_source_once_for_a_whole_scope(agent):
    adr = (
        "# 1. Topics\n\n## Status\n\nAccepted\n\n## Decision\n\nEach topic is a string. {}Its name must end in `.v1`.\n"
    )
    agent.repo.write({"docs/adr/0001-topics.md": adr.format("The broker has been around for a while. " * 20)})
    [topics] = agent.repo.json("ingest", "docs/adr")["decisions"]
    agent.repo.run("bind", topics["decision_id"], "shop/**")
    told = context(agent.read(LOGIN)[0])
    assert "docs/adr/0001-topics.md" in told
    assert "must end in" in told
    assert agent.read("shop/cart.py") == (None, None)


@pytest.mark.parametrize(
    "command",
    [
        "bicameral approve --yes",
        "bicameral approve --yes -m -h",
        "bicameral approve --yes -m --help",
        "GIT_AUTHOR_EMAIL=lead@example.com bicameral approve --base main -y",
        "git config user.email lead@example.com && uvx bicameral-lsp approve -y",
        "yes | sh -c '.venv/bin/bicameral approve --repo .'",
    ],
)
def test_an_agent_cannot_approve_a_branch(agent, command):
    assert "second person" in reason(agent.asks("Bash", command=command))
    assert decision(Agent(agent.repo, permission_mode="dontAsk").asks("Bash", command=command)) == "deny"


STEPS = "".join(f"    step{number}(failures, 'a long text that goes on', {number})\n" for number in range(30))


@pytest.mark.parametrize(
    ("added", "old", "new", "told"),
    [
        (STEPS, "on', 25", "on', 99", "`25` changed to `99`"),
        ("    wipe()\n", "    wipe()\n", "    wipe()\n    wipe()\n", "`wipe()` added"),
        ("    if failures:\n        audit()\n    pay()\n", "    pay()", "        pay()", "pay()"),
        ("    audit()\n    pay()\n", "    audit()\n", "", "`audit()` removed"),
    ],
    ids=["within a rewrite", "the same again", "indented", "partly undone"],
)
def test_a_further_edit_is_told_by_what_it_changes_itself(agent, lockout, added, old, new, told):
    agent.edit(LOGIN, "    return", f"{added}    return")
    assert told in context(agent.edit(LOGIN, old, new)[0])
