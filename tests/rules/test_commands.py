"""Rules through the real command: making one, bad input, `check`, and the life cycle."""

import json
import subprocess

import pytest

from bicameral.ledger import ids
from bicameral.locator.rules.terms import Terms
from bicameral.locator.text import MAX_FILE_BYTES
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.writing import lifecycle, rules, waiving
from tests.ledger_support import TEAM, add, decisions, status, writing
from tests.rules.conftest import HTTP, NO_REQUESTS, TAX
from tests.support import BICAMERAL


def rule_of(repo, decision_id):
    [rule] = decisions(repo)[decision_id]["rules"]
    return rule


def test_a_dry_run_shows_what_it_covers_and_finds_and_records_nothing(shop):
    shop.write({"shop/tax.py": TAX})
    decision_id = add(shop, HTTP)
    shown = shop.run("rule", decision_id, *NO_REQUESTS, "--dry-run").stdout
    assert "3 files covered" in shown
    assert "shop/tax.py:5  uses requests.get, and requests is forbidden here" in shown
    assert (status(shop, decision_id), decisions(shop)[decision_id]["rules"]) == ("ungrounded", [])


def test_check_gives_a_violation_in_every_format(shop, ruled):
    assert "No drift" in shop.run("check").stdout
    shop.write({"shop/tax.py": "import requests\n"})
    text = shop.run("check", status=1).stdout
    assert f"violated  {HTTP}\n  {ruled}, recorded by dev@example.com" in text
    [finding] = shop.json("check", status=1)["findings"]
    assert (finding["rule"], finding["decision_id"], finding["file_path"]) == ("violated", ruled, "shop/tax.py")
    [result] = json.loads(shop.run("check", "--format", "sarif", status=1).stdout)["runs"][0]["results"]
    assert result["ruleId"] == "violated"
    assert "::error file=shop/tax.py,line=1" in shop.run("check", "--format", "github", status=1).stdout
    shop.run("check", "shop/rates.py")
    shop.run("check", "shop/tax.py", status=1)

    [hint] = [line.partition("bicameral ")[2] for line in text.splitlines() if "bicameral waive" in line]
    shop.run(*hint.split())
    assert "1 waived violation left" in shop.run("check").stdout
    assert "Waived by dev@example.com" in shop.run("show", ruled).stdout


def test_with_a_base_only_new_violations_fail_and_so_does_a_rule_that_lost_its_files(shop, ruled):
    shop.write({"shop/tax.py": TAX}).commit()
    shop.git("checkout", "-q", "-b", "work")
    shop.git("mv", "shop/tax.py", "shop/levy.py")
    assert "The base has the same 2 violations" in shop.run("check", "--base", "main").stdout
    shop.edit("shop/levy.py", "    return", "    requests.get('/ping')\n    return")
    [finding] = shop.json("check", "--base", "main", status=1)["findings"]
    assert finding["lines"] == [6, 6]

    shop.git("mv", "shop", "store")
    assert (rule_of(shop, ruled)["status"], status(shop, ruled)) == ("pending", "pending")
    assert "covers no file" in shop.run("check").stdout
    assert "covers no file, though it did at the base" in shop.run("check", "--base", "main", status=1).stdout


def test_only_a_person_s_waiver_satisfies_require_human(shop, ruled):
    shop.write({"shop/tax.py": TAX}).run("ratify", ruled)
    with writing(shop, "mcp") as batch:
        waiving.waive(batch, ruled, ["shop/tax.py"], "It was quicker")
    shop.run("check")
    assert "Only an agent waived" in shop.run("check", "--require-human", status=1).stdout
    shop.run("waive", ruled, "shop/tax.py:1", "-m", "Agreed")
    shop.run("check", "--require-human")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (Terms("forbid", "def ("), "doesn't parse as python"),
        (Terms("forbid", "a()", languages=("sql",)), "can't be written in 'sql'"),
        (Terms("forbid", "a()", languages=("go",)), "none in the repository is go"),
        (Terms("forbid", "a()", within=("**/*.sql",)), "in a language that patterns can be written in"),
        (Terms("forbid", " "), "something to look for"),
        (Terms("each", "a()"), "each and must go together"),
        (Terms("each", "a()", must="("), "missing \\)"),
        (Terms("forbid-text", "(?<!a)b"), "no look-around"),
        (Terms("require-text", "a*"), "matches any text"),
        (Terms("forbid-text", "a", languages=("python",)), "Only a pattern has a language"),
        (Terms("forbid-use", "requests", within=("shops/**",)), r"shops/\*\* matches no file"),
        (Terms("forbid-use", "requests", within=("*.py",)), r"Did you mean \*\*/\*.py"),
        (Terms("forbid-use", "requests", within=("shop/*.{py",)), "is not a glob"),
        (Terms("forbid-use", "requests", within=("*/*/*/*/*/*/*",)), "wildcards"),
        (Terms("forbid-use", "requests", without=("shop",)), "leaves out all"),
        (Terms("forbid-use", "web/**"), r"The layer web/\*\* matches no file"),
        (Terms("forbid-dependency", "protobuf"), "a manifest"),
    ],
)
def test_a_rule_that_could_find_nothing_is_refused(shop, typed, cause):
    decision_id = add(shop, HTTP)
    with pytest.raises(WorkspaceError, match=cause), writing(shop) as batch:
        rules.add_rule(batch, decision_id, typed)


def test_the_command_says_what_is_missing(shop, ruled):
    assert "--forbid-use" in shop.run("rule", ruled, status=2).stderr
    assert "one form" in shop.run("rule", ruled, "--forbid-use", "a", "--forbid-use", "b", status=2).stderr
    assert "absent.yml" in shop.run("rule", ruled, "--yaml", "absent.yml", status=2).stderr
    assert "outside the repository" in shop.run("rule", ruled, "--forbid-use", "a", "--in", "../**", status=2).stderr
    assert "Say why" in shop.run("waive", ruled, "shop/tax.py", status=2).stderr
    ahead = ["rule", ruled, "--forbid-use", "a", "--in", "later/**"]
    assert "--allow-empty" in shop.run(*ahead, status=2).stderr
    assert shop.json(*ahead, "--allow-empty")["rule"]["status"] == "pending"


def test_waiving_again_says_that_the_first_reason_stands(shop, ruled):
    shop.write({"shop/tax.py": TAX}).run("waive", ruled, "--baseline")
    assert "Already waived" in shop.run("waive", ruled, "shop/tax.py:1", "-m", "Another reason").stdout


def test_a_file_that_cannot_be_judged_is_named_and_never_passed(shop, ruled):
    large = "# padding\n" * (MAX_FILE_BYTES // 10 + 1)
    shop.write({"shop/half.py": "def f(:\n    requests\n", "shop/large.py": large, "shop/noise.py": b"\0\1\2requests"})
    shop.write({"shop/unrelated.py": "def f(:\n"})
    violations = rule_of(shop, ruled)["violations"]
    assert [(each["file_path"], each["detail"].rpartition("because ")[2]) for each in violations] == [
        ("shop/half.py", "it has a syntax error"),
        ("shop/large.py", "it can't be read, or is over 2 MiB"),
        ("shop/noise.py", "it is not text"),
    ]
    shop.run("waive", ruled, "--baseline")
    shop.run("check")


def test_the_default_scope_leaves_out_what_is_ignored_generated_or_binary(shop):
    skipped = {".gitignore": "out/\n", "out/a.txt": "XXX", "a.min.js": "XXX", "b.py": "# @generated\nXXX = 1\n"}
    shop.write(skipped | {"logo.png": b"\x89PNG\0XXX", "notes.txt": "a\nXXX\n".encode("utf-16")})
    decision_id = add(shop, "No markers")
    [found] = shop.json("rule", decision_id, "--forbid-text", "XXX")["rule"]["violations"]
    assert (found["file_path"], found["lines"]) == ("notes.txt", [2, 2])
    named = shop.json("rule", decision_id, "--forbid-text", "XXX", "--in", "*.{js,py}")["rule"]["violations"]
    assert [each["file_path"] for each in named] == ["a.min.js", "b.py"]


@pytest.mark.parametrize(
    "terms",
    [Terms("forbid", "a()", languages=("sql",)), Terms("forbid-text", "("), Terms("run", "a"), Terms("yaml", "a: [")],
)
def test_a_bad_rule_from_another_clone_fails_the_check_and_says_why(shop, terms):
    decision_id, rule_id = add(shop, HTTP), ids.rule_id(terms.to_json())
    with writing(shop) as batch:
        batch.emit("rule_added", decision_id, {"rule_id": rule_id, "terms": terms.to_json()})
    assert "the rule can't be run" in shop.run("check", status=1).stdout
    assert "no waiver mends that" in shop.run("waive", decision_id, "--baseline", status=2).stderr
    shop.run("unbind", decision_id, rule_id)
    shop.run("check")


def test_a_clone_s_files_are_never_run(shop):
    shop.write({"json.py": "raise SystemExit\n", "ast_grep_py.py": "print(1)\nraise SystemExit\n"})
    assert shop.json("rule", add(shop, "Never print"), "--forbid", "print($$$)")["status"] == "drifted"


def test_no_event_puts_weaker_terms_under_a_rule_s_id(shop, ruled):
    shop.write({"shop/tax.py": TAX})
    with writing(shop) as batch:
        weaker = Terms("forbid-use", "nothing").to_json()
        batch.emit("rule_added", ruled, {"rule_id": rule_of(shop, ruled)["rule_id"], "terms": weaker})
    assert status(shop, ruled) == "drifted"


def test_a_rule_follows_its_decision_s_life(shop, ruled):
    shop.write({"shop/tax.py": TAX})
    kept, successor = add(shop, "Outside calls use our client"), add(shop, "Call requests directly")
    with writing(shop) as batch:
        lifecycle.amend(batch, ruled, "Outside calls go through shop.http")
        lifecycle.merge(batch, ruled, kept)
    assert status(shop, kept) == "drifted"
    with writing(shop) as batch:
        lifecycle.supersede(batch, kept, successor)
    assert (status(shop, kept), rule_of(shop, kept)["status"]) == ("superseded", None)
    assert decisions(shop)[successor]["rules"] == []
    shop.run("check")


def test_rules_and_waivers_survive_export_and_are_erased_by_purge(shop, tmp_path):
    shop.write(TEAM | {"shop/tax.py": TAX})
    decision_id = add(shop, HTTP)
    shop.run("rule", decision_id, "--forbid-text", "requests|zebra", "--baseline", "-m", "giraffe")
    shop.run("check")
    (tmp_path / "ledger").write_text(shop.run("export").stdout)
    shop.git("add", "shop")
    shop.git("commit", "-qm", "Tax")
    other = shop.clone(tmp_path / "other")
    other.run("import", str(tmp_path / "ledger"))
    assert rule_of(other, decision_id) == rule_of(shop, decision_id)

    shop.run("purge", decision_id, "--yes")
    stored = b"".join(path.read_bytes() for path in shop.root.rglob("*") if path.is_file())
    assert b"zebra" not in stored
    assert b"giraffe" not in stored


@pytest.mark.parametrize(
    ("terms", "warning"),
    [
        (Terms("forbid-use", "org.acme"), "doesn't read the 1 scala file in its scope"),
        (Terms("forbid", "print(...)", within=("shop",)), "Write $$$ for any number"),
        (Terms("forbid", "alert($x)", within=("a.js",)), "only a name in capitals"),
        (Terms("forbid", "class $C: $$$", within=("shop",)), "passes over a definition"),
        (Terms("each", "Topic($$$)", "v1"), "No code matches `Topic($$$)` yet"),
        (Terms("forbid-text", "/todo/i"), "The slashes"),
        (Terms("forbid-text", r"\r\n"), r"\r matches nothing"),
        (Terms("forbid-text", r"a\r?\n[^\r\n]b"), ""),
        (Terms("each", "requests.get($$$)", "timeout"), ""),
        (Terms("forbid-use", "requests", within=("shop",)), ""),
    ],
)
def test_a_rule_that_finds_less_than_it_seems_to_is_made_with_a_warning(shop, terms, warning):
    decision_id = add(shop.write({"A.scala": "import org.acme.B\n", "a.js": "alert(1)\n"}), HTTP)
    with writing(shop) as batch:
        warnings = rules.add_rule(batch, decision_id, terms).warnings
    assert [warning in each for each in warnings] == ([True] if warning else [])


def test_a_rule_takes_no_verdict(shop, ruled):
    assert "A rule takes no verdict" in shop.run("resolve", ruled, "--verdict", "compliant", status=2).stderr


def test_a_layer_may_be_named_from_the_working_folder(shop):
    command = [BICAMERAL, "rule", add(shop, HTTP), "--forbid-use", "./http.py", "--json"]
    rule = json.loads(subprocess.check_output(command, cwd=shop.root / "shop"))["rule"]
    assert (rule["value"], rule["violations"][0]["file_path"]) == ("shop/http.py", "shop/rates.py")
