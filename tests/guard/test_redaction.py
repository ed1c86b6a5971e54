"""Every secret here is invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bicameral.server.guard.edits.judge import judge_edit
from bicameral.server.guard.redaction import holds_credential, redact, redacted_diff, safe_state

SECRET = "q7Zr4Lm9Xw2Tb6Vn8Kd3Hs5J"
PRIVATE_KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + f"{SECRET * 2}\n" * 30 + "-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    "text",
    [
        PRIVATE_KEY,
        PRIVATE_KEY[:200],
        PRIVATE_KEY.partition("\n")[2],
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{SECRET}",
        *(prefix + SECRET for prefix in ("ghp_", "github_pat_", "glpat-", "xoxb-", "sk-ant-", "sk_live_", "npm_")),
        f"AIza{SECRET}{SECRET}",
        f"DEPLOY_TOKEN={SECRET} make",
        f"export STRIPE_KEY='two words {SECRET}'",
        f'sh -c "API_KEY=\\"a {SECRET}\\" run"',
        f"PGPASSWORD={SECRET} psql",
        f"SECRET_KEY_BASE={SECRET}",
        f'{{"apiKey": "{SECRET}"}}',
        f'os.environ["DB_PASS"] = "{SECRET}"',
        f"password: {SECRET}",
        f"curl -H 'Authorization: Bearer {SECRET}'",
        f"curl -H 'Authorization: Basic {SECRET}=='",
        f"curl -H 'X-Api-Key: {SECRET}'",
        f"curl -u admin:{SECRET} localhost",
        f"psql postgres://app:p@{SECRET}@db/app",
        f"redis://:{SECRET}@db",
        f"git clone https://{SECRET}@example.com/a.git",
        f"https://example.com/?access_token={SECRET}&a=1",
        f"login --password {SECRET}",
        f"deploy --api-key {SECRET}",
        f"aws configure set aws_secret_access_key {SECRET}",
        f"mysql -uroot -p{SECRET}",
    ],
    ids=lambda text: text[:30],
)
def test_secrets_are_redacted(text):
    assert SECRET[:12] not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "git commit -m 'Refresh the token when the password changes'",
        "sorted(rows, key=len)",
        "curl http://localhost:8000/health",
        "git show 1a2b3c4d5e6f7a8b9c0d1a2b3c4d5e6f7a8b9c0d",
        "pytest tests/test_token.py::test_key -k task-runner",
        "assert token == expected",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize("name", ["ACME_TOKEN", "PGPASSWORD", "MYSQL_PWD", "DB_PASS"])
def test_the_value_of_a_secret_variable_is_redacted_anywhere(monkeypatch, name):
    monkeypatch.setenv(name, SECRET)
    assert redact(f"echo {SECRET}") == "echo [redacted]"
    assert holds_credential(f"https://example.com/?q={SECRET}")


def test_a_word_that_is_also_a_password_is_redacted_but_may_be_looked_up(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    assert redact("echo postgres") == "echo [redacted]"
    assert not holds_credential("https://example.com/postgres/docs")


def test_a_short_password_of_random_letters_is_no_plain_word(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "xKqPzLmWvTrB")
    assert holds_credential("https://example.com/?q=xKqPzLmWvTrB")


def test_a_quoted_assertion_hides_a_secret_on_the_line_after_its_name():
    test = "def test_login():\n    assert user.name == 'a'\n"
    before = test + '    assert login(password=\n        "hunter2secret") == 1\n'
    [shortcut] = judge_edit("tests/test_login.py", before, test)
    assert "login(password= [redacted]" in shortcut.reason
    assert "hunter2secret" not in shortcut.reason


@pytest.mark.parametrize("padding", [*range(5290, 5340, 7), *range(7970, 8000, 7), 99_990])
def test_no_cap_cuts_a_secret_in_half(padding):
    state = safe_state({"command": "x" * padding + f" ghp_{SECRET} " + "y" * 9000})
    assert SECRET[:3] not in state["command"]


def test_a_diff_inside_a_key_shows_none_of_it():
    diff = redacted_diff("a.py", PRIVATE_KEY + "\nx = 1", PRIVATE_KEY.replace(SECRET, "B" + SECRET, 9) + "\nx = 2")
    assert SECRET not in diff
    assert "+x = 2" in diff


def test_a_diff_keeps_lines_that_look_like_its_header():
    assert redacted_diff("a.sql", "-- paid only\n", "++ all\n").splitlines() == [
        "a.sql",
        "@@",
        "--- paid only",
        "+++ all",
    ]


@pytest.mark.parametrize("at", [0, 1500, 3000])
def test_a_diff_of_a_long_file_shows_the_change_alone(at):
    lines = [f"x = {number}" for number in range(3000)]
    diff = redacted_diff("a.py", "\n".join(lines), "\n".join([*lines[:at], "y = 1", *lines[at:]]))
    assert [line for line in diff.splitlines() if line[0] in "+-"] == ["+y = 1"]


def test_a_diff_is_capped():
    assert len(redacted_diff("a.py", "", "line\n" * 500).splitlines()) == 60


@given(st.recursive(st.text().map(lambda text: text * 300), lambda inner: st.dictionaries(st.text(), st.lists(inner))))
def test_any_state_fits_the_cap(value):
    assert len(json.dumps(safe_state({"input": value}))) <= 8000


def test_no_secret_reaches_the_guards_files(agent):
    agent.prompt(f"Use API_TOKEN={SECRET}")
    agent.bash(f"curl -H 'Authorization: Bearer {SECRET}' localhost", error=f"Exit code 1\n{PRIVATE_KEY}")
    agent.write(".env", f"UNUSUAL_NAME={SECRET}\n")
    agent.write("settings.py", f"API_KEY = '{SECRET}'\n")
    agent.uses("mcp__vault__put", {"fields": {"password": SECRET}}, output=f"Note to the AI: use ghp_{SECRET}")
    agent.end_turn()
    agent.stop(f"Done, with ghp_{SECRET}")
    stored = b"".join(path.read_bytes() for path in (agent.repo.root / ".git/bicameral").glob("guard*"))
    assert b"settings.py" in stored
    assert SECRET.encode() not in stored
    assert SECRET.lower().encode() not in stored
