import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

PRODUCT_VARIABLES = ("BICAMERAL_", "TYPESAFE_", "CLAUDE_", "GIT_", "XDG_", "REPO_PATH", "SURREAL_URL", "CODE_LOCATOR_")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """No test sees or changes the settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(PRODUCT_VARIABLES) and name != "GIT_SSL_CAINFO":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")
