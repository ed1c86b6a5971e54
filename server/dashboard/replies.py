"""JSON in and out, and refusals in plain words."""

import json

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from bicameral.ledger.events import Json, encode

MAX_BODY_BYTES = 256 * 1024


def reply(content: Json, status: int = 200) -> Response:
    return Response(encode(content), status, media_type="application/json")


def refusal(request: Request, status: int, message: str) -> Response:
    if request.scope["path"].startswith("/api/"):
        return reply({"error": message}, status)
    return PlainTextResponse(f"{message}\n", status)


async def read_fields(request: Request, *names: str) -> list[str]:
    """These fields of a JSON body, each empty if it is absent."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send a JSON object, with Content-Type: application/json.")
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise HTTPException(413, f"The request is larger than {MAX_BODY_BYTES >> 10} KiB. Send less text.")
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not all(isinstance(fields.get(name, ""), str) for name in names):
        raise HTTPException(400, f"Send a JSON object with text in its fields: {', '.join(names)}.")
    return [fields.get(name, "") for name in names]
