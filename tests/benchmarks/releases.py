"""Drift across real releases: verify every function whose text will change, move on a release, and ask `ast`.

Run with -v to list each disagreement.
"""

import ast
import sys
import warnings
from collections import Counter

from bicameral.locator.fingerprint.capture import capture_symbol
from bicameral.locator.text import decode
from tests.benchmarks.corpora import fetch
from tests.fingerprints.memory import MemoryFiles
from tests.fingerprints.verdicts import compared, stored_of

PAIRS = [("django", "4.0.2", "4.0.3"), ("sqlalchemy", "1.2.15", "1.2.16"), ("scrapy", "2.7.1", "2.8.0")]
MAX_FALSE_ALARMS = 0.002
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def main():
    warnings.simplefilter("ignore")  # old releases have invalid escapes
    results = [compare_releases(*pair) for pair in PAIRS]
    return 0 if all(results) else 1


def compare_releases(package, old_version, new_version):
    old, new = MemoryFiles(read_release(package, old_version)), MemoryFiles(read_release(package, new_version))
    counts = Counter()
    for path in sorted(old.files.keys() & new.files.keys()):
        before, after = old.code(path), new.code(path)
        if before.text == after.text:
            continue
        old_functions, new_functions = functions_in(before), functions_in(after)
        for name in sorted(old_functions.keys() & new_functions.keys()):
            if text_of(before, old_functions[name]) == text_of(after, new_functions[name]):
                continue
            stored = stored_of(capture_symbol(old, before, before.symbols_named(name)[0]))
            present = capture_symbol(new, after, after.symbols_named(name)[0])
            outcome = judge(old_functions[name], new_functions[name], stored, present, (old, new))
            counts[outcome] += 1
            if "-v" in sys.argv and outcome not in ("silent", "caught"):
                print(f"  {outcome}: {path}:{name}", [each.phrase for each in compared(stored, present).changes()][:2])

    form_only = counts["silent"] + counts["false alarm"] + counts["dependency changed"] + counts["helper changed"]
    real = counts["caught"] + counts["missed"] + counts["locals renamed"] + counts["minor"]
    rate = counts["false alarm"] / form_only
    print(f"{package} {old_version} -> {new_version}")
    print(f"  changed only in form: {form_only}")
    print(f"    false alarms: {counts['false alarm']} ({rate:.2%}; target at most {MAX_FALSE_ALARMS:.1%})")
    print(f"    drifted through a constant or import that did change: {counts['dependency changed']}")
    print(f"    drifted through a helper that did change: {counts['helper changed']}")
    print(f"  changed in substance: {real}")
    print(f"    caught: {counts['caught']}; only locals renamed, so silent: {counts['locals renamed']}")
    print(f"    only log wording, debug output or annotations, so noted: {counts['minor']}")
    print(f"    missed: {counts['missed']} (target 0)")
    return rate <= MAX_FALSE_ALARMS and not counts["missed"]


def judge(old_nodes, new_nodes, stored, present, releases):
    comparison = compared(stored, present)
    is_silent = comparison.is_same and not present.broken
    if [meaning(node) for node in old_nodes] != [meaning(node) for node in new_nodes]:
        if not is_silent:
            return "caught"
        if comparison.minor:
            return "minor"
        is_rename = [without_local_names(node) for node in old_nodes] == [without_local_names(n) for n in new_nodes]
        return "locals renamed" if is_rename else "missed"
    if is_silent:
        return "silent"
    if has_dependency_changed(stored, present.to_json(), present.path, *releases):
        return "dependency changed"
    is_through_helper = any(has_helper_changed(each, *releases) for each in stored.get("helpers", ()))
    return "helper changed" if is_through_helper else "false alarm"


def has_helper_changed(helper, old, new):
    """By `ast` alone, in its own code or in what it reads."""
    path = helper["path"]
    before, now = (
        meanings_in(files.code(path)).get(helper["symbol"]) if files.code(path) else None for files in (old, new)
    )
    return before != now or has_dependency_changed(helper, helper, path, old, new)


def has_dependency_changed(stored, now, path, old, new):
    """By `ast` alone: does a statement that binds one of the names that we followed differ between the releases?"""
    constants = [*stored["constants"], *now["constants"]]
    names = {constant["name"].rpartition(".")[2] for constant in constants}
    names |= {*stored.get("imports", ()), *now.get("imports", ())}
    paths = {path, *(constant["path"] for constant in constants)}
    old_values, new_values = (
        {
            binding
            for path in paths
            if files.code(path)
            for binding in bindings_in(files.code(path))
            if binding[0] in names
        }
        for files in (old, new)
    )
    return old_values != new_values


def bindings_in(code):
    """(name, what it is bound to) for each import and assignment outside functions."""

    def read():
        pending = [parse(code)]
        while pending:
            node = pending.pop()
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                source = getattr(node, "module", "")
                yield from (((alias.asname or alias.name).split(".")[0], source, alias.name) for alias in node.names)
            elif isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                names = (part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name))
                yield from ((name, meaning(node.value)) for name in names)
            elif not isinstance(node, FUNCTIONS):
                pending += ast.iter_child_nodes(node)

    return code.cached("ast bindings", lambda: list(read()))


def functions_in(code):
    """Each dotted name with its definitions: a property can have several."""
    functions = {}

    def read(node, prefix):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, FUNCTIONS):
                functions.setdefault(prefix + child.name, []).append(child)
            if not isinstance(child, ast.expr):
                read(child, f"{prefix}{child.name}." if isinstance(child, (*FUNCTIONS, ast.ClassDef)) else prefix)

    read(parse(code), "")
    return functions


def meanings_in(code):
    return code.cached("ast", lambda: {name: list(map(meaning, nodes)) for name, nodes in functions_in(code).items()})


def parse(code):
    try:
        return ast.parse(code.text)
    except SyntaxError:
        return ast.parse("")


def text_of(code, nodes):
    starts = [min(part.lineno for part in (node, *node.decorator_list)) for node in nodes]
    return [code.lines[start - 1 : node.end_lineno] for start, node in zip(starts, nodes, strict=True)]


def meaning(node):
    """The tree without docstrings, or the `u` of a string."""
    for part in ast.walk(node):
        if isinstance(part, (*FUNCTIONS, ast.ClassDef)) and ast.get_docstring(part, clean=False) is not None:
            part.body = part.body[1:] or [ast.Pass()]
        elif isinstance(part, ast.Constant):
            part.kind = None
    return ast.dump(node)


def without_local_names(function):
    parts = list(ast.walk(function))
    for index, comprehension in reversed(list(enumerate(parts))):  # each has its own scope
        targets = [name for loop in getattr(comprehension, "generators", ()) for name in ast.walk(loop.target)]
        own = {name.id for name in targets if isinstance(name, ast.Name)}
        for part in ast.walk(comprehension) if own else ():
            if isinstance(part, ast.Name) and part.id in own:
                part.id += f" {index}"
    assigned = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    assigned |= {part.name for part in parts if isinstance(part, ast.ExceptHandler) and part.name}
    numbers = {}
    for part in parts:
        field = {ast.Name: "id", ast.ExceptHandler: "name"}.get(type(part))
        if field and getattr(part, field) in assigned:
            setattr(part, field, numbers.setdefault(getattr(part, field), str(len(numbers))))
    return ast.dump(function)


def read_release(package, version):
    root = fetch(f"{'sdist' if package == 'sqlalchemy' else 'wheel'}:{package}=={version}")
    root = root / "lib" if (root / "lib").is_dir() else root
    return {path.relative_to(root).as_posix(): decode(path.read_bytes()) for path in sorted(root.rglob("*.py"))}


if __name__ == "__main__":
    sys.exit(main())
