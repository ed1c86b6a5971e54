"""The dashboard's routes. Each is asked with only what it needs, and then with what it may take."""

import json

from tests.compatibility.surface import fields
from tests.dashboard_client import Site
from tests.hook_client import Hooks
from tests.support import running


def probe(surface, shop):
    ids = shop.ids
    Hooks(shop.repo).send("PreToolUse", tool_name="Bash", tool_input={"command": "git push --force origin main"})
    with running(Site(shop.repo.root)) as site:
        surface.gives("dashboard --json", site.started)

        def ask(route, decision_id="", query="", body=None):
            name = f"{'GET' if body is None else 'POST'} {route}"
            for path, kind in fields(body or {}):
                surface.takes(name, path, [kind])
            return surface.gives(name, site.json(route.format(id=decision_id) + query, body))

        ask("/api/decisions")
        revisions = {name: ask("/api/decisions/{id}", each)["revision"] for name, each in ids.items()}
        surface.does("GET /api/search", "q=refunds", ask("/api/search", query="?q=refunds")["decision_ids"][0])
        ask("/api/guard")
        surface.does("GET /api/guard", "past the end", ask("/api/guard", query="?offset=100")["entries"])
        for route in ("/", "/api/changes"):
            with site.opening(route) as response:
                surface.does(f"GET {route}", "reply", [response.status, response.headers.get_content_type()])

        ratify = "/api/decisions/{id}/ratify"
        ask(ratify, ids["shipping"], body={"revision": revisions["shipping"]})
        signed = ask(ratify, ids["refunds"], body={"revision": revisions["refunds"], "signer": "Mei", "note": "Fine"})
        signoff = signed["product_signoff"]
        surface.does(f"POST {ratify}", "with signer, note", [signoff["signer"], signoff["note"]])
        ask("/api/decisions/{id}/answer", ids["question"], body={"revision": revisions["question"], "text": "An hour"})

        def refuse(why, route, body=None):
            with site.opening(route, body) as response:
                surface.does("a refusal", why, response.status)
                surface.gives("a refusal", json.load(response))

        refuse("bad input", ratify.format(id=ids["fee"]), {})
        refuse("an unknown decision", "/api/decisions/d-absent")
        refuse("a stale revision", ratify.format(id=ids["fee"]), {"revision": "stale"})
        site.token = "old"
        refuse("an old link", "/api/decisions")
