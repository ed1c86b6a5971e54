"""Has the installed release write a ledger, and stores it with what it showed. All of it is invented."""

import json
import shutil
from contextlib import closing
from sqlite3 import connect

from tests.compatibility import shop
from tests.compatibility.encoded_files import encoded_files
from tests.compatibility.shop import ADR, CHECKOUT, LOGIN, MEETING
from tests.mcp_client import Sidecar
from tests.support import Repo, running

# Fingerprints, wording and search results, which a later release may change.
UNFROZEN = {"content_hash", "drift_evidence", "diff", "summary", "suggestions"}


def freeze(mode, scratch, target):
    files = encoded_files()
    Repo.create(scratch).write(files.contents | {".bicameral/config.yaml": f"mode: {mode}\n"})
    built = shop.build(scratch)
    repo = built.repo
    repo.run("ingest", *files.sources)
    verified = [repo.json("add", f"Keep the words of {each}", "--at", each)["decision_id"] for each in files.regions]
    repo.run("resolve", *verified, "--verdict", "compliant")
    _live_through_every_event(built)
    repo.commit()

    shutil.copytree(repo.root, target / "code", ignore=shutil.ignore_patterns(".git", ".bicameral"))
    repo.run("export", str(target / "export.jsonl"))
    if mode == "team":
        shutil.copytree(repo.root / ".bicameral/events", target / "events")
    else:
        journal = repo.root / ".git/bicameral/journal.sqlite3"
        with closing(connect(journal)) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        shutil.copy(journal, target)
    listed = [each["decision_id"] for each in repo.json("list")["decisions"]]
    expected = {
        "events": sum("id" in each for each in repo.json("export")["records"]),
        "candidates": [each["candidate_id"] for each in repo.json("review")["candidates"]],
        "decisions": {each: _frozen_part(repo.json("show", each)) for each in listed},
        "sources": files.sources | {ADR: "utf-8", MEETING: "utf-8"},
        "harmless_edits": files.harmless,
        "real_edits": files.real,
        "drifted_by_real_edits": verified,
    }
    (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def _live_through_every_event(built):
    repo, ids, candidates = built
    repo.identify("mei@example.com")
    repo.run("review", "--accept", candidates[0], "--dismiss", candidates[1])
    repo.edit(ADR, "without gaps", "by year, without gaps").run("ingest", ADR)
    repo.run("amend", ids["refunds"], "Refunds are open for a month")
    repo.run("answer", ids["question"], "For an hour")
    repo.run("resolve", ids["other_fee"], "--verdict", "drifted", "-m", "It is still 2%")
    repo.run("resolve", ids["greeting"], f"{LOGIN}:greet", "--verdict", "not_relevant")
    duplicate = repo.json("add", "Charge a fee of 2%", "--at", f"{CHECKOUT}:fee", "--at", f"{CHECKOUT}:round_total")
    repo.run("unbind", duplicate["decision_id"], f"{CHECKOUT}:round_total")
    repo.run("merge", duplicate["decision_id"], ids["fee"])
    for text, command in [("A mistake", "retract"), ("Taken back twice", "retract"), ("A secret", "purge")]:
        repo.run(command, repo.json("add", text)["decision_id"])
    repo.run("add", "Taken back twice")
    with running(Sidecar(repo.root)) as sidecar:
        checks = sidecar.call("bicameral_drift", file_path=CHECKOUT)["pending_compliance_checks"]
        [check] = [each for each in checks if each["decision_id"] == ids["shipping"]]
        verdict = check | {"verdict": "compliant", "confidence": "high", "explanation": "Raised on purpose"}
        assert sidecar.call("bicameral_resolve_compliance", phase="drift", verdicts=[verdict])["accepted"]


def _frozen_part(value):
    if isinstance(value, dict):
        unfrozen = UNFROZEN | {"note"} if "region_id" in value else UNFROZEN
        return {name: _frozen_part(each) for name, each in value.items() if name not in unfrozen}
    return [_frozen_part(each) for each in value] if isinstance(value, list) else value
