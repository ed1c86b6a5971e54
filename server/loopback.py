"""Which hosts are this machine. Hooks import this, so it needs only `re`."""

import re

_LOOPBACK = r"(?:[\w.-]+\.)?localhost|127(?:\.\d+){1,3}|0\.0\.0\.0|\[::1?\]|::1"


def is_loopback(host: str) -> bool:
    return re.fullmatch(_LOOPBACK, host.lower()) is not None
