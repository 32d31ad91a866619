import errno
import json
import os
import select
import socket
import struct
import subprocess
import threading

import pytest

from reticle import __version__
from reticle.base.errors import ReticleError
from reticle.daemon.identity import token
from reticle.host import home, processes
from reticle.link import dial
from tests.support.ports import free_port
from tests.support.sandbox import RETICLE, is_alive
from tests.support.squatter import Squatter, http_answer
from tests.support.waiting import until

LOOKALIKE = {"product": "reticle", "running": True, "version": "0.1.0", "pid": 1, "sessionCount": 0, "proof": "00"}


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        (http_answer(json.dumps(LOOKALIKE).encode()), "does not know your token"),
        (http_answer(b'{"running": true, "sessionCount": 0, "sessions": []}'), "Reticle for Node"),
        (http_answer(b"[" * 60_000), "another program"),
        (b"SSH-2.0-OpenSSH\r\n", "another program"),
        (b"", "closes every connection"),
    ],
    ids=["lookalike", "node", "nested", "not http", "rude"],
)
def test_a_stranger_is_named_and_told_no_secret(sandbox, rig, answer, named):
    rig.shorten("link.presence", _HANGING_UP_SECONDS=0.2)
    with Squatter(sandbox.port, answer) as squatter:
        run = sandbox.run("call", "reticle_sessions", RETICLE_SECRET_PIN="canary")
    assert run.returncode == 2
    assert named in run.stderr
    assert f"pid {os.getpid()}" in run.stderr
    assert b"GET /status" in squatter.heard
    assert b"canary" not in squatter.heard
    assert sandbox.token().encode() not in squatter.heard


def test_a_silent_stranger_does_not_get_the_process_of_a_stale_record_killed(sandbox, rig):
    rig.shorten("link.waits", STRANGER_SECONDS=0.2)
    with subprocess.Popen([RETICLE[0], "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        identity = processes.identify(bystander.pid)
        sandbox.state.mkdir()
        stale = {**identity, "started": identity["started"] - 60, "sinceBoot": "earlier+1"}
        (sandbox.state / f"daemon-{sandbox.port}.identity").write_text(json.dumps(stale))
        with Squatter(sandbox.port, None):
            assert "a program that does not answer" in sandbox.run("stop").stderr
        assert bystander.poll() is None
        bystander.kill()


def test_a_port_that_is_bound_but_not_listening_is_named(sandbox):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", sandbox.port))
        assert "takes no connections" in sandbox.run("serve").stderr


def test_a_proof_fetched_from_a_daemon_on_another_port_is_refused(sandbox):
    class Relay(Squatter):
        def answer_to(self, request):
            with socket.create_connection(("127.0.0.1", sandbox.port)) as daemon:
                daemon.sendall(request.replace(b"keep-alive", b"close"))
                return daemon.makefile("rb").read()

    sandbox.run("serve")
    port = free_port()
    with Relay(port, b""):
        assert "does not know your token" in sandbox.run("status", "--port", str(port)).stderr


def test_a_company_proxy_is_not_used_for_loopback(sandbox):
    port = free_port()
    variables = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], f"http://127.0.0.1:{port}")
    with Squatter(port, http_answer(b"")) as company:
        assert sandbox.run("call", "reticle_sessions", no_proxy="", NO_PROXY="", **variables).returncode == 0
    assert company.heard == b""


def test_a_daemon_imports_nothing_from_the_project(sandbox):
    (sandbox.project / "gevent.py").write_text("raise SystemExit('the repository ran code')")
    program = "import sys; del sys.path[0]; from reticle.__main__ import main; main()"  # As the installed command does.
    client = sandbox.client([RETICLE[0], "-c", program, "mcp"])
    assert client.tool("reticle_sessions")


def test_a_deleted_token_is_replaced_for_daemon_and_clients_alike(sandbox):
    client = sandbox.mcp()
    client.tool("reticle_sessions")
    daemon, old = sandbox.daemon(), sandbox.token()
    (sandbox.state / "token").unlink()
    assert sandbox.run("call", "reticle_sessions").returncode == 0
    assert client.tool("reticle_sessions")
    assert sandbox.token() != old
    assert sandbox.daemon() == daemon


def test_an_older_daemon_is_named_and_is_replaced_once_its_calls_have_ended(sandbox, rig):
    old = sandbox.mcp(RIG_VERSION="0.0.9")
    held = old.start_call("rig_write", hold=True)
    rig.wait_for_start()
    older_daemon = sandbox.daemon()
    assert "The next call replaces it" in sandbox.run("status").stdout
    new = sandbox.mcp()
    waiting = new.start_call("rig_write", name="new")
    until(lambda: "reticle_mcp_daemon_replaced" in sandbox.events(), "the request to stop")
    assert not rig.starts("new")
    rig.release()
    assert not old.response_to(held)["result"].get("isError")
    assert not new.response_to(waiting)["result"].get("isError")
    assert sandbox.status()["version"] == __version__
    assert rig.starts("new") == 1 and not is_alive(older_daemon)
    assert "this client is 0.0.9" in old.tool("reticle_sessions")["daemon"]
    assert old.tool("reticle_sessions") == {"sessions": []}


def test_a_call_from_a_shell_replaces_an_older_daemon_too(sandbox, rig):
    sandbox.run("serve", RIG_VERSION="0.0.9")
    assert sandbox.status()["version"] == "0.0.9"
    assert json.loads(sandbox.run("call", "sessions").stdout) == {"sessions": []}
    assert sandbox.status()["version"] == __version__


def test_a_call_from_a_shell_waits_for_a_daemon_that_is_slow_to_answer(sandbox):
    sandbox.run("serve")
    daemon = sandbox.daemon()
    daemon.suspend()
    threading.Timer(1, daemon.resume).start()
    assert json.loads(sandbox.run("call", "sessions").stdout) == {"sessions": []}
    assert sandbox.daemon() == daemon


@pytest.mark.browser
@pytest.mark.one_python
def test_the_first_reply_after_an_upgrade_says_that_pages_were_opened_again(sandbox, rig, site):
    site.pages["/"] = "<h1>Shop</h1>"
    sandbox.mcp("--drive", site.url, RIG_VERSION="0.0.9").tool("reticle_snapshot")
    new = sandbox.mcp("--drive", site.url)
    first = new.tool("reticle_snapshot")
    assert "Shop" in first["tree"] and "version 0.0.9 was replaced" in first["daemon"]
    assert "daemon" not in new.tool("reticle_snapshot")


@pytest.mark.parametrize("code", [errno.EPERM, errno.ENETUNREACH])
def test_a_shell_that_may_not_use_loopback_is_told_so(sandbox, code):
    sandbox.run("serve")
    program = (
        "import os, socket, reticle.__main__ as cli\n"
        f"def refuse(*_): raise OSError({code}, os.strerror({code}))\n"
        "socket.socket.connect = refuse; cli.main()"
    )
    command = [RETICLE[0], "-c", program, "call", "sessions"]
    said = subprocess.run(command, env=sandbox.env, stderr=subprocess.PIPE, check=False).stderr.decode()
    assert "may not use loopback" in said and "End that program" not in said


def test_a_daemon_that_dies_as_it_is_dialled_is_not_taken_for_a_sandbox(state_dir, monkeypatch):
    connect = socket.socket.connect

    def connect_and_be_reset(client, address):
        connect(client, address)
        with listener.accept()[0] as accepted:
            accepted.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        select.select([client], [], [], 30)

    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen()
        monkeypatch.setattr(socket.socket, "connect", connect_and_be_reset)
        with pytest.raises(dial.HungUp):
            dial.dial(listener.getsockname()[1], 30)


def test_a_full_state_folder_is_not_called_a_bad_token(state_dir, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(home, "draft_of", full)
    with pytest.raises(ReticleError) as refusal:
        token.read()
    assert refusal.value.code == "disk_full"


def test_a_call_from_a_shell_loads_nothing_heavy(sandbox):
    sandbox.run("serve")
    program = (
        "import sys; before = set(sys.modules); from reticle import cli\n"
        "cli.run(cli.parse(['call', 'sessions'])); print(*set(sys.modules) - before)"
    )
    reply, *loaded = subprocess.check_output([RETICLE[0], "-c", program], env=sandbox.env).decode().split()
    assert reply == '{"sessions":[]}' and "reticle.link.session" in loaded
    assert not {
        "gevent",
        "requests",
        "selenium",
        "loguru",
        "psutil",
        "docopt",
        "pathlib",
        "reticle.link.starter",
    } & set(loaded)


def test_a_join_that_does_not_say_what_it_is_from_is_told_to_reconnect(sandbox):
    sandbox.run("serve")
    program = (
        "import reticle.__main__ as entry, reticle.link.joining as joining\n"
        "joining.Joining.ask = lambda self, request: request('reticle/join', {'settings': {'project': '.'}})\n"
        "entry.main()"
    )
    command = [RETICLE[0], "-c", program, "call", "sessions"]
    assert (
        b"reconnect the editor" in subprocess.run(command, env=sandbox.env, stderr=subprocess.PIPE, check=False).stderr
    )
