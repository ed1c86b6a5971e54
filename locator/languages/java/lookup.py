"""Resolves a Java name to a field of a class in the repository, or to the outside package that it comes from."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from types import MappingProxyType

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.languages.engine.language import MAX_SYMBOL_NESTING, Outside, Target
from bicameral.locator.languages.java.rules import CLASSES
from bicameral.locator.languages.shared.classes import Class, ClassLookup, ClassPart, Declarations, Import, Path
from bicameral.locator.languages.shared.initialisers import fixed_in_constructor, statements_setting
from bicameral.locator.languages.shared.nodes import child_of, compact, descendants, parts_of, text_of
from bicameral.locator.languages.shared.values import SPACE, Value, typed_value

# Editors fold imports into `java.util.*` and back, which leaves these names where they were.
_WELL_KNOWN = MappingProxyType(
    {
        "java.util": r"(Abstract|Array|Enum|Hash|Identity|Linked|Navigable|Priority|Sorted|Tree|Weak)*"
        r"(Collection|Deque|List|Map|Queue|Set)|(List)?Iterator|Optional\w*|Arrays|Base64|BitSet|Calendar|Collections"
        r"|Comparator|Currency|Date|Hashtable|Locale|NoSuchElementException|Objects|Properties|Random|Scanner|Stack"
        r"|StringJoiner|TimeZone|Timer|TimerTask|UUID|Vector",
        "java.util.concurrent": r"(Array|Linked)?Blocking(Queue|Deque)|Callable|Completable\w+|Completion\w+"
        r"|Concurrent\w*(Map|Queue|Deque|Set)|CopyOnWrite\w+|CountDownLatch|ExecutionException|Executors?|Semaphore"
        r"|(Scheduled)?(ExecutorService|Future)|Thread(Factory|LocalRandom|PoolExecutor)|TimeUnit|TimeoutException",
        "java.util.concurrent.atomic": r"Atomic\w+|(Long|Double)Adder",
        "java.util.function": r"(Bi|Boolean|Double|Int|Long|To)*(Consumer|Function|Predicate|Supplier|\w+aryOperator)",
        "java.util.stream": r"(Double|Int|Long)?Stream|Collectors?|StreamSupport",
        "java.io": r"(Buffered|ByteArray|Data|File|Object|Print|String|InputStream|OutputStream)?"
        r"(InputStream|OutputStream|Reader|Writer)|(EOF|FileNotFound|IO|UncheckedIO)Exception|Closeable|File"
        r"|PrintStream|Serializable",
        "java.nio.file": r"Files|Paths?|Standard(Copy|Open)Option",
        "java.math": r"BigDecimal|BigInteger|MathContext|RoundingMode",
        "java.time": r"(Local|Offset|Zoned)(Date|Time|DateTime)|Clock|DayOfWeek|Duration|Instant|Month|Period|Year"
        r"|YearMonth|ZoneId|ZoneOffset",
        "java.sql": r"(Prepared)?Statement|Connection|Date|DriverManager|ResultSet|SQLException|Timestamp",
    }
)
_INITIALISERS = ("static_initializer", "block")
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_CLASS_NAME = re.compile(rf"\b(?:class|interface|enum|record)(?={SPACE}(\w+))")


class JavaLookup(ClassLookup):
    def declarations_of(self, code: CodeFile) -> Declarations:
        return declarations_of(code)

    def classes_named(self, code: CodeFile, name: str) -> list[ClassPart]:
        if not name[:1].isupper():
            return []
        return list(self.files.remembered(("java classes", code, name), lambda: self._classes_named(code, name)))

    def _classes_named(self, code: CodeFile, name: str) -> list[ClassPart]:
        classes, imports = declarations_of(code)
        if found := self.in_files([code], name):
            return found
        for each in imports:
            if each.name == name:
                found, rest = self.qualified(code, each.path)
                return self.in_files([place.code for place in found], ".".join(each.path[-1 - len(rest) :]))
        own_package = classes[0].namespace if classes else ""
        for package in (own_package, *(".".join(each.path) for each in imports if each.name == "*")):
            if found := self._in_package(code, package, name):
                return found
        # A class that isn't public may be in any file of its package.
        paths = (path for path in self.files.list_folder(posixpath.dirname(code.path)) if path.endswith(".java"))
        return self.in_files(
            (file for file in map(self.files.code, paths) if file and name in _class_names_in(file)), name
        )[:1]

    def qualified(self, code: CodeFile, path: Path) -> tuple[list[ClassPart], Path]:
        index = next((index for index, name in enumerate(path) if name[:1].isupper()), 0)
        return self._in_package(code, ".".join(path[:index]), path[index]) if index else [], path[index + 1 :]

    def imported(self, code: CodeFile, path: Path) -> list[Target] | None:
        name, imports = path[0], declarations_of(code).imports
        for each in imports:
            if each.name == name:
                found, rest = self.qualified(code, each.path)
                if not found:
                    is_implied = each.path == ("java", "lang", name)
                    return [] if is_implied else [Outside(name, ".".join(each.path))]
                return self.member(found, (*rest, *path[1:])) or [] if each.is_static else []
        for each in (each for each in imports if each.name == "*"):
            package = ".".join(each.path)
            if package in _WELL_KNOWN and re.fullmatch(_WELL_KNOWN[package], name):
                return [] if self.classes_named(code, name) else [Outside(name, f"{package}.{name}")]
            found, rest = self.qualified(code, each.path)
            if (targets := self.member(found, (*rest, *path))) is not None:
                return targets
        return None

    def _in_package(self, code: CodeFile, package: str, name: str) -> list[ClassPart]:
        """Several modules may have the class, and the nearest is taken."""
        paths = sorted(self.files.paths_ending(f"{name}.java"))
        paths.sort(key=lambda path: -len(posixpath.commonpath([path, code.path])))
        for file in map(self.files.code, paths):
            found = self.in_files([file], name) if file and package.rpartition(".")[2] in file.text else []
            if found and found[0].declared.namespace == package:
                return found
        return []


def declarations_of(code: CodeFile) -> Declarations:
    return code.cached("declarations", lambda: _read(code))


def import_in(declaration: Node) -> Import:
    path = tuple(dotted_name_in(declaration).split("."))
    return Import(
        "*" if child_of(declaration, "asterisk") else path[-1], path, child_of(declaration, "static") is not None
    )


def dotted_name_in(declaration: Node | None) -> str:
    """Of a package or an import."""
    return compact(child_of(declaration, "scoped_identifier", "identifier"))


def bases_of(declaration: Node) -> list[Node]:
    """What a class extends or implements, as it is written."""
    clauses = (child_of(declaration, kind) for kind in ("superclass", "super_interfaces", "extends_interfaces"))
    return [base for clause in clauses for base in parts_of(child_of(clause, "type_list") or clause)]


def _class_names_in(code: CodeFile) -> frozenset[str]:
    return code.cached("class names", lambda: frozenset(_CLASS_NAME.findall(code.text)))


def _read(code: CodeFile) -> Declarations:
    found, package = Declarations([], []), ""
    for node in descendants(code.root, {"package_declaration", "import_declaration", *CLASSES}):
        if node.type == "package_declaration":
            package = dotted_name_in(node)
        elif node.type == "import_declaration":
            found.imports.append(import_in(node))
        else:
            _read_class(found.classes, node, package, "")
    return found


def _read_class(classes: list[Class], node: Node, package: str, prefix: str) -> None:
    name = prefix + text_of(node.child_by_field_name("name"))
    paths = [tuple(compact(base, ("type_arguments",)).split(".")) for base in bases_of(node)]
    declared = Class(name, package, *node.byte_range, paths, {}, set())
    classes.append(declared)
    kinds = {"field_declaration", "constant_declaration", "enum_constant", "method_declaration", *CLASSES}
    members = list(descendants(node.child_by_field_name("body"), {*kinds, *_INITIALISERS, *_CONSTRUCTORS}))
    for member in members:
        if member.type not in CLASSES:
            _read_member(declared, member)
        elif name.count(".") < MAX_SYMBOL_NESTING:
            _read_class(classes, member, package, name + ".")
    declared.fields.update(declared.values)
    for field, value in _set_later(declared, members):
        declared.values.setdefault(field, []).append(Value(f"{name}.{field}", *value.byte_range))


def _set_later(declared: Class, members: list[Node]) -> Iterator[tuple[str, Node]]:
    """What blocks and constructors do to fields."""
    for member in (each for each in members if each.type in _INITIALISERS):
        block = member if member.type == "block" else child_of(member, "block")
        for field, statements in statements_setting(block, declared.name, declared.fields).items():
            yield from ((field, statement) for statement in statements)
    for member in (each for each in members if each.type in _CONSTRUCTORS):
        parameters = parts_of(member.child_by_field_name("parameters"))
        defaults = {text_of(each.child_by_field_name("name")): _injected_value(each) for each in parameters}
        yield from fixed_in_constructor(member, defaults)


def _read_member(declared: Class, member: Node) -> None:
    values = declared.values
    if member.type == "enum_constant":
        name, arguments = text_of(member.child_by_field_name("name")), member.child_by_field_name("arguments")
        values[name] = typed_value(f"{declared.name}.{name}", arguments, None)
        values.setdefault("values", []).append(Value(f"{declared.name}.{name}", *member.byte_range))
    for declarator in member.children_by_field_name("declarator"):
        name, value = text_of(declarator.child_by_field_name("name")), declarator.child_by_field_name("value")
        values[name] = typed_value(f"{declared.name}.{name}", value, value and member.child_by_field_name("type"))
        if annotation := _injected_value(member):
            values[name].append(Value(f"{declared.name}.{name}", *annotation.byte_range))


def _injected_value(declaration: Node) -> Node | None:
    """Spring's `@Value("${limit:5}")`, on a field or a parameter."""
    annotations = descendants(child_of(declaration, "modifiers"), ("annotation",))
    return next((each for each in annotations if text_of(each.child_by_field_name("name")) == "Value"), None)
