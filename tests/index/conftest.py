import pytest

from bicameral.server.workspace.workspace import Workspace
from tests.index.shop import SHOP, indexed


@pytest.fixture
def shop(repo):
    return repo.write(SHOP)


@pytest.fixture
def index(shop):
    index = indexed(shop)
    yield index
    index.close()


@pytest.fixture
def workspace(shop):
    workspace = Workspace.open(shop.root, "cli")
    yield workspace
    workspace.close()
