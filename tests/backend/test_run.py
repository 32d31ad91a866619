"""`reticle run` stays out of the way, and what it keeps is bounded and masked."""

import fcntl
import json
import os
import signal
import struct
import subprocess
import sys
import termios

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reticle.backend.logs.logfile import LogFile
from reticle.backend.logs.splitter import LineSplitter
from reticle.backend.logs.spool import Spool, SpoolReader
from reticle.host import home, processes
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

INTERACTIVE = """
import os, signal, sys, time
print("\\x1b[31mred\\x1b[0m", [os.isatty(fd) for fd in (0, 1, 2)], tuple(os.get_terminal_size(1)))
print("got", input("prompt> "))
signal.signal(signal.SIGWINCH, lambda *_: os.write(1, b"size %d\\n" % os.get_terminal_size(1).columns))
heard = []
signal.signal(signal.SIGINT, lambda *_: heard.append(os.write(1, b"interrupted\\n")))
print("listening")
input()
sys.exit(40 + len(heard))
"""


def under_run(code, *words):
    return ["run", "--", sys.executable, "-c", code, *words]


def start(sandbox, code, **pipes):
    return subprocess.Popen([*RETICLE, *under_run(code)], env=sandbox.env, cwd=str(sandbox.project), **pipes)


def listed(sandbox, **filters):
    return json.loads(sandbox.run("call", "reticle_server", json.dumps(filters)).stdout)


def test_pipes_flags_and_the_exit_code_are_the_commands_and_its_output_is_kept_masked(sandbox):
    code = "import sys; print(input(), sys.argv[1:], sys.stdout.isatty()); print('ERROR token=canary-12345 hunter22', file=sys.stderr); exit(7)"
    # Two pipes have no order, and a line that names no level would be read as part of an error just before it.
    done = sandbox.run(*under_run(code, "--help", "--version"), stdin="INFO\n", RETICLE_SECRET_PASSWORD="hunter22")
    assert (done.returncode, done.stdout) == (7, "INFO ['--help', '--version'] False\n")
    assert done.stderr == "ERROR token=canary-12345 hunter22\n"
    errors = listed(sandbox, level="error")
    assert errors["lines"] == [{"level": "error", "text": "ERROR token=[REDACTED] [REDACTED]"}]
    assert "has exited" in errors["note"]
    kept = list((sandbox.state / "servers").rglob("*"))
    assert not any(path.stat().st_mode & 0o077 for path in kept)
    assert not any(b"canary" in path.read_bytes() for path in kept if path.is_file())
    (sandbox.root / "other").mkdir()
    assert (
        json.loads(sandbox.run("call", "reticle_server", "--project", str(sandbox.root / "other")).stdout)["lines"]
        == []
    )


def test_in_a_terminal_the_command_has_colours_keys_the_size_and_one_ctrl_c(sandbox):
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 30, 101, 0, 0))
    os.set_blocking(ours, False)
    pipes = {"stdin": theirs, "stdout": theirs, "stderr": theirs, "start_new_session": True}
    process, shown = start(sandbox, INTERACTIVE, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0), **pipes), []

    def see(words):
        with open(ours, "rb", buffering=0, closefd=False) as terminal:
            until(lambda: shown.append(terminal.read() or b"") or words in b"".join(shown), words)

    see(b"\x1b[31mred\x1b[0m [True, True, True] (101, 30)\r\nprompt> ")
    os.write(ours, b"next\n")
    see(b"got next\r\nlistening")
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 30, 77, 0, 0))
    see(b"size 77")
    os.write(ours, b"\x03")
    see(b"interrupted")
    os.write(ours, b"\n")
    assert process.wait(30) == 41
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_output_does_not_lag_and_a_signal_ends_both_alike(sandbox, number):
    code = "import signal, time; signal.signal(2, signal.SIG_DFL); print('up'); time.sleep(99)"
    with start(sandbox, code, stdout=subprocess.PIPE, start_new_session=True) as process:
        assert process.stdout.readline() == b"up\n"
        process.send_signal(number)
        assert process.wait(30) == -number


def test_a_command_that_is_missing_is_named(sandbox):
    done = sandbox.run("run", "--", "no-such-server")
    assert (done.returncode, "no-such-server cannot be run" in done.stderr) == (127, True)
    assert "after --" in sandbox.run("run").stderr


def test_binary_output_a_huge_line_and_a_flood_pass_whole_and_are_kept_within_bounds(sandbox):
    code = "import sys; out = sys.stdout.buffer; out.write(bytes(range(256)) * 99 + b'x' * 30_000_000); out.write(b'a line\\n' * 2_000_000)"
    with start(sandbox, code, stdout=subprocess.PIPE) as process:
        assert len(process.stdout.read()) == 256 * 99 + 44_000_000
    assert sum(path.stat().st_size for path in (sandbox.state / "servers").rglob("*")) < 5 * 2**20
    assert "dropped" in listed(sandbox)


def test_a_log_is_followed_across_truncation_and_rotation(tmp_path):
    path = tmp_path / "app.log"
    log = LogFile(str(path))

    def after(text, mode="a", at=path):
        with at.open(mode) as file:
            file.write(text)
        return "".join(piece.value for piece in log.read())

    assert (list(log.read()), log.is_open) == ([], False)
    assert after("one\ntw") == "one\n"
    assert after("o\n") == "two\n"
    assert after("begun anew, and longer\n", "w") == "begun anew, and longer\n"
    assert after("cut\n", "w") == "cut\n"
    path.rename(tmp_path / "app.log.1")
    path.write_text("new\n")
    assert after("last words\n", at=tmp_path / "app.log.1") == "last words\nnew\n"
    log.close()


def test_a_cloned_settings_file_runs_nothing_and_reads_nothing_outside(sandbox):
    (sandbox.root / "private.log").write_text("private\n")
    (sandbox.project / ".reticle.json").write_text('{"appLog": "../private.log"}')
    assert "inside the project" in sandbox.run("call", "reticle_server").stderr
    (sandbox.project / ".reticle.json").write_text('{"appLog": "app.log", "app": "touch ran"}')
    assert "app.log is not there" in listed(sandbox)["note"]
    (sandbox.project / "app.log").symlink_to(sandbox.root / "private.log")
    log = LogFile(str(sandbox.project / "app.log"), str(sandbox.project))
    assert (list(log.read()), (sandbox.project / "ran").exists()) == ([], False)


# A handler would miss a signal that comes just as Python goes to sleep, so this one takes them from the queue.
ECHOING = """
import os, signal
numbers = [signal.SIGINT, signal.SIGUSR1, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
print(os.getpid())
signal.alarm(99)
for number in iter(lambda: signal.sigwait(numbers), signal.SIGTERM):
    print(number.name)
"""


@pytest.mark.parametrize("sends", [[os.killpg], [os.kill], [os.killpg, os.kill, os.killpg]], ids=["all", "one", "both"])
def test_a_signal_arrives_once_whoever_it_was_sent_to(sandbox, sends):
    with start(sandbox, ECHOING, stdout=subprocess.PIPE, start_new_session=True) as process:

        def expect_no_more():
            """Of signals that wait together the lowest goes first, so this one's echo comes after any SIGINT's."""
            process.send_signal(signal.SIGUSR1)
            assert process.stdout.readline() == b"SIGUSR1\n"

        process.stdout.readline()
        expect_no_more()
        for send in sends:
            send(process.pid, signal.SIGINT)
            assert process.stdout.readline() == b"SIGINT\n"
            expect_no_more()
        process.terminate()
        assert (process.stdout.read(), process.wait(30)) == (b"", 0)


def test_a_kill_ends_the_command_too(sandbox):
    with start(sandbox, ECHOING, stdout=subprocess.PIPE) as process:
        command = processes.identify(int(process.stdout.readline()))
        process.kill()
        until(lambda: not processes.is_running(command), "the command's end")


def test_a_child_that_outlives_the_command_prints_on_and_is_heard(sandbox):
    child = "import os, time\nwhile not os.path.exists('go'): print('waiting'); time.sleep(0.01)\nprint('last words')"
    code = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {child!r}]); exit(3)"
    with start(sandbox, code, stdout=subprocess.PIPE) as process:
        assert process.wait(30) == 3
        (sandbox.project / "go").touch()
        assert process.stdout.read().endswith(b"last words\n")
    assert listed(sandbox, contains="last words")["lines"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_does_not_reach_the_server(sandbox):
    with open("/dev/full", "wb") as full:
        assert start(sandbox, "for _ in range(50_000): print('a line')", stdout=full).wait(30) == 0


def test_a_reader_that_has_gone_reaches_the_server_as_it_would_without_us(sandbox):
    code = "import signal; signal.signal(13, signal.SIG_DFL)\nwhile True: print('a line')"
    with start(sandbox, code, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.wait(30) == -signal.SIGPIPE


PRINTED = (
    b"{ password: \x1b[32m'canary-3318'\x1b[39m }\r\n"
    b"{\n  credentials: {\n    user: 'ada',\n    phrase: 'canary in a mine'\n  },\n  port: 'stays'\n}\n"
    b"secret:\n  canary-4471\n"
    b"-----BEGIN PRIVATE KEY-----\ncanaryAAAA\ncanaryBBBB==\n-----END PRIVATE KEY-----\n"
    b"GET /reset/canaryq7Xk2PzR9mVb4Lw8TnYc3 200\nlistening\n"
)


@pytest.mark.parametrize("size", [1, 7, len(PRINTED)])
def test_secrets_stay_off_the_disk_however_they_are_coloured_and_written(tmp_path, monkeypatch, size):
    monkeypatch.setenv(home.VARIABLE, str(tmp_path / "state"))
    spool = Spool(str(tmp_path), str(tmp_path), "server")
    keep = spool.stream()
    for at in range(0, len(PRINTED), size):
        keep(PRINTED[at : at + size])
    kept = "".join(piece.value for piece in SpoolReader(spool.run).read())
    assert "canary" not in kept
    assert "port: 'stays'" in kept and kept.endswith(" 200\nlistening\n")


@given(st.sampled_from([b"\r", b"\r\n", b"\n"]), st.integers(1, 20))
def test_any_line_end_gives_the_same_lines_however_it_is_cut(end, size):
    data, splitter = b"one\n\nERROR two\n".replace(b"\n", end), LineSplitter()
    assert b"".join(splitter.feed(data[at : at + size]) for at in range(0, len(data), size)) == b"one\n\nERROR two\n"
