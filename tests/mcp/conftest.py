import json
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from bicameral.server.mcp.server import BicameralServer
from bicameral.server.mcp.session import Session

LOGIN = """MAX_FAILURES = 5


def allow_login(failures):
    return count(failures) < MAX_FAILURES


def count(failures):
    return len(failures)
"""
LOCKOUT = "Lock an account after five failed logins"
TALK = """Product: We decided to keep sessions in Redis for the launch.
Support: How was the weekend?
Product: Also, we agreed to cap refunds at 500 dollars.
"""
REPLY_LIMIT = 25_000


class Agent:
    """The SDK's client on a server in this process. It holds every reply to the rules that all replies share."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        assert len(json.dumps(result.structured_content)) < REPLY_LIMIT
        return result.structured_content

    def pages(self, tool, /, **arguments):
        reply = self.call(tool, **arguments)
        yield reply
        while reply["next_page"]:
            reply = self.call(tool, **arguments, page=reply["next_page"])
            yield reply

    def error(self, tool, /, **arguments):
        result = self.portal.call(self.client.call_tool, tool, arguments)
        assert result.is_error, result.structured_content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content["error"]

    def record(self, text=LOCKOUT, symbol="allow_login", **fields):
        regions = [{"file_path": "login.py", "symbol": symbol}] if symbol else []
        payload = {"title": "Sprint 14", "decisions": [{"description": text, "code_regions": regions, **fields}]}
        return self.call("bicameral_ingest", payload=payload)

    def judge(self, checks, verdict="compliant", **arguments):
        verdicts = [check | {"verdict": verdict, "confidence": "high", "explanation": "Read it"} for check in checks]
        return self.call("bicameral_resolve_compliance", phase="drift", verdicts=verdicts, **arguments)

    def verified(self, **fields):
        reply = self.record(**fields)
        self.judge(reply["sync_status"]["pending_compliance_checks"])
        return reply["decisions"][0]["decision_id"]


@pytest.fixture
def project(repo):
    repo.write({"login.py": LOGIN}).commit()
    return repo


@pytest.fixture
def connect():
    with ExitStack() as stack:

        def to(folder):
            session = Session(str(folder))
            stack.enter_context(session.cleanup)
            portal = stack.enter_context(start_blocking_portal())
            return Agent(
                portal, stack.enter_context(portal.wrap_async_context_manager(Client(BicameralServer(session))))
            )

        yield to


@pytest.fixture
def agent(project, connect):
    return connect(project.root)
