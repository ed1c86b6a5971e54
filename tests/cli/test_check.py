"""`bicameral check` as a gate."""

import json

import pytest
from click.testing import CliRunner

from bicameral.server.cli.main import main
from bicameral.server.workspace.api.status import Check
from bicameral.server.workspace.writing import lifecycle
from tests.ledger_support import LOGIN, TEAM, add, judge, verified, writing

PATH = "shop/login.py"
OTHER = "from shop.login import MAX_FAILURES\n\n\ndef left(used):\n    return MAX_FAILURES - used\n"


@pytest.fixture
def shop(repo):
    return repo.write({PATH: LOGIN, "shop/__init__.py": "", "shop/tries.py": OTHER, "README.md": "x"})


def test_one_constant_is_one_cause_to_report_and_to_resolve(shop):
    ids = [verified(shop), verified(shop, "Show the tries left", "shop/tries.py:left")]
    also_edited = verified(shop.write({"shop/more.py": OTHER.replace("left", "rest")}), "More", "shop/more.py:rest")
    assert "No drift." in shop.run("check").stdout
    shop.edit(PATH, "= 5", "= 500").edit("shop/more.py", "- used", "+ used")
    first, _ = shop.json("check", status=1)["causes"]
    assert (first["constant"], first["decision_ids"]) == ("MAX_FAILURES", ids)
    assert "bicameral resolve --cause MAX_FAILURES --verdict compliant" in shop.run("check", status=1).stdout
    shop.run("check", "README.md")
    assert shop.json("resolve", "--cause", "MAX_FAILURES", "--verdict", "compliant")["judged"] == 2
    assert [each["decision_id"] for each in shop.json("check", PATH, status=1)["decisions"]] == [also_edited]


def test_sarif_and_annotations_point_at_the_change_and_keep_text_as_text(shop):
    verified(shop, "100% sure\n::error::injected [a](b)")
    shop.edit(PATH, "<", "<=")
    sarif = json.loads(shop.run("check", "--format", "sarif", status=1).stdout)
    [result] = sarif["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (sarif["version"], place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("2.1.0", PATH, 6)
    assert r"\[a\](b)" in result["message"]["text"]
    annotation, _ = shop.run("check", "--format", "github", status=1).stdout.splitlines()
    assert annotation.startswith(f"::error file={PATH},line=6,title=")
    assert "::100%25 sure%0A::error::injected" in annotation


@pytest.mark.parametrize("settings", [{}, TEAM], ids=["solo", "team"])
def test_base_fails_only_on_new_drift(shop, settings):
    verified(shop.write(settings))
    shop.commit()
    shop.edit(PATH, "<", "<=").commit()
    shop.git("checkout", "-qb", "topic")
    shop.edit(PATH, "hello", "hi").commit()
    assert len(shop.json("check", "--base")["inherited"]) == 1
    shop.edit(PATH, "<=", ">").commit()
    shop.run("check", "--base", "main", status=1)
    shop.run("check", "--ref", "topic~", "--base", "main")
    shop.run("check", "--ref", "main~")


@pytest.mark.parametrize("verdict", ["compliant", "not_relevant"])
def test_require_human_fails_until_a_person_agrees(shop, verdict):
    ratified, unratified = add(shop, "Ratified", f"{PATH}:allow_login"), verified(shop)
    judge(shop, ratified, surface="mcp")
    with writing(shop) as batch:
        lifecycle.ratify(batch, ratified)
    shop.run("check", "--require-human")
    shop.edit(PATH, "<", "<=")
    for decision_id in (ratified, unratified):
        judge(shop, decision_id, verdict, surface="mcp")
    shop.run("check")
    [finding] = shop.json("check", "--require-human", status=1)["findings"]
    assert (finding["rule"], finding["decision_id"]) == ("cleared-by-agent", ratified)
    shop.run("resolve", ratified, finding["region_id"], "--verdict", verdict)
    shop.run("check", "--require-human")


@pytest.mark.parametrize("ending", ["retract", "supersede"])
def test_require_human_fails_when_an_agent_ends_a_drifted_decision(shop, ending):
    decision_id = verified(shop)
    arguments = [decision_id, add(shop, "Never lock an account")] if ending == "supersede" else [decision_id]
    with writing(shop) as batch:
        lifecycle.ratify(batch, decision_id)
    with writing(shop, "mcp") as batch:
        getattr(lifecycle, ending)(batch, *arguments)
    shop.run("check", "--require-human")
    shop.edit(PATH, "<", "<=")
    assert f"bicameral {ending} {' '.join(arguments)}" in shop.run("check", "--require-human", status=1).stdout
    shop.run(ending, *arguments)
    shop.run("check", "--require-human")


def test_a_verdict_on_one_constant_does_not_clear_its_namesake(shop):
    verified(shop)
    other = verified(shop.write({"admin.py": LOGIN}), "Lock admins too", "admin.py:allow_login")
    shop.edit(PATH, "= 5", "= 6").edit("admin.py", "= 5", "= 500")
    assert f"--cause {PATH}:MAX_FAILURES " in shop.run("check", status=1).stdout
    refusal = shop.run("resolve", "--cause", "MAX_FAILURES", "--verdict", "compliant", status=2)
    assert "admin.py:MAX_FAILURES" in refusal.stderr
    shop.run("resolve", "--cause", f"{PATH}:MAX_FAILURES", "--verdict", "compliant")
    assert [each["decision_id"] for each in shop.json("check", status=1)["decisions"]] == [other]


def test_the_first_commit_has_no_base_and_an_empty_ref_is_no_ref(shop):
    verified(shop)
    shop.run("check", "--base", "HEAD")
    shop.run("check", "--ref", "", status=2)
    shop.edit(PATH, "<", "<=").run("check", "--base", "HEAD", status=1)


def test_a_fault_of_our_own_is_an_error_and_not_a_finding(shop, monkeypatch):
    monkeypatch.setattr(Check, "run", lambda *_: 1 / 0)
    result = CliRunner().invoke(main, ["check", "--repo", str(shop.root)])
    assert (result.exit_code, "ZeroDivisionError" in result.stderr) == (2, True)
