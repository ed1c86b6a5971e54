"""The MCP server's tools, with their arguments and replies, and its prompts."""

import json

from tests.compatibility.shop import CHECKOUT, LOGIN, MEETING
from tests.compatibility.surface import ANY_VALUE
from tests.mcp_client import Sidecar
from tests.support import running


def probe(surface, shop):
    with running(Sidecar(shop.repo.root)) as sidecar:
        for tool in sidecar.request("tools/list", {})["tools"]:
            surface.offers(tool["name"])
            read_schema(surface, tool["name"], tool["inputSchema"])
        for prompt in sidecar.request("prompts/list", {})["prompts"]:
            name = f"prompt {prompt['name']}"
            for argument in prompt["arguments"]:
                surface.takes(name, argument["name"], ["string"])
                if argument.get("required"):
                    surface.needs(name, argument["name"])
            surface.gives(name, sidecar.request("prompts/get", {"name": prompt["name"]}))

        def call(tool, **arguments):
            return surface.gives(tool, sidecar.call(tool, **arguments))

        _read(call)
        _write(shop, call)
        surface.gives("a dotted name", {"matches": len(sidecar.call("bicameral.search", query="fee")["matches"])})
        refused = sidecar.request("tools/call", {"name": "bicameral_drift", "arguments": {}})
        surface.gives("a refusal", refused)
        surface.gives("a refusal's text", json.loads(refused["content"][0]["text"]))


def read_schema(surface, tool, schema, path=""):
    for choice in schema.get("anyOf", [schema]):
        if path:
            surface.takes(tool, path, _forms(choice))
        inside = f"{path}." if path else ""
        for name, each in choice.get("properties", {}).items():
            read_schema(surface, tool, each, inside + name)
        for name in choice.get("required", ()):
            surface.needs(tool, inside + name)
        if "items" in choice:
            read_schema(surface, tool, choice["items"], f"{path}[]")


def _forms(schema):
    return [str(each) for each in schema.get("enum", [schema.get("type", ANY_VALUE)])]


def _read(call):
    for topic in ("the fee", "failed logins", "gift cards", "greet hello"):
        call("bicameral_preflight", topic=f"change {topic}")
        call("bicameral_search", query=topic)
        call("bicameral_brief", topic=topic)
        call("bicameral_judge_gaps", topic=topic)
    call("bicameral_search", query="fee", colour="red")
    call("bicameral_history")
    call("bicameral_history", as_of="HEAD")
    call("bicameral_link_commit", commit_hash="HEAD")
    call("bicameral_drift", file_path=LOGIN)
    [symbol, *_] = call("validate_symbols", candidates=["allow_login"])["results"]
    call("get_neighbors", symbol_id=symbol["symbol_id"])
    call("search_code", query="shipping cost")
    call("extract_symbols", file_path=LOGIN)
    call("bicameral_dashboard", open_browser=False)
    call("bicameral_update", action="check")


def _write(shop, call):
    ids, candidates = shop.ids, shop.candidates
    check = call("bicameral_drift", file_path=CHECKOUT)["pending_compliance_checks"][0]
    verdict = {name: check[name] for name in ("decision_id", "region_id", "content_hash")}
    verdict |= {"verdict": "compliant", "confidence": "high", "explanation": "Read it"}
    call("bicameral_resolve_compliance", phase="drift", verdicts=[verdict, verdict | {"decision_id": "d-absent"}])
    bound = {"description": "The fee is 3%", "code_regions": [{"file_path": CHECKOUT, "symbol": "fee"}]}
    payload = {"title": "Chat", "decisions": [bound, {"description": "`round_total` rounds to cents"}], "path": MEETING}
    call("bicameral_ingest", payload=payload, source_scope="#shop", cursor="41")
    call("bicameral_review", accept=[candidates[0]], dismiss=[candidates[1]])
    call("bicameral_bind", decision_id=ids["greeting"], regions=[f"{LOGIN}:greet"])
    call("bicameral_ratify", decision_id=ids["refunds"], signer="Mei")
    call("bicameral_revise", decision_id=ids["refunds"], amend="Refunds are open for a month")
    call("bicameral_revise", decision_id=ids["fee"], supersede=ids["other_fee"])
    # Enough words for a second page.
    call("bicameral_ingest", payload={"decisions": [{"description": f"Rule {n}: {'so ' * 3000}"} for n in range(3)]})
    call("bicameral_history", page=call("bicameral_history")["next_page"])
    call("bicameral_reset")
    call("bicameral_reset", confirm=True, replay=True)
