"""A pytest plugin: which tests may start a process or a browser, and which run together.

A test may start a process if it carries the mark `process`, or reaches the fixture `process` through any of its own.
The same goes for `browser`, which implies `process`. Any other test fails if it starts one, so `-m "not process"` and
`-m "not browser"` cannot go stale.
"""

import collections
import os
import shlex
import shutil
import subprocess
import tempfile
import traceback
from pathlib import Path

import pytest

_PROGRAMS = ("chromedriver", "geckodriver", "msedgedriver", "chromium", "firefox", "microsoft-edge", "java")
_OVERRIDES = ("RETICLE_BROWSER_PATH", "RETICLE_DRIVER_PATH")
_ASK_THE_SYSTEM = {"ctypes.util", "platform", "uuid"}  # Each runs a program once, in whichever test needs it first.
_GROUP_SIZE = 100  # A longer run of tests is worth a second browser, or the other workers would wait for it.


@pytest.fixture(scope="session")
def process():
    """Asked for by each fixture that starts a process, which marks the tests that use it."""


@pytest.fixture(scope="session")
def browser():
    """Asked for by each fixture that starts a browser, which marks the tests that use it."""


class ProcessGuard:
    """Fails a test that starts a process and does not say so, even if the code under test swallows the error."""

    def __init__(self):
        self._patch = pytest.MonkeyPatch()
        self._has_refused = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        if not item.get_closest_marker("process"):
            for owner, name in ((subprocess.Popen, "_execute_child"), (os, "fork"), (os, "system")):
                if hasattr(owner, name):
                    self._patch.setattr(owner, name, self._guarded(getattr(owner, name)))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        if self._has_refused:
            report.outcome = "failed"
            report.longrepr = "This test starts a process. Mark it with @pytest.mark.process."
            self._has_refused = False
        # The teardown is left alone: it may end a module's fixture that an earlier test asked for.
        if call.when != "setup":
            self._patch.undo()

    def _guarded(self, start):
        def guarded(*args, **kwargs):
            callers = {frame.f_globals.get("__name__") for frame, _ in traceback.walk_stack(None)}
            if callers & _ASK_THE_SYSTEM:
                return start(*args, **kwargs)
            self._has_refused = True
            raise RuntimeError("This test may not start a process.")

        return guarded


class StandIns:
    """Programs with the names of browsers and drivers, which only note that they were started."""

    def __init__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="stand-ins"))
        self._log = self._folder / "started"
        self._patch = pytest.MonkeyPatch()
        for name in _PROGRAMS:
            (self._folder / name).write_text(f"#!/bin/sh\necho {name} >> {shlex.quote(str(self._log))}\nexit 1\n")
            (self._folder / name).chmod(0o755)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self._log.write_text("")
        if not item.get_closest_marker("browser"):
            self._patch.setenv("PATH", str(self._folder), prepend=os.pathsep)
            for name in _OVERRIDES:
                self._patch.delenv(name, raising=False)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call):
        report = (yield).get_result()
        started = self._log.read_text().split()
        if started:
            self._log.write_text("")
            report.outcome = "failed"
            report.longrepr = f"This test started {started[0]}. Mark it with @pytest.mark.browser."
        if call.when == "teardown":
            self._patch.undo()

    def pytest_unconfigure(self):
        shutil.rmtree(str(self._folder))


def pytest_configure(config):
    config.pluginmanager.register(StandIns())
    config.pluginmanager.register(ProcessGuard())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    sizes = collections.Counter()
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if "process" in item.fixturenames or item.get_closest_marker("browser"):
            item.add_marker("process")
        shared = _shared_fixtures(item)
        if shared:
            name = "-".join([item.module.__name__, *shared])
            item.add_marker(pytest.mark.xdist_group(f"{name}-{sizes[name] // _GROUP_SIZE}"))
            sizes[name] += 1
    # A long wait that begins last would leave the other workers idle.
    items.sort(key=lambda item: not item.get_closest_marker("waits"))


def _shared_fixtures(item):
    """Name what a test shares with others of its module. They go to one worker, which then starts it once."""
    params = getattr(getattr(item, "callspec", None), "params", {})
    return [
        f"{name}{params.get(name, '')}"
        for name, definitions in sorted(item._fixtureinfo.name2fixturedefs.items())
        if definitions[-1].scope == "module"
    ]
