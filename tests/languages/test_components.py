"""Vue and Svelte files. The samples are invented."""

import pytest

from bicameral.locator.fingerprint.capture import capture_lines
from bicameral.locator.languages.engine.code_file import CodeFile
from bicameral.locator.model import Span
from tests.fingerprints.memory import MemoryFiles, capture
from tests.fingerprints.verdicts import same_code
from tests.ledger_support import status, verified

INVITE = "<script setup>\nconst MOST = 8\n\nfunction canInvite(count) {\n  return count < MOST\n}\n</script>\n"


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.vue", "<!-- <script>const a = 1</script> -->\n<script>const b = 1</script>", ["b"]),
        ("a.vue", "<script>const a = 1 // one</script><script setup>const b = 1</script>", ["a", "b"]),
        ("a.vue", '<script setup lang="ts" generic="T extends A<B>">\nconst a = <T>b\n</script>', ["a"]),
        ("a.vue", '<script lang="tsx">\nconst a = (b: B) => <p>{b}</p>\n</script>', ["a"]),
        ("a.vue", '<script lang="coffee">\na = -> 1\n</script>', []),
        ("a.vue", "<template><p>function a() {</p></template>", []),
        ("a.svelte", "<script module>\n  export function a() {}\n</script>\n{#if b}it's{/if}", ["a"]),
        ("a.svelte", "<svelte:head>\n<script>const a = 1</script>\n</svelte:head>", []),
    ],
)
def test_only_script_blocks_have_symbols(path, text, names):
    code = CodeFile(path, text)
    assert ([symbol.name for symbol in code.symbols], code.has_errors) == (names, False)


def test_lines_and_columns_are_the_files_own():
    [symbol] = CodeFile("a.vue", "<template>é</template>\n<i>é</i><script>const a = 1</script>").symbols
    assert symbol.name_span == Span(2, 22, 2, 23)


def test_a_constant_is_imported_from_a_component():
    texts = {"a.ts": "import { N } from './B.vue'\nconst f = () => N", "B.vue": "<script>export const N = 5</script>"}
    assert [constant.text for constant in capture(texts).constants] == ["5"]


def test_a_verdict_on_a_script_as_plain_text_still_holds():
    stored = {"rules": 2, "fingerprint": "0", "text": "  return count < MOST", "constants": []}
    for text, is_same in ((INVITE, True), (INVITE.replace("count <", "count >"), False)):
        assert same_code(stored, capture_lines(MemoryFiles({}), CodeFile("a.vue", text), 5, 5)) == is_same


def test_a_script_is_searched_and_its_helpers_are_watched(repo):
    script = INVITE.replace("const MOST = 8", "import { most } from './limits'").replace("MOST", "most()")
    repo.write({"Invite.vue": script, "limits.js": "export function most() {\n  return 8\n}\n"}).commit()
    assert "canInvite" in str(repo.json("locate", "can invite"))
    ids = [verified(repo, f"Eight guests in {region}", region) for region in ("Invite.vue:canInvite", "Invite.vue")]
    assert [status(repo.edit("limits.js", "return 8", "return 8 "), each) for each in ids] == ["reflected"] * 2
    repo.edit("limits.js", "8", "80")
    assert [status(repo, each) for each in ids] == ["drifted"] * 2
