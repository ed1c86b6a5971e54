"""The language server's commands, requests, notifications, diagnostics and options.

It has no schema to read. So each command is sent once with only the fields that it needs, which fails if it comes to
need more, and what its optional fields do is recorded.
"""

from tests.compatibility.shop import ADR, CHECKOUT, LOGIN, MEETING
from tests.compatibility.surface import fields
from tests.lsp_client import FULL, Editor, lines
from tests.support import eventually, running

CODES = ("drifted", "divergence", "gap", "pending", "suggestion", "source-changed")
RICH = FULL | {"experimental": {"bicameral": {"commands": ["bicameral.prompt"]}}}


def probe(surface, shop):
    options = {"severity": dict.fromkeys(CODES, "error"), "codeLens": False}
    with running(Editor(shop.repo.root, options=options)) as editor:
        for code, each in _one_of_each_code(editor, shop).items():
            surface.does("initializationOptions", f"severity.{code}: error", each["severity"])
        surface.does("initializationOptions", "codeLens: false", editor.lenses(LOGIN))
    with running(Editor(shop.repo.root, RICH)) as editor:
        for name, value in editor.capabilities.items():
            if value:
                surface.offers(f"capability {name}")
        for name in editor.capabilities["executeCommandProvider"]["commands"]:
            surface.offers(name)
        for code, each in _one_of_each_code(editor, shop).items():
            surface.gives(f"diagnostic {code}", each)
            surface.does(f"diagnostic {code}", "source and severity", [each["source"], each["severity"]])
        editor.close(ADR)

        def send(name, **argument):
            for path, kind in fields(argument):
                surface.takes(name, path, [kind])
            reply = editor.request(name, argument) if "/" in name else editor.command(name, argument)
            return surface.gives(name, reply)

        _read(surface, shop, editor, send)
        _write(surface, shop, editor, send)
        surface.gives("notification bicameral/changed", eventually(lambda: editor.heard("bicameral/changed"))[0])
        refusal = editor.start_request("bicameral/diff", {"decision_id": "d-absent"}).result(60)
        surface.does("a refusal", "code", refusal["error"]["code"])


def _one_of_each_code(editor, shop):
    editor.open(LOGIN)
    editor.open(ADR, shop.repo.read(ADR).replace("without gaps", "by year"))
    paths = {"divergence": CHECKOUT, "pending": CHECKOUT, "source-changed": ADR}
    return {code: editor.await_diagnostics(paths.get(code, LOGIN), code)[0] for code in CODES}


def _read(surface, shop, editor, send):
    ids = shop.ids
    send("bicameral/decisions")
    shipping = _region(send, editor, CHECKOUT, ids["shipping"])
    del shipping["content_hash"]
    for name in ("bicameral/actions", "bicameral/diff", "bicameral.openCode", "bicameral.showDiff"):
        send(name, decision_id=ids["lockout"])
        send(name, **shipping, uri=editor.uri(CHECKOUT))
    for action in send("bicameral/actions", decision_id=ids["lockout"])["actions"]:
        surface.gives(f"action {action['command']}", action["arguments"][0])
    send("bicameral.showActions", decision_id=ids["lockout"])
    send("bicameral.showActions", **shipping)
    send("bicameral.openSource", decision_id=ids["invoices"])
    send("bicameral.restore", **shipping)
    send("bicameral.search", query="failed logins")
    send("bicameral.search", query="failed logins", uri=editor.uri(LOGIN))
    for path in (LOGIN, ADR, MEETING):
        for lens in editor.request("textDocument/codeLens", {"textDocument": {"uri": editor.uri(path)}}):
            surface.gives(f"lens {lens['command']['command']}", lens["command"]["arguments"][0])


def _write(surface, shop, editor, send):
    ids, candidates = shop.ids, shop.candidates

    def write(name, shown, **argument):
        """`shown` is what the optional fields should bring about in the decision."""
        [decision] = send(name, **argument)["decisions"]
        surface.does(name, f"with {', '.join(argument)}", shown(decision))
        return decision

    def symbols(decision):
        return [each["symbol"] for each in decision["code_regions"]]

    def explanation(decision):
        return decision["code_regions"][0]["last_verdict"]["explanation"]

    def signoff(decision):
        return [decision["product_signoff"][name] for name in ("signer", "note")]

    def wording(decision):
        return [decision["status"], decision["description"], decision["answer"]]

    def at(line):
        return {"uri": editor.uri(CHECKOUT), "range": lines(line)}

    added = write("bicameral.add", wording, text="Receipts are sent by mail")["decision_id"]
    write("bicameral.add", wording, text="Who sends receipts?", question=True)
    write("bicameral.add", symbols, text="Totals are rounded to whole cents", comment=True, **at(13))
    region = write("bicameral.bind", symbols, decision_id=added, **at(14))["code_regions"][0]["region_id"]
    moved = write("bicameral.rebind", symbols, decision_id=added, region_id=region, **at(5))
    write("bicameral.unbind", symbols, decision_id=added, region_id=moved["code_regions"][0]["region_id"])
    write("bicameral.amend", wording, decision_id=added, text="Receipts are printed")
    write("bicameral.answer", wording, decision_id=ids["question"], text="For an hour")
    write("bicameral.ratify", signoff, decision_id=added)
    write("bicameral.ratify", signoff, decision_id=ids["refunds"], signer="Mei", note="Fine")
    shipping = _region(send, editor, CHECKOUT, ids["shipping"])
    write("bicameral.resolve", wording, **shipping, verdict="drifted")
    write("bicameral.resolve", explanation, **shipping, verdict="compliant", explanation="Agreed since")
    write("bicameral.resolve", symbols, **shipping, verdict="not_relevant")
    write("bicameral.resolveCause", wording, cause="MAX_FAILURES", verdict="compliant")
    editor.open("shop/limits.py", "MAX_FAILURES = 7\n")
    optional = {"uri": editor.uri(LOGIN), "explanation": "Too many"}
    write("bicameral.resolveCause", explanation, cause="MAX_FAILURES", verdict="drifted", **optional)
    write("bicameral.dismissSuggestion", symbols, decision_id=ids["cards"], region_id=f"{LOGIN}:greet")
    write("bicameral.confirmSuggestion", symbols, decision_id=ids["greeting"], region_id=f"{LOGIN}:greet")
    write("bicameral.acceptCandidate", wording, candidate_id=candidates[0])
    write("bicameral.acceptCandidate", wording, candidate_id=candidates[1], uri=editor.uri(MEETING), text="Insure them")
    send("bicameral.dismissCandidate", candidate_id=candidates[2])
    send("bicameral.dismissCandidate", candidate_id=candidates[3], uri=editor.uri(MEETING))
    write("bicameral.ingest", wording, uri=editor.uri(ADR))


def _region(send, editor, path, decision_id):
    regions = send("bicameral/regions", textDocument={"uri": editor.uri(path)})["regions"]
    [region] = [each for each in regions if each["decision_id"] == decision_id]
    return {name: region[name] for name in ("decision_id", "region_id", "content_hash")}
