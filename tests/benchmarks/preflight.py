"""How often preflight's word route surfaces the right decision, and how often it stays silent."""

import csv

from bicameral.ledger.search.ranking import DecisionIndex, Document
from tests.support import DATA


def rows(name):
    with (DATA / "preflight" / f"{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def documents():
    return [
        Document(row["key"], row["text"], row["feature_group"], symbols=(row["symbol"],)) for row in rows("decisions")
    ]
