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
def connected():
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
