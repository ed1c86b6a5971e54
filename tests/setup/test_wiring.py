import json
import os
import tomllib

import pytest
import yaml

from bicameral.server.setup import json_edits, wizard
from bicameral.server.setup.wiring import Choices
from tests.support import BIN, Repo
from tests.upkeep.shop import add, event_files, files_holding, findings, old_event, run, texts

EVERYTHING = ("setup", "--yes", "--team", "--guided", "--guard", "--vscode", "--cursor", "--codex")
OWN_FILES = {
    ".gitignore": "*.pyc\r\nbuild",
    ".gitattributes": "* text=auto\n",
    ".mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"db": {"command": "caf\\u00e9"}\r\n\t}\r\n}',
    ".vscode/mcp.json": '{\n    // ours\n    "servers": {\n        "db": {}, // the database\n    },\n}\n',
    ".cursor/mcp.json": '{"mcpServers":{}}'.encode("utf-16"),
    ".codex/config.toml": '# ours\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".claude/settings.json": json.dumps(
        {
            "permissions": {"allow": ["Bash(ls)"]},
            "hooks": {"PostToolUse": [{"hooks": [{"command": "fmt"}]}], "Stop": []},
        },
        indent=4,
    ),
    ".claude/skills/review/SKILL.md": "Review it.\n",
    ".bicameral/config.yaml": "# ours\nmode: 'solo'  # for now\nguard:\n  mode: enforce\n",
    ".git/hooks/post-commit": "#!/bin/bash -e\necho mine\nexit 0\n",
    ".git/hooks/post-merge": "#!/usr/bin/env python3\nprint('mine')\n",
}


def tree(repo):
    return {
        str(path.relative_to(repo.root)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in repo.root.rglob("*")
    }


@pytest.fixture
def lived_in(repo):
    repo.write(OWN_FILES)
    (repo.root / ".pi").mkdir()
    for name in ("post-commit", "post-merge"):
        (repo.root / ".git/hooks" / name).chmod(0o750)
    return repo


def test_setup_writes_what_each_host_reads(repo):
    run(repo, *EVERYTHING)
    servers = [
        json.loads(repo.read(".mcp.json"))["mcpServers"],
        json.loads(repo.read(".vscode/mcp.json"))["servers"],
        json.loads(repo.read(".cursor/mcp.json"))["mcpServers"],
        tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"],
    ]
    assert [(each["bicameral"]["command"], each["bicameral"]["args"]) for each in servers] == [
        ("bicameral", ["mcp"])
    ] * 4
    assert yaml.safe_load(repo.read(".bicameral/config.yaml")) == {"mode": "team", "guided": True, "telemetry": True}
    assert json.loads(repo.read(".claude/skills/bicameral/.claude-plugin/plugin.json"))["name"] == "bicameral"
    for name in ("ingest", "preflight", "history", "dashboard", "reset"):
        fields = yaml.safe_load(repo.read(f".claude/skills/bicameral/skills/{name}/SKILL.md").split("---\n")[1])
        assert (fields["name"], fields.get("disable-model-invocation", False)) == (name, name == "reset")
    assert {"PreToolUse", "PostToolUse", "Stop"} <= set(json.loads(repo.read(".claude/settings.json"))["hooks"])
    assert repo.git("check-attr", "linguist-generated", ".bicameral/events/a/b.jsonl").endswith("true")
    repo.commit()
    assert ".pi/extensions/bicameral.js" in repo.git("ls-files")
    assert not repo.git("grep", "-lF", "-e", str(repo.root), "-e", str(BIN.parent), check=False)


@pytest.mark.parametrize("project", ["repo", "lived_in", "plain_folder"])
def test_setup_is_idempotent_and_uninstall_puts_back_every_byte(project, request, tmp_path):
    repo = Repo(tmp_path) if project == "plain_folder" else request.getfixturevalue(project)
    before = tree(repo)
    run(repo, *EVERYTHING, "--dry-run")
    assert tree(repo) == before
    run(repo, "setup")
    run(repo, *EVERYTHING)
    wired = tree(repo)
    assert "set up already" in run(repo, "setup", "--yes").stdout
    run(repo, "uninstall", "--dry-run")
    assert tree(repo) == wired
    run(repo, "uninstall")
    assert tree(repo) == before


def test_setup_keeps_what_the_files_held(lived_in):
    run(lived_in, *EVERYTHING)
    assert "// the database" in lived_in.read(".vscode/mcp.json")
    assert list(json_edits.read(lived_in.read(".vscode/mcp.json"))["servers"]) == ["db", "bicameral"]
    assert "\n" not in lived_in.read(".mcp.json").replace("\r\n", "")
    assert lived_in.read(".bicameral/config.yaml").startswith(
        "# ours\nmode: team  # for now\nguard:\n  mode: enforce\n"
    )
    assert json.loads(lived_in.read(".claude/settings.json"))["hooks"]["PostToolUse"][0]["hooks"] == [
        {"command": "fmt"}
    ]
    assert lived_in.git("check-ignore", "build")


@pytest.mark.parametrize("between", [(), ("setup", "--yes", "--solo", "--no-guard")])
def test_uninstall_keeps_later_edits(lived_in, between):
    run(lived_in, *EVERYTHING)
    skill = ".claude/skills/bicameral/skills/ingest/SKILL.md"
    edits = {
        ".gitignore": ("*.pyc", "*.log"),
        ".mcp.json": ('"db"', '"database"'),
        ".vscode/mcp.json": ("// ours", "// still ours"),
        ".codex/config.toml": ('"m"', '"n"'),
        ".claude/settings.json": ("Bash(ls)", "Bash(make)"),
        ".git/hooks/post-commit": ("echo mine", "echo still mine"),
    }
    for path, (old, new) in (edits | {skill: ("name: ingest", "name: ingest\nmodel: small")}).items():
        lived_in.edit(path, old, new)
    if between:
        run(lived_in, *between)
    run(lived_in, "uninstall")
    for path, (old, new) in edits.items():
        assert lived_in.read(path).rstrip() == OWN_FILES[path].replace(old, new).rstrip()
    assert "model: small" in lived_in.read(skill)


def test_a_clone_can_uninstall_what_a_teammate_committed(repo, tmp_path):
    run(repo, *EVERYTHING)
    repo.commit()
    mate = repo.clone(tmp_path / "mate")
    run(mate, "uninstall")
    assert sorted(path.name for path in mate.root.iterdir()) == [".bicameral", ".git"]


def test_the_guard_can_be_taken_out_again(repo):
    run(repo, "setup")
    before = repo.read(".claude/settings.json")
    run(repo, "setup", "--guard")
    run(repo, "setup", "--no-guard")
    assert repo.read(".claude/settings.json") == before and not (repo.root / ".pi").exists()


def test_uninstall_keeps_the_ledger_in_view_unless_told_to_delete_it(lived_in):
    old = {".bicameral/events/dev@example.com.jsonl": old_event("From before")}
    run(lived_in, "setup", "--team")
    add(lived_in.write(old), "Refunds take 30 days")
    run(lived_in, "uninstall")
    assert texts(lived_in) == ["From before", "Refunds take 30 days"]
    run(lived_in, "uninstall", "--delete-ledger")
    assert [path.name for path in event_files(lived_in)] == ["dev@example.com.jsonl"]
    assert files_holding(lived_in, "Refunds") == []


@pytest.mark.parametrize(
    ("path", "content", "place"),
    [
        (".mcp.json", '{\n  "mcpServers": {\n    "db": oops\n', ".mcp.json:3"),
        (".mcp.json", '{"mcpServers": []}', "mcpServers"),
        (".mcp.json", "[" * 5000, "levels deep"),
        (".claude/settings.json", '{"hooks": {"Stop": "x"}}', "`Stop` must be a list"),
        (".codex/config.toml", "model = \n", "config.toml:1"),
        (".bicameral/config.yaml", "mode: [team\n", "config.yaml:2"),
        (".bicameral/config.yaml", "{mode: solo}\n", "set `mode: team`"),
        (".gitignore", "a\n# >>> bicameral >>>\nb\n", ".gitignore:2"),
    ],
)
def test_a_file_that_cannot_be_parsed_stops_setup_with_nothing_touched(repo, path, content, place):
    before = tree(repo.write({path: content}))
    assert place in run(repo, *EVERYTHING, status=2).stderr
    assert tree(repo) == before


def test_links_are_followed_inside_the_repository_only(repo, tmp_path):
    outside = Repo(tmp_path / "outside").write({"settings.json": "{}"})
    repo.write({"shared/mcp.json": "{}"})
    for link, target in {".claude": outside.root, ".gitignore": ".git/config", ".mcp.json": "shared/mcp.json"}.items():
        (repo.root / link).symlink_to(target)
    before = tree(repo), tree(outside)
    assert "left alone" in run(repo, "setup").stderr
    assert "bicameral" in repo.read("shared/mcp.json") and "bicameral" not in repo.read(".git/config")
    assert tree(outside) == before[1]
    run(repo, "uninstall")
    assert (tree(repo), tree(outside)) == before


def test_what_bicameral_mcp_left_is_noticed_and_its_ignore_line_hides_no_events(repo, tmp_path, monkeypatch):
    old_server = {"command": "/opt/old/bicameral-mcp", "args": [], "env": {"REPO_PATH": "/home/dev/shop"}}
    old_hook = {"hooks": [{"type": "command", "command": "echo call bicameral.link_commit now"}]}
    repo.write(
        {
            ".gitignore": ".bicameral/\n*.jsonl\n",
            ".mcp.json": json.dumps({"mcpServers": {"bicameral": old_server}}),
            ".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [old_hook]}}),
            ".claude/skills/bicameral-ingest/SKILL.md": "old",
            ".bicameral/ledger.db/data": "old",
        }
    )
    program = Repo(tmp_path).write({"old/bicameral-mcp": "#!/usr/bin/python3\nfrom server import cli_main\n"})
    (program.root / "old/bicameral-mcp").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'old'}{os.pathsep}{os.environ['PATH']}")
    assert set(findings(repo)) == {"old-executable", "old-hook", "old-skills", "old-registration"}

    said = run(repo, "setup", "--team").stdout
    assert all(each in said for each in (str(tmp_path / "old"), "PostToolUse hook", "ledger.db"))
    assert "/home/dev" not in repo.read(".mcp.json")
    add(repo, "Refunds take 30 days")
    repo.commit()
    committed = repo.git("ls-files", ".bicameral")
    assert ".jsonl" in committed and "config.yaml" in committed and "ledger.db" not in committed


@pytest.mark.parametrize("name", [".mcp.json", ".claude/settings.json"])
@pytest.mark.parametrize("text", ['{"ours": 1,}', "{ // ours\n}"])
def test_a_file_that_claude_code_cannot_parse_is_left_alone_and_reported(repo, name, text):
    repo.write({name: text})
    assert f"{name}:1" in run(repo, "setup", status=2).stderr
    assert repo.read(name) == text
    assert "unparsable-settings" in findings(repo)


def test_a_registration_that_starts_our_own_bicameral_mcp_is_no_leftover_but_an_old_git_hook_is(repo):
    repo.write({".mcp.json": '{"mcpServers": {"bicameral": {"command": "bicameral-mcp"}}}'})
    assert "old-registration" not in findings(repo)
    repo.write({".git/hooks/post-commit": "#!/bin/sh\nbicameral-mcp link_commit HEAD\n"})
    assert "old-hook" in findings(repo)


def test_doctor_finds_broken_wiring(repo, monkeypatch):
    run(repo, "setup")
    (repo.root / ".git/hooks/post-merge").chmod(0o644)
    (repo.root / ".git/hooks/post-commit").unlink()
    repo.write({".vscode/mcp.json": "{"})
    assert set(findings(repo)) == {"hook-disabled", "hook-missing", "unparsable-settings"}
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(BIN), ""))
    assert "program-missing" in findings(repo)


def test_the_wizard_asks_only_what_no_flag_answered(monkeypatch):
    typed = iter(["y", "", "emacs", "VS Code, codex"])
    monkeypatch.setattr("click.termui.visible_prompt_func", lambda prompt: next(typed))
    present = Choices("solo", True, False, frozenset({"claude"}))
    chosen = wizard.ask(present, wizard.Answers(None, None, True, frozenset()))
    assert chosen == Choices("team", True, True, {"claude", "vscode", "codex"})
