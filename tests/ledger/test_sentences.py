from bicameral.server.workspace.status.passages import passage_beyond


def test_a_passage_is_not_cut_at_an_abbreviation_or_inside_code():
    rule = "Secrets, e.g. tokens, must never reach `log. info`."
    quotation = f"We met on Monday to talk this through at some length. {rule} The rest was left for later on."
    assert passage_beyond("Logging", quotation, "tokens", 60) == f"… {rule}"
