"""Storing and comparing as a verdict does, helpers included, without a ledger."""

import json

from bicameral.locator.fingerprint.coverage import Comparison
from bicameral.locator.fingerprint.helpers import Reach
from bicameral.locator.fingerprint.stored import Leniency


def stored_of(capture):
    return json.loads(json.dumps(Reach(capture).to_json()))


def compared(stored, present, allows_minor=True):
    return Comparison(stored, Reach(present), Leniency(allows_minor))


def same_code(stored, present):
    return compared(stored, present, allows_minor=False).is_same


def changes(stored, present):
    return compared(stored, present, allows_minor=False).changes()
