"""What is particular to a Grid. tests/tools/test_control.py runs the tools through one."""

import json
import shutil
import signal

import pytest

from tests.support.driving import GO, button, text
from tests.support.grid import Grid
from tests.support.ports import free_port
from tests.support.waiting import until

pytestmark = [
    pytest.mark.waits,
    pytest.mark.browser,
    pytest.mark.one_python,
    pytest.mark.skipif(not shutil.which("java"), reason="a Grid needs Java"),
]
PROVE = {"target": GO, "action": "click", "until": text("Saved"), "timeout_ms": 15_000}


@pytest.fixture
def site(site):
    site.pages["/"] = button('await post("/api/save"); say("Saved")')
    return site


def test_a_grid_that_comes_late_is_used_with_its_credentials_kept_secret(sandbox, site):
    port = free_port()
    client = sandbox.mcp("--drive", site.url, SELENIUM_REMOTE_URL=f"http://ci:hunter%402222@127.0.0.1:{port}")
    assert f"127.0.0.1:{port} does not answer" in client.tool_error("reticle_snapshot")["message"]
    with Grid(port, login=("ci", "hunter@2222")):
        assert client.tool("reticle_act_and_wait", PROVE)["verified"] == "yes"
        wrong = sandbox.mcp("--drive", site.url, "--grid", f"http://ci:nope@127.0.0.1:{port}")
        assert "401" in wrong.tool_error("reticle_snapshot")["message"]
    assert "hunter" not in json.dumps([client.received, sandbox.log("daemon"), sandbox.log("proxy")])


def test_a_slot_is_given_back_after_a_crash_and_on_stop(sandbox, site):
    with Grid(hub=True, slots=1) as grid:
        client = sandbox.mcp("--drive", site.url, "--grid", grid.url)
        client.tool("reticle_snapshot")
        sandbox.kill_daemon()
        assert client.tool("reticle_act_and_wait", PROVE)["verified"] == "yes"
        until(lambda: grid.busy_slots() == 1, "the old session's end")
        sandbox.run("stop")
        until(lambda: not grid.busy_slots(), "the slot")


def test_a_verdict_that_is_cut_off_is_unknown_and_the_next_call_recovers(sandbox, site):
    site.pages["/slow"] = button('await post("/api/slow?delay=1000"); say("Saved")')
    with Grid() as grid:
        client = sandbox.mcp("--drive", site.url, "--grid", grid.url)
        client.tool("reticle_navigate", url=f"{site.url}/slow")
        call = client.start_call("reticle_act_and_wait", {**PROVE, "timeout_ms": 3000})
        until(lambda: site.hits_on("/api/slow"), "the write")
        grid.signal(signal.SIGSTOP)
        verdict = json.loads(client.response_to(call)["result"]["content"][0]["text"])
        grid.signal(signal.SIGCONT)
        assert verdict["verified"] == "unknown" and str(grid.port) in verdict["because"]
        assert client.tool("reticle_act_and_wait", PROVE)["verified"] == "yes"
