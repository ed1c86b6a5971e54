"""`bicameral check` as a gate."""

import json

import pytest

from bicameral.server.workspace import lifecycle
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
