import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Repo, at_home

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Without cached bytecode, each of the many processes that tests start would compile the product again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory):
    with at_home(tmp_path_factory.mktemp("home")) as home:
        yield home


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")
