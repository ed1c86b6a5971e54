"""Bound lines in config files."""

import pytest

from bicameral.locator.fingerprint.capture import capture_lines
from bicameral.locator.fingerprint.lines import find_lines
from tests.fingerprints.memory import MemoryFiles
from tests.fingerprints.verdicts import same_code

FILES = {
    "a.yaml": "auth:\n  session:\n    ttl: 30\n    secure: true\n  realm: x\n",
    "a.json": '{\n  "auth": {\n    "ttl": 30,\n    "secure": true,\n    "realm": "x"\n  }\n}\n',
    "a.toml": "[auth]\nrealm = 'x'\nttl = 30\nsecure = true\n",
    "chart.yaml": "auth:\n  realm: x\n  {{- if .Values.on }}\n  ttl: {{ .Values.ttl | default 30 }}\n  {{- end }}\n",
}


def is_reflected(path, old, new):
    before, after = MemoryFiles({path: FILES[path]}), MemoryFiles({path: FILES[path].replace(old, new)})
    verified = capture_lines(before, before.code(path), 3, 4)
    assert not verified.broken
    code = after.code(path)
    assert code.text != FILES[path]
    lines = find_lines(verified.to_json(), code, 1, len(code.lines))
    return lines is not None and same_code(verified.to_json(), capture_lines(after, code, *lines))


@pytest.mark.parametrize("path", FILES)
def test_only_the_bound_lines_count(path):
    assert is_reflected(path, "x", "y")
    assert is_reflected(path, "\n", "\n\n")
    assert not is_reflected(path, "30", "300")


@pytest.mark.parametrize("path", ["a.yaml", "a.json", "a.toml"])
def test_the_keys_above_the_lines_count(path):
    assert not is_reflected(path, "auth", "legacy")


def test_indentation_counts():
    assert not is_reflected("a.yaml", "    secure", "  secure")
    assert not is_reflected("chart.yaml", "  ttl", "ttl")
