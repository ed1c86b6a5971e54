"""The one scenario that every probe starts from. The code, decisions and people are invented."""

import json
from typing import NamedTuple

from tests.support import Repo

LOGIN, LIMITS, CHECKOUT = "shop/login.py", "shop/limits.py", "shop/checkout.py"
ADR, MEETING = "docs/adr/0001-invoices.md", "notes/sprint-14.vtt"
SAID = [
    "So we agreed to delete unused accounts after two years.",
    "Then we decided that parcels are insured above two hundred euros.",
    "We agreed that newsletters go out on Tuesdays.",
    "We decided that passwords need twelve characters.",
    "We agreed that reviews are moderated before they appear.",
]
FILES = {
    "shop/__init__.py": "",
    LIMITS: "MAX_FAILURES = 5\n",
    LOGIN: """\
from shop.limits import MAX_FAILURES


def allow_login(store, user):
    return len(store.failures(user)) < MAX_FAILURES


def greet(user):
    return f"hello {user}"


def sign_in(store, user):
    return allow_login(store, user) and greet(user)
""",
    CHECKOUT: """\
def shipping_cost(total):
    return 0 if total >= 50 else 4.95


def can_refund(order, today):
    return (today - order.delivered).days <= 30


def fee(total):
    return total * 0.02


# Totals are rounded to whole cents.
def round_total(total):
    return round(total, 2)
""",
    ADR: "# 1. Number invoices\n\n## Status\n\nAccepted\n\n## Decision\n\nInvoices are numbered without gaps.\n",
    MEETING: "WEBVTT\n"
    + "".join(
        f"\n00:{minute}0:00.000 --> 00:{minute}0:05.000\nPriya: {said}\n"
        f"\n00:{minute}0:06.000 --> 00:{minute}0:07.000\nTomas: Agreed.\n"
        for minute, said in enumerate(SAID)
    ),
}
DECISIONS = {
    "lockout": ("Lock an account after five failed logins", LOGIN, "allow_login"),
    "shipping": ("Shipping is free on orders of 50 or more", CHECKOUT, "shipping_cost"),
    "refunds": ("Refunds are open for 30 days", CHECKOUT, "can_refund"),
    "fee": ("The fee is 2%", CHECKOUT, "fee"),
    "other_fee": ("The fee is five percent", CHECKOUT, "fee"),
    "greeting": ("`greet` says hello by name", None, None),
    "cards": ("Gift cards should expire in a reasonable time", None, None),
    "old_cards": ("Vouchers are valid for a year", None, None),
}
QUESTION = "How long is an account locked after failed logins?"


class Shop(NamedTuple):
    repo: Repo
    ids: dict[str, str]
    candidates: list[str]

    def copy(self, root):
        return self._replace(repo=self.repo.copy(root))


def build(root):
    """A decision of every status, with a sign-off, a divergence, a suggestion, a scope and candidates."""
    repo = Repo.create(root).write(FILES)
    repo.commit("Open the shop")
    source = {"source_type": "transcript", "source_ref": "Review", "meeting_date": "2026-03-12", "speakers": ["Priya"]}
    mappings = [
        {
            "intent": text,
            "feature_group": "Shop",
            "span": {"text": f"{text}, then.", **source},
            "code_regions": [{"file_path": path, "symbol": symbol}] if path else [],
        }
        for text, path, symbol in DECISIONS.values()
    ]
    repo.run("ingest", "-", stdin=json.dumps({"mappings": mappings, "open_questions": [QUESTION]}))
    read = repo.json("ingest", ADR, MEETING)
    by_text = {each["description"]: each["decision_id"] for each in repo.json("list")["decisions"]}
    ids = {name: by_text[text] for name, (text, _, _) in DECISIONS.items()}
    ids |= {"question": by_text[QUESTION], "invoices": read["decisions"][0]["decision_id"]}
    repo.run("resolve", ids["lockout"], ids["shipping"], ids["refunds"], "--verdict", "compliant", "-m", "Read it")
    repo.run("ratify", ids["lockout"], "--signer", "Priya", "--note", "As agreed")
    repo.run("bind", ids["lockout"], "shop/**")
    repo.run("bind", ids["question"], f"{LOGIN}:sign_in")
    repo.run("supersede", ids["old_cards"], ids["cards"])
    repo.edit(CHECKOUT, ">= 50", ">= 80").commit("Charge for more parcels")
    repo.edit(LIMITS, "= 5", "= 50").commit("Allow more tries (#287)")
    repo.run("locate", "greet")  # builds the index, without which some surfaces suggest nothing
    return Shop(repo, ids, [each["candidate_id"] for each in read["candidates"]])
