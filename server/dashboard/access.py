"""Who may see the page. Every request passes here first, whatever its route."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bicameral.server.dashboard.replies import refusal

LOOPBACK = "127.0.0.1"
FILES = "/files/"

_OWN_HOST = re.compile(rf"({re.escape(LOOPBACK)}|localhost)(:\d+)?")
_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_READ_ONLY = "This link was given to an agent, so it only reads. To sign off or answer, run `bicameral dashboard`."


class Access:
    """The tokens of one dashboard. None is a cookie, which every other port of this machine would be sent too."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.writing_token = _new_token()
        self.reading_token = _new_token()
        self._invitations: set[str] = set()

    @property
    def url(self) -> str:
        return self._url_with(self.writing_token)

    @property
    def reading_url(self) -> str:
        return self._url_with(self.reading_token)

    def invite(self) -> str:
        """A URL that leads to `url` once. A browser's command line is visible to every process."""
        self._invitations.add(token := _new_token())
        return self._url_with(token)

    def may_write(self, request: Request) -> bool:
        return _is_same(token_of(request), self.writing_token)

    def intercept(self, request: Request) -> Response | None:
        """The reply to a request that may not reach the routes."""
        host, token = request.headers.get("host", "").lower(), token_of(request)
        # Any port will do, so that a tunnel works. It is the name that a rebinding attack can't choose.
        if not _OWN_HOST.fullmatch(host):
            return refusal(request, 403, f"The dashboard answers only at {LOOPBACK} or localhost.")
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return refusal(request, 403, "The dashboard answers only its own page, not another site's.")
        if token in self._invitations:
            self._invitations.remove(token)
            return RedirectResponse(f"/?token={self.writing_token}", 303)
        if self.may_write(request):
            return None
        if not _is_same(token, self.reading_token):
            return refusal(request, 403, "This link is incomplete or old. Run `bicameral dashboard` for a new one.")
        return None if request.method in ("GET", "HEAD") else refusal(request, 403, _READ_ONLY)

    def _url_with(self, token: str) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={token}"


def guarded(app: ASGIApp, access: Access) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (access.intercept(Request(scope)) or app)(scope, receive, send_with_headers)

    return serve


def token_of(request: Request) -> str:
    """The page's own files have it in their path, because a module's imports drop the query."""
    path: str = request.scope["path"]
    return path.split("/")[2] if path.startswith(FILES) else request.query_params.get("token", "")


def _new_token() -> str:
    # Hexadecimal, so that no chat window or terminal takes its last character for punctuation.
    return secrets.token_hex(20)


def _is_same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
