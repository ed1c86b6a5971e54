"""Short digests, by which the guard recognises a session, a call, a result or a pack."""

import json
import sys
from importlib import import_module

# CPython's own SHA-256, taken as `random` takes it: hashlib loads OpenSSL, which is a twentieth of the Gate's time.
try:
    _sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    _sha256 = import_module("hashlib").sha256


def digest(value: object) -> str:
    return text_digest(json.dumps(value, sort_keys=True))


def text_digest(text: str) -> str:
    return str(_sha256(text.encode()).hexdigest()[:16])
