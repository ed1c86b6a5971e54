"""Requests to an endpoint that the user configured."""

import urllib.request
from urllib.parse import urlsplit


def opener_for(url: str) -> urllib.request.OpenerDirector:
    """It follows no redirect, which would take the request and its key somewhere that the user didn't name."""
    opener = urllib.request.OpenerDirector()
    if urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1"):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener
