"""The names that a Go file imports and uses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.engine.frame import ancestors_at
from bicameral.locator.languages.engine.names import (
    EVERY_NAME,
    MAX_PIECES,
    FileUse,
    Imported,
    IsWanted,
    Name,
    Names,
    Use,
    is_under,
    members,
    name_of,
)
from bicameral.locator.languages.go.locals import Locals
from bicameral.locator.languages.go.packages import folder_of, package_files, sources_in, usual_names
from bicameral.locator.languages.go.things import PREDECLARED
from bicameral.locator.languages.shared.nodes import descendants, parts_of, text_of

_CHAINS = ("selector_expression", "qualified_type")
_VERSION = re.compile(r"[/.]v\d+$")
# The folders of the standard library that have packages inside them.
_STANDARD = frozenset(
    "archive compress container crypto database debug encoding go hash html image index io log math mime net os path"
    " regexp runtime sync testing text time unicode".split()
)


class GoNames(Names):
    def __init__(self, files: Files, code: CodeFile) -> None:
        super().__init__(files, code)
        self._locals = Locals()
        self._may_declare: dict[tuple[Node, str], bool] = {}

    def read_imports(self) -> Iterator[Imported]:
        for keyword in self.nodes_spelling("import"):
            for spec in descendants(keyword.parent, ("import_spec",)):
                source, alias = spec.child_by_field_name("path"), text_of(spec.child_by_field_name("name"))
                if source and (path := text_of(source)[1:-1]):
                    use = Use(*source.byte_range, name_of(path.split("/"), "/"))
                    whole = spec.parent if spec.parent and spec.parent.type == "import_declaration" else spec
                    for local in {".": [EVERY_NAME], "_": [""], "": usual_names(path)}.get(alias, [alias]):
                        yield Imported(use, local, whole.byte_range, use.name)

    def read_uses(self, word: Node) -> Iterator[Use]:
        chain = word
        while chain.parent and chain.parent.type in _CHAINS:
            chain = chain.parent
        head, words = chain, list[str]()
        while head.type in _CHAINS and len(words) < MAX_PIECES:
            words.insert(0, text_of(head.children[-1]))
            head = head.children[0]
        if not _is_read(head):
            return
        name, rest = text_of(head), members(words)
        imported = self.imports_named(name) if rest else ()
        found = [Use(*chain.byte_range, each.use.name + rest, each.use.start_byte) for each in imported]
        if name in PREDECLARED and not found:
            found = [Use(*chain.byte_range, (name, *rest))]
        elif name[:1].isupper() and not found:
            dotted = self.imports_named(EVERY_NAME)
            found = [Use(*chain.byte_range, (*each.module, f".{name}", *rest), spare=len(rest)) for each in dotted]
        if found and not self._is_local(head):
            yield from found

    def spellings(self, use: Use, forbidden: str) -> Iterator[Name]:
        name = use.name
        if name[0] in PREDECLARED and not any(each.use == use for each in self.imports) and use.through < 0:
            if is_under(name, forbidden) and not self._package_declares(name[0]):
                yield name
            return
        yield name
        length = sum(not piece.startswith(".") for piece in name)
        package = _VERSION.sub("", "".join(name[:length])).split("/")
        yield name_of(package, "/") + name[length:]
        if package[0] in _STANDARD and "." in forbidden:
            yield (package[-1], *name[length:])  # `http.Get`, as code spells it

    def file_uses(self, is_wanted: IsWanted) -> Iterator[FileUse]:
        for use in dict.fromkeys(each.use for each in self.imports):
            folder = folder_of(self.files, self.code, "".join(use.name))
            if folder is None:
                continue
            if is_wanted(f"{folder}/") or any(map(is_wanted, sources_in(self.files, folder))):
                yield FileUse(use.start_byte, use.end_byte, folder or ".")

    def _package_declares(self, word: str) -> bool:
        return any(file.symbols_named(word) for file in package_files(self.files, self.code, word))

    def _is_local(self, name: Node) -> bool:
        top = ancestors_at(self.code.root, *name.byte_range)[1]
        key = top, text_of(name)
        if key not in self._may_declare:
            # No declaration has a dot or a bracket right after its name, so most functions needn't be read.
            bare = re.compile(rb"%s(?![\w.(])(?<!\w%s)" % ((re.escape(name.text or b""),) * 2))
            self._may_declare[key] = bare.search(self.code.data, *top.byte_range) is not None
        return self._may_declare[key] and self._locals.declaration_of(self.code, name) is not None


def _is_read(name: Node) -> bool:
    parent = name.parent
    if parent is None or name.type not in ("identifier", "package_identifier", "type_identifier"):
        return False
    if parent.type in _CHAINS:
        return True
    if parent.type == "package_clause" or name in parent.children_by_field_name("name"):
        return False
    holder = parent.parent if parent.type in ("literal_element", "expression_list") else None
    return not (holder and len(parts_of(holder)) > 1 and parent in map(holder.child_by_field_name, ("key", "left")))
