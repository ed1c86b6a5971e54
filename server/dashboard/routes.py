"""The dashboard's routes. docs/reference/dashboard.md lists them."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse
from starlette.routing import Route
from starlette.types import ASGIApp

from bicameral.ledger.errors import UnknownDecision
from bicameral.server.dashboard import detail, listing, rules
from bicameral.server.dashboard.access import FILES, Access, guarded, token_of
from bicameral.server.dashboard.bundling import STATIC, read_static
from bicameral.server.dashboard.changes import Changes
from bicameral.server.dashboard.replies import read_fields, refusal, reply
from bicameral.server.dashboard.served import Served
from bicameral.server.guard import audit
from bicameral.server.workspace.api import writing
from bicameral.server.workspace.api.search import ids_matching
from bicameral.server.workspace.api.status import Workspace
from bicameral.server.workspace.api.writing import Batch
from bicameral.server.workspace.errors import EXPECTED_ERRORS, ProjectGone, StaleHash, StaleRevision, explain

GUARD_PAGE_SIZE = 100
MOST_RANKED = 50
MAX_QUERY_CHARACTERS = 500

_WAIVER_FIELDS = ("violation_id", "content_hash", "reason")
# Stated here, because Windows' registry may call a script plain text.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def make_app(served: Served, access: Access, changes: Changes) -> ASGIApp:
    handlers = _Handlers(served, access, changes)
    routes = [
        Route("/", handlers.page),
        Route(FILES + "{token}/{name}", handlers.file),
        Route("/api/decisions", handlers.decisions),
        Route("/api/decisions/{id}", handlers.decision),
        Route("/api/decisions/{id}/ratify", handlers.writing(_ratify, "signer", "note"), methods=["POST"]),
        Route("/api/decisions/{id}/answer", handlers.writing(writing.answer, "text"), methods=["POST"]),
        Route("/api/decisions/{id}/waive", handlers.writing(rules.waive, *_WAIVER_FIELDS), methods=["POST"]),
        Route(
            "/api/decisions/{id}/unwaive", handlers.writing(rules.withdraw_waiver, *_WAIVER_FIELDS), methods=["POST"]
        ),
        Route("/api/decisions/{id}/confirm-rule", handlers.writing(rules.confirm, "rule_id"), methods=["POST"]),
        Route("/api/decisions/{id}/dismiss-rule", handlers.writing(rules.dismiss, "rule_id"), methods=["POST"]),
        Route("/api/search", handlers.search),
        Route("/api/guard", handlers.guard),
        Route("/api/changes", handlers.changes),
    ]
    failures = dict.fromkeys((HTTPException, Exception, *EXPECTED_ERRORS), _refuse)
    return guarded(Starlette(routes=routes, exception_handlers=failures), access)


class _Handlers:
    """Those that aren't coroutines run on worker threads."""

    def __init__(self, served: Served, access: Access, changes: Changes) -> None:
        self._served = served
        self._access = access
        self._changes = changes
        # Read once, so that an upgrade can't give this server a page that is newer than its routes.
        self._page = read_static("index.html")
        self._files = {each.name: each.read_bytes() for each in STATIC.iterdir() if each.suffix in _MEDIA_TYPES}

    async def page(self, request: Request) -> Response:
        return HTMLResponse(self._page.replace("{files}", FILES + token_of(request)))

    async def file(self, request: Request) -> Response:
        name = request.path_params["name"]
        if name not in self._files:
            raise HTTPException(404)
        return Response(self._files[name], media_type=_MEDIA_TYPES[Path(name).suffix])

    def decisions(self, request: Request) -> Response:
        with self._workspace() as workspace:
            return reply(listing.ledger_json(workspace) | {"can_write": self._access.may_write(request)})

    def decision(self, request: Request) -> Response:
        with self._workspace() as workspace:
            return reply(detail.page_json(workspace.snapshot(), request.path_params["id"]))

    def search(self, request: Request) -> Response:
        query = request.query_params.get("q", "")
        if len(query) > MAX_QUERY_CHARACTERS:
            raise HTTPException(400, f"Search for a few words, in at most {MAX_QUERY_CHARACTERS} characters.")
        with self._workspace() as workspace:
            return reply({"decision_ids": ids_matching(workspace.snapshot(), query, MOST_RANKED)})

    def guard(self, request: Request) -> Response:
        asked, root = request.query_params, self._served.current().root
        offset, before = (_whole_number(name, asked.get(name, "0")) for name in ("offset", "before"))
        also = [_whole_number("entry", each) for each in asked.get("also", "").split(",") if each]
        if (only := asked.get("only", "")) not in ("", "objections"):
            raise HTTPException(400, "Leave `only` out, or give `only=objections`.")
        stretch = audit.Stretch(only, before)
        page = audit.read_page(root, stretch, GUARD_PAGE_SIZE, offset, also)
        return reply(audit.read_status(root) | page | stretch._asdict())

    async def changes(self, request: Request) -> Response:
        return StreamingResponse(self._changes.stream(), media_type="text/event-stream")

    def writing(self, step: Callable[..., object], *names: str) -> Callable[[Request], Awaitable[Response]]:
        """A handler that gives `step` a batch, the decision's id and these fields. Each holds to the words shown."""

        def write(decision_id: str, revision: str, *fields: str) -> Response:
            if not revision:
                raise HTTPException(400, "Send the `revision` that came with the decision.")
            with self._workspace() as workspace:
                with workspace.writing() as batch:
                    writing.require_revision(batch, decision_id, revision)
                    decision = batch.find(decision_id)
                    step(batch, decision.id, *fields)
                return reply(detail.page_json(workspace.snapshot(), decision.id))

        async def handle(request: Request) -> Response:
            fields = await read_fields(request, "revision", *names)
            return await run_in_threadpool(write, request.path_params["id"], *fields)

        return handle

    @contextmanager
    def _workspace(self) -> Iterator[Workspace]:
        workspace = self._served.current()
        with workspace.footing.held():
            yield workspace


def _ratify(batch: Batch, decision_id: str, signer: str, note: str) -> None:
    if not writing.ratify(batch, decision_id, signer, note):
        raise HTTPException(409, "This wording is already signed off, so yours was not recorded.")


def _whole_number(name: str, text: str) -> int:
    if not (text.isdecimal() and len(text) < 16):
        raise HTTPException(400, f"The {name} must be a whole number, such as 100.")
    return int(text)


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail)
    if isinstance(error, ProjectGone):
        return refusal(request, 410, explain(error))
    if isinstance(error, StaleRevision | StaleHash):
        return refusal(request, 409, explain(error))
    if isinstance(error, EXPECTED_ERRORS):
        return refusal(request, 404 if isinstance(error, UnknownDecision) else 400, explain(error))
    return refusal(request, 500, "Bicameral hit a fault of its own. The terminal that started it has the details.")
