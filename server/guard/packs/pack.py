"""A pack is a versioned YAML file of questions, identified by a hash of its content."""

import os
from typing import Any, NamedTuple

from bicameral.server.guard.digests import text_digest

Questions = dict[str, dict[str, Any]]


class Pack(NamedTuple):
    hash: str
    text: str

    def questions(self) -> Questions:
        """Parsed on demand: the local backend needs only the hash, and PyYAML is slow to import."""
        import yaml

        questions: Questions = yaml.safe_load(self.text)["questions"]
        return questions


def load_pack(reflex: str) -> Pack:
    # Text mode, so that a checkout's line ends don't change the hash.
    with open(os.path.join(os.path.dirname(__file__), f"{reflex}.yaml"), encoding="utf-8") as file:
        text = file.read()
    return Pack(text_digest(text), text)
