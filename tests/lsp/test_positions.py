import pytest
from hypothesis import given
from hypothesis import strategies as st

from bicameral.server.lsp.positions import Mapper
from tests.ledger_support import verified
from tests.lsp_client import FULL

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
AWKWARD = '# page\x0cbreak\r\nNOTE = "a\u2028b"\r\n\x0c\r\ndef fee(total):\r\n    return label("😀é\u2028") * 2\r\n'


def units(text, encoding):
    codec, size = CODECS[encoding]
    return len(text.encode(codec)) // size


@given(st.text("a é😀\x0c\u2028\x85", max_size=12), st.sampled_from(list(CODECS)), st.booleans(), st.data())
def test_a_column_survives_the_round_trip(line, encoding, has_mark, data):
    column = data.draw(st.integers(0, len(line)))
    mapper = Mapper([line], encoding, has_mark)
    position = mapper.position(1, column)
    assert position.character == units("\ufeff" * has_mark + line[:column], encoding)
    assert mapper.point(position) == (1, column)


@pytest.mark.parametrize("encoding", CODECS)
def test_ranges_are_right_in_an_awkward_file(repo, start_editor, encoding):
    verified(repo.write({"fee.py": AWKWARD}), "The fee is doubled", "fee.py:fee")
    editor = start_editor(repo, capabilities=FULL | {"general": {"positionEncodings": [encoding]}})
    assert editor.capabilities["positionEncoding"] == encoding
    editor.open("fee.py")
    assert [line for line, _ in editor.lenses("fee.py")] == [4]
    [found] = editor.type("fee.py", AWKWARD.replace("* 2", "* 30"))
    start = units('    return label("😀é\u2028") * ', encoding)
    assert found["range"] == {"start": {"line": 4, "character": start}, "end": {"line": 4, "character": start + 2}}
    assert "The fee is doubled" in editor.hover("fee.py", 5, start)
    assert editor.hover("fee.py", 5, start - 3) is None
