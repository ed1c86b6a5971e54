"""Closes the gaps in pytest-timeout, so that no test can hang.

Its alarm rings once, and `with Popen(...)` then waits for ever on the way out. It is also switched off by a failure,
which leaves the teardown with no limit.
"""

import faulthandler
import signal
import sys

import pytest

SECONDS_BETWEEN_ALARMS = 10
SECONDS_TO_EXIT = 120

_SETTINGS = pytest.StashKey()


@pytest.hookimpl(wrapper=True)
def pytest_timeout_set_timer(item, settings):
    item.stash[_SETTINGS] = settings
    result = yield
    if settings.method == "signal":
        signal.setitimer(signal.ITIMER_REAL, settings.timeout, min(settings.timeout, SECONDS_BETWEEN_ALARMS))
    return result


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item):
    if settings := item.stash.get(_SETTINGS, None):
        item.config.hook.pytest_timeout_cancel_timer(item=item)
        item.config.hook.pytest_timeout_set_timer(item=item, settings=settings)


def pytest_unconfigure():
    """Python waits at exit for the threads that a failed test left stuck."""
    faulthandler.dump_traceback_later(SECONDS_TO_EXIT, exit=True, file=sys.__stderr__)
