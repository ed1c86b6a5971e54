"""The namespaces that a C# file is in, and those that its project opens for it. No other file is parsed for this."""

from __future__ import annotations

import re

from bicameral.locator.languages.engine.code_file import CodeFile, Files
from bicameral.locator.languages.shared.paths import folders_above

PLATFORM_ROOTS = ("System", "Microsoft")  # no class of the repository is looked for in these
# What `<ImplicitUsings>` opens in every kind of project.
IMPLICIT = frozenset(
    {"System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Net.Http", "System.Threading"}
    | {"System.Threading.Tasks"}
)
_NAMESPACE = re.compile(r"(?m)^[ \t]*namespace\s+([\w.]+)")
_GLOBAL_USING = re.compile(r'(?m)^[ \t]*global\s+using\s+(?:global::)?([\w.]+)\s*;|<Using\s+Include="([\w.]+)"\s*/>')
_HOLDS_GLOBAL_USINGS = re.compile(r"(?:Usings?|Imports|Globals?|Program)\.cs$|\.csproj$|Directory\.Build\.props$")


def namespaces_in(code: CodeFile) -> list[str]:
    return code.cached("namespaces", lambda: _NAMESPACE.findall(code.text))


def global_usings(files: Files, code: CodeFile) -> set[str]:
    """From the files that usually hold them, in the folders from this file's up to its project's."""

    def read() -> set[str]:
        found: set[str] = set()
        for folder in folders_above(code.path):
            paths = [*files.list_folder(folder), *files.list_folder(f"{folder}/Properties".lstrip("/"))]
            holders = (files.code(path) for path in paths if _HOLDS_GLOBAL_USINGS.search(path))
            found.update("".join(names) for file in holders if file for names in _GLOBAL_USING.findall(file.text))
            if any(path.endswith(".csproj") for path in paths):
                break
        return found

    return files.remembered(("global usings", code.path), read)
