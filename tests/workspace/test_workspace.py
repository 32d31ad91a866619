"""Opening tabs and giving browsers back. Each script runs patched, as a daemon does, with a real browser."""

import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.browser

PRELUDE = """
from reticle.host import green
green.patch()

import os, gevent, psutil, pytest
from reticle import settings
from reticle.base.errors import ReticleError
from reticle.base.deadline import Deadline
from reticle.workspace import Workspaces, workspace as module

def until(probe):
    while not probe():
        gevent.sleep(0.05)

module._SWEEP_SECONDS = 0.1
chosen = settings.load({}, os.environ)
workspace = Workspaces(0).join(chosen).workspace
"""


def run(sandbox, script, **env):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script) + "workspace.close()"]
    subprocess.run(command, env={**sandbox.env, **env}, cwd=str(sandbox.project), timeout=90, check=True)


@pytest.mark.one_python
def test_a_tab_that_opens_late_does_not_hold_its_caller_and_is_not_left_behind(sandbox):
    script = """
    browser = workspace.browser(chosen, Deadline(60))
    processes = psutil.Process().children(recursive=True)
    opened, open_tab = [], browser.open_tab
    browser.open_tab = lambda **how: opened.append(open_tab(**how)) or opened[-1]
    for process in processes:
        process.suspend()
    for take in (workspace.lease, workspace.open_page):
        with pytest.raises(ReticleError) as refusal:
            take(chosen, Deadline(0.1))
        assert refusal.value.code == "starting"
    for process in processes:
        process.resume()
    until(lambda: sorted(bool(tab.closed) for tab in opened) == [False, True])
    assert [page.kind for page in workspace.pages()] == ["driven"]
    """
    run(sandbox, script)


@pytest.mark.one_python
def test_a_profile_is_given_back_unless_a_page_needs_it(sandbox):
    script = """
    with pytest.raises(ReticleError):
        workspace.browser(chosen, Deadline(0))
    until(psutil.Process().children)
    until(lambda: not psutil.Process().children())
    lease = workspace.lease(chosen, Deadline(60))
    browser = workspace.browser(chosen, Deadline(60))
    workspace._give_back_browser()
    assert not browser.closed
    lease.channel.close()
    until(lambda: browser.closed)
    page = workspace.open_page(chosen, Deadline(60))
    workspace._give_back_browser()
    assert not page.channel.closed and not workspace.loss
    """
    run(sandbox, script, RETICLE_PROFILE="kept")


@pytest.mark.one_python
def test_a_lease_opens_while_the_browser_quits_with_its_last_window(driver):
    url = driver.open("<p>Home</p>")["url"]
    driver.session(action="end")
    lease = driver.lease(action="acquire", url=url)
    assert lease["status"] == 200
    driver.lease(action="release", sessionId=lease["sessionId"])
