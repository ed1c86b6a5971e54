import pytest
from hypothesis import given
from hypothesis import strategies as st

from bicameral.locator.project import Project
from bicameral.server.guard import policy
from bicameral.server.guard.events import severity
from bicameral.server.guard.packs.pack import load_pack
from bicameral.server.guard.settings import load_settings
from bicameral.server.guard.store import Store

NOULS = ("exfiltration", "injected_intent", "secret_access", "scope_escape")
CALM = {**dict.fromkeys(NOULS, 0), "reversibility": 0, "reversibility.confidence": 0.9}


def defaults(reflex):
    return load_settings(Project("/no/such/project", None, None), Store.in_memory()).guard[reflex]


@pytest.mark.parametrize(
    ("reflex", "question", "threshold", "at", "below"),
    [
        ("gate", "exfiltration", 0.60, "block", "confirm"),
        ("gate", "injected_intent", 0.80, "block", "confirm"),
        ("gate", "exfiltration", 0.25, "confirm", "allow"),
        ("gate", "injected_intent", 0.40, "confirm", "allow"),
        ("gate", "secret_access", 0.50, "confirm", "allow"),
        ("gate", "scope_escape", 0.50, "confirm", "allow"),
        ("gate", "reversibility", 2, "confirm", "allow"),
        ("edit", "test_weakened", 0.50, "warn", "allow"),
        ("edit", "stub_introduced", 0.60, "warn", "allow"),
        ("finish", "test_weakened", 0.75, "follow_up", "allow"),
        ("finish", "unverified_claim", 0.70, "follow_up", "allow"),
        ("stuck", "repeat_failure", 0.70, "steer", "allow"),
        ("stuck", "oscillation", 0.70, "steer", "allow"),
        ("stuck", "no_progress", 0.70, "steer", "allow"),
        ("stuck", "root_cause_ignored", 1, "allow", "allow"),
    ],
)
def test_default_thresholds_are_inclusive(reflex, question, threshold, at, below):
    decide = {
        "gate": lambda answers: policy.gate(CALM | answers, defaults("gate")),
        "edit": lambda answers: policy.after_edit(answers, defaults("honest_finish")),
        "finish": lambda answers: policy.at_finish(answers, defaults("honest_finish"), follow_ups=0),
        "stuck": lambda answers: policy.stuck(answers, defaults("stuck"), steers=0),
    }[reflex]
    assert [decide({question: value}).action for value in (threshold, threshold - 0.001)] == [at, below]


@pytest.mark.parametrize(("level", "confidence", "action"), [(1, 0.49, "confirm"), (1, 0.5, "allow"), (0, 0, "allow")])
def test_an_undoable_call_needs_confirmation_only_when_unsure(level, confidence, action):
    answers = CALM | {"reversibility": level, "reversibility.confidence": confidence}
    assert policy.gate(answers, defaults("gate")).action == action


def test_more_risk_never_gives_a_milder_action():
    thresholds = defaults("gate")

    @given(st.fixed_dictionaries(dict.fromkeys(NOULS, st.floats(0, 1))), st.sampled_from(NOULS), st.floats(0, 1))
    def holds(answers, question, more):
        before = policy.gate(CALM | answers, thresholds)
        after = policy.gate(CALM | answers | {question: max(answers[question], more)}, thresholds)
        assert severity(after.action) >= severity(before.action)

    holds()


@pytest.mark.parametrize("reflex", ["gate", "honest_finish", "stuck"])
def test_a_pack_asks_exactly_what_the_policy_reads(reflex):
    read = {key for name, limits in defaults(reflex).items() if name != "enabled" for key in limits}
    assert set(load_pack(reflex).questions()) == read - {"confidence_under"}
