"""Code and prose to the same stemmed search terms: `maxRetries` and "maximum retry" both hold `retri`."""

import functools
import re
import unicodedata

_ASCII_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_WORD = re.compile(r"\w+")
# People also type these in lower case, so they aren't split. A test holds this list to the one for searching decisions.
MIXED_CASE_NAMES = """ClickHouse CloudFlare CloudFront DynamoDB ElasticSearch FastAPI GitHub GitLab GraphQL JavaScript
    MariaDB MessagePack MongoDB OpenAPI OpenSearch OpenTelemetry PayPal PostgreSQL RabbitMQ SendGrid SQLAlchemy
    TypeScript WebP WebSocket WebSockets WhatsApp YouTube""".split()
_ASCII_PART = re.compile(
    rf"(?:{'|'.join(MIXED_CASE_NAMES)})(?![a-z])|" + r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+"
)
# `sha256`, `SHA_256` and "SHA-256" are one term.
_SPLIT_HASH_NAME = re.compile(r" sha (?=\d)")
# The stemmer leaves these as they are: JWTs, PDFs, SKUs.
_ACRONYM_PLURAL = re.compile("[b-df-hj-np-tv-xz]{2,4}[aeiou]?(?<!s)s")
# Scripts that put no spaces between words are searched by pairs of characters.
_UNSPACED = re.compile("([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_MAX_IDENTIFIER_LENGTH = 120
_MAX_REMEMBERED_IDENTIFIERS = 60_000

# English function words, and keywords that are in nearly every function.
STOP_WORDS = frozenset(
    """a about after again also am an and any are as at be because been before being both but by can cannot could did do
    does doing don doesn didn during each either else for from had has have having he her here him his how however i if
    in instead into is isn it its itself just ll may me might more most much must my neither no nor not of off on once
    only onto or other others our ours ourselves out over own per rather re s same shall she should shouldn so some
    such t than that the their theirs them themselves then there these they this those though through to too under
    unless until up upon us ve very via was wasn we were what when whenever where whether which while who whom whose
    why will with within without won would yet you your aren
    all another anybody anyone anything every everybody everyone everything nobody nothing one somebody someone
    something self cls def func function const let var return elif nil none null undefined true false""".split()
)


def identifiers(data: bytes) -> list[bytes]:
    """The whole words of UTF-8 text, in order."""
    if data.isascii():
        return data.translate(_ASCII_SEPARATORS).split()
    return " ".join(_WORD.findall(data.decode(errors="replace"))).encode().split()


def terms(data: bytes) -> str:
    """The search terms of UTF-8 text, in order, with a space before each."""
    return terms_of(identifiers(data)) if data else ""


def terms_of(names: list[bytes]) -> str:
    return _SPLIT_HASH_NAME.sub(" sha", "".join(map(_terms_by_identifier.__getitem__, names)))


def words(identifier: str) -> list[str]:
    """An identifier's lower-case parts: `parseHTTPHeader2` gives parse, http, header, 2."""
    if identifier.isascii():
        return " ".join(_ASCII_PART.findall(identifier)).lower().split()
    parts: list[str] = []
    for position, run in enumerate(_UNSPACED.split(identifier)):
        if position % 2:
            parts += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
            continue
        plain = "".join(letter for letter in unicodedata.normalize("NFKD", run) if not unicodedata.combining(letter))
        parts += words(plain) if plain.isascii() else [part for part in plain.casefold().split("_") if part]
    return parts


def forget_terms() -> None:
    """A whole project's identifiers take megabytes."""
    _terms_by_identifier.clear()
    stem.cache_clear()


@functools.lru_cache(maxsize=30_000)
def stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    if _ACRONYM_PLURAL.fullmatch(word):
        return word[:-1]
    from Stemmer import Stemmer

    # A stemmer holds state, so threads can't share one. This one is used once, so it needs no cache.
    return str(Stemmer("english", 0).stemWord(word))


class _TermsByIdentifier(dict[bytes, str]):
    """Code repeats its identifiers, so each is split only once."""

    def __missing__(self, identifier: bytes) -> str:
        if len(identifier) > _MAX_IDENTIFIER_LENGTH and identifier.isascii():
            return ""
        if len(self) > _MAX_REMEMBERED_IDENTIFIERS:
            self.clear()
        parts = words(identifier.decode())
        self[identifier] = found = "".join([f" {stem(word)}" for word in parts if word not in STOP_WORDS])
        return found


_terms_by_identifier = _TermsByIdentifier()
