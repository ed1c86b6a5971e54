"""The words of a source, and the code that they name."""

import re

MAX_TEXT = 600
MAX_QUOTATION = 4000

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+(?:['’][a-z]+)?")
_URL = re.compile(r"\bhttps?://\S+")
_CODE_SPAN = re.compile(r"`([^`]{2,120})`")
_PATH = re.compile(
    r"(?<![\w./-])(?:[\w.-]+/)*[\w.-]*\w\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|c|h|cc|cpp"
    r"|hpp|sh|sql"
    r"|ya?ml|json|toml|xml|ini|tf|proto|css|html|vue|lua|exs?)\b"
)
_IDENTIFIER = re.compile(r"(?<![\w./-])[A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*(?:\(\))?")
_CODE_SHAPE = re.compile(r"[^\W_]_[^\W_]|[a-z]{2}[A-Z]|\(\)|::")
_COMMON_WORDS = """
a about actually after again agreed all also am an and any anything are as at back basically be because been before
being bit both but by can can't could course definitely did didn't do does doesn't doing don't done else even for from
get go goes going gonna good got guess had has have having he her here his how i i'd i'll i'm i've if in into is isn't
it it'll it's its just kind kinda know let let's like little lot make may maybe me mean might more much must my need
no not now of oh ok okay on one or other our out over pretty probably quite really right said say see shall she should
so some something sort still stuff sure than that that'll that's the their them then there there's these they they're
thing things think this those to too uh um up us very wanna want was way we we'd we'll we're we've well were what when
where whether which who why will with won't would yeah yep yes you you'll you're you've your
"""
COMMON_WORDS = frozenset(_COMMON_WORDS.split())


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace("’", "'"))


def content_words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(_URL.sub("", text)) if word not in COMMON_WORDS}


def text_key(text: str) -> str:
    """The same for texts that differ in case, spacing, quotation marks or the last full stop."""
    return " ".join(re.sub(r"[`\"'“”‘’]", "", text.casefold()).split()).rstrip(".")


def candidate_key(sentence: str) -> str:
    """From the sentence as it was said, so that a dismissal holds however the candidate is worded."""
    return text_key(sentence[:2000])


def abridge(text: str, limit: int) -> str:
    """For text that is stored: cut at the end of a sentence if one is near, else of a word."""
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    if (stop := head.rfind(". ")) > limit // 2:
        return head[: stop + 1]
    return (head.rpartition(" ")[0] or head).rstrip(",;: ") + "…"


def capitalise(text: str) -> str:
    """Only a plain word is changed: `userId` and `api.py` are names."""
    return text[0].upper() + text[1:] if re.match(r"[a-z][a-z'’]*,?(?: |$)", text) else text


def named_paths(text: str) -> tuple[str, ...]:
    text = _URL.sub("", text)
    quoted = [span for span in _CODE_SPAN.findall(text) if re.fullmatch(r"[\w.*-]+(?:/[\w.*-]*)+", span)]
    # Node.js and its like are products.
    bare = [path for path in _PATH.findall(text) if not re.fullmatch(r"[A-Z][a-z]+\.js", path)]
    return tuple(dict.fromkeys(quoted + bare))


def named_identifiers(text: str) -> tuple[str, ...]:
    text = _PATH.sub("", _URL.sub("", text))
    quoted = [span for span in _CODE_SPAN.findall(text) if _IDENTIFIER.fullmatch(span)]
    bare = [name for name in _IDENTIFIER.findall(text) if _CODE_SHAPE.search(name)]
    return tuple(dict.fromkeys(name.removesuffix("()") for name in quoted + bare))
