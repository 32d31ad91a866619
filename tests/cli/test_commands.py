import json
import signal
import subprocess

import docopt
import pytest

import reticle
from reticle import cli
from tests.support.sandbox import RETICLE, is_alive


def test_serve_status_restart_and_stop(sandbox):
    assert json.loads(sandbox.run("status", "--json").stdout)["running"] is False
    assert sandbox.run("serve").returncode == 0
    first = sandbox.daemon()
    assert str(first.pid) in sandbox.run("serve").stdout
    assert json.loads(sandbox.run("status", "--json").stdout)["pid"] == first.pid
    assert sandbox.run("restart").returncode == 0
    assert not is_alive(first)
    assert sandbox.run("status").returncode == 0
    for _ in range(2):
        stop = sandbox.run("stop", "--quiet")
        assert (stop.returncode, stop.stdout, sandbox.processes()) == (0, "", [])


def test_stop_needs_only_the_port_to_be_right(sandbox):
    sandbox.run("serve")
    (sandbox.project / ".reticle.json").write_text("{")
    assert ".reticle.json" in sandbox.run("restart").stderr
    assert sandbox.status()
    assert sandbox.run("stop").returncode == 0
    assert sandbox.status() is None


def test_a_foreground_daemon_serves_until_it_is_signalled(sandbox):
    command = [*RETICLE, "serve", "--foreground"]
    with subprocess.Popen(command, env=sandbox.env, cwd=str(sandbox.project), stdout=subprocess.PIPE) as daemon:
        assert sandbox.daemon().pid == daemon.pid
        assert "already runs" in sandbox.run("serve", "--foreground").stderr
        assert sandbox.run("call", "reticle_sessions").returncode == 0
        daemon.send_signal(signal.SIGTERM)
        assert daemon.wait(30) == 0
    assert sandbox.log("daemon")[-1]["event"].startswith("reticle_daemon_")
    assert not list(sandbox.state.glob("*.identity"))


def test_call_prints_the_result_and_exits_with_its_verdict(sandbox, rig):
    for verdict, code in {"yes": 0, "no": 1, "unknown": 3}.items():
        run = sandbox.run("call", "rig_read", json.dumps({"verified": verdict}))
        assert (run.returncode, json.loads(run.stdout)) == (code, {"verified": verdict})
    assert json.loads(sandbox.run("call", "rig_read", "-", stdin='{a: "\u00e9",}', LC_ALL="C").stdout) == {
        "a": "\u00e9"
    }


def test_call_says_what_is_wrong_and_exits_2(sandbox):
    mistakes = {
        ("nothing",): "Unknown tool",
        ("t", "{"): "not valid JSON",
        ("t", "[]"): "object",
        ("t", '{"a":NaN}'): "NaN",
    }
    for arguments, cause in mistakes.items():
        run = sandbox.run("call", *arguments)
        assert (run.returncode, cause in run.stderr, "Traceback" in run.stderr) == (2, True, False), run.stderr


@pytest.mark.parametrize(("tool", "code", "starts"), [("rig_read", 0, 2), ("rig_write", 2, 1)])
def test_call_repeats_only_a_read_when_the_daemon_dies(sandbox, rig, tool, code, starts):
    with subprocess.Popen(
        [*RETICLE, "call", tool, '{"hold": true}'], env=sandbox.env, cwd=str(sandbox.project)
    ) as call:
        rig.wait_for_start()
        sandbox.kill_daemon()
        rig.release()
        assert (call.wait(60), rig.starts()) == (code, starts)


def test_version_and_help(sandbox):
    assert sandbox.run("version").stdout == sandbox.run("--version").stdout == f"{reticle.__version__}\n"
    assert "Usage:" in sandbox.run("mcp", "--help").stdout


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("stauts", "Did you mean status?"),
        ("mcp --headles=1", "no option --headles. Did you mean --headless?"),
        ("stop --junit x", "no option --junit"),
        ("serve --port", "--port needs a value"),
        ("mcp --port 1 --port 2", "more than once"),
        ("verify", "too few or too many"),
        ("mcp --http-token sesame extra", "too few or too many"),
    ],
)
def test_a_mistake_in_the_command_line_is_named(line, complaint):
    message = cli.parse(line.split()).mistake.message
    assert complaint in message
    assert "sesame" not in message


def test_flags_become_settings(tmp_path):
    line = "mcp --headed --insecure --http --http-port=9 --drive localhost:3000 --browser firefox --project"
    settings = cli.parse([*line.split(), str(tmp_path)]).settings()
    assert (settings.headless, settings.insecure, settings.http, settings.http_port) == (False, True, True, 9)
    assert (settings.drive, settings.browser) == ("http://localhost:3000", "firefox")


@pytest.mark.parametrize(
    "line",
    ["call snapshot -", "call --po=1 look {}", "mcp --headed --http", "verify u --coverage main", "verify u", "init"],
)
def test_a_line_parses_as_it_would_with_all_of_its_commands_options(line):
    words = line.split()
    whole = docopt.docopt(cli.usage.of(words[0]), words, False)
    whole.pop("--version", None)
    assert cli.parse(words).arguments == whole


@pytest.mark.parametrize("words", [["call", "snapshot"], ["call", "mcp", "{}"], ["call", "", ""]])
def test_a_call_with_no_options_parses_as_docopt_would(words):
    whole = docopt.docopt(cli.usage.of("call"), words, False)
    assert cli.parse(words).arguments == {"TOOL": whole["TOOL"], "JSON": whole["JSON"]}


def test_repeated_arguments_are_lists():
    assert cli.parse(["init", "--editor", "zed", "--editor", "codex"]).arguments["--editor"] == ["zed", "codex"]
    assert cli.parse(["verify", "http://localhost", "a", "b", "--parallel", "2"]).arguments["FLOW"] == ["a", "b"]


@pytest.mark.browser
def test_a_comparison_that_differs_exits_1_and_the_pages_words_do_not_steer_the_terminal(sandbox, site):
    def call(tool, **arguments):
        return sandbox.run("call", tool, json.dumps(arguments))

    site.pages.update({"/": "<h1>Shop</h1>", "/changed": "<h1>Broken &#x202e;page</h1>"})
    call("navigate", url=site.url)
    call("baseline", name="it", action="save")
    call("screenshot", name="it")
    for path, code in (("/", 0), ("/changed", 1)):
        call("navigate", url=site.url + path)
        assert call("baseline", name="it", action="diff").returncode == code
        assert call("visual_diff", baseline="it").returncode == code
    said = call("evaluate", expression=r"'\x9b\x7f\u202e\u200f'").stdout
    assert (json.loads(said)["value"], said.strip().isprintable()) == ("\x9b\x7f\u202e\u200f", True)
