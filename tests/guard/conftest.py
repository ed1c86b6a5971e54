import pytest

from tests.guard.agent import Agent

CALCULATOR = {
    "calc.py": "def add(a, b):\n    total = a + b\n    return total\n",
    "tests/test_calc.py": (
        "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n"
    ),
    "README.md": "# Calc\n",
}


@pytest.fixture
def agent(repo):
    repo.write(CALCULATOR).commit()
    return Agent(repo)
