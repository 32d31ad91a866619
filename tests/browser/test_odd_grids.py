"""What answers at --grid is not always a current Grid."""

import json

import pytest

from tests.support.sandbox import Sandbox
from tests.support.site import Site


class OddGrid(Site):
    answer = None

    def respond(self, hit):
        return 200, {"Content-Type": "application/json"}, json.dumps(self.answer).encode()


@pytest.fixture(scope="module")
def connected(process):
    with Sandbox() as box, OddGrid() as grid:
        yield box.mcp("--grid", grid.other_url), grid


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ({"value": {"sessionId": "s1", "capabilities": {"browserName": "chrome"}}}, "no_bidi"),
        ({"value": {"sessionId": "s1", "capabilities": {"webSocketUrl": "ws://127.0.0.1:1/bidi"}}}, "no_bidi"),
        ({"value": {"sessionId": "s1"}}, "no_bidi"),
        ({"status": 0, "sessionId": "s1", "value": {"browserName": "chrome"}}, "no_bidi"),
        ({"value": None}, "grid_refused"),
        ([1], "grid_refused"),
    ],
)
def test_the_grid_is_named_and_a_session_that_it_gave_is_ended(connected, answer, code):
    client, grid = connected
    grid.answer, grid.hits = answer, []
    error = client.tool_error("reticle_navigate", url="about:blank")
    assert (error["error"], grid.other_url in error["message"]) == (code, True)
    assert [hit.method for hit in grid.hits_on("/session/s1")] == ["DELETE"] * (code == "no_bidi")


def test_a_browser_that_is_too_old_is_named_with_the_version_needed(connected):
    client, grid = connected
    grid.answer = {"value": {"sessionId": "s1", "capabilities": {"browserVersion": "120.0.1", "webSocketUrl": "ws:"}}}
    message = client.tool_error("reticle_navigate", url="about:blank")["message"]
    assert "Chrome 120 is too old: reticle needs Chrome 140 or newer" in message


def test_a_socket_that_the_grids_host_does_not_serve_is_dialled_where_advertised_without_credentials(sandbox):
    with OddGrid() as grid, Site() as elsewhere:
        socket_url = f"ws://127.0.0.1:{elsewhere.port}/bidi"
        grid.answer = {"value": {"sessionId": "s1", "capabilities": {"webSocketUrl": socket_url}}}
        sandbox.run("call", "navigate", '{"url": "about:blank"}', "--grid", f"http://me:key@127.0.0.1:{grid.port}")
        (first,), (second,) = grid.hits_on("/bidi"), elsewhere.hits_on("/bidi")
    assert "Authorization" in first.headers and "Authorization" not in second.headers
