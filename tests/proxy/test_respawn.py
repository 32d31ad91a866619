"""What the editor sees when the daemon dies, freezes, leaves or is somebody else."""

import signal

import pytest

from tests.support.client import failed, text_of
from tests.support.sandbox import is_alive
from tests.support.squatter import Squatter, http_answer
from tests.support.waiting import until


def test_a_dead_daemon_is_replaced_with_no_call_waiting(sandbox):
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    sandbox.kill_daemon()
    sandbox.daemon()
    assert client.tool("reticle_sessions")


def test_a_crash_repeats_a_read_but_never_a_write(sandbox, rig):
    client = sandbox.mcp()
    read, write = (client.start_call(f"rig_{name}", name=name, hold=True) for name in ("read", "write"))
    rig.wait_for_start("write")
    sandbox.kill_daemon()
    rig.wait_for_start("read", times=2)
    rig.release("read")
    assert not failed(client.response_to(read))
    assert "outcome is unknown" in text_of(client.response_to(write))
    client.finish()
    assert (rig.starts("write"), len(client.responses_to(read)), len(client.responses_to(write))) == (1, 1, 1)


def test_a_write_made_after_a_crash_goes_to_the_next_daemon(sandbox, rig):
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    sandbox.kill_daemon()
    until(lambda: "reticle_mcp_daemon_lost" in sandbox.events(), "the proxy to notice")
    client.tool("rig_write")
    assert rig.starts() == 1


def test_the_next_daemon_learns_that_calls_went_to_the_last(sandbox, rig):
    client = sandbox.mcp()
    until(rig.joins, "the first join")
    sandbox.kill_daemon()
    until(lambda: len(rig.joins()) == 2, "the second join")
    client.tool("rig_read")
    for joins in (3, 4):
        sandbox.kill_daemon()
        until(lambda: len(rig.joins()) == joins, "another join")  # noqa: B023
    assert [join["resumed"] for join in rig.joins()] == [False, False, True, True]


def test_no_call_of_a_burst_is_lost_or_doubled_by_a_crash(sandbox):
    client = sandbox.mcp()
    daemon = sandbox.daemon()
    ids = [client.start_call("reticle_sessions") for _ in range(400)]
    client.response_to(ids[0])
    daemon.kill()
    ids += [client.start_call("reticle_sessions") for _ in range(400)]
    client.finish()
    assert [[failed(response) for response in client.responses_to(id)] for id in ids] == [[False]] * 800


@pytest.mark.waits
def test_a_frozen_daemon_is_replaced(sandbox, rig):
    rig.shorten("link.waits", WATCH_SECONDS=0.5, FROZEN_SECONDS=0.5)  # The first wait stays, for a slow start.
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    frozen = sandbox.daemon()
    frozen.send_signal(signal.SIGSTOP)
    assert client.tool("reticle_sessions")
    assert not is_alive(frozen)


def test_a_stopped_daemon_stays_down_until_a_call_needs_it(sandbox, rig):
    client = sandbox.mcp()
    cut_short = client.start_call("rig_write", hold=True)
    rig.wait_for_start()
    assert sandbox.run("stop").returncode == 0
    assert "outcome is unknown" in text_of(client.response_to(cut_short))
    assert sandbox.run("status").returncode == 1
    assert sandbox.events().count("reticle_mcp_daemon_started") == 1
    assert client.tool("rig_write") == {}


@pytest.mark.waits
def test_a_daemon_idles_out_but_not_under_a_call(sandbox, rig):
    client = sandbox.launch(RETICLE_IDLE_SHUTDOWN_MS="1500")
    held = client.start("tools/call", {"name": "rig_write", "arguments": {"hold": True}, "_meta": {"progressToken": 1}})
    rig.wait_for_start()
    daemon, ticks = sandbox.daemon(), len(client.messages("notifications/progress"))
    until(lambda: len(client.messages("notifications/progress")) > ticks + 1, "more than the idle time to pass")
    rig.release()
    assert not failed(client.response_to(held))
    until(lambda: not daemon.is_running(), "the idle daemon to exit and be reaped")
    assert sandbox.run("status").returncode == 1
    assert client.tool("reticle_sessions")


def test_editors_that_race_share_one_daemon(sandbox, rig):
    clients = [sandbox.launch() for _ in range(4)]
    for client in clients:
        client.tool("rig_write")
    until(
        lambda: len(sandbox.processes(lambda process: "reticle.daemon" in process.cmdline())) == 1, "the losers to exit"
    )
    assert len(rig.joins()) == 4


def test_a_stranger_is_named_and_calls_work_once_it_has_gone(sandbox):
    with Squatter(sandbox.port, http_answer(b"hello")):
        client = sandbox.mcp()
        assert client.request("tools/list")["result"]["tools"]
        error = client.tool_error("reticle_sessions")
        assert (error["error"], str(sandbox.port) in error["message"]) == ("port_taken", True)
        assert "reticle_mcp_daemon_unavailable" in sandbox.events()
    assert client.tool("reticle_sessions")


def test_a_daemon_that_cannot_start_is_reported_in_its_own_words(sandbox):
    (sandbox.root / "sitecustomize.py").write_text(
        "import os\nif os.getcwd().endswith('.reticle'): os.write(2, b'libfoo is missing'); os._exit(1)"
    )
    client = sandbox.mcp(PYTHONPATH=":".join([str(sandbox.root), sandbox.env.get("PYTHONPATH", "")]))
    assert "libfoo is missing" in client.tool_error("reticle_sessions")["message"]
