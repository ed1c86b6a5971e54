"""What a command says that it does. No table lists every program, but they share their verbs."""

import os
import re
from collections.abc import Iterator
from itertools import islice, pairwise

from bicameral.server.guard.shell import risk
from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.checks import CHECKERS
from bicameral.server.guard.shell.risk import Risk
from bicameral.server.guard.shell.tables import listed

DESTROYING = frozenset(
    listed("""delete del destroy drop dropall purge wipe erase terminate teardown truncate flush flushall flushdb prune
    remove rm rmi rmr reset nuke obliterate expunge abandon discard rollback deprovision decommission undeploy revoke
    unregister unpublish forget""")
)
# These destroy only what stores data: `flyway clean` and `migrate down`, but not `make clean` or `compose down`.
_EMPTYING = frozenset(
    listed("clean cleanup clear fresh refresh down downgrade redo restore recreate replant undo revert zero")
)
_STORES = r"db\b|dbmate|database|migrat|schema|ecto|flyway|liquibase|alembic|goose|sqitch|bucket|queue"
SENDING = frozenset(listed("push publish deploy upload"))
_INSTALLING = frozenset(listed("install uninstall reinstall"))
# After these, a word is the name of something: `help delete`, `test reset`.
HARMLESS = frozenset(
    listed("""help man doc docs explain search find grep list ls show get describe info status log diff test tests
    nextest spec e2e check lint build compile generate gen new make create add init completion completions
    plan preview""")
)
_REBUILT = frozenset(listed("cache caches build dist tmp temp unused coverage artifacts"))
_LOSING_OPTIONS = (
    r"--(?:(?:force-)?(?:delete|destroy|drop|purge|wipe|erase|remove|uninstall|unregister)"
    r"(?:-(?:all|data|db|database|tables?|volumes?))?"
    r"|force-reset|factory-reset|reset-(?:db|database)|accept-data-loss|discard-changes|remove-source-files)"
)
_PREVIEWS = "--dry-run --dryrun --pretend --simulate --noop --what-if --sql --help"
_NAMING = listed("-k -t -g -run --grep --filter --tests --name --match --hook-stage")
_TELLING = listed("-m --message --title")
_LOSING_NAME = (
    r"(?:\w+_)?(?:drop(?:db|user|cluster)|(?:wipe|erase|destroy)\w*)|[a-z]{2,}(?:remove|(?<!un)delete|destroy|discard|erase)"
    r"|mk(?!iso|squash|ero|cram)\w*fs|newfs\w*|mkswap"
)
_DEPLOYING_SCRIPT = r"(?:deploy|publish|release)(?:[-_](?:prod\w*|staging))?\.\w+"
_LOSING_STATEMENTS = (
    r"(?i:\b(?:drop\s+(?:table|database|schema|keyspace|index|user)\s|truncate\s+table\s|detach\s+delete\b"
    r"|delete\s+from\s+\S+\s*(?:;|$|where\b)))|\bTRUNCATE\s+\w|^FLUSH(?:ALL|DB)$"
)
# Given a statement, these don't run it.
_READING_TEXT = frozenset(listed("lint format fmt parse explain search grep"))
# Their operands are names, patterns or text.
_WITHOUT_VERBS = frozenset(listed("ag ack ugrep fzf tput stty cloc tokei figlet cowsay say dict look locate plocate"))
_DOCUMENT = r"(?i)[^-].*\.(?:gif|png|jpe?g|webp|tiff?|svg|pdf|mp[34]|mkv|flac|ogg|wav)"
_MOST_SUBCOMMANDS = 5
_DEEDS = {
    risk.DESTRUCTIVE: "may delete data or discard work",
    risk.EXTERNAL: "may publish or deploy something",
    risk.INSTALL: "may install or remove software",
}


def judge(call: Call) -> None:
    if only_previews(call) or call.name in _WITHOUT_VERBS:
        return
    stem, extension = os.path.splitext(call.name)
    # The name of a script, or of one of a family of programs, is read like a task's.
    named_for_it = (extension or "-" in stem) and _hazard([split_name(stem)], "") is risk.DESTRUCTIVE
    if named_for_it or re.fullmatch(_LOSING_NAME, stem):
        call.flag(risk.DESTRUCTIVE, "may delete data, by its name")
    elif re.fullmatch(_DEPLOYING_SCRIPT, call.name):
        call.flag(risk.EXTERNAL, "runs a script that may publish or deploy")
    option = next((word for word in call.arguments if re.fullmatch(_LOSING_OPTIONS, word)), "")
    if "restore" in stem and "--clean" in call.arguments:
        option = "--clean"
    if option and not _is_filter(call):
        call.flag(risk.DESTRUCTIVE, f"may delete data, with {option}")
    subcommands = list(islice(_subcommands(call), _MOST_SUBCOMMANDS))
    judge_subcommands(call, subcommands)
    if _READING_TEXT.isdisjoint(subcommands[:1]):
        judge_statements(call)


def only_previews(call: Call) -> bool:
    is_switched_off = any(re.search("(?i)=(?:false|none|no|0)$", word) for word in call.arguments)
    lists_versions = call.name.endswith("env") and call.arguments[:2] == ["install", "--list"]
    return lists_versions or (call.has(_PREVIEWS) and not is_switched_off)


def judge_statements(call: Call) -> None:
    given = [word for option, word in pairwise(["", *call.arguments]) if option not in _NAMING + _TELLING]
    if any(re.search(_LOSING_STATEMENTS, text) for text in (call.stdin[:20_000], *given)):
        call.flag(risk.DESTRUCTIVE, "deletes data from a database")


def judge_subcommands(call: Call, subcommands: list[str]) -> None:
    """Or a task's name. Each may join several words, as `db:drop` and `deleteCluster` do."""
    # The program may be named by a path, as in `go run ./cmd/migrate down`.
    context = " ".join([call.name, *(word for word in call.arguments if word == "--force" or word.startswith("./"))])
    if hazard := _hazard(list(map(split_name, subcommands)), context):
        call.effects.flag(hazard, f"{_DEEDS[hazard]} ({' '.join([call.name, *subcommands])})")


def split_name(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)]


def _hazard(subcommands: list[list[str]], context: str) -> Risk | None:
    for position, words in enumerate(filter(None, subcommands)):
        nearby = [word for each in subcommands[: position + 2] for word in each]
        stores_data = re.search(rf"\b(?:{_STORES})", " ".join([context, *nearby]))
        is_forced = "--force" in context and words[0].startswith("clea")
        empties = _EMPTYING.intersection(words) or words[-2:] == ["schema", "load"]
        loses = DESTROYING.intersection(words) or is_forced or (stores_data and empties)
        # `test:db:reset` wipes a database, and `test:reset-password` doesn't.
        is_test_data = loses and stores_data and "test" in (words[0], words[-1])
        if (words[0] in HARMLESS or words[-1] in HARMLESS or words[0] in CHECKERS) and not is_test_data:
            return None
        if loses and _REBUILT.isdisjoint(nearby):
            return risk.DESTRUCTIVE
        if words[-1] in SENDING and words[0] not in ("pre", "post"):
            return risk.EXTERNAL
        if len(words) == 1 and words[0] in _INSTALLING:
            return risk.INSTALL
    return None


def _is_filter(call: Call) -> bool:
    """What it removes is a part of a picture, a recording or a document, whose result it writes elsewhere."""
    outputs = call.values("-o --output")
    return bool(outputs) and all(re.fullmatch(_DOCUMENT, path) for path in outputs)


def _subcommands(call: Call) -> Iterator[str]:
    """The leading words that are neither options, text nor files."""
    for before, word in pairwise(["", *call.arguments]):
        if word == "--" or word in _TELLING:
            return
        # In `--env test db reset`, `test` says nothing of what is done.
        is_value = before in _NAMING or (before.startswith("--") and "=" not in before and word == "test")
        is_word = re.fullmatch(r":?[a-z][\w:-]*|[a-z.]+\.(?:drop|reset|delete|rollback)", word)
        if is_word and not is_value and not os.path.isfile(os.path.join(call.effects.cwd, word)):
            yield word
