"""Forbidden names on Django, beside ruff's TID251, and what they cost beyond parsing."""

import json
import subprocess
import sys
import time

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.listing import Listing
from bicameral.locator.rules.names import ForbiddenUse
from bicameral.locator.text import read_text
from tests.benchmarks.corpora import fetch
from tests.fingerprints.memory import MemoryFiles

NAMES = (
    *("pickle", "asgiref", "urllib.parse", "os.path.join", "os.environ", "datetime.datetime.now", "subprocess.run"),
    *("functools.partial", "django.db.models", "django.utils.functional.cached_property", "django.conf.settings.DEBUG"),
    *("django.contrib.gis.geos", "django.template.base.Node", "django.core.checks"),
)
LAYER = "django/contrib/admin/**"


class ListedFiles(MemoryFiles):
    """Listed as a view lists them."""

    def __init__(self, texts):
        super().__init__(texts)
        listing = Listing(list(texts))
        self.list_folder, self.paths_ending = listing.in_folder, listing.ending


def found_by_ruff(root, name):
    """The files that have a violation."""
    banned = f'lint.flake8-tidy-imports.banned-api."{name}".msg = "banned"'
    options = ["--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--no-respect-gitignore"]
    command = [sys.executable, "-m", "ruff", "check", *options, "--select", "TID251", "--config", banned]
    printed = subprocess.run([*command, "--output-format", "json", "django"], cwd=root, capture_output=True, check=True)
    prefix = f"{root.resolve()}/"
    return {each["filename"].removeprefix(prefix) for each in json.loads(printed.stdout)}


def found_by_rule(files, name):
    rule = ForbiddenUse(name)
    found = {}
    for path, code in files.files.items():
        if matches := rule.matches(files, code):
            found[path] = code.lines[code.line_at(matches[0].start_byte) - 1].strip()
    return found


def compare(root, texts):
    """How many files only ruff finds."""
    files, missed_count = ListedFiles(texts), 0
    for name in NAMES:
        theirs, ours = found_by_ruff(root, name), found_by_rule(files, name)
        missed, extra = sorted(theirs - ours.keys()), sorted(ours.keys() - theirs)
        print(f"{name}: ruff {len(theirs)} files, the rule {len(ours)}, missed {len(missed)}, extra {len(extra)}")
        for path in missed:
            print(f"  missed {path}")
        for path in extra:
            print(f"  extra {path}: {ours[path]}")
        missed_count += len(missed)
    return missed_count


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(texts):
    """In CPU time, as multiples of one bare parse."""
    language = CodeFile("a.py", "").language
    parse_all = seconds(lambda: all(language.parse(text.encode()) for text in texts.values()))
    for label, names in (("8 names", NAMES[:8]), (f"{len(NAMES)} names", NAMES), ("a layer", [LAYER])):
        files = ListedFiles(texts)
        cold = seconds(lambda files=files, names=names: [found_by_rule(files, name) for name in names])
        print(f"cold, {label}, with the parsing that it needs: {cold / parse_all:.2f} parses of Django")

    files, rules, ratios = ListedFiles(texts), [ForbiddenUse(name) for name in (*NAMES[:8], LAYER)], []
    for path in sorted(texts, key=lambda path: -len(texts[path]))[:50]:
        code = CodeFile(path, texts[path])
        parse = seconds(lambda code=code: code.tree)
        ratios.append(seconds(lambda code=code: [rule.matches(files, code) for rule in rules]) / parse)
    ratios.sort()
    print(f"8 names and a layer on each of the 50 largest files: median {ratios[25]:.2f} parses, most {ratios[-1]:.2f}")


def main():
    root = fetch("wheel:django==5.2")
    texts = {file.relative_to(root).as_posix(): read_text(file) for file in sorted(root.glob("django/**/*.py"))}
    missed = compare(root, texts)
    measure(texts)
    sys.exit(missed > 0)


if __name__ == "__main__":
    main()
