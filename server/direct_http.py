"""Requests to an endpoint that the user configured."""

import urllib.request
from urllib.parse import urlsplit

from bicameral.server.loopback import is_loopback


def opener_for(url: str) -> urllib.request.OpenerDirector:
    """It follows no redirect, which would take the request and its key somewhere that the user didn't name."""
    opener = urllib.request.OpenerDirector()
    if not is_loopback(urlsplit(url).hostname or ""):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    opener.add_handler(urllib.request.HTTPDefaultErrorHandler())
    return opener
