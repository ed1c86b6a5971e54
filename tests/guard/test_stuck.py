import pytest

from tests.guard.agent import Agent, context, decision, reason, user_settings

FAILURE = "Exit code 1\nFAILED tests/test_calc.py::test_add - assert 3 == 4\n{} failed in {}s"


def turn(agent, command, **result):
    agent.bash(command, **result)
    return context(agent.end_turn())


def test_a_repeated_failure_is_steered_three_times_and_then_the_user_is_asked(agent):
    said = [turn(agent, "pytest", error=FAILURE.format(1, f"0.{number}")) for number in range(9)]
    assert [number for number, text in enumerate(said, 1) if "seem to be stuck" in text] == [3, 5, 7]
    assert "ask how to go on" in said[8]
    asked = agent.asks("Bash", command="pytest")
    assert decision(asked) == "ask"
    assert "after 3 steers" in reason(asked)
    assert agent.asks("Bash", command="pytest") is None


def test_fewer_failures_each_time_is_progress(agent):
    for failures in range(8, 0, -1):
        agent.write("calc.py", f"LEFT = {failures}\n")
        assert turn(agent, "pytest", error=FAILURE.format(failures, "0.1")) == ""


def test_the_hint_names_a_cause_that_is_being_ignored(agent):
    error = "Exit code 1\nTraceback (most recent call last):\nModuleNotFoundError: No module named 'requests'"
    said = [turn(agent, command, error=error) for command in ("python a.py", "python3 a.py", "python -u a.py")]
    assert "No module named 'requests'" in said[2]
    assert "Deal with that cause" in said[2]


def test_going_back_and_forth_is_steered_but_one_revert_is_not(agent):
    said = []
    for old, new in [("a + b", "a - b"), ("a - b", "a + b"), ("a + b", "a - b")]:
        agent.edit("calc.py", old, new)
        said.append(context(agent.end_turn()))
    assert ["earlier version" in text for text in said] == [False, False, True]


def test_reading_the_same_thing_again_and_again_is_no_progress(agent):
    said = [turn(agent, "cat calc.py", output="def add") for _ in range(5)]
    assert ["same results" in text for text in said] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("sleep 5 && curl -sf http://localhost:8000/health", {"error": "Exit code 7"}),
        ("gh pr checks 12", {"error": "Exit code 8\nbuild pending"}),
        ("tail -1 build.log", {"output": "compiling"}),
    ],
)
def test_polling_is_not_a_loop(agent, command, result):
    assert not any(turn(agent, command, **result) for _ in range(7))


@pytest.mark.parametrize("command", ["pytest tests/jobs", "pytest -k wait", "go test ./ping"])
def test_a_word_of_polling_among_the_arguments_hides_no_loop(agent, command):
    assert [bool(turn(agent, command, error=FAILURE.format(1, "0.1"))) for _ in range(3)] == [False, False, True]


def test_searches_that_find_nothing_are_not_a_loop(agent):
    assert not any(turn(agent, f"grep -r name{number} src", error="Exit code 1") for number in range(7))


def test_refused_calls_count(agent):
    call = {"tool_name": "Edit", "tool_input": {}, "tool_response": "<tool_use_error>String not found"}
    assert [bool(agent.end_turn(call)) for _ in range(3)] == [False, False, True]


def test_each_subagent_and_each_prompt_has_its_own_turns(agent):
    error = FAILURE.format(1, "0.1")
    assert not any(turn(Agent(agent.repo, agent_id=name), "pytest", error=error) for name in "aabbcc")
    agent.prompt()
    assert not turn(Agent(agent.repo, agent_id="a"), "pytest", error=error)


def test_it_can_be_switched_off(agent):
    user_settings("guard: {stuck: {enabled: false}}")
    assert not any(turn(agent, "pytest", error=FAILURE.format(1, "0.1")) for _ in range(4))
