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

from reticle.app.output.logfile import LogFile
from tests.support.sandbox import RETICLE
from tests.support.waiting import until

INTERACTIVE = """
import os, signal, sys, time
print("\\x1b[31mred\\x1b[0m", [os.isatty(each) for each in (0, 1, 2)], tuple(os.get_terminal_size(1)))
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
    assert not any(each.stat().st_mode & 0o077 for each in kept)
    assert not any(b"canary" in each.read_bytes() for each in kept if each.is_file())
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
    # In a terminal's foreground, a SIGINT is taken for a key that the command has had too.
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
    assert sum(each.stat().st_size for each in (sandbox.state / "servers").rglob("*")) < 5 * 2**20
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
