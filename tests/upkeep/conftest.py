import os

import pytest

from tests.support import BIN
from tests.upkeep.shop import TEAM


@pytest.fixture(autouse=True)
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def team(repo):
    repo.write(TEAM).commit()
    return repo


@pytest.fixture(params=["solo", "team"])
def either(request, repo):
    return request.getfixturevalue("team") if request.param == "team" else repo
