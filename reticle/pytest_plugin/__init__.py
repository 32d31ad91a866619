"""The pytest plugin. pytest loads it in every project, so it imports the rest of reticle only once it is used."""

import sys
from typing import TYPE_CHECKING, Any, Callable, Generator, Iterator, Optional

import pytest

from reticle.pytest_plugin.names import LIVE_SERVER

if TYPE_CHECKING:
    from reticle.api import Page


def pytest_addoption(parser: "pytest.Parser") -> None:
    parser.getgroup("reticle").addoption(
        "--reticle-url",
        metavar="URL",
        help=f"where the app runs, or {LIVE_SERVER} for that fixture's. Saved flows are then collected as tests.",
    )
    parser.getgroup("reticle").addoption(
        "--reticle-reset", metavar="COMMAND", help="a shell command that puts the app's data back before each flow"
    )


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line("markers", "reticle_flow: replays a flow from .reticle/flows")
    if config.getoption("reticle_reset") and config.getoption("numprocesses", None):
        raise pytest.UsageError("--reticle-reset cannot go with -n: it would take the data from under a flow.")
    if config.getoption("reticle_url"):
        from reticle.pytest_plugin.flows import FlowCollection

        config.pluginmanager.register(FlowCollection(config))


@pytest.hookimpl(tryfirst=True)
def pytest_generate_tests(metafunc: "pytest.Metafunc") -> None:
    """Add live_server to a test that needs it. pytest-django sets the database up only for tests that name it."""
    names = metafunc.fixturenames
    if "reticle_url" in names and LIVE_SERVER not in names and metafunc.config.getoption("reticle_url") == LIVE_SERVER:
        names.append(LIVE_SERVER)


@pytest.fixture
def reticle_url(request: "pytest.FixtureRequest") -> Optional[str]:
    """Return where the app runs: at the test's live_server if it has one, else at --reticle-url."""
    if LIVE_SERVER not in request.fixturenames:
        given: Optional[str] = request.config.getoption("reticle_url")
        return given
    url = request.getfixturevalue(LIVE_SERVER).url
    return str(url() if callable(url) else url)  # pytest-flask's is a method.


@pytest.fixture
def reticle_page(request: "pytest.FixtureRequest", reticle_url: Optional[str]) -> Iterator["Page"]:
    """Yield a fresh page at reticle_url, with cookies and storage of its own."""
    from reticle.pytest_plugin import project

    with project.open_page(request.config, reticle_url) as page:
        yield page


@pytest.fixture
def reticle_user(reticle_page: "Page") -> Callable[[str], "Page"]:
    """Return a function that gives a further user's page by name, as in `reticle_user("maria")`."""
    return reticle_page.user


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: "pytest.Item") -> None:
    """Drain the pages of a test that has passed so far. At teardown a late fault would be an error beside a pass."""
    api = sys.modules.get("reticle.api")
    if api is None:
        return
    for value in getattr(item, "funcargs", {}).values():
        if isinstance(value, api.Page):
            value.drain()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call: "pytest.CallInfo[None]") -> Generator[None, Any, None]:
    """Add the verdicts in a failed assertion's frame to its report in full, as pytest cuts a long repr short."""
    report = (yield).get_result()
    api = sys.modules.get("reticle.api")
    if api and call.excinfo and call.excinfo.errisinstance(AssertionError) and hasattr(report.longrepr, "addsection"):
        values = call.excinfo.traceback[-1].locals.values()
        failed = [value for value in values if isinstance(value, api.Verdict) and not value]
        for text in dict.fromkeys(map(str, failed)):
            report.longrepr.addsection("reticle's verdict", text)
