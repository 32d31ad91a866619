"""The proxy as a process: what it does with its stdin, its stdout and its own faults."""

import json
import os
import signal
import socket
import subprocess

import pytest

from tests.support.client import MODERN, failed, hello, text_of
from tests.support.rig import Rig
from tests.support.sandbox import RETICLE, Sandbox
from tests.support.waiting import until


@pytest.fixture(scope="module")
def shared_sandbox(process):
    with Sandbox() as box:
        box.rig = Rig(box)
        assert box.run("serve").returncode == 0
        yield box


@pytest.fixture
def served(shared_sandbox):
    """A sandbox whose daemon is up, for the tests that leave it so."""
    shared_sandbox.rig.forget_calls()
    return shared_sandbox


def test_cold_start_lists_tools_starts_a_daemon_and_logs_it(sandbox):
    client = sandbox.launch()
    assert client.initialize()["serverInfo"]["name"] == "reticle"
    assert "reticle_snapshot" in [tool["name"] for tool in client.request("tools/list")["result"]["tools"]]
    assert client.tool("reticle_sessions")["sessions"] == []
    assert sandbox.events() == ["reticle_mcp_proxy_first_connect_failed", "reticle_mcp_daemon_started"]
    assert (client.finish(), client.stderr()) == (0, "")
    assert sandbox.status()["running"]


def test_start_up_path_loads_nothing_heavy(sandbox):
    heavy = {"requests", "loguru", "selenium", "PIL", "psutil", "filelock", "pkg_resources", "ssl"}
    program = (
        "import sys, reticle.host.green as g; g.patch_for_proxy(); import reticle.proxy.server; print(*sys.modules)"
    )
    loaded = subprocess.check_output([RETICLE[0], "-c", program], env=sandbox.env, cwd=str(sandbox.project))
    assert not heavy & set(loaded.decode().split())


def test_the_tool_list_is_out_before_gevent_loads(sandbox):
    program = "import sys, reticle.__main__, reticle.cli.commands.mcp; print(*sys.modules)"
    assert b"gevent" not in subprocess.check_output([RETICLE[0], "-c", program], env=sandbox.env)


@pytest.mark.parametrize("cut", [0, 30, 110, 150])
def test_the_opening_is_answered_once_however_it_is_cut_and_whoever_reads_it(served, cut):
    params = {"protocolVersion": "2025-06-18", "capabilities": {}}
    opening = [("initialize", params), ("tools/list", {}), ("tools/list", {}), ("ping", {})]
    lines = b"".join(
        json.dumps({"jsonrpc": "2.0", "id": f"early{number}", "method": method, "params": sent}).encode() + b"\n"
        for number, (method, sent) in enumerate(opening)
    )
    client = served.launch()
    client.write(lines[:cut])
    until(lambda: served.log() or served.status().get("running"), "the daemon")
    client.write(lines[cut:])
    assert client.tool("reticle_sessions")
    assert [len(client.responses_to(f"early{number}")) for number in range(4)] == [1, 1, 1, 1]


def test_bad_lines_get_errors_and_serving_goes_on(served):
    client = served.mcp()
    client.write(b"\n".join([b"oops", b"\xff\xfe{", b"[]", b"7", b"[" * 100_000, b"x" * (2**24 + 1), b" \r", b""]))
    assert client.tool("reticle_sessions")
    codes = [response["error"]["code"] for response in client.responses_to(None)]
    assert codes == [-32700, -32700, -32600, -32600, -32700, -32600]


def test_any_text_and_any_id_come_back_exactly_in_a_c_locale(sandbox, rig):
    client = sandbox.mcp(LC_ALL="C", PYTHONIOENCODING="cp1252", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    text = "za\u017c\u00f3\u0142\u0107 \U0001f3af \u2028\r\n\ndata: x"
    for id in (0, 9, "9", "", text, 2**70):
        call = {
            "jsonrpc": "2.0",
            "id": id,
            "method": "tools/call",
            "params": {"name": "rig_read", "arguments": {"t": text}},
        }
        client.write(b"\xef\xbb\xbf" + json.dumps(call, ensure_ascii=False).encode() + b"\r\n")
        assert json.loads(client.response_to(id)["result"]["content"][0]["text"]) == {"t": text}


def test_a_large_call_and_its_large_result_pass(served):
    text = "\u00e9" * 2_000_000
    assert served.mcp().tool("rig_read", text=text)["text"] == text


def test_what_is_open_when_stdin_ends_is_answered(served):
    client = served.mcp()
    held = client.start_call("rig_write", hold=True)
    client.write(b'{"jsonrpc": "2.0", "id": "no newline", "method": "ping"}')
    client.process.stdin.close()
    client.response_to("no newline")
    served.rig.wait_for_start()
    served.rig.release()
    assert client.finish() == 0
    assert not failed(client.response_to(held))


def test_it_exits_when_stdout_is_closed(served):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*RETICLE, "mcp"], env=served.env, cwd=str(served.project), **pipes) as proxy:
        proxy.stdout.close()
        assert proxy.wait(30) == 0


def test_non_blocking_pipes_carry_a_conversation(sandbox):
    (stdin, to_proxy), (from_proxy, stdout) = os.pipe(), os.pipe()
    for descriptor in (stdin, stdout):
        os.set_blocking(descriptor, False)
    proxy = subprocess.Popen([*RETICLE, "mcp"], env=sandbox.env, cwd=str(sandbox.project), stdin=stdin, stdout=stdout)
    os.close(stdin)
    os.close(stdout)
    sandbox.daemon()
    with open(to_proxy, "wb") as requests:
        requests.write(b"".join(b'{"jsonrpc":"2.0","id":%d,"method":"tools/list"}\n' % id for id in range(300)))
    with open(from_proxy, "rb") as responses:
        assert [json.loads(line)["id"] for line in responses] == list(range(300))
    assert proxy.wait(30) == 0


@pytest.mark.parametrize("kind", ["pipe", "socket"])
def test_it_goes_on_reading_while_the_editor_reads_no_replies(sandbox, kind):
    """Both ways are fuller than they can hold, so a write that blocked the proxy would block the editor for ever."""
    from_proxy, stdout = os.pipe() if kind == "pipe" else [end.detach() for end in socket.socketpair()]
    ids = [f"{number:0>500}" for number in range(300)]
    with subprocess.Popen(
        [*RETICLE, "mcp"], env=sandbox.env, cwd=str(sandbox.project), stdin=subprocess.PIPE, stdout=stdout
    ) as proxy:
        os.close(stdout)
        sandbox.daemon()
        proxy.stdin.write("".join(f'{{"jsonrpc":"2.0","id":"{id}","method":"tools/list"}}\n' for id in ids).encode())
        proxy.stdin.close()
        with open(from_proxy, "rb") as responses:
            assert [json.loads(line)["id"] for line in responses] == ids


def test_files_carry_a_conversation(sandbox, tmp_path):
    asked, answered = tmp_path / "asked", tmp_path / "answered"
    asked.write_bytes(b'{"jsonrpc":"2.0","id":1,"method":"ping"}\n')
    with asked.open("rb") as stdin, answered.open("wb") as stdout:
        subprocess.check_call([*RETICLE, "mcp"], env=sandbox.env, cwd=str(sandbox.project), stdin=stdin, stdout=stdout)
    assert json.loads(answered.read_text())["id"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_it_quietly_and_leaves_the_daemon(sandbox, number):
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    os.killpg(client.process.pid, number)
    assert (client.process.wait(30), client.stderr()) == (0, "")
    assert sandbox.status()["running"]


def test_a_crash_goes_to_the_log_without_values(sandbox, rig):
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    client.process.send_signal(signal.SIGUSR2)
    [trace] = until(lambda: [entry["trace"] for entry in sandbox.log() if "trace" in entry], "the trace")
    assert "planted_fault" in trace
    assert "CANARY" not in trace
    assert client.tool("reticle_sessions")
    assert client.stderr() == ""


def test_cancelling_stops_the_work_and_silences_the_call(served):
    client = served.mcp()
    id = client.start_call("rig_read", hold=True)
    served.rig.wait_for_start()
    client.notify("notifications/cancelled", {"requestId": id})
    served.rig.wait_for_kill()
    assert (client.finish(), client.responses_to(id)) == (0, [])


def test_a_long_call_reports_progress_and_holds_up_no_other(sandbox, rig):
    rig.shorten("mcp.conversation", PROGRESS_SECONDS=0.1)
    client = sandbox.launch()
    id = client.start(
        "tools/call", {"name": "rig_read", "arguments": {"hold": True}, "_meta": {**MODERN, "progressToken": "p"}}
    )
    assert client.message("notifications/progress")["params"]["progressToken"] == "p"
    assert client.tool("reticle_sessions")
    rig.release()
    assert client.response_to(id)["result"]["resultType"] == "complete"


def test_a_call_that_overruns_is_failed_once_and_stopped(sandbox, rig):
    rig.shorten("proxy.ledger", DEADLINE_SECONDS=3)
    client = sandbox.mcp()
    until(lambda: not failed(client.call("rig_read", name="warm-up")), "a daemon")
    id = client.start_call("rig_write", hold=True)
    assert "outcome is unknown" in text_of(client.response_to(id))
    rig.wait_for_kill()
    assert (client.finish(), len(client.responses_to(id))) == (0, 1)


def test_an_unknown_tool_is_a_protocol_error(served):
    assert served.mcp().call("reticle_nothing")["error"]["code"] == -32602


def test_a_bad_flag_is_reported_by_each_call(sandbox):
    client = sandbox.launch("--drvie", "http://localhost:1")
    assert "result" in client.request("initialize", hello())
    for _ in range(2):
        assert "Did you mean --drive?" in client.tool_error("reticle_sessions")["message"]
    assert sandbox.status() is None


def test_a_broken_settings_file_is_reported_until_it_is_mended(sandbox):
    path = sandbox.project / ".reticle.json"
    path.write_text('{"port": ')
    client = sandbox.mcp()
    assert str(path) in client.tool_error("reticle_sessions")["message"]
    path.write_text("{}")
    assert client.tool("reticle_sessions")
