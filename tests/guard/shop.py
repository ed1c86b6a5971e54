"""An invented project with a decision to keep to."""

from contextlib import closing

from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import binding, lifecycle, verdicts

LOGIN = "shop/login.py"
LOCKOUT = "Lock an account after five failed logins"
SHOP = {
    "shop/__init__.py": "",
    "shop/limits.py": "MAX_FAILURES = 5\n",
    LOGIN: "from shop.limits import MAX_FAILURES\n\n\ndef allow_login(failures):\n    return failures < MAX_FAILURES\n",
    "shop/cart.py": "def total(prices):\n    return sum(prices)\n",
}


def decide(repo, text=LOCKOUT, region=f"{LOGIN}:allow_login", signer="dev@example.com"):
    """Record, bind, verify and, with a signer, ratify. Gives the id."""
    repo.commit()
    with closing(Workspace.open(repo.root, "cli")) as workspace:
        with workspace.writing() as batch:
            decision_id = lifecycle.add(batch, lifecycle.Entry(text)).decision_id
            binding.bind(batch, decision_id, RegionRequest.parse(region))
        with workspace.writing() as batch:
            verdicts.judge_decision(batch, decision_id, None, verdicts.Judgment("compliant"))
            if signer:
                lifecycle.ratify(batch, decision_id, signer)
    repo.commit()
    return decision_id
