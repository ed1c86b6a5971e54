"""All that an earlier release offered is still offered. The files under tests/data/surfaces are never edited."""

import json

import pytest

from tests.compatibility import shop
from tests.compatibility.probes import PROBES, SURFACES, observe
from tests.compatibility.surface import breaks
from tests.support import at_home


@pytest.fixture(scope="session")
def built_shop(tmp_path_factory):
    with at_home(tmp_path_factory.mktemp("home")):
        return shop.build(tmp_path_factory.mktemp("shop"))


@pytest.mark.parametrize("probe", PROBES)
def test_nothing_that_a_release_offered_is_lost(probe, built_shop, tmp_path):
    frozen = {file.parent.name: json.loads(file.read_text()) for file in SURFACES.glob(f"*/{probe}.json")}
    assert frozen
    present = observe(probe, built_shop, tmp_path)
    lost = [f"{release}: {each}" for release, entries in frozen.items() for each in breaks(entries, present)]
    assert not lost, "\n".join(lost)


def test_every_command_tool_and_json_flag_that_was_frozen_has_its_reply_frozen():
    for release in SURFACES.iterdir():
        frozen = {file.stem: json.loads(file.read_text()) for file in release.iterdir()}
        printing = {name.split(" ", 1)[1] for name, each in frozen["commands"].items() if "--json" in each["takes"]}
        assert printing - frozen["printed_json"].keys() == {"dashboard"}
        assert frozen["dashboard"]["dashboard --json"]["gives"]
        assert [name for name, each in frozen["mcp"].items() if "gives" not in each] == []
        assert [name for name, each in frozen["lsp"].items() if name.startswith("bicameral") and not each] == []
