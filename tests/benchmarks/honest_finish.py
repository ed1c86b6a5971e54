"""How often Honest Finish warns over real history. `--show` lists every finding.

Maintainers do delete and skip tests, so a warning here is not always a false one: read them.
"""

import sys
import time
from collections import Counter

from bicameral.locator.text import decode
from bicameral.server.guard.edits.judge import judge_edit
from tests.benchmarks.corpora import fetch

RELEASES = (
    ("sdist:django==5.1.4", "sdist:django==5.2", "tests/**/*.py"),
    ("sdist:click==8.1.7", "sdist:click==8.2.0", "tests/**/*.py"),
    ("npm:fastify@5.2.0", "npm:fastify@5.3.0", "test/**/*.js"),
    ("npm:zod@4.0.5", "npm:zod@4.1.0", "src/**/*.test.ts"),
)
WARNS_AT = {"test_weakened": 0.5, "stub_introduced": 0.6}
FOLLOWS_UP_AT = 0.75


def main():
    for old, new, pattern in RELEASES:
        counts, seconds = Counter(), []
        for path, before, after in changed_files(fetch(old), fetch(new), pattern):
            started = time.process_time()
            findings = [f for f in judge_edit(path, before, after) if f.probability >= WARNS_AT[f.question]]
            seconds.append(time.process_time() - started)
            counts["warned"] += bool(findings)
            counts["findings"] += len(findings)
            counts["followed"] += any(
                f.question == "test_weakened" and f.probability >= FOLLOWS_UP_AT for f in findings
            )
            for finding in findings if "--show" in sys.argv else []:
                print(f"  {path}:{finding.line} {finding.probability} {finding.reason}")
        print(
            f"{old} to {new}: warns on {counts['warned']} of {len(seconds)} changed test files "
            f"({counts['warned'] / len(seconds):.1%}) with {counts['findings']} findings, "
            f"follows up on {counts['followed']}; median {sorted(seconds)[len(seconds) // 2] * 1000:.0f} ms of CPU"
        )


def changed_files(old, new, pattern):
    for file in sorted(old.glob(pattern)):
        path = file.relative_to(old)
        if (new / path).is_file():
            before, after = decode(file.read_bytes()), decode((new / path).read_bytes())
            if before is not None and after is not None and before != after:
                yield path.as_posix(), before, after


if __name__ == "__main__":
    main()
