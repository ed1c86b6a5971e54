"""A small invented project, with invented decisions, for the editors to open."""

import json
import os

from tests.support import BIN

LOGIN = '''\
"""Signing in to the shop."""

from shop import attempts, sessions

MAX_FAILURES = 5
WINDOW_SECONDS = 60


def start_session(user):
    return sessions.create(user, idle_minutes=30)


def allow_login(user, now):
    failures = attempts.failed_since(user, now - WINDOW_SECONDS)
    if len(failures) >= MAX_FAILURES:
        attempts.lock(user)
        return False
    return True


def check_password(password):
    if len(password) < 12:
        raise ValueError("Use at least 12 characters")
'''

CHECKOUT = """\
def shipping_cost(total):
    return 0 if total >= 50 else 4.95


def can_refund(order, today):
    return (today - order.delivered).days <= 30
"""

FILES = {"shop/__init__.py": "", "shop/login.py": LOGIN, "shop/checkout.py": CHECKOUT}
LOCKOUT = "Lock an account after five failed logins in a minute"
PASSWORDS = "Passwords have at least 12 characters"
SHIPPING = "Shipping is free on orders of 50 or more"
# Markup of every kind that an editor might act on.
HOSTILE = "Use [this](command:workbench.action.closeWindow) <b>now</b> ![i](x.png) $(zap) %{1+1}"


def record(repo, text, *options):
    """Record a decision from another process, and return its id."""
    repo.run("add", text, *options)
    return decision(repo, text)["decision_id"]


def record_and_verify(repo, text, *options):
    decision_id = record(repo, text, *options)
    repo.run("resolve", decision_id, "--verdict", "compliant")
    return decision_id


def ingest_the_sprint_review(repo):
    """Five decisions from a meeting, of which the first three are verified."""
    source = {"source_type": "transcript", "source_ref": "Sprint 14 review", "meeting_date": "2026-03-12"}
    mappings = [
        {
            "intent": text,
            "feature_group": feature,
            "span": {"text": quotation, "speakers": ["Security lead"], **source},
            "code_regions": [{"file_path": path, "symbol": symbol}] if path else [],
        }
        for text, feature, path, symbol, quotation in [
            (LOCKOUT, "Login", "shop/login.py", "allow_login", "Five tries in a minute, and then we lock it."),
            ("Idle sessions end after 30 minutes", "Login", "shop/login.py", "start_session", ""),
            (SHIPPING, "Checkout", "shop/checkout.py", "shipping_cost", ""),
            ("Refunds are open for 30 days", "Checkout", "shop/checkout.py", "can_refund", ""),
            ("Gift cards never expire", "Checkout", None, None, ""),
        ]
    ]
    repo.run("ingest", "-", stdin=json.dumps({"mappings": mappings}))
    ids = {each["description"]: each["decision_id"] for each in repo.json("list")["decisions"]}
    repo.run("resolve", *(ids[each["intent"]] for each in mappings[:3]), "--verdict", "compliant")


def decision(repo, text):
    """The decision as the command line sees it, on the files as they are saved."""
    [found] = [each for each in repo.json("list")["decisions"] if each["description"] == text]
    return found


def line_of(text, source=LOGIN):
    return source[: source.index(text)].count("\n") + 1


def path_with_server():
    return f"{BIN}{os.pathsep}{os.environ['PATH']}"
