"""A source's encoding is guessed, and code's never is."""

import random

import pytest

from bicameral.ledger.sources import decoding
from bicameral.ledger.sources.model import SourceError
from bicameral.locator import text as code
from tests.support import Repo

RUSSIAN = "Decision: Возврат свыше 500 рублей утверждает менеджер\n"
JAPANESE = "Decision: 500円を超える返金はマネージャーが承認する\n"
WESTERN = [
    "Decision: it’s Redis\n",
    "Decision: keep it below 5°C ±1\n",
    "Décision : les remboursements dépassant 500 € sont validés par le gérant.\n",
    "| Limit | Time |\n|---|---|\n" + "| `login.allow` | 30 µs at 20°C |\n" * 40,
]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "cp1251"),
        (JAPANESE, "cp932"),
        *((text, "cp1252") for text in WESTERN),
        *(
            (text, encoding)
            for text in (RUSSIAN, JAPANESE, *WESTERN)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        ("", "utf-8"),
    ],
    ids=lambda value: value[:12],
)
def test_a_source_reads_as_it_was_written(text, encoding):
    assert decoding.decode(text.encode(encoding)) == text


def test_a_coloured_log_is_still_utf_8():
    assert decoding.decode("\x1b[1m\x1b[31mé\x1b[0m \x1b[32mok\x1b[0m\n".encode() * 50) == "é ok\n" * 50


@pytest.mark.parametrize(
    "data",
    [
        bytes(range(256)),
        random.Random(1).randbytes(5000),
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1\x08\x06\0\0\0\x1f",
    ],
    ids=["bytes", "random", "png"],
)
def test_binary_is_refused(data):
    with pytest.raises(SourceError, match="it is binary"):
        decoding.decode(data)


@pytest.mark.parametrize(
    ("data", "text"),
    [
        ("x = 'да'\n".encode("cp1251"), "x = 'äà'\n"),
        ("# coding: cp1251\nx = 'да'\n".encode("cp1251"), "# coding: cp1251\nx = 'да'\n"),
        ("x = '€'\r\n".encode("cp1252"), "x = '€'\n"),
        ("x = 'é'".encode() + b" # \xe9", "x = 'Ã©' # é"),
        (b"x = '\x81\x80'", "x = '\x81\x80'"),
        ("x = 'é'\n".encode("utf-16-le"), "x = 'é'\n"),
        ("x = 'é'\n".encode("utf-16"), "x = 'é'\n"),
    ],
)
def test_code_has_one_fixed_reading(tmp_path, data, text):
    Repo(tmp_path).write({"a.py": data})
    assert code.decode(data) == code.read_text(tmp_path / "a.py") == text
