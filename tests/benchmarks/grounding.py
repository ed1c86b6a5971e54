"""How well code is found for a decision: `python -m tests.benchmarks.grounding [SET...]`.

The sets are the folders of tests/data/grounding. Exits 1 if the reference set misses a target.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bicameral.locator.index.search import search
from bicameral.locator.index.store import Index
from tests.benchmarks.corpora import fetch

SETS = Path(__file__).parent.parent / "data" / "grounding"
DEPTH = 50
TARGETS = {"hit@5": 0.60, "MRR": 0.45, "confident right": 0.80}


class Outcome(NamedTuple):
    style: str
    rank: int | None
    confident: list[bool]  # whether each confident suggestion is right


def main(names):
    print("targets: " + ", ".join(f"{name} {target:.2f}" for name, target in TARGETS.items()))
    missed = False
    for name in names or ("reference", "tuning", "held_out"):
        outcomes = [outcome for path in sorted((SETS / name).glob("*.jsonl")) for outcome in measure(path)]
        for style in ("all", "technical", "business"):
            chosen = [outcome for outcome in outcomes if style in ("all", outcome.style)]
            figures = summarise(chosen)
            marks = [right for outcome in chosen for right in outcome.confident]
            shown = "  ".join(f"{measure} {value:.2f}" for measure, value in figures.items())
            print(f"{name:10} {style:10} {shown} ({sum(marks)} of {len(marks)}; {len(chosen)} decisions)")
        missed |= name == "reference" and any(summarise(outcomes)[key] < goal for key, goal in TARGETS.items())
    return int(missed)


def measure(path):
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        index = build_index(cases[0]["corpus"], Path(scratch) / "index.sqlite3")
        outcomes = [judge(index, case) for case in cases]
        index.close()
    return outcomes


def build_index(corpus, database):
    root = fetch(corpus.replace("pypi:", "sdist:"))
    if corpus.startswith("deb:"):
        root = min(root.rglob("go.mod"), key=lambda path: len(path.parts)).parent
    index = Index(database, root)
    index.refresh([path.relative_to(root).as_posix() for path in root.rglob("*")])
    return index


def judge(index, case):
    hits = index.read(lambda tables: search(tables, case["decision"], DEPTH))
    right = [any(is_hit(hit.entry, gold) for gold in case["gold"]) for hit in hits]
    confident = [is_right for hit, is_right in zip(hits, right, strict=True) if hit.is_confident]
    return Outcome(case["style"], right.index(True) + 1 if True in right else None, confident)


def is_hit(entry, gold):
    return entry.path == gold["path"] and f"{entry.symbol.name}.".startswith(f"{gold['symbol']}.")


def summarise(outcomes):
    ranks = [outcome.rank for outcome in outcomes if outcome.style != "absent"]
    marks = [right for outcome in outcomes for right in outcome.confident]
    return {
        **{f"hit@{depth}": sum(bool(rank and rank <= depth) for rank in ranks) / len(ranks) for depth in (1, 5, 20)},
        "MRR": sum(1 / rank for rank in ranks if rank) / len(ranks),
        "confident right": sum(marks) / max(len(marks), 1),
    }


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
