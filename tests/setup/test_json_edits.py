import json

from hypothesis import given
from hypothesis import strategies as st

from bicameral.server.setup import json_edits

TEXTS = st.text('a"/*\\{],é \n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(TEXTS, VALUES, max_size=4)
INDENTS = st.sampled_from([None, 0, 2, 4, "\t"])


@given(DOCUMENTS, INDENTS, VALUES)
def test_adding_then_deleting_gives_back_the_text(document, indent, value):
    text = json.dumps(document, indent=indent)
    added = json_edits.put(text, ["new", 0, "key"], value)
    assert json.loads(added) == document | {"new": [{"key": value}]}
    assert json_edits.delete(added, ["new"]) == text


@given(DOCUMENTS, INDENTS, st.sampled_from(["", " // note, }", " /* ] */"]))
def test_any_member_can_go_and_no_other_does(document, indent, comment):
    text = json.dumps(document, indent=indent).replace("\n", f"{comment}\n")
    assert json_edits.read(json_edits.put(text, ["new"], 1)) == document | {"new": 1}
    for key in document:
        assert json_edits.read(json_edits.delete(text, [key])) == {k: v for k, v in document.items() if k != key}
