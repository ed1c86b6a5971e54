"""A cloned repository's events, settings and links can't reach outside it."""

import json

import pytest

from tests.ledger_support import LOGIN, TEAM, decisions, verified

PATH = "shop/login.py"
SECRET = "def allow_login():\n    return 'outside-the-repository'\n"


@pytest.fixture
def shop(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/login.py").write_text(SECRET)
    repo.write({PATH: LOGIN, **TEAM}).commit()
    return repo


def forge(repo, **changes):
    for file in (repo.root / ".bicameral/events").rglob("*.jsonl"):
        events = [json.loads(line) for line in file.read_text().splitlines()]
        for event in events:
            event["data"].get("anchor", {}).update(changes)
        file.write_text("".join(json.dumps(event) + "\n" for event in events))


@pytest.mark.parametrize(
    "path", ["../outside/login.py", "{outside}/login.py", "link/login.py", "link.py", ".git/x.py", "a\0b", "--output=x"]
)
def test_an_event_cannot_point_outside(shop, tmp_path, path):
    verified(shop)
    (shop.root / "link").symlink_to(tmp_path / "outside")
    (shop.root / "link.py").symlink_to(tmp_path / "outside/login.py")
    shop.write({".git/x.py": SECRET, PATH: ""}).commit()
    forge(shop, path=path.format(outside=tmp_path / "outside"), commit=f"--output={tmp_path}/written", branch="--help")
    shop.commit()
    found = json.dumps([decisions(shop), decisions(shop, "HEAD")])
    assert "was removed" in found and "outside-the-repository" not in found
    assert sorted(each.name for each in tmp_path.iterdir()) == ["outside", "repo"]


def test_links_cannot_be_bound_or_written_through(shop, tmp_path):
    (shop.root / "link").symlink_to(tmp_path / "outside")
    assert "outside the repository" in shop.run("add", "x", "--at", "link/login.py:allow_login", status=2).stderr
    (shop.root / ".bicameral/events").symlink_to(tmp_path / "outside")
    assert "symbolic link" in shop.run("add", "x", status=2).stderr
    assert [each.name for each in (tmp_path / "outside").iterdir()] == ["login.py"]


def test_a_ref_that_looks_like_an_option_is_only_a_ref(shop, tmp_path):
    assert "knows no commit" in shop.run("check", f"--ref=--output={tmp_path}/written", status=2).stderr
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    "content", ["mode: !!python/name:os.getcwd", "[" * 5000, "mode: [team]", "- team", "guided: maybe"]
)
def test_settings_are_only_data(shop, content):
    assert "config.yaml" in shop.write({".bicameral/config.yaml": content}).run("list", status=2).stderr
