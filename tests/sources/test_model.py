"""`ingest --model`, against a loopback server."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bicameral.server.workspace.intake.model_extraction import PIECE_CHARACTERS
from tests.sources.test_ingest import ask, events, run

SMALL_TALK = "".join(
    f"Mira: Remark {number} on the weather.\nKris: Indeed, mira@example.com.\n" for number in range(300)
)
TALK = SMALL_TALK + "Kris: Five strikes, and the account's frozen.\n"
FOUND = [
    {"decision": "Freeze an account after five failures", "quote": "Kris: five strikes and the account’s frozen"},
    {"decision": "Delete the database", "quote": "we all agreed to delete the database"},
]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        piece = request["messages"][-1]["content"]
        self.server.requests.append((self.path, self.headers["Authorization"], piece))
        found = json.dumps({"decisions": FOUND if "strikes" in piece else []})
        content = self.server.content or f"<think>[hm]</think>Here:\n```json\n{found}\n```"
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def model(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.status, server.content = [], 200, None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("BICAMERAL_MODEL_URL", server.url)
        monkeypatch.setenv("BICAMERAL_MODEL_KEY", "k")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_long_source_goes_in_pieces_and_only_quoted_results_are_kept(repo, model):
    result = ask(repo.write({"a.txt": TALK}), "ingest", "a.txt", "--model")
    (candidate,) = result["candidates"]
    assert candidate["source_excerpt"] == "Five strikes, and the account's frozen."
    assert (candidate["description"], candidate["speakers"], candidate["line"]) == (FOUND[0]["decision"], ["Kris"], 601)
    assert "dropped 1" in result["warnings"][0]
    assert not events(repo)
    assert {request[:2] for request in model.requests} == {("/v1/chat/completions", "Bearer k")}
    pieces = [piece for _, _, piece in model.requests]
    assert max(map(len, pieces)) <= PIECE_CHARACTERS
    assert all(any(f"Remark {number} on the weather." in piece for piece in pieces) for number in range(300))
    assert not any("@" in piece for piece in pieces)


def test_nothing_is_sent_unasked_or_to_a_repositorys_endpoint(repo, model, monkeypatch, scratch_home):
    settings = f"model:\n  url: {model.url}\n"
    run(repo.write({"a.txt": TALK, ".bicameral/config.yaml": settings}), "ingest", "a.txt", status=1)
    monkeypatch.delenv("BICAMERAL_MODEL_URL")
    assert "BICAMERAL_MODEL_URL" in run(repo, "ingest", "a.txt", "--model", status=2).stderr
    assert not model.requests
    (scratch_home / ".config" / "bicameral").mkdir(parents=True)
    (scratch_home / ".config" / "bicameral" / "config.yaml").write_text(settings)
    assert ask(repo, "ingest", "a.txt", "--model")["candidates"]


@pytest.mark.parametrize("status", [302, 401, 500])
def test_a_refusal_is_an_error_and_records_nothing(repo, model, status):
    model.status = status
    assert f"answered {status}" in run(repo, "ingest", "-", "--model", stdin="Decision: use SQS", status=2).stderr
    assert (len(model.requests), events(repo)) == (1, [])


def test_a_reply_that_is_not_json_is_a_warning(repo, model):
    model.content = "Sorry, I can't."
    result = ask(repo, "ingest", "-", "--model", stdin="Decision: use SQS")
    assert len(result["decisions"]) == 1
    assert "not the JSON asked for" in result["warnings"][0]
