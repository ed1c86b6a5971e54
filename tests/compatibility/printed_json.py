"""The JSON that commands print, and the status that they exit with."""

import json

from tests.compatibility.shop import ADR, CHECKOUT, LOGIN, MEETING
from tests.hook_client import Hooks


def probe(surface, shop):
    def run(name, *arguments, status=0):
        surface.does(name, "exit status", status)
        return surface.gives(name, shop.repo.json(*name.split(), *arguments, status=status))

    _read(surface, shop, run)
    _write(shop, run)
    _keep_up(surface, shop, run)


def _read(surface, shop, run):
    repo, ids = shop.repo, shop.ids
    for decision in run("list")["decisions"]:
        surface.offers(f"status {decision['status']}")
    run("show", ids["lockout"])
    run("show", ids["greeting"])
    run("why", f"{LOGIN}:5")
    run("why", LOGIN)
    run("search", "failed", "logins")
    run("preflight", "change the fee and the failed login limit", "--file", LOGIN, "--file", CHECKOUT)
    run("locate", "shipping cost")
    run("review")
    run("check", status=1)
    for name, options in {"json": ["--base", "HEAD~1"], "sarif": []}.items():
        printed = json.loads(repo.run("check", "--format", name, *options, status=1).stdout)
        surface.gives(f"check --format {name}", printed)
    for rule in printed["runs"][0]["tool"]["driver"]["rules"]:
        surface.offers(f"SARIF rule {rule['id']}")
    Hooks(repo).send("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force origin main"})
    run("guard status")
    run("guard why")


def _write(shop, run):
    repo, ids, candidates = shop
    repo.edit(ADR, "without gaps", "by year")
    run("ingest", ADR, MEETING)
    run("review --accept", candidates[0], "--accept", candidates[1], "--dismiss", candidates[2])
    added = run("add", "Totals are rounded", "--at", f"{CHECKOUT}:round_total", "--at", f"{CHECKOUT}:fee")
    assert len(added["code_regions"]) == 2
    run("unbind", added["decision_id"], f"{CHECKOUT}:fee")
    run("bind", ids["greeting"], f"{LOGIN}:greet")
    run("resolve", "--cause", "MAX_FAILURES", "--verdict", "compliant")
    run("ratify", ids["refunds"])
    run("amend", ids["refunds"], "Refunds are open for a month")
    run("show", ids["refunds"])
    run("supersede", ids["fee"], ids["other_fee"])
    run("answer", ids["question"], "For an hour")
    run("merge", added["decision_id"], ids["shipping"])
    run("retract", ids["greeting"])


def _keep_up(surface, shop, run):
    repo = shop.repo
    run("stats")
    run("update", "check")
    run("export")
    export = str(repo.root.parent / "ledger.jsonl")
    surface.gives("export FILE", repo.json("export", export))
    run("reset")
    run("reset --confirm", "--replay")
    run("import", export)
    run("purge", shop.ids["cards"], "--yes")
    # A damaged line gives `doctor` and `check` something to report.
    repo.write({".bicameral/events/dev@example.com/damaged.jsonl": "{\n"})
    for finding in run("doctor", status=1)["findings"]:
        surface.offers(f"doctor finding {finding['code']}")
    surface.gives("check", repo.json("check"))
