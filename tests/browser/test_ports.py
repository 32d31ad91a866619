"""Nobody else can reach a local browser, and it ends with the process that started it."""

import json
import shutil
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.browser.protocol.transport import split_messages
from tests.flows.pantry import click, write_flow
from tests.support.driving import GO, button, text
from tests.support.sandbox import RETICLE, is_alive
from tests.support.waiting import until

WORKS = button('say("Saved")')
# A browser's launcher that first asks its own driver for a second session, as another program might.
ASKS_THE_DRIVER = """#!{python}
import http.client, json, os, sys, psutil
port = next(word[7:] for word in psutil.Process().parent().cmdline() if word.startswith("--port="))
wanted = {{"capabilities": {{"alwaysMatch": {{"goog:chromeOptions": {{"binary": "/no/such/browser"}}}}}}}}
connection = http.client.HTTPConnection("127.0.0.1", int(port))
connection.request("POST", "/session", json.dumps(wanted))
connection.getresponse()
os.execv({browser!r}, [{browser!r}, *sys.argv[1:]])
"""


def listening_ports(sandbox):
    pids = {process.pid for process in sandbox.processes()}
    sockets = psutil.net_connections("tcp")
    return {socket.laddr.port for socket in sockets if socket.pid in pids and socket.status == psutil.CONN_LISTEN}


def launcher(sandbox, script):
    path = sandbox.root / "launcher"
    browser = sandbox.env.get("RETICLE_BROWSER_PATH") or shutil.which("chromium") or shutil.which("google-chrome")
    path.write_text(script.format(python=sys.executable, browser=browser))
    path.chmod(0o755)
    return str(path)


def prove_click(client):
    assert client.tool("reticle_act_and_wait", target=GO, action="click", until=text("Saved"))["verified"] == "yes"


@pytest.mark.browser
def test_only_the_daemon_listens_even_with_a_launcher_that_stays(sandbox, site):
    site.pages["/"] = WORKS
    stays = launcher(sandbox, '#!/bin/sh\n"{browser}" "$@"\nexit\n')
    prove_click(sandbox.mcp("--drive", site.url, RETICLE_BROWSER_PATH=stays))
    assert listening_ports(sandbox) == {sandbox.port}


@pytest.mark.browser
@pytest.mark.one_python
def test_capabilities_that_ask_for_a_debugging_port_get_one(sandbox, site):
    site.pages["/"] = WORKS
    wanted = json.dumps({"goog:chromeOptions": {"args": ["--remote-debugging-port=0"]}})
    prove_click(sandbox.mcp("--drive", site.url, "--capabilities", wanted))
    assert listening_ports(sandbox) > {sandbox.port}


@pytest.mark.browser
@pytest.mark.one_python
def test_a_driver_that_served_another_caller_is_not_used(sandbox):
    client = sandbox.mcp(RETICLE_BROWSER_PATH=launcher(sandbox, ASKS_THE_DRIVER))
    assert client.tool_error("reticle_navigate", url="about:blank")["error"] == "driver_shared"
    until(lambda: not sandbox.processes(lambda process: "chrom" in process.name()), "the browser's end")


@pytest.mark.browser
@pytest.mark.one_python
@pytest.mark.parametrize("name", ["chrome", "firefox"])
def test_a_browser_and_its_files_end_with_a_killed_verify(sandbox, site, name):
    if name == "firefox" and not shutil.which("geckodriver"):
        pytest.skip("needs geckodriver")
    site.pages["/"] = button('await post("/api/slow?delay=20000"); say("Saved")')
    write_flow(sandbox.project, "slow", click(GO, text("Saved")))
    command = [*RETICLE, "verify", site.url, "--browser", name]
    verify = subprocess.Popen(command, env=sandbox.env, cwd=str(sandbox.project), stdout=subprocess.DEVNULL)
    until(lambda: any("slow" in hit.path for hit in site.hits), "the click", 120)
    started = sandbox.processes()
    verify.kill()
    verify.wait()
    until(lambda: not any(map(is_alive, started)), "every process to end")
    assert not list(sandbox.tmp.iterdir())


@pytest.mark.browser
@pytest.mark.one_python
def test_a_driver_ends_with_a_daemon_that_is_killed_while_the_browser_starts(sandbox):
    client = sandbox.mcp(
        "--drive", "http://localhost:1", RETICLE_BROWSER_PATH=launcher(sandbox, "#!/bin/sh\nsleep 99\n")
    )
    started = until(lambda: sandbox.processes(lambda process: process.name() == "sleep"), "the launcher")
    started += sandbox.processes(lambda process: process.name() == "chromedriver")
    client.process.kill()  # Or it would start a daemon that clears up.
    sandbox.kill_daemon()
    until(lambda: not any(map(is_alive, started)), "the driver's end")


@given(st.lists(st.binary().map(lambda data: data.replace(b"\0", b""))), st.integers(1, 20))
def test_the_pipes_messages_are_the_same_wherever_it_is_cut(messages, size):
    stream = b"".join(message + b"\0" for message in messages) + b"unfinished"
    assert list(split_messages(stream[at : at + size] for at in range(0, len(stream), size))) == messages
