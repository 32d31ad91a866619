"""The user's own tab: who may dial, and what it survives. tests/page/test_verdicts.py runs the verdicts through one."""

import contextlib
import http.client
import re

import pytest

from tests.support.driving import Driver, button, text
from tests.support.waiting import until


def status_of(sandbox, path, **headers):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", sandbox.port, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def test_only_the_right_key_from_an_allowed_origin_gets_anything(sandbox):
    sandbox.mcp(RETICLE_ALLOWED_ORIGINS="https://dev.example").tool("reticle_sessions")
    tag = sandbox.run("pair").stdout
    key = re.search(r"key=([\w-]+)", tag).group(1)
    assert sandbox.token() not in tag
    for path, welcome in (("/reticle/probe.js", 200), ("/reticle/tab", 400)):
        assert status_of(sandbox, f"{path}?key={key}", Origin="https://dev.example") == welcome
        assert status_of(sandbox, f"{path}?key={key}x") == 401
        assert status_of(sandbox, f"{path}?key={key}", Origin="https://other.example") == 403
        assert status_of(sandbox, f"{path}?key={key}", Referer="https://other.example/page") == 403
    assert status_of(sandbox, "/mcp/sse", Authorization=f"Bearer {key}") == 401


def test_with_no_session_a_tool_gives_the_ways_to_get_one(sandbox):
    message = sandbox.mcp().tool_error("reticle_snapshot")["message"]
    assert all(way in message for way in ("reticle_navigate", "--drive", "reticle pair"))


@pytest.fixture(scope="module")
def tab(browser):
    with Driver() as driver:
        assert driver.pair()["kind"] == "tab"
        yield driver


def test_a_tab_outlives_page_loads_and_its_daemon(tab):
    before = tab.sessions()["sessions"][0]["sessionId"]
    tab.open(button('say("Keys: " + sessionStorage.length)'))
    assert [session["sessionId"] for session in tab.sessions()["sessions"]] == [before]
    tab.sandbox.kill_daemon()
    until(lambda: tab.sessions()["sessions"], "the tab to dial again")
    verdict = tab.prove(text("Keys: 0"))
    assert (verdict["verified"], verdict["notes"]) == ("yes", ["input was synthetic"])


def test_another_project_does_not_see_the_tab(tab):
    assert tab.sandbox.mcp(cwd=tab.sandbox.home).tool("reticle_sessions") == {"sessions": []}


def test_what_a_tab_cannot_do_points_to_drive(tab):
    assert "--drive" in tab.refusal("screenshot")
    assert "--drive" in tab.refusal("evaluate", expression="1")
    assert "--drive" in tab.refusal("network_mock", mocks=[{"urlContains": "/api"}])
    assert "--drive" in tab.refusal("navigate", url=tab.site.other_url)
