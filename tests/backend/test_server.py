"""A real Flask app that --app starts: its line in a verdict, its death, and the end of its processes."""

import contextlib
import json
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from tests.flows.pantry import click, write_flow
from tests.support.driving import Driver, all_of, text
from tests.support.ports import free_port
from tests.support.waiting import until

APP = Path(__file__).with_name("servers") / "flask"
SHARE, PIN, REPORT = ({"name": name, "css": "a, button"} for name in ("Share", "Pin", "Report"))
QUIET = {"kind": "server", "level": "error", "absent": True}
PYTHON = shlex.quote(sys.executable)


def flask_in(project, more=""):
    """Return its URL, and its command."""
    shutil.copy(str(APP / "app.py"), str(project))
    shutil.copytree(str(APP / "templates"), str(project / "templates"))
    port = free_port()
    return f"http://127.0.0.1:{port}", f"{more}{PYTHON} -m flask run --port {port}"


def servers(sandbox, name=None):
    return sandbox.processes(lambda process: "RETICLE_APP_RUN" in process.environ() and name in (None, process.name()))


@pytest.fixture(scope="module")
def agent(browser):
    with Driver() as driver:
        driver.url, command = flask_in(driver.sandbox.project)
        driver.client = driver.sandbox.mcp("--drive", driver.url, "--app", command)
        yield driver


def test_a_failed_request_gives_the_servers_exception_and_line(agent):
    agent.navigate(url=agent.url)
    verdict = agent.prove(text("Shared"), SHARE)
    assert (verdict["verified"], verdict["source"], verdict["evidence"]) == (
        "no",
        "app.py:9",
        {"caller": "index.html:1"},
    )
    assert "KeyError: 'email'" in verdict["because"]
    assert [event["type"] for event in agent.observe()["events"] if "KeyError" in event.get("text", "")] == ["server"]
    assert agent.prove(text("Totals"), REPORT, timeout_ms=2000)["source"] == "templates/report.html:2"


def test_an_exception_that_was_caught_puts_a_claim_in_doubt_and_refutes_one_that_denies_it(agent):
    agent.navigate(url=agent.url)
    assert agent.assert_(predicate=QUIET)["verified"] == "yes"
    verdict = agent.prove(text("Pinned"), PIN)
    assert (verdict["verified"], "ValueError" in verdict["because"]) == ("unknown", True), verdict
    agent.navigate(url=agent.url)
    verdict = agent.prove(all_of(text("Pinned"), QUIET), PIN)
    assert (verdict["verified"], verdict["source"]) == ("no", "app.py:33")


def test_a_server_that_dies_is_told_of_and_started_again(agent):
    agent.navigate(url=agent.url)
    for process in servers(agent.sandbox):
        with contextlib.suppress(psutil.NoSuchProcess):  # A shell ends with its child.
            process.kill()
    assert "GET / HTTP" in until(lambda: agent.snapshot().get("app"), "word of its death")
    assert agent.navigate(url=agent.url)["status"] == 200
    assert "app" not in agent.snapshot()


@pytest.mark.browser
@pytest.mark.one_python
def test_verify_reports_the_servers_lines_and_ends_it(sandbox):
    url, command = flask_in(sandbox.project)
    write_flow(sandbox.project, "share", click(SHARE, text("Shared")))
    done = sandbox.run("verify", url, "--app", command, "--junit", "out.xml", "--report", "out.html")
    assert (done.returncode, "at app.py:9" in done.stdout, servers(sandbox)) == (1, True, []), done
    assert all("in recipient" in (sandbox.project / name).read_text() for name in ("out.xml", "out.html"))


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_its_whole_tree_ends_with_the_daemon(sandbox, end):
    sandbox.run("serve", "--app", "(setsid sleep 999 &); sleep 998 & sleep 997")
    until(lambda: len(servers(sandbox, "sleep")) == 3, "the app")
    sandbox.run("stop") if end == "stop" else sandbox.kill_daemon()
    until(lambda: not sandbox.processes(), "the end of the app")


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("no-such-server", "not found"),
        ("echo no database; exit 3", "code 3"),
        ("echo on another port; sleep 99", "another port"),
    ],
)
def test_a_command_that_does_not_serve_is_told_with_its_last_lines(sandbox, command, said):
    write_flow(sandbox.project, "it", click(SHARE, text("Shared")))
    limit = "2500" if "sleep" in command else "30000"
    done = sandbox.run("verify", f"http://127.0.0.1:{free_port()}", "--app", command, "--timeout", limit)
    assert (done.returncode, said in done.stderr, "last lines" in done.stderr) == (2, True, True), done.stderr
    assert not sandbox.processes()


@pytest.mark.browser
@pytest.mark.one_python
def test_a_url_that_answers_starts_nothing_and_a_claim_on_no_output_is_unknown(sandbox, site):
    site.pages["/"] = "Up"
    done = sandbox.run(
        "call", "reticle_assert", json.dumps({"predicate": QUIET}), "--drive", site.url, "--app", "touch ran"
    )
    assert (done.returncode, "reticle run" in done.stdout, (sandbox.project / "ran").exists()) == (3, True, False)


@pytest.mark.browser
def test_a_dead_server_is_started_again_with_the_environment_of_whoever_asks(sandbox):
    url, command = flask_in(sandbox.project, 'echo "$EDITOR_NAME" >> starters; exec ')
    for name in ("first", "second"):
        done = sandbox.run("call", "navigate", json.dumps({"url": url}), "--app", command, EDITOR_NAME=name)
        assert done.returncode == 0, done
        for process in servers(sandbox):
            process.kill()
        until(lambda: "died" in sandbox.run("call", "server", "--app", command).stdout, "word of its death")
    assert (sandbox.project / "starters").read_text().split() == ["first", "second"]


@pytest.mark.browser
def test_a_random_id_that_the_server_printed_can_be_claimed_though_it_is_not_kept(sandbox, site):
    made = "cus_q7Xk2PzR9mVb4Lw8TnYc3HdJ"
    site.pages["/"] = "<p>Shop"
    assert sandbox.run("call", "navigate", json.dumps({"url": site.url})).returncode == 0
    sandbox.run("run", "--", "echo", f"made {made}")

    def verdict_on(words):
        claim = {"predicate": {"kind": "server", "contains": words}}
        return json.loads(sandbox.run("call", "assert", json.dumps(claim)).stdout)["verified"]

    claimed = (f"made {made}", "made cus_", made.replace("7", "8"), "q7Xk2Pz")
    assert [*map(verdict_on, claimed)] == ["yes", "yes", "no", "unknown"]
