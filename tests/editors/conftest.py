import pytest

from tests.editors import shop


@pytest.fixture
def project(repo):
    repo.write(shop.FILES).commit("Open the shop")
    return repo
