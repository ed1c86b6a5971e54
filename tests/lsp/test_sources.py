"""Source documents and suggestions in the editor."""

import pytest

from bicameral.server.demo.sample import FILES, TRANSCRIPT
from tests.ledger_support import add, decisions, verified
from tests.lsp_client import Refused
from tests.support import eventually

ADR = "docs/adr/0001-lockout.md"
ADR_TEXT = (
    "# 1. Lock accounts\n\n## Status\n\nAccepted\n\n## Decision\n\nWe lock an account after five failed logins.\n"
)


def test_a_source_shows_its_decisions_and_says_when_it_has_changed(shop, start_editor):
    editor = start_editor(shop.write({ADR: ADR_TEXT}))
    editor.open(ADR)
    [decision] = editor.command("bicameral.ingest", {"uri": editor.uri(ADR)})["decisions"]
    shop.run("bind", decision["decision_id"], "shop/login.py:allow_login")
    eventually(lambda: editor.lenses(ADR) == [(9, "○ pending · shop/login.py:allow_login")])
    editor.act(ADR, 9, "Open shop/login.py")
    editor.act("shop/login.py", 4, "Open the source")
    assert [each["uri"] for each in editor.heard("window/showDocument")] == [
        editor.uri("shop/login.py"),
        editor.uri(ADR),
    ]

    edited = ADR_TEXT.replace("five", "six").replace("## Status", "Some words.\n\n## Status")
    assert [each["code"] for each in editor.type(ADR, edited)] == ["source-changed"]
    assert editor.lenses(ADR)[0][0] == 11
    shop.write({ADR: edited})
    assert "six" in editor.act(ADR, 1, "Ingest this source again")["decisions"][0]["description"]
    assert editor.diagnostics(ADR) == []
    with pytest.raises(Refused, match="Nothing found"):
        editor.command(
            "bicameral.ingest", {"uri": shop.write({"empty.md": "Hello.\n"}).root.joinpath("empty.md").as_uri()}
        )


def test_a_question_is_followed_through_edits_to_its_source(shop, start_editor):
    notes = "# Notes\n\n## Open questions\n\n- Should lockouts expire?\n"
    editor = start_editor(shop.write({"notes.md": notes}))
    editor.open("notes.md")
    editor.command("bicameral.ingest", {"uri": editor.uri("notes.md")})
    editor.type("notes.md", notes.replace("## Open", "Some words.\n\n## Open"))
    editor.act("notes.md", 7, "Open the source")
    assert editor.diagnostics("notes.md", "gap")[0]["range"]["start"]["line"] == 6
    assert editor.heard("window/showDocument")[0]["selection"]["start"]["line"] == 6


def test_candidates_are_accepted_and_dismissed_where_they_were_said(shop, start_editor):
    shop.write({TRANSCRIPT: FILES[TRANSCRIPT]}).run("ingest", TRANSCRIPT)
    editor = start_editor(shop)
    editor.open(TRANSCRIPT)
    first, second = [line for line, title in editor.lenses(TRANSCRIPT) if title.startswith("Accept")]
    editor.act(TRANSCRIPT, first, "Accept")
    editor.act(TRANSCRIPT, second, "Dismiss")
    assert [title.split()[1] for _, title in editor.lenses(TRANSCRIPT)] == ["ungrounded"]
    assert len(decisions(shop)) == 1


def test_a_confident_suggestion_is_a_hint_until_it_is_confirmed(shop, start_editor):
    verified(shop)
    decision_id = add(shop, "`greet` says hello by name")
    editor = start_editor(shop)
    editor.open("shop/login.py")
    [hint] = editor.await_diagnostics("shop/login.py", "suggestion")
    assert (hint["severity"], hint["range"]["start"]["line"], decisions(shop)[decision_id]["status"]) == (
        4,
        8,
        "ungrounded",
    )
    assert editor.act("shop/login.py", 9, "Confirm")["decisions"][0]["status"] == "pending"
    assert editor.diagnostics("shop/login.py", "suggestion") == []
