"""Follows a script as the shell would, without running it. Each step takes its input and returns its output."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from bicameral.server.guard.grammars import field_text, text_of
from bicameral.server.guard.shell import source
from bicameral.server.guard.shell.call import Call
from bicameral.server.guard.shell.effects import Effects
from bicameral.server.guard.shell.marks import UNKNOWN, derived, is_known
from bicameral.server.guard.shell.places import is_stream
from bicameral.server.guard.shell.programs.table import judge_program
from bicameral.server.guard.shell.risk import UnjudgeableError
from bicameral.server.guard.shell.secrets import is_secret_variable
from bicameral.server.guard.shell.words import Words

MAX_STEPS = 2_000
MAX_ARGUMENTS = 1_000
MAX_CPU_SECONDS = 0.6

_SHORTEST_SECRET = 6
_CONDITIONAL = ("if_statement", "while_statement", "case_statement", "c_style_for_statement")
_BLOCKS = ("compound_statement", "do_group", "elif_clause", "else_clause", "case_item", "negated_command")
_USUAL_VALUES = {"TMPDIR": "/tmp", "SHELL": "sh", "CC": "cc", "CXX": "c++", "MAKE": "make", "PYTHON": "python"}


class Walker:
    def __init__(self, effects: Effects) -> None:
        self.effects = effects
        places = effects.places
        known = {"HOME": places.home, "PWD": effects.cwd, "CLAUDE_PROJECT_DIR": places.root, "IFS": " "}
        self.words = Words(_USUAL_VALUES | known, self._substitute)
        self._functions: dict[str, Node] = {}
        self._uncalled: dict[str, Node] = {}
        self._descriptors: dict[str, str] = {}
        self._heredocs: list[source.Heredoc] = []
        self._steps = self._depth = 0
        self._deadline = time.thread_time() + MAX_CPU_SECONDS

    def run_script(self, script: str, stdin: str = "") -> str:
        with self._step():
            return self._block(source.parse_shell(script, self._heredocs).children, stdin)

    def run_command(self, argv: list[str], stdin: str = "") -> str:
        if not argv:
            return ""
        if len(argv) > MAX_ARGUMENTS and argv[0] not in ("echo", "printf"):
            raise UnjudgeableError("has too many arguments to judge")
        with self._step():
            if body := self._functions.get(argv[0]):
                self._uncalled.pop(argv[0], None)
                self.words.set_arguments(argv[1:])
                return self._block([body], stdin)
            return judge_program(Call(argv, stdin, self))

    def run_uncalled_functions(self) -> None:
        """A function that this command only defines may be run by a later one."""
        while self._uncalled:
            self._block([self._uncalled.popitem()[1]], "")

    @contextmanager
    def subshell(self) -> Iterator[None]:
        outer = self.effects.cwd, self.effects.fallback_cwd, dict(self.words.variables)
        yield
        self.effects.cwd, self.effects.fallback_cwd, self.words.variables = outer

    @contextmanager
    def _step(self) -> Iterator[None]:
        self._steps += 1
        self._depth += 1
        if self._depth > 2 * source.MAX_DEPTH:
            raise UnjudgeableError("is nested too deeply to judge")
        if self._steps > MAX_STEPS or time.thread_time() > self._deadline:
            raise UnjudgeableError("has too many steps to judge")
        yield
        self._depth -= 1

    def _block(self, nodes: list[Node], stdin: str) -> str:
        outputs = []
        list_cwd, previous = self.effects.cwd, ";"
        for stages, then in source.pipelines(nodes):
            flowing = stdin
            may_be_skipped = (
                previous in ("&&", "||") and stages[0].node and stages[0].node.type == "variable_assignment"
            )
            before, previous = dict(self.words.variables) if may_be_skipped else {}, then
            for stage in stages:
                if len(stages) == 1 and then != "&":
                    flowing = self._stage(stage, flowing)
                else:
                    with self.subshell():
                        flowing = self._stage(stage, flowing)
            outputs.append(flowing)
            self._doubt_changes_since(before)
            if then == ";":
                if self.effects.cwd != list_cwd:
                    self._note_change_of_folder(list_cwd)
                list_cwd = self.effects.cwd
        return "\n".join(filter(None, outputs))

    def _note_change_of_folder(self, previous: str) -> None:
        """In `cd missing; rm -rf *` the shell carries on where it was, unless told to stop."""
        commands = self.effects.commands or [("",)]
        stops = commands[-1][0] in ("exit", "return") or any(
            name == "set" and re.match(r"-[a-z]*e", "".join(rest[:1])) for name, *rest in commands
        )
        goes_astray = not stops and self.effects.is_in_missing_folder()
        self.effects.fallback_cwd = (self.effects.fallback_cwd or previous) if goes_astray else None

    def _stage(self, stage: source.Stage, stdin: str) -> str:
        node = stage.node
        simple = node is not None and node.type == "command"
        own = [child for child in node.children if child.type == "file_redirect"] if node and simple else []
        targets, stray = [], []
        for redirect in own + stage.redirects:
            # Arguments after a redirect are parsed as more destinations.
            destinations = redirect.children_by_field_name("destination")
            first = next(iter(destinations), None)
            stray += destinations[1:]
            target, descriptor = self.words.join(first), field_text(redirect, "descriptor")
            operator = next(child.type for child in redirect.children if not child.is_named)
            if "&" in operator[1:]:
                target = self._descriptors.get(target, target)
            elif descriptor not in ("", "0", "1", "2"):
                self._descriptors[descriptor] = target
            if descriptor == source.HEREDOC and target.isdigit() and int(target) < len(self._heredocs):
                stdin = self._heredoc(self._heredocs[int(target)])
            elif descriptor == source.HERE_STRING:
                stdin = target
            elif not target or ("&" in operator[1:] and (target.isdigit() or target == "-")):
                continue
            elif operator == "<":
                stdin = self.effects.read(target)
            else:
                targets.append((descriptor, target))
        if node is None:
            output = stdin
        else:
            output = self._command(node, stray, stdin) if simple else self._statement(node, stdin)
        for descriptor, target in targets:
            self.effects.write(target, derived(output) if descriptor == "2" else output)
        diverted = any(fd in ("", "1") and (path == "/dev/null" or not is_stream(path)) for fd, path in targets)
        return "" if diverted else output

    def _command(self, node: Node, stray: list[Node], stdin: str) -> str:
        words = [child for child in node.named_children if child.type not in ("file_redirect", "variable_assignment")]
        if words and words[-1].type == "subshell":  # time ( ... )
            return self._statement(words[-1], stdin)
        argv = self.words.expand(words + stray)
        assignments = [child for child in node.children if child.type == "variable_assignment"]
        if not assignments:
            return self.run_command(argv, stdin)
        with self.subshell():
            for assignment in assignments:
                self._assign(assignment)
            return self.run_command(argv, stdin)

    def _statement(self, node: Node, stdin: str) -> str:
        kind = node.type
        with self._step():
            if kind == "variable_assignment":
                self._assign(node)
            elif kind in ("declaration_command", "variable_assignments"):
                return self._declare(node)
            elif kind == "function_definition":
                self._define(node)
            elif kind == "for_statement":
                return self._loop(node, stdin)
            elif kind == "subshell":
                with self.subshell():
                    return self._block(node.children, stdin)
            elif kind in _CONDITIONAL:
                return self._conditional(node, stdin)
            elif kind in _BLOCKS:
                return self._block(node.children, stdin)
            else:
                self.words.join(node)  # A test or a pattern does nothing, but may hold a substitution.
        return ""

    def _assign(self, node: Node) -> None:
        name, value = field_text(node, "name"), self.words.join(node.child_by_field_name("value"))
        appends = any(child.type == "+=" for child in node.children) or "[" in name
        name = name.partition("[")[0]
        if is_secret_variable(name) and len(value) >= _SHORTEST_SECRET:
            self.effects.secret_values.add(value)
        self.words.variables[name] = derived(self.words.lookup(name), value) if appends else value

    def _declare(self, node: Node) -> str:
        for child in node.named_children:
            if child.type == "variable_assignment":
                self._assign(child)
            else:
                self.words.join(child)
        lists_all = node.type == "declaration_command" and all(text_of(c)[0] == "-" for c in node.named_children)
        return self.run_command(["printenv"]) if lists_all else ""

    def _define(self, node: Node) -> None:
        if body := node.child_by_field_name("body"):
            self._functions[field_text(node, "name")] = body
            self._uncalled[field_text(node, "name")] = body

    def _loop(self, node: Node, stdin: str) -> str:
        outputs = []
        for value in dict.fromkeys(self.words.expand(node.children_by_field_name("value")) or [UNKNOWN]):
            self.words.variables[field_text(node, "variable")] = value
            outputs.append(self._block(node.children_by_field_name("body"), stdin))
        return "\n".join(outputs)

    def _conditional(self, node: Node, stdin: str) -> str:
        """Follow every branch. What a branch changed may or may not hold afterwards."""
        cwd, before = self.effects.cwd, dict(self.words.variables)
        output = self._block(node.children, stdin)
        self._doubt_changes_since(before)
        if self.effects.cwd != cwd:
            self.effects.cwd = (
                os.path.commonpath([cwd, self.effects.cwd]) if is_known(cwd + self.effects.cwd) else UNKNOWN
            )
        return output

    def _doubt_changes_since(self, before: dict[str, str]) -> None:
        for name, old in before.items():
            if (value := self.words.variables.get(name, old)) != old:
                self.words.variables[name] = derived(value, old)

    def _substitute(self, node: Node) -> str:
        with self._step(), self.subshell():
            if node.type == "command_substitution":
                return self._block(node.children, "")
            # Whatever the outer command reads may be what it writes to a `>(...)`.
            receives = node.children[0].type == ">("
            output = self._block(node.children, self.effects.secrets_seen() if receives else "")
            return self.effects.open_pipe(output)

    def _heredoc(self, heredoc: source.Heredoc) -> str:
        if not heredoc.expands:
            return heredoc.body

        def expand(match: re.Match[str]) -> str:
            if match[0][0] == "\\":
                return match[0][1]
            if match[0] == "$(":
                raise UnjudgeableError("has a substitution in a heredoc that could not be parsed")
            return self.words.lookup(match[1]) if match[1] else self.run_script(f'echo "{match[0]}"')

        substitution = r"\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
        return re.sub(rf"\\[$`\\]|\$(\w+)|\$\{{\w[^{{}}]*\}}|`[^`]+`|{substitution}|\$\(", expand, heredoc.body)
