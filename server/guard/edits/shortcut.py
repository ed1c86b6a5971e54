"""A shortcut that an edit took: a weakened test or a stub. Honest Finish reports these."""

from typing import Literal, NamedTuple

# Under the default policy a weakened test brings a warning at POSSIBLE and a follow-up at LIKELY.
POSSIBLE, LIKELY = 0.65, 0.85
# Nothing is lost so far, but the file has to be judged again at the end.
HARMLESS = 0.0


class Shortcut(NamedTuple):
    question: Literal["test_weakened", "stub_introduced"]
    probability: float
    reason: str
    line: int
