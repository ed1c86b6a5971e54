"""No way in stores a secret, and the guard knows the same shapes. Every secret here is invented."""

import json

import pytest

from bicameral.ledger.secret_shapes import without_secrets
from bicameral.ledger.sources.scrubbing import scrub
from bicameral.server.guard.redaction import redact
from tests.upkeep.shop import TEAM, add, files_holding, run, texts, verify_login

BODY = "A1b2" * 6
TOKEN = f"hvs.{BODY}"


@pytest.mark.parametrize(
    ("lead", "secret"),
    [
        ("", TOKEN),
        ("", f"dop_v1_{BODY}"),
        ("", f"xoxe.xoxp-1-{BODY}"),
        ("", f"pypi-{BODY}{BODY}"),
        ("", f"ya29.a0.{BODY}"),
        ("Authorization: Basic ", "dXNlcjpwYXNzd29yZA=="),
        ("https://discord.com/api/webhooks/", f"1/{BODY}"),
    ],
)
def test_the_readers_and_the_guard_know_the_same_shapes(lead, secret):
    assert scrub(f"Use {lead}{secret}.") == without_secrets(f"Use {lead}{secret}.") == f"Use {lead}[secret]."
    assert secret[-12:] not in redact(f"Use {lead}{secret}.")


@pytest.mark.parametrize(
    "text",
    ["Authorization: Basic authentication is off", "Keep sk-learn-compatible-models", "Send them to /in?code=expired"],
)
def test_a_typed_sentence_is_not_taken_for_a_secret(text):
    assert without_secrets(text) == text


def test_no_field_of_a_payload_stores_a_secret(repo, tmp_path):
    said = f"with {TOKEN}"
    details = {
        "feature_group": said,
        "search_hint": said,
        "product_signoff": {"signer": "jo@example.com", "note": said},
    }
    payload = {
        "title": said,
        "participants": [said],
        "decisions": [{"description": f"Deploy {said}", "source_excerpt": said, **details}],
        "mappings": [{"intent": f"Build {said}", "span": {"text": said, "source_ref": said}, "symbols": [TOKEN]}],
        "open_questions": [f"Test {said}?"],
        "action_items": [{"action": f"Rotate {TOKEN}", "owner": said}],
    }
    (tmp_path / "payload.json").write_text(json.dumps(payload))
    for _ in range(2):
        run(repo.write(TEAM), "ingest", tmp_path / "payload.json")
    assert texts(repo) == ["Build with [secret]", "Deploy with [secret]", "Test with [secret]?"]
    assert files_holding(repo, BODY) == []
    assert files_holding(repo, "Rotate [secret]")
    assert files_holding(repo, "jo@example.com")


def test_no_typed_text_stores_a_secret(repo):
    decision_id = verify_login(repo.write(TEAM), f"Log in with {TOKEN}")
    run(repo, "amend", decision_id, f"Sign in with {TOKEN}")
    run(repo, "resolve", decision_id, "--verdict", "compliant", "-m", f"Tried {TOKEN}")
    run(repo, "ratify", decision_id, "--note", TOKEN)
    run(repo, "retract", add(repo, "Refunds take 30 days"), "-m", TOKEN)
    assert texts(repo) == ["Sign in with [secret]"]
    assert files_holding(repo, BODY) == []
