"""Ingesting into a real repository: again, after edits, and in parts."""

import json

import pytest
from click.testing import CliRunner

from bicameral.locator.errors import LocatorError
from bicameral.server.cli.main import main
from bicameral.server.workspace.intake import ingesting
from bicameral.server.workspace.workspace import Workspace
from tests.sources.support import SAMPLES, adr
from tests.sources.test_files import SLACK, TOKEN, zipped
from tests.support import Repo

CODE = {"shop/login.py": "def allow_login(failed_logins):\n    return failed_logins < 5\n"}
NOTES = (
    "# Sync\n\nDate: 2026-03-12\n\n## Decisions\n\n- Lock an account after five failed logins\n- Prices include VAT\n"
)
TALK = (SAMPLES / "standup.vtt").read_text("utf-8").partition("\n5\n")[0]


def run(repo, *arguments, status=0, stdin=None):
    done = CliRunner().invoke(
        main, [*map(str, arguments), "--repo", str(repo.root)], input=stdin, catch_exceptions=False
    )
    assert done.exit_code == status, done.output
    return done


def ask(repo, *arguments, **options):
    return json.loads(run(repo, *arguments, "--json", **options).stdout)


def listed(repo):
    return {each["source_ref"]: each for each in ask(repo, "list")["decisions"]}


def events(repo):
    return Workspace.open(repo.root, "cli").snapshot().ledger.events


def verify(repo, decision_id):
    run(repo, "bind", decision_id, "shop/login.py:allow_login")
    run(repo, "resolve", decision_id, "--verdict", "compliant")


def outcomes(result):
    return [each["outcome"] for each in result["decisions"]]


def test_a_decision_arrives_with_its_source(repo):
    (decision,) = ask(repo.write({"talk/a.vtt": (SAMPLES / "standup.vtt").read_bytes()}), "ingest", "talk")["decisions"]
    assert (decision["source_ref"], decision["speakers"]) == ("talk/a.vtt", ["Mira Holt (Auth)"])
    assert ask(repo, "show", decision["decision_id"])["sources"][0]["timestamp"] == "00:03:00"


def test_ingesting_again_adds_nothing_and_undoes_nothing(repo):
    repo.write(CODE | {f"docs/{each.name}": each.read_bytes() for each in SAMPLES.iterdir()})
    first, second, third, *_ = (each["decision_id"] for each in ask(repo, "ingest", "docs")["decisions"])
    verify(repo, first)
    run(repo, "amend", second, "Retry twice")
    run(repo, "retract", third)
    before = events(repo)
    repo.write({"docs/planning.md": repo.read("docs/planning.md").replace("\n", "\r\n").encode("utf-16")})
    assert set(outcomes(ask(repo, "ingest", "docs"))) == {"unchanged"}
    assert events(repo) == before


def test_a_dry_run_advises_a_real_one_only_if_that_would_store_something(repo):
    assert "Next:" in repo.write({"a.md": NOTES}).run("ingest", "a.md", "--dry-run").stdout
    repo.run("ingest", "a.md")
    assert "Next:" not in repo.run("ingest", "a.md", "--dry-run").stdout


def test_a_dry_run_stores_nothing(repo):
    result = ask(repo.write({"a.md": NOTES, "b.vtt": TALK}), "ingest", ".", "--dry-run")
    assert (outcomes(result), len(result["candidates"])) == (["added", "added"], 1)
    assert not events(repo)
    assert not ask(repo, "review")["candidates"]


def test_teammates_get_the_same_ids(repo, tmp_path):
    repo.write({"a.md": NOTES, "adr/1.md": adr()}).commit()
    other = repo.clone(tmp_path / "other")
    mine, theirs = ([each["decision_id"] for each in ask(clone, "ingest", ".")["decisions"]] for clone in (repo, other))
    assert mine == theirs


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (NOTES, "five", "three"),
        (adr(decision="We will use Redis. Entries last 30 minutes."), "30", "60"),
        (adr(), "We will use Redis.", "Keep it all in files."),
        (
            "# PRD: Login\n## Requirements\n- FR-1: Lock after five failures",
            "Lock after five failures",
            "Ask for a captcha",
        ),
    ],
)
def test_an_edited_source_amends_its_decision_which_needs_a_new_verdict(repo, source, old, new):
    before = ask(repo.write(CODE | {"a.md": source}), "ingest", "a.md")["decisions"]
    verify(repo, before[0]["decision_id"])
    repo.edit("a.md", old, new)
    ledger = Workspace.open(repo.root, "cli").snapshot().ledger
    assert ingesting.has_changed(ledger, "a.md", repo.read("a.md"))
    assert not ingesting.has_changed(ledger, "a.md", source.replace("\n", "\r\n"))
    after = ask(repo, "ingest", "a.md")["decisions"]
    assert [each["decision_id"] for each in after] == [each["decision_id"] for each in before]
    assert (after[0]["outcome"], after[0]["status"], after[0]["product_signoff"]) == ("amended", "pending", None)
    assert set(outcomes(ask(repo, "ingest", "a.md"))) == {"unchanged"}


def test_an_edit_outside_the_decision_amends_nothing(repo):
    run(repo.write({"a.md": adr()}), "ingest", "a.md")
    (decision,) = ask(repo.edit("a.md", "It is slow.", "It is\nvery slow."), "ingest", "a.md")["decisions"]
    assert decision["outcome"] == "unchanged"
    assert decision["product_signoff"]


def test_a_replaced_entry_is_new_and_the_old_one_is_kept(repo):
    run(repo.write({"a.md": NOTES}), "ingest", "a.md")
    result = ask(repo.edit("a.md", "Prices include VAT", "Logs are kept for a week"), "ingest", "a.md")
    assert outcomes(result) == ["unchanged", "added"]
    assert "no longer states" in result["warnings"][0]
    assert len(ask(repo, "list")["decisions"]) == 3


def test_a_wording_that_comes_back_beside_its_amendment_is_a_decision_of_its_own(repo):
    run(repo.write({"a.md": NOTES}), "ingest", "a.md")
    run(repo.edit("a.md", "five failed logins", "six failed logins"), "ingest", "a.md")
    repo.write({"a.md": repo.read("a.md") + "- Lock an account after five failed logins\n"})
    assert outcomes(ask(repo, "ingest", "a.md")) == ["unchanged", "unchanged", "added"]


def test_next_weeks_notes_in_the_same_file_amend_nothing(repo):
    run(repo.write({"a.md": "Date: 2026-03-12\n\nResolution #1: Use Redis for carts"}), "ingest", "a.md")
    repo.write({"a.md": "Date: 2026-03-19\n\nResolution #1: Use Redis for sessions"})
    assert outcomes(ask(repo, "ingest", "a.md")) == ["added"]


def test_a_renamed_source_keeps_its_decisions(repo):
    run(repo.write({"a.md": adr()}), "ingest", "a.md")
    (repo.root / "a.md").rename(repo.root / "b.md")
    assert outcomes(ask(repo, "ingest", "b.md")) == ["unchanged"]
    assert list(listed(repo)) == ["b.md"]
    assert outcomes(ask(repo.edit("b.md", "Redis", "files"), "ingest", "b.md")) == ["amended"]


def test_a_question_resolved_in_its_source_is_answered(repo):
    run(repo.write({"a.md": "# PRD: Tax\n## Open questions\n- Is shipping taxed?"}), "ingest", "a.md")
    (question,) = ask(repo.edit("a.md", "?", "? Resolved: only in the EU"), "ingest", "a.md")["decisions"]
    assert (question["status"], question["answer"]) == ("ungrounded", "only in the EU")
    assert outcomes(ask(repo, "ingest", "a.md")) == ["unchanged"]


def test_an_adrs_status_through_its_life(repo):
    def after(status):
        run(repo.write({"a.md": adr(status)}), "ingest", "a.md")
        decision = listed(repo).get("a.md")
        return decision and (decision["status"], bool(decision["product_signoff"]))

    assert [after(status) for status in ("Rejected", "Proposed", "Rejected", "Accepted", "Deprecated")] == [
        None,
        ("ungrounded", False),
        None,
        ("ungrounded", True),
        ("superseded", True),
    ]


@pytest.mark.parametrize("place", ["repo", "elsewhere"])
@pytest.mark.parametrize("calls", [["."], ["0001-a.md", "0002-b.md"], ["0002-b.md", "0001-a.md"]])
@pytest.mark.parametrize(
    ("old", "new"), [("Superseded by ADR-2", "Accepted"), ("Accepted", "Accepted. Supersedes ADR-1")]
)
def test_supersession_however_the_records_arrive(repo, tmp_path, place, calls, old, new):
    Repo(tmp_path / place).write({"adr/0001-a.md": adr(old), "adr/0002-b.md": adr(new, "Use files.")})
    for path in calls:
        run(repo, "ingest", tmp_path / place / "adr" / path)
    decisions = listed(repo)
    assert decisions["adr/0001-a.md"]["superseded_by"] == decisions["adr/0002-b.md"]["decision_id"]
    assert str(tmp_path) not in repr(events(repo))


def test_candidates_stay_out_of_the_ledger_until_accepted(repo):
    repo.write({"a.vtt": TALK, ".bicameral/config.yaml": "mode: team\n"}).commit()
    (candidate,) = ask(repo, "ingest", "a.vtt")["candidates"]
    assert not events(repo)
    assert not repo.git("status", "--porcelain")
    assert candidate["candidate_id"] in run(repo, "review").stdout
    (decision,) = ask(repo, "review", "--accept", candidate["candidate_id"][:6], "--as", "Lock at five")["decisions"]
    assert (decision["description"], decision["source_excerpt"]) == ("Lock at five", candidate["source_excerpt"])
    result = ask(repo.edit("a.vtt", "Good morning", "Hello"), "ingest", "a.vtt")
    assert (result["candidates"], result["warnings"]) == ([], [])


def test_a_dismissed_candidate_stays_dismissed(repo):
    (candidate,) = ask(repo.write({"a.vtt": TALK}), "ingest", "a.vtt")["candidates"]
    run(repo, "review", "--dismiss", candidate["candidate_id"])
    assert not ask(repo.edit("a.vtt", "Good morning", "Hello"), "ingest", "a.vtt")["candidates"]
    assert "No candidate" in run(repo, "review", "--accept", candidate["candidate_id"], status=2).stderr


def test_a_candidate_goes_when_its_words_do(repo):
    run(repo.write({"a.vtt": TALK}), "ingest", "a.vtt")
    run(repo.edit("a.vtt", "five", "ten"), "ingest", "a.vtt")
    assert ["ten" in each["description"] for each in ask(repo, "review")["candidates"]] == [True]


def test_a_later_slack_export_adds_nothing_and_no_secret_is_stored(repo, tmp_path):
    files = {name: json.dumps(content) for name, content in SLACK.items()}
    assert outcomes(ask(repo, "ingest", zipped(tmp_path / "march.zip", files))) == ["added"]
    assert outcomes(ask(repo, "ingest", Repo(tmp_path / "april").write(files).root)) == ["unchanged"]
    stored = b"".join(each.read_bytes() for each in (repo.root / ".git" / "bicameral").iterdir() if each.is_file())
    assert b"retry if" in stored
    assert TOKEN.encode() not in stored
    assert b"ops@" not in stored


def test_standard_input_and_payloads(repo):
    assert outcomes(ask(repo, "ingest", "-", stdin=NOTES)) == ["added", "added"]
    assert outcomes(ask(repo, "ingest", "-", stdin=NOTES.replace("five", "four"))) == ["added", "unchanged"]
    payload = {
        "title": "Call",
        "date": "3 May 2026",
        "decisions": ["Use SQS"],
        "text": "Decision: use SES",
        "path": "a.md",
    }
    decisions = ask(repo.write({"a.md": adr()}), "ingest", "-", stdin=json.dumps(payload))["decisions"]
    assert [each["source_ref"] for each in decisions] == ["Call", "Call", "a.md"]
    assert decisions[1]["meeting_date"] == "2026-05-03"


@pytest.mark.parametrize("path", ["../outside.md", "link.md"])
def test_a_payloads_path_must_be_inside_the_repository(repo, tmp_path, path):
    (tmp_path / "outside.md").write_text(NOTES)
    (repo.root / "link.md").symlink_to(tmp_path / "outside.md")
    with pytest.raises(LocatorError, match="outside the repository"):
        ingesting.ingest_payload(Workspace.open(repo.root, "mcp"), {"path": path})


def test_bad_files_are_named_and_the_rest_goes_in(repo):
    bad_payload = {"decisions": ["Kept out", {"text": "x y", "code_regions": [{"file_path": "none.py"}]}]}
    repo.write({"d/a.md": NOTES, "d/b.docx": b"PK\x03\x04", "d/c.json": json.dumps(bad_payload)})
    result = ask(repo, "ingest", "d")
    assert [warning.partition(":")[0] for warning in result["warnings"]] == ["d/b.docx", "d/c.json"]
    assert len(ask(repo, "list")["decisions"]) == 2
    assert "no such file" in run(repo, "ingest", "missing.md", status=2).stderr
    run(repo, "ingest", "d/a.md", "missing.md", status=1)


@pytest.mark.parametrize("text", ["", "Mira: Hello.\nKris: Nice weather today."])
def test_nothing_found_is_said_and_is_not_success(repo, text):
    assert "Nothing found" in run(repo, "ingest", "-", stdin=text, status=1).stderr
    assert "Nothing found" in ask(repo.write({"a.txt": text}), "ingest", "a.txt", status=1)["warnings"][0]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("Sessions last 30 minutes", "Sessions last two hours", "amended"),
        ("Prices include VAT", "Prices never include VAT", "amended"),
        ("Prices include VAT", "Prices include VAT in the EU", "amended"),
        ("Guests recieve a receipt", "Guests receive a receipt", "amended"),
        ("Database: PostgreSQL", "Database: SQLite", "amended"),
        ("Use Redis for the carts", "Use Redis for the charts", "added"),
        ("Lock an account after five failed logins", "Lock an account after five failed resets", "added"),
        ("Retry Stripe webhooks three times", "Retry PayPal webhooks three times", "added"),
        ("Close issue 296 without a change", "Close issue 297 without a change", "added"),
        ("Accept EIP-152 for the next fork", "Accept EIP-153 for the next fork", "added"),
        ("Backend: use Redis", "Backend: log in JSON", "added"),
        ("Cache prices", "Cache prices in the browser\n- Cache prices in the proxy", "added"),
    ],
)
def test_an_entry_amends_only_one_about_the_same_thing(repo, old, new, outcome):
    run(repo.write({"a.md": f"## Decisions\n- {old}"}), "ingest", "a.md")
    assert set(outcomes(ask(repo.edit("a.md", old, new), "ingest", "a.md"))) == {outcome}


def test_an_edit_at_the_end_of_a_long_decision_amends(repo):
    run(repo.write({"a.md": adr(decision="We will use Redis. " * 300 + "It has 3 nodes.")}), "ingest", "a.md")
    assert outcomes(ask(repo.edit("a.md", "3 nodes", "5 nodes"), "ingest", "a.md")) == ["amended"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (adr(), adr(decision="We will use files."), ["amended"]),
        (adr(), adr(title="2. Caching"), ["amended"]),
        (adr(), adr(title="2. Queue", decision="We will use SQS."), ["added"]),
        (adr(), adr("Accepted. Supersedes ADR-1", "We will use files."), ["added"]),
        (NOTES, NOTES.replace("five", "three"), ["amended", "unchanged"]),
        (NOTES, NOTES.replace("03-12", "03-19"), ["added", "added"]),
    ],
)
def test_a_source_that_was_both_moved_and_edited(repo, before, after, expected):
    run(repo.write({"a.md": before}), "ingest", "a.md")
    (repo.root / "a.md").unlink()
    assert outcomes(ask(repo.write({"docs/b.md": after}), "ingest", "docs")) == expected
    stored = events(repo)
    run(repo, "ingest", "docs")
    assert events(repo) == stored


def test_a_rename_undoes_no_amendment(repo):
    (decision,) = ask(repo.write({"a.md": adr()}), "ingest", "a.md")["decisions"]
    run(repo, "amend", decision["decision_id"], "Cache in Redis 7")
    (repo.root / "a.md").rename(repo.root / "b.md")
    assert [each["description"] for each in ask(repo, "ingest", "b.md")["decisions"]] == ["Cache in Redis 7"]


@pytest.mark.parametrize(("answer", "waiting"), [("--accept", []), ("--dismiss", []), (None, ["b.vtt"])])
def test_a_renamed_transcript_asks_nothing_twice(repo, answer, waiting):
    (candidate,) = ask(repo.write({"a.vtt": TALK}), "ingest", "a.vtt")["candidates"]
    if answer:
        run(repo, "review", answer, candidate["candidate_id"])
    (repo.root / "a.vtt").rename(repo.root / "b.vtt")
    run(repo, "ingest", "b.vtt")
    assert [each["source_ref"] for each in ask(repo, "review")["candidates"]] == waiting


def test_a_renumbered_requirement_keeps_its_decision(repo):
    def ingest(*requirements):
        entries = "".join(f"- FR-{number}: {text}\n" for number, text in enumerate(requirements, 1))
        decisions = ask(repo.write({"a.md": f"# PRD\n## Requirements\n{entries}"}), "ingest", "a.md")["decisions"]
        return [each["decision_id"] for each in decisions]

    card, receipts = ingest("Guests pay by card", "Receipts go by mail")
    _, *others = ingest("Carts expire daily", "Guests pay by card or cash", "Receipts go by mail and SMS")
    assert others == [card, receipts]
    assert ingest("Coupons never stack") != [card]


def test_an_ingest_says_what_it_superseded(repo):
    (old,) = ask(repo.write({"adr/1-a.md": adr()}), "ingest", "adr")["decisions"]
    repo.write({"adr/2-b.md": adr("Accepted. Supersedes ADR-1", "Use files.")})
    assert f"superseded {old['decision_id']}" in run(repo, "ingest", "adr/2-b.md").stdout
    assert "superseded" not in run(repo, "ingest", "adr").stdout


def test_a_record_whose_successor_was_rejected_after_all_is_pointed_out(repo):
    successor = adr("Accepted. Supersedes ADR-1", "Use files.")
    run(repo.write({"adr/1-a.md": adr(), "adr/2-b.md": successor}), "ingest", "adr")
    warnings = ask(repo.edit("adr/2-b.md", "Accepted", "Rejected"), "ingest", "adr")["warnings"]
    assert "nothing stands in its place" in warnings[-1]


def test_records_of_a_log_that_share_a_number_keep_their_own_statuses(repo):
    log = "# Log\n## Decision 1.1: Cache\nStatus: Deprecated\n### Decision\nUse Redis\n"
    log += "## Decision 1.2: Queue\nStatus: Accepted\n### Decision\nUse SQS\n"
    result = ask(repo.write({"log.md": log}), "ingest", "log.md")
    assert [each["status"] for each in result["decisions"]] == ["superseded", "ungrounded"]
