"""False alarms when real code is run through its language's formatter with other settings.

Every function, method and constant whose text the formatter changed is captured before and compared after. One that
is no longer found, or no longer parses, is a false alarm. Name languages to run only those; -v lists the alarms.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.text import decode
from tests.benchmarks.corpora import CORPORA, fetch
from tests.fingerprints.memory import MemoryFiles
from tests.fingerprints.verdicts import compared, stored_of

TARGET = 0.01
PROGRAMS = CORPORA.parent / "formatters"
CONDA_PACKAGES = ["go=1.26", "gofumpt=0.10.0", "google-java-format=1.35.0", "openjdk>=21"]
RUSTFMT_SETTINGS = {
    "narrow": "max_width=60,hard_tabs=true,use_field_init_shorthand=true,hex_literal_case=Upper,"
    "match_block_trailing_comma=true,match_arm_leading_pipes=Always",
    "wide": "max_width=160,use_small_heuristics=Max,trailing_comma=Never,trailing_semicolon=false,"
    "match_arm_blocks=false,brace_style=AlwaysNextLine,imports_granularity=Item,hex_literal_case=Lower",
}
PRETTIER_SETTINGS = {
    "narrow": "--print-width 60 --no-semi --use-tabs --trailing-comma all --arrow-parens avoid",
    "wide": "--print-width 160 --single-quote --trailing-comma none --quote-props consistent --object-wrap collapse",
}


class Result(NamedTuple):
    reformatted: int
    alarms: list[str]
    unparsed: int  # before formatting, so they can't be verified


def sources(language):
    """The text of each file of a language's corpus, by its path."""
    if language == "java":
        [archive] = fetch("deb:openjdk-17-source").glob("usr/lib/jvm/openjdk-17/*/src.zip")
        folders = ("java.base/java/time/", "java.base/java/net/", "java.base/java/text/", "java.logging/")
        with zipfile.ZipFile(archive) as files:
            names = (name for name in files.namelist() if name.startswith(folders) and name.endswith(".java"))
            return {name: decode(files.read(name)) for name in sorted(names)}
    texts = {}
    for spec, root, patterns in {
        "python": [("wheel:django==5.2", ".", ["django/core/**/*.py", "django/db/**/*.py"])],
        "typescript": [("npm:rxjs@7.8.1", ".", ["src/**/*.ts"]), ("npm:zod@4.1.0", ".", ["src/v4/core/*.ts"])],
        "go": [
            (
                "deb:golang-1.19-src",
                "usr/share/go-1.19/src",
                [f"{folder}/**/*.go" for folder in ("archive", "crypto", "database", "encoding", "net", "os", "text")],
            )
        ],
        "rust": [
            (f"deb:librust-{crate}-dev", "usr/share/cargo/registry", ["*/src/**/*.rs", "*/Cargo.toml"])
            for crate in ("serde-json", "clap", "tokio")
        ],
    }[language]:
        folder = fetch(spec) / root
        paths = sorted(path for pattern in patterns for path in folder.glob(pattern) if "testdata" not in path.parts)
        texts |= {path.relative_to(folder).as_posix(): decode(path.read_bytes()) for path in paths}
    return texts


def formatters(language):
    """Each run's label, and its command, to which the files are added."""
    if language == "typescript":
        prettier = ["node", str(fetch("npm:prettier@3.6.2") / "bin" / "prettier.cjs"), "--no-config", "--write"]
        return {f"prettier, {name}": prettier + flags.split() for name, flags in PRETTIER_SETTINGS.items()}
    if language == "rust":
        rustfmt = ["rustfmt", "--edition", "2021", "--config"]
        return {f"rustfmt, {name}": [*rustfmt, settings] for name, settings in RUSTFMT_SETTINGS.items()}
    if not PROGRAMS.exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", PROGRAMS, "-c", "conda-forge", *CONDA_PACKAGES], check=True
        )
    if language == "go":
        return {"gofumpt, with gofmt -s": ["gofumpt", "-w", "-lang", "go1.19"]}
    return {"google-java-format": ["java", "-jar", str(next(PROGRAMS.glob("libexec/*/google-java-format.jar"))), "-i"]}


def reformat(texts, command):
    environment = {**os.environ, "PATH": f"{PROGRAMS / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        for path, text in texts.items():
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_text(text)
        paths = [path for path in texts if not path.endswith(".toml")]
        program = shutil.which(command[0], path=environment["PATH"]) or sys.exit(f"{command[0]} isn't installed")
        done = subprocess.run([program, *command[1:], *paths], cwd=scratch, env=environment, capture_output=True)
        formatted = {path: Path(scratch, path).read_text() for path in texts}
    if formatted == texts:
        sys.exit(f"{command[0]} changed nothing: {done.stderr.decode()[:2000]}")
    return formatted


def compare(texts, formatted):
    before, after = MemoryFiles(texts), MemoryFiles(formatted)
    reformatted, unparsed, alarms = 0, 0, []
    for path in (path for path in texts if texts[path] != formatted[path]):
        old, new = before.code(path), after.code(path)
        for symbol in (symbol for symbol in old.symbols if symbol.kind != "class"):
            match = next((each for each in new.symbols_named(symbol.name) if each.signature == symbol.signature), None)
            if match and old.data[symbol.start_byte : symbol.end_byte] == new.data[match.start_byte : match.end_byte]:
                continue
            verified = capture_symbol(before, old, symbol)
            if verified.broken:
                unparsed += 1
                continue
            reformatted += 1
            present = match and capture_symbol(after, new, match)
            if not present or present.broken:
                alarms.append(f"{path}:{symbol.name}: {'does not parse' if present else 'not found'}")
            elif not (comparison := compared(stored_of(verified), present)).is_same:
                phrases = [each.phrase for each in comparison.changes()] or ["a helper does not parse"]
                alarms.append(f"{path}:{symbol.name}: {phrases[0]}")
    return Result(reformatted, alarms, unparsed)


def main():
    is_met = True
    for language in [word for word in sys.argv[1:] if word != "-v"] or ("typescript", "go", "rust", "java"):
        texts = sources(language)
        for label, command in formatters(language).items():
            reformatted, alarms, unparsed = compare(texts, reformat(texts, command))
            is_met &= len(alarms) <= TARGET * reformatted
            print(
                f"{language} ({label}): {len(alarms)} false alarms in {reformatted} reformatted symbols, "
                f"{len(alarms) / reformatted:.2%} (target: at most {TARGET:.0%}); {unparsed} more never parsed",
                flush=True,
            )
            print(*(f"  {alarm}\n" for alarm in alarms if "-v" in sys.argv), sep="", end="")
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
