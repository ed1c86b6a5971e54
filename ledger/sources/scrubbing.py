"""Takes tokens and e-mail addresses out of text before anything can store it."""

import re

from bicameral.ledger.secret_shapes import CREDENTIALS, IN_LINKS, INTRODUCED, SECRET, mask

ADDRESS = "[e-mail]"

_ADDRESS = re.compile(
    # Neither git@host:repo nor icon@2x.png is an address.
    r"(?:mailto:)?(?<![\w.+%-])(?!git@)(?P<user>[\w.+%-]{1,64})@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}\b"
)


def scrub(text: str) -> str:
    text = mask(CREDENTIALS + IN_LINKS + INTRODUCED, text, SECRET)
    return _ADDRESS.sub(ADDRESS, text) if "@" in text else text


def scrub_name(name: str) -> str:
    """A person who is shown by address keeps the part before the @."""
    if only_address := _ADDRESS.fullmatch(name.strip("<> ")):
        return only_address["user"]
    return re.sub(rf"\s?[<(]?{re.escape(ADDRESS)}[>)]?", "", scrub(name)).strip()
