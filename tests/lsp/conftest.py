import pytest

from tests.ledger_support import LOGIN
from tests.lsp_client import Editor


@pytest.fixture
def start_editor():
    started = []

    def start(repo, **options):
        started.append(Editor(repo.root, **options))
        return started[-1]

    yield start
    for editor in started:
        editor.stop()


@pytest.fixture
def shop(repo):
    repo.write({"shop/login.py": LOGIN}).commit()
    return repo
