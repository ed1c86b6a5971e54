import re

import pytest

from tests.dashboard.conftest import api, send
from tests.ledger_support import LOCKOUT, add, decisions

ROUTES = [
    ("GET", "/?token={token}"),
    ("GET", "/files/{token}/main.js"),
    ("GET", "/api/decisions?token={token}"),
    ("GET", "/api/decisions/{id}?token={token}"),
    ("POST", "/api/decisions/{id}/ratify?token={token}"),
    ("POST", "/api/decisions/{id}/answer?token={token}"),
    ("GET", "/api/search?q=lock&token={token}"),
    ("GET", "/api/guard?token={token}"),
    ("GET", "/api/changes?token={token}"),
    ("GET", "/no-such-route?token={token}"),
]


@pytest.fixture
def refusals(repo, dashboard):
    """Sends a request that would otherwise succeed to each route, and gives the texts of the refusals."""
    decision_id = add(repo, LOCKOUT)
    body = {"revision": api(dashboard, f"decisions/{decision_id}").json["revision"]}

    def attempt(token, routes=ROUTES, **headers):
        replies = [
            send(dashboard.port, target.format(token=token, id=decision_id), method, body, **headers)
            for method, target in routes
        ]
        assert {reply.status for reply in replies} == {403}
        assert decisions(repo)[decision_id]["product_signoff"] is None
        return [reply.text for reply in replies]

    return attempt


def test_every_route_needs_the_token(dashboard, refusals):
    right = dashboard.access.writing_token
    for token in ("", "0" * len(right), right[:-1], right + "0", "%C3%A9", "%00"):
        assert all("bicameral dashboard" in text for text in refusals(token))


def test_every_route_refuses_another_host_name(dashboard, refusals):
    for host in ("rebound.example", f"rebound.example:{dashboard.port}", "localhost.example", "localhost:1@x", ""):
        assert all("only at 127.0.0.1" in text for text in refusals(dashboard.access.writing_token, Host=host))


def test_every_route_refuses_another_origin(dashboard, refusals):
    for origin in ("https://other.example", "null", f"http://127.0.0.1:{dashboard.port + 1}", "http://127.0.0.1"):
        assert all("its own page" in text for text in refusals(dashboard.access.writing_token, Origin=origin))


def test_localhost_and_a_tunnel_work(dashboard):
    for host in (f"localhost:{dashboard.port}", "localhost:9000"):
        assert api(dashboard, "decisions", Host=host, Origin=f"http://{host}").status == 200


def test_an_agents_token_reads_and_never_writes_or_learns_the_other(dashboard, refusals):
    token = dashboard.access.reading_token
    writes = [route for route in ROUTES if route[0] == "POST"]
    assert all("only reads" in text for text in refusals(token, writes))
    page, listed = (send(dashboard.port, f"{path}?token={token}") for path in ("/", "/api/decisions"))
    assert page.status == 200
    assert dashboard.access.writing_token not in page.text + listed.text
    assert (listed.json["can_write"], listed.json["decisions"][0]["summary"]) == (False, LOCKOUT)


def test_the_link_that_a_browser_is_started_with_works_once(dashboard):
    target = "/" + dashboard.access.invite().rpartition("/")[2]
    assert dashboard.access.writing_token not in target
    assert send(dashboard.port, target).headers["location"] == f"/?token={dashboard.access.writing_token}"
    assert send(dashboard.port, target).status == 403


def test_each_start_has_tokens_of_its_own(repo, dashboard, serve):
    other = serve(repo)
    assert send(other.port, f"/?token={dashboard.access.writing_token}").status == 403


def test_only_the_pages_own_files_are_served(dashboard):
    files = f"/files/{dashboard.access.writing_token}"
    linked = re.findall(
        r'(?:href|src)="([^"]+)"', send(dashboard.port, f"/?token={dashboard.access.writing_token}").text
    )
    assert {send(dashboard.port, each).status for each in linked} == {200}
    for name in ("../routes.py", "..%2Froutes.py", "index.html", "%00", ".."):
        assert send(dashboard.port, f"{files}/{name}").status == 404


def test_every_reply_has_a_strict_policy_and_no_cookie(dashboard):
    for reply in (api(dashboard, "decisions"), api(dashboard, "absent"), send(dashboard.port, "/")):
        policy = reply.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert reply.headers["cache-control"] == "no-store"
        assert "set-cookie" not in reply.headers
