"""The real programs that tests drive: editors, a browser, Pi and independent MCP clients.

`python -m tests.tools` installs what is missing into .tools/. Tests call the look-ups, each of which
returns a path or calls `missing_tool`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support import PROJECT, TOOLS, missing_tool

EDITORS = TOOLS / "editors"
EXTENSION = PROJECT / "editors" / "vscode"
EDITOR_PACKAGES = ["nvim=0.12", "code-server=4.114", "nodejs=22"]
OLDEST_NEOVIM_FOLDER = TOOLS / "nvim-0.11"
PI_PACKAGE = "@earendil-works/pi-coding-agent@1.10"
MCP_TYPESCRIPT_PACKAGE = "@modelcontextprotocol/sdk@1"
MCP1_PACKAGE = "mcp>=1.20,<2"
OLDEST_NODE = (22, 19)
OLDEST_NEOVIM = (0, 11)

# Without these Chromium calls its maker's services at every start.
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def node():
    return _required(_find_node(), "Node.js 22")


def node_environment():
    """The present environment, with that Node.js first on PATH."""
    return _with_first_on_path(Path(node()).parent)


def neovim():
    return _required(_find_neovim(), "Neovim 0.11 or later")


def oldest_neovim():
    return str(_installed(OLDEST_NEOVIM_FOLDER, "Neovim 0.11") / "bin" / "nvim")


def code_server():
    """The command that starts code-server, as a list."""
    return _required(_find_code_server(), "code-server")


def chromium():
    return _required(_find_chromium(), "Chromium")


def pi():
    """Pi's launcher. Run it in `node_environment()`."""
    return str(_installed(TOOLS / "pi", "Pi") / "node_modules" / ".bin" / "pi")


def mcp_typescript():
    """A folder from which Node.js can import @modelcontextprotocol/sdk."""
    return _installed(TOOLS / "mcp-ts", "The TypeScript MCP client")


def mcp1_python():
    """A Python that has mcp 1.x, and nothing of ours."""
    return str(_venv_python(_installed(TOOLS / "mcp1", "The Python mcp 1.x client")))


def extension():
    """The VS Code extension's folder, with its npm packages in place."""
    return _installed(EXTENSION / "node_modules", "The extension's tool chain").parent


def main():
    steps = {
        "Neovim, code-server and Node.js": _install_editors,
        "Neovim 0.11": lambda: _create_conda_environment(OLDEST_NEOVIM_FOLDER, ["nvim=0.11"]),
        "Chromium": _install_chromium,
        "Pi": lambda: _install_npm_package(TOOLS / "pi", PI_PACKAGE),
        "the TypeScript MCP client": lambda: _install_npm_package(TOOLS / "mcp-ts", MCP_TYPESCRIPT_PACKAGE),
        "the Python mcp 1.x client": _install_mcp1,
        "the VS Code extension's tool chain": _install_extension_packages,
    }
    TOOLS.mkdir(exist_ok=True)
    missed = []
    for name, install in steps.items():
        try:
            install()
        except CannotInstall as reason:
            missed.append(name)
            print(f"Could not install {name}: {reason}", file=sys.stderr)
    if not missed:
        return 0
    if os.environ.get("CI"):
        print("CI is set, so a missing tool is a failure.", file=sys.stderr)
        return 1
    print("The tests that need what is missing will be skipped.", file=sys.stderr)
    return 0


class CannotInstall(Exception):
    pass


def _install_editors():
    try:
        _create_conda_environment(EDITORS, EDITOR_PACKAGES)
    except CannotInstall as reason:
        found = {"nvim 0.11+": _find_neovim(), "code-server": _find_code_server(), "node 22.19+": _find_node()}
        if absent := [name for name, program in found.items() if not program]:
            raise CannotInstall(f"PATH has no {', '.join(absent)}, and {reason}") from reason


def _create_conda_environment(folder, packages):
    wanted = " ".join(packages)
    if _stamp(folder) == wanted:
        return
    if not (conda := _on_path("micromamba", "mamba", "conda")):
        raise CannotInstall("none of micromamba, mamba and conda is on PATH")
    shutil.rmtree(folder, ignore_errors=True)
    _run(wanted, [conda, "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", *packages])
    _set_stamp(folder, wanted)


def _install_chromium():
    if _find_chromium():
        return
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        raise CannotInstall("it isn't on PATH, and installing it takes apt-get and root. Install Chromium or Chrome")
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    apt = ["apt-get", "-qy", "-o", "DPkg::Lock::Timeout=300"]
    _run("Debian's package lists", [*apt, "update"], env=environment)
    _run("chromium", [*apt, "install", "--no-install-recommends", "chromium", "fonts-dejavu-core"], env=environment)


def _install_npm_package(folder, package):
    if _stamp(folder) != package:
        _npm_install(package, folder, "--prefix", folder, package)
        _set_stamp(folder, package)


def _install_extension_packages():
    manifest = json.loads((EXTENSION / "package.json").read_text(encoding="utf-8"))
    wanted = json.dumps(manifest["dependencies"] | manifest["devDependencies"])
    if _stamp(EXTENSION / "node_modules") != wanted:
        _npm_install("the extension's npm packages", EXTENSION)
        _set_stamp(EXTENSION / "node_modules", wanted)


def _npm_install(what, folder, *arguments):
    program = _find_node()
    environment = _with_first_on_path(Path(program).parent) if program else {}
    npm = shutil.which("npm", path=environment.get("PATH", ""))
    if not npm:
        raise CannotInstall("it needs npm and Node.js 22.19 or later")
    folder.mkdir(parents=True, exist_ok=True)
    quiet = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts"]
    _run(what, [npm, "install", *quiet, *arguments], cwd=folder, env=environment)


def _install_mcp1():
    folder = TOOLS / "mcp1"
    if _stamp(folder) != MCP1_PACKAGE:
        _run("a virtual environment", [sys.executable, "-m", "venv", "--clear", folder])
        _run(MCP1_PACKAGE, [_venv_python(folder), "-m", "pip", "install", "-q", MCP1_PACKAGE])
        _set_stamp(folder, MCP1_PACKAGE)


def _run(what, command, **options):
    print(f"Installing {what}", flush=True)
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=1200, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CannotInstall(error) from error
    if done.returncode:
        last_lines = "\n".join((done.stdout + done.stderr).strip().splitlines()[-8:])
        raise CannotInstall(f"{Path(command[0]).name} failed:\n{last_lines}")


def _stamp(folder):
    """What the last finished install put in the folder. An interrupted one leaves no stamp, and is redone."""
    stamp = folder / ".installed"
    return stamp.read_text(encoding="utf-8") if stamp.exists() else None


def _set_stamp(folder, wanted):
    (folder / ".installed").write_text(wanted, encoding="utf-8")


def _find_node():
    return _find_recent("node", OLDEST_NODE)


def _find_neovim():
    return _find_recent("nvim", OLDEST_NEOVIM)


def _find_recent(name, oldest):
    if ours := shutil.which(name, path=EDITORS / "bin"):
        return ours
    if not (program := shutil.which(name)):
        return None
    printed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    version = tuple(int(part) for part in printed.partition("v")[2].split(".")[:2] if part.isdigit())
    return program if version >= oldest else None


def _find_code_server():
    # conda-forge's launcher joins its arguments into one, so go round it.
    entry = EDITORS / "share" / "code-server" / "out" / "node" / "entry.js"
    if entry.exists():
        return [_find_node(), str(entry)]
    program = shutil.which("code-server")
    return program and [program]


def _find_chromium():
    return _on_path("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def _on_path(*names):
    return next(filter(None, map(shutil.which, names)), None)


def _with_first_on_path(folder):
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ.get('PATH', '')}"}


def _venv_python(folder):
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _installed(folder, name):
    return _required(_stamp(folder) and folder, name)


def _required(found, name):
    if not found:
        missing_tool(f"{name} is not installed: run `python -m tests.tools`, which says why if it can't install it")
    return found


if __name__ == "__main__":
    sys.exit(main())
