from importlib.metadata import version

from tests.upkeep.shop import LOGIN, add, ask, run, verify_login


def counts(repo):
    return {row["tool"]: (row["calls"], row["errors"]) for row in ask(repo, "stats")["tools"]}


def test_calls_and_errors_are_counted_without_content(repo):
    verify_login(repo, "Zanzibar is locked out")
    repo.write({"login.py": LOGIN.replace("5", "50")})
    run(repo, "check", status=1)
    run(repo, "show", "zanzibar", status=2)
    assert counts(repo) == {"add": (1, 0), "resolve": (1, 0), "check": (1, 0), "show": (1, 1)}
    assert version("bicameral-lsp") in run(repo, "stats").stdout
    assert "zanzibar" not in repo.read(".git/bicameral/usage.jsonl").lower()
    assert ask(repo, "stats", "--clear")["tools"] == []


def test_a_subcommand_is_not_counted_as_the_command_of_its_name(repo):
    add(repo, "One")
    run(repo, "guard", "why", status=2)
    assert counts(repo) == {"add": (1, 0), "guard why": (1, 1)}


def test_nothing_is_counted_without_a_ledger_or_against_the_settings(repo, monkeypatch):
    run(repo, "list")
    assert not (repo.root / ".git/bicameral").exists()
    repo.write({".bicameral/config.yaml": "telemetry: false\n"})
    add(repo, "One")
    repo.write({".bicameral/config.yaml": "telemetry: true\n"})
    monkeypatch.setenv("BICAMERAL_TELEMETRY", "0")
    add(repo, "Two")
    assert counts(repo) == {}


def test_a_count_that_cannot_be_written_or_read_fails_nothing(repo):
    (repo.root / ".git/bicameral/usage.jsonl").mkdir(parents=True)
    repo.write({".git/bicameral/usage.earlier.jsonl": b'{"tool": "cut\n\xff\n[]\n'})
    add(repo, "One")
    assert counts(repo) == {}
