from tests.upkeep.conftest import on_path, team  # noqa: F401
