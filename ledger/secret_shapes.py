"""What a secret looks like: the one table for the source readers, typed text and the guard."""

import re

SECRET = "[secret]"

# Words, of which a text must hold one in lower case, and a pattern, whose first group is kept. A pattern is compiled
# only when a word is there, because a hook starts afresh on every call and most commands hold none.
Shape = tuple[tuple[str, ...], str]

_START = r"()(?<![A-Za-z0-9])"
_VALUE_CHARACTER = r"[\w+/.~!@#$%^&*-]"

# Secret whatever stands beside them.
CREDENTIALS: tuple[Shape, ...] = (
    (("private key",), r"(?s)()-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z0-9 ]{0,40}-----|\Z)"),
    (("eyj",), r"()(?:(?<![\w-])eyJ[\w-]{6,}|(?<=[_-])eyJ[\w-]{6,2000})\.[\w-]{4,}\.[\w-]*"),
    (("akia", "asia", "aiza", "ya29."), r"()(?:(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w.-]{19,}[\w-])"),
    (("xox", "xapp-"), _START + r"(?:xox[a-z](?:\.xox[a-z])?|xapp)-[\w%-]{4,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _START + r"gh[pousr]_\w{16,}"),
    (("github_pat_", "glpat-", "pypi-"), _START + r"(?:(?:github_pat_|glpat-|pypi-AgE)[\w-]{10,}|pypi-[\w-]{40,})"),
    (("npm_", "hf_", "_v1_"), _START + r"(?:npm|hf|do[opr]_v1)_[A-Za-z0-9]{20,}"),
    # Without a digit or a capital, it is a name such as sk-learn-compatible-models.
    (("sk-",), _START + r"sk-(?=[\w-]{0,200}[\dA-Z])[\w-]{16,}"),
    (("k_live_", "k_test_", "whsec_"), _START + r"(?:[sr]k_(?:live|test)|whsec)_[\w-]{10,}"),
    (("sg.", "hvs.", "hvb."), _START + r"(?:SG\.[\w-]{16,}|hv[sb])\.[\w-]{16,}"),
)
# Secret by what comes before them, and odd enough that no sentence is taken for one.
INTRODUCED: tuple[Shape, ...] = (
    (("hooks",), r"(?i)(hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/)[\w/-]+"),
    (("://",), r"(://[^\s/:@]{0,64}:)[^\s/@]{1,200}(?=@)"),
    (("basic",), r"""((?i:authorization["']? ?[:=] ?["'`]?basic) )(?=[\w+/]{0,200}(?:[\d=]|[a-z][A-Z]))[\w+/=]{8,}"""),
    (
        ("bearer", "passw", "secret", "token", "key"),
        r"""(?i)(\bBearer |(?:password|passwd|secret|token|api[_ -]?key|access[_-]?key)["']? ?[:=] ?["'`]?)"""
        rf"(?={_VALUE_CHARACTER}{{0,200}}\d)(?={_VALUE_CHARACTER}{{0,200}}[a-z])(?:{_VALUE_CHARACTER}|=){{12,}}",
    ),
)
# Any value at all of these parameters. That suits a pasted link, but not a typed rule about `?code=expired`.
IN_LINKS: tuple[Shape, ...] = (
    (
        ("?", "&"),
        r"(?i)([?&](?:[\w-]{0,20}(?:token|secret|signature|credential)|(?:api_?)?key|sig|pwd|password|code)=)"
        r"""[^\s&>)|"']+""",
    ),
)


def without_secrets(text: str) -> str:
    """For what a person or an agent wrote."""
    return mask(CREDENTIALS + INTRODUCED, text, SECRET)


def mask(shapes: tuple[Shape, ...], text: str, mark: str) -> str:
    lowered = text.lower()
    for words, pattern in shapes:
        if any(word in lowered for word in words):
            text = re.sub(pattern, rf"\g<1>{mark}", text)
    return text
