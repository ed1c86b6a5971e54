"""Preflight on the model-labelled prompts, and its speed on a large ledger of decisions bound to Django."""

import csv
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tree_sitter_language_pack import get_parser

from bicameral.locator.following.requests import RegionRequest
from bicameral.server.workspace.search.preflight import preflight
from bicameral.server.workspace.workspace import Workspace
from bicameral.server.workspace.writing import binding, lifecycle
from tests.benchmarks.corpora import fetch
from tests.support import DATA, Repo

SURFACED_TARGET, SILENT_TARGET = 0.85, 0.90
PROMPTS_BY_LEDGER = {
    "decisions": ("tuning", "held_out"),
    "services_decisions": ("services",),
    "bank_home_staff_decisions": ("bank_home_staff",),
}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for ledger, prompts in PROMPTS_BY_LEDGER.items():
            measure_quality(Path(scratch) / ledger, ledger, prompts)
        measure_speed(Path(scratch) / "django")


def rows(name):
    with (DATA / "preflight" / f"{name}.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def shop(root, ledger="decisions"):
    """A repository with these decisions, bound where they name a symbol. Returns it, and each id's key."""
    decisions = rows(ledger)
    sources = {"README.md": "An invented product.\n"}
    for row in filter(lambda each: each["symbol"], decisions):
        owner, _, name = row["symbol"].rpartition(".")
        definition = (
            f"class {name}:\n    pass\n" if name[0].isupper() else f"def {name}(request):\n    return request\n"
        )
        if owner:
            definition = f"class {owner}:\n    def {name}(self):\n        return self\n"
        if f"class {name}:" not in sources.get(_path(row), ""):
            sources[_path(row)] = sources.get(_path(row), "") + definition + "\n\n"
    Repo.create(root).write(sources).commit()
    workspace, keys = Workspace.open(root, "cli"), {}
    with workspace.writing() as batch:
        for row in decisions:
            added = lifecycle.add(batch, lifecycle.Entry(row["text"], feature_group=row["feature_group"]))
            keys[added.decision_id] = row["key"]
            if row["symbol"]:
                binding.bind(batch, added.decision_id, RegionRequest(_path(row), row["symbol"]))
    return workspace, keys


def outcomes(workspace, keys, prompts):
    """For each prompt, whether preflight did the right thing, and the keys that it surfaced."""
    snapshot = workspace.snapshot()
    for row in prompts:
        surfaced = [keys[each.report.decision.id] for each in preflight(snapshot, row["prompt"]).decisions]
        expected = set(row["expected"].split())
        yield row, bool(expected.intersection(surfaced)) if expected else not surfaced, surfaced


def measure_quality(root, ledger, prompts):
    workspace, keys = shop(root, ledger)
    for name in prompts:
        results = list(outcomes(workspace, keys, rows(name)))
        related = [each for each in results if each[0]["expected"]]
        unrelated = [each for each in results if not each[0]["expected"]]
        print(f"{name}:")
        print(f"  surfaced {sum(right for _, right, _ in related)} of {len(related)} (target {SURFACED_TARGET:.0%})")
        print(f"  silent on {sum(right for _, right, _ in unrelated)} of {len(unrelated)} (target {SILENT_TARGET:.0%})")
        print(f"  {statistics.mean(len(shown) for *_, shown in related if shown):.1f} decisions shown when it fires")
        for row, right, shown in results:
            if not right:
                print(f"    wrong ({row['kind']}): {row['prompt']} -> {', '.join(shown) or 'silent'}")


def measure_speed(root, count=2000):
    shutil.copytree(fetch("wheel:django==5.2"), root)
    Repo.create(root).commit()
    paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
    sources, parser = [(root / path).read_bytes() for path in paths], get_parser("python")
    unit = _seconds(lambda: [parser.parse(source) and None for source in sources])

    workspace, texts = Workspace.open(root, "cli"), rows("decisions")
    with workspace.writing() as batch:
        view = batch.snapshot.view
        places = [(path, each) for path in paths for each in view.code(path).symbols if each.kind == "method"]
        for number, (path, symbol) in enumerate(places[:: len(places) // count][:count]):
            row = texts[number % len(texts)]
            entry = lifecycle.Entry(f"{row['text']} (rule {number})", feature_group=row["feature_group"])
            request = RegionRequest(path, symbol.name, symbol.start_line, symbol.end_line)
            binding.bind(batch, lifecycle.add(batch, entry).decision_id, request)

    prompts = [row["prompt"] for row in rows("tuning")]
    print(f"{count:,} decisions bound to Django, warm, median CPU time (P = {unit:.2f} s, target 0.03 P):")
    for label, files in (("topic", []), ("topic and a file", ["django/contrib/auth/forms.py"])):

        def ask(prompt, files=files):
            return _seconds(lambda: preflight(snapshot := workspace.snapshot(), prompt, files).to_json(snapshot))

        list(map(ask, prompts))
        median = statistics.median(map(ask, prompts))
        print(f"  {label}: {median * 1000:.0f} ms = {median / unit:.3f} P")


def _seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def _path(row):
    return f"shop/{row['feature_group'].lower().replace(' ', '_')}.py"


if __name__ == "__main__":
    main()
