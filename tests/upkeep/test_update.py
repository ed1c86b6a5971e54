"""Real pip in a scratch environment, on a stand-in for the project that builds with no download."""

import json
import os
import subprocess
import venv
from pathlib import Path

import pip
import pytest

from bicameral.server.workspace.upkeep.origins import version_order
from tests.support import PROJECT, Repo

BACKEND = """
import tomllib, zipfile

def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    version = tomllib.load(open("pyproject.toml", "rb"))["project"]["version"]
    name, info = f"bicameral_lsp-{version}-py3-none-any.whl", f"bicameral_lsp-{version}.dist-info"
    with zipfile.ZipFile(f"{wheel_directory}/{name}", "w") as wheel:
        wheel.write("marker.py", "bicameral/marker.py")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\\nName: bicameral-lsp\\nVersion: {version}\\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(f"{info}/RECORD", "bicameral/marker.py,,\\n")
    return name
"""
PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
[project]
name = "bicameral-lsp"
version = "{}"
"""


class Installation:
    def __init__(self, folder):
        venv.create(folder / "venv")
        (folder / "libraries/bicameral").mkdir(parents=True)
        (folder / "libraries/pip").symlink_to(Path(pip.__file__).parent)
        for package in ("ledger", "locator", "server"):
            (folder / "libraries/bicameral" / package).symlink_to(PROJECT / package)
        self.folder = folder
        self.upstream = Repo.create(folder / "upstream")
        self.release("1.9.0", "first")

    def release(self, version, code):
        files = {"backend.py": BACKEND, "pyproject.toml": PYPROJECT.format(version), "marker.py": f"print({code!r})"}
        return self.upstream.write(files).commit()

    def python(self, *arguments, cwd=None):
        environment = os.environ | {"PYTHONPATH": str(self.folder / "libraries"), "PIP_NO_INDEX": "1"}
        command = [self.folder / "venv/bin/python", *arguments]
        done = subprocess.run(command, env=environment, cwd=cwd or self.folder, capture_output=True, text=True)
        return (done.stdout if done.returncode == 0 else done.stderr).strip()

    def build(self):
        self.python("-c", "import backend; backend.build_wheel('..')", cwd=self.upstream.root)

    def update(self, action):
        code = (
            f"import json; from bicameral.server.workspace.upkeep import update; print(json.dumps(update.{action}()))"
        )
        output = self.python("-c", code)
        return json.loads(output) if output.startswith("{") else {"error": output.splitlines()[-1]}


@pytest.fixture
def installed(tmp_path):
    return Installation(tmp_path)


def test_an_installation_from_git_follows_its_repository(installed):
    installed.python("-m", "pip", "install", f"git+{installed.upstream.root.as_uri()}")
    assert installed.update("apply")["status"] == "up_to_date"
    installed.release("1.9.0", "mended")
    assert installed.update("check")["status"] == "update_available"
    installed.release("1.10.0", "second")
    assert installed.update("check")["recommended_version"] == "1.10.0"
    assert installed.python("-m", "bicameral.marker") == "first"
    assert installed.update("apply")["current_version"] == "1.10.0"
    assert installed.python("-m", "bicameral.marker") == "second"

    installed.release("1.0.0", "older")
    assert installed.update("check")["status"] == "up_to_date"
    installed.upstream.root.rename(installed.folder / "moved")
    assert "Can't read file://" in installed.update("apply")["error"]


def test_an_installation_from_a_folder_takes_new_code_under_the_same_version(installed):
    installed.python("-m", "pip", "install", installed.upstream.root)
    assert installed.update("check")["status"] == "up_to_date"
    installed.release("1.9.0", "mended")
    assert installed.update("apply")["status"] == "upgraded"
    assert installed.python("-m", "bicameral.marker") == "mended"


def test_a_wheel_gives_way_to_a_newer_one_beside_it_and_a_name_to_nothing(installed):
    installed.build()
    installed.python("-m", "pip", "install", "bicameral_lsp-1.9.0-py3-none-any.whl")
    assert installed.update("check")["status"] == "up_to_date"
    installed.release("1.10.0", "second")
    installed.build()
    assert installed.update("apply")["current_version"] == "1.10.0"

    next(installed.folder.glob("venv/**/direct_url.json")).unlink()
    assert installed.update("check")["status"] == "unknown"
    assert "never installs by name" in installed.update("apply")["error"]


def test_versions_are_ordered_by_number():
    ordered = ["0.9", "0.10.0rc1", "0.10.0rc2", "0.10", "0.10.0.post1", "1.0.0"]
    assert sorted(ordered[3:] + ordered[2::-1], key=version_order) == ordered
