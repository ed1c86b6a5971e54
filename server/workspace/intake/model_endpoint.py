"""Asking an OpenAI-compatible endpoint that the user configured for one chat completion."""

import http.client
import json
import os
import re
import time
import urllib.error
import urllib.request
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from bicameral.ledger.sources.scrubbing import scrub
from bicameral.ledger.text import one_line
from bicameral.server.direct_http import opener_for
from bicameral.server.workspace.errors import WorkspaceError
from bicameral.server.workspace.settings import read_yaml, user_config_path

TIMEOUT_SECONDS = 300
MAX_REPLY_BYTES = 1024 * 1024
MOST_RETRIES = 4
LONGEST_WAIT_SECONDS = 60

_PASSING_STATUSES = (408, 429, 502, 503, 504, 529)
# These come as a 429 too, and no wait cures them.
_OUT_OF_CREDIT = re.compile(r"insufficient_quota|credit_balance|(?:spend|usage)_limit")
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|prompt is too long", re.IGNORECASE)
_ERROR_CHARACTERS = 300


class Completion(NamedTuple):
    text: str
    is_cut_off: bool = False
    refusal: str = ""


class PromptTooLong(WorkspaceError):
    pass


class _Reply(NamedTuple):
    status: int
    reason: str
    headers: Message
    body: str


class Endpoint:
    def __init__(self, url: str, model: str, key: str) -> None:
        self._url, self._model, self._key = url, model, key
        self._sampling = {"temperature": 0}  # until the model refuses it, as reasoning models do

    def complete(self, instructions: str, text: str) -> Completion:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": text}]
        retries = 0
        while True:
            reply = self._post({"model": self._model, "messages": messages, **self._sampling})
            if reply.status < 300 and (completion := _completion(reply.body)):
                return completion
            if self._sampling and reply.status in (200, 400, 422) and "temperature" in reply.body.lower():
                self._sampling = {}
            elif reply.status not in _PASSING_STATUSES or _OUT_OF_CREDIT.search(reply.body):
                raise self._refusal(reply, "")
            elif retries == MOST_RETRIES:
                raise self._refusal(reply, f", {retries + 1} times")
            elif (seconds := _asked_wait(reply.headers, 2**retries)) > LONGEST_WAIT_SECONDS:
                raise self._refusal(reply, f" and asks for a wait of {seconds:,.0f} s")
            else:
                time.sleep(seconds)
                retries += 1

    def _post(self, request: dict[str, Any]) -> _Reply:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        try:
            post = urllib.request.Request(self._url, json.dumps(request).encode(), headers)
            try:
                reply = opener_for(self._url).open(post, timeout=TIMEOUT_SECONDS)
            except urllib.error.HTTPError as error:
                reply = error
            with reply:
                body = reply.read(MAX_REPLY_BYTES).decode(errors="replace")
                return _Reply(reply.status, reply.reason, reply.headers, body)
        except (OSError, ValueError, http.client.HTTPException) as error:
            cause = f"can't be reached ({getattr(error, 'reason', error)})"
            raise WorkspaceError(self._message(cause, "Check its address")) from None

    def _refusal(self, reply: _Reply, detail: str) -> WorkspaceError:
        cause = f"answered {reply.status} {reply.reason}" if reply.status >= 300 else "gave no chat completion"
        said = _error_text(reply.body)
        # Some servers repeat the key that they refuse. A short one is a placeholder, and may be part of any word.
        said = scrub(said.replace(self._key, "[the key]") if len(self._key) >= 8 else said)
        cause += detail + (f": “{one_line(said, _ERROR_CHARACTERS)}”" if said else "")
        if reply.status in _PASSING_STATUSES:
            remedy = "Check the account's credit" if _OUT_OF_CREDIT.search(reply.body) else "Try again later"
            return WorkspaceError(self._message(cause, remedy))
        if _TOO_LONG.search(said):
            return PromptTooLong(self._message(cause, "Give the model a context of 4,096 tokens or more"))
        return WorkspaceError(self._message(cause, "Check its address, name and key"))

    def _message(self, cause: str, remedy: str) -> str:
        return f"The model at {scrub(self._url)} {cause}. Nothing was recorded. {remedy}, or ingest without --model."


def configured_endpoint() -> Endpoint:
    """From the environment or the user's own settings. A repository has no say."""
    path = user_config_path()
    section = read_yaml(path).get("model") or {}
    if not isinstance(section, dict):
        raise WorkspaceError(f"{path}: `model` must hold `url`, and may hold `name` and `key`.")
    url, name, key = (
        str(os.environ.get(f"BICAMERAL_MODEL_{field.upper()}") or section.get(field) or "").strip()
        for field in ("url", "name", "key")
    )
    if not re.fullmatch(r"https?://[^\s/@?#]+(?:/[!-~]*)?", url):
        raise WorkspaceError(
            "--model needs the address of an OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1. "
            f"Set BICAMERAL_MODEL_URL, or `url` under `model` in {path}."
        )
    if not re.fullmatch(r"[ -~]*", key):
        raise WorkspaceError("The model's key has a line break or a character outside ASCII. Copy it again.")
    return Endpoint(url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions", name or "default", key)


def _completion(body: str) -> Completion | None:
    """None for anything else. Gateways and some local servers send their errors with the status 200."""
    try:
        choice = json.loads(body)["choices"][0]
        content, finish = choice["message"].get("content") or "", choice.get("finish_reason")
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        refusal = choice["message"].get("refusal") or ("its content filter" if finish == "content_filter" else "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return None if finish == "error" else Completion(str(content), finish == "length", str(refusal))


def _error_text(body: str) -> str:
    """Servers nest it in different ways. A proxy's HTML page says no more than its status does."""
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return "" if body.lstrip().startswith("<") else body.strip()
    while value and not isinstance(value, str):
        if isinstance(value, dict):
            value = next(filter(None, map(value.get, ("error", "choices", "message", "detail", "msg"))), "")
        else:
            value = value[0] if isinstance(value, list) else ""
    return value or ""


def _asked_wait(headers: Message, default: float) -> float:
    """In seconds. `Retry-After` is a number of them or a date, and OpenAI and Azure may give milliseconds too."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if re.fullmatch(r"[0-9]{1,12}(?:\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return default
