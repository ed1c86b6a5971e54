"""Takes tokens and e-mail addresses out of text before anything can store it."""

import re

SECRET = "[secret]"
ADDRESS = "[e-mail]"

_ADDRESS = re.compile(
    # Neither git@host:repo nor icon@2x.png is an address.
    r"(?:mailto:)?(?<![\w.+%-])(?!git@)(?P<user>[\w.+%-]{1,64})@(?!\dx\.)(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}\b"
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----.*?(?:-----END [A-Z ]{0,30}KEY-----|\Z)", re.DOTALL)
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        (?:xox[a-z](?:\.xox[a-z])?|xapp)-[\w%-]{4,}
      | gh[pousr]_\w{16,} | github_pat_\w{20,} | glpat-[\w-]{16,} | (?:npm|hf)_[A-Za-z0-9]{30,} | pypi-[\w-]{40,}
      | sk-(?=[\w-]{0,200}\d)[\w-]{20,} | (?:[sr]k_(?:live|test)|whsec)_\w{10,}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,} | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*
    )""",
    re.VERBOSE,
)
_INTRODUCED_SECRET = re.compile(
    r"""(?P<lead>[?&](?:\w{0,20}(?:token|secret|signature|credential)|(?:api_?)?key|sig|pwd|password|code)=)[^\s&>)|"']+
      | (?P<hook>hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/)[\w/-]+
      | (?P<login>://[^\s/:@]{0,64}:)[^\s/@]{1,200}(?=@)
      | (?P<name>\bBearer\ |(?:password|passwd|secret|token|api[_\ -]?key|access[_-]?key)["']?\ ?[:=]\ ?["'`]?)
        (?=[\w+/.~!@#$%^&*-]{0,200}\d)(?=[\w+/.~!@#$%^&*-]{0,200}[a-z])[\w+/.~!@#$%^&*=-]{12,}""",
    re.VERBOSE | re.IGNORECASE,
)


def scrub(text: str) -> str:
    text = _TOKEN.sub(SECRET, _PRIVATE_KEY.sub(SECRET, text))
    text = _INTRODUCED_SECRET.sub(lambda found: found[found.lastgroup or 0] + SECRET, text)
    return _ADDRESS.sub(ADDRESS, text) if "@" in text else text


def scrub_name(name: str) -> str:
    """A person who is shown by address keeps the part before the @."""
    if only_address := _ADDRESS.fullmatch(name.strip("<> ")):
        return only_address["user"]
    return re.sub(rf"\s?[<(]?{re.escape(ADDRESS)}[>)]?", "", scrub(name)).strip()
