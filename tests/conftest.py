import importlib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import examples
from tests.support.driving import Driver
from tests.support.rig import Rig
from tests.support.sandbox import Sandbox
from tests.support.site import Site

pytest_plugins = ["tests.support.databases", "tests.support.selection"]

# The last pytest for Python 3.6 puts an empty module in the place of a folder that has not been imported.
for folder in Path(__file__).parent.glob("[a-z]*/"):
    if folder.is_dir():
        importlib.import_module(f"tests.{folder.name}")

settings.register_profile(
    "seeded",
    max_examples=examples.USUAL,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=examples.QUICK)
settings.load_profile("seeded")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A failure shows what the processes in its sandboxes printed and logged."""
    report = (yield).get_result()
    for box in Sandbox.open if report.failed else ():
        report.sections.extend(box.last_words().items())


@pytest.fixture
def sandbox(process):
    with Sandbox() as box:
        yield box


@pytest.fixture(scope="module")
def driver(browser):
    """One Chromium for a whole module."""
    with Driver() as driving:
        yield driving


@pytest.fixture
def site():
    with Site() as app:
        yield app


@pytest.fixture
def rig(sandbox):
    """Plants tools that a test controls into every process that the sandbox starts."""
    return Rig(sandbox)


@pytest.fixture
def state_dir(tmp_path, monkeypatch):
    """A state folder for code that runs in the test's own process."""
    monkeypatch.setenv("RETICLE_STATE_DIR", str(tmp_path / "state"))
    return tmp_path / "state"
