"""What needs no browser, tried on Windows Python. scripts/wine runs it. On Windows itself, run it with `python`."""

import json
import os
import socket
import subprocess
import sys
import tempfile

from reticle.host import processes
from reticle.mcp import roots

RETICLE = [sys.executable, "-m", "reticle"]


def run(*arguments):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run([*RETICLE, *arguments], encoding="utf-8", timeout=180, check=False, **pipes)


def daemon():
    return processes.identify(json.loads(run("status", "--json").stdout)["pid"])


def sessions_through(proxy, number):
    call = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": "reticle_sessions"}}
    proxy.stdin.write(json.dumps(call).encode() + b"\n")
    proxy.stdin.flush()
    return proxy.stdout.readline()


def the_proxy_starts_a_daemon_and_replaces_one_that_died():
    with subprocess.Popen([*RETICLE, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as proxy:
        for number in (1, 2):
            answer = sessions_through(proxy, number)
            assert b'{\\"sessions\\":[]}' in answer and b"\r" not in answer, answer
            if number == 1:
                assert processes.end_process(daemon())
    assert proxy.returncode == 0


def the_daemon_outlives_the_proxy_and_serves_a_shell():
    assert run("status").returncode == 0
    assert run("call", "sessions").stdout.strip() == '{"sessions":[]}'


def run_passes_on_output_and_the_exit_code_and_keeps_the_output():
    ended = run("run", "--", sys.executable, "-c", "print('Listening'); raise SystemExit(7)")
    assert (ended.returncode, ended.stdout.strip()) == (7, "Listening"), ended
    heard = run("call", "server", '{"since": 0}').stdout
    assert "Listening" in heard, heard


def stop_ends_the_daemon():
    identity = daemon()
    assert run("stop").returncode == 0
    assert not processes.is_running(identity) and run("status").returncode == 1


def a_root_from_vs_code_has_its_drive():
    (path,) = roots.local_paths({"result": {"roots": [{"uri": "file:///c%3A/my%20app"}]}})
    assert path.lower() == "c:\\my app", path


def main():
    os.chdir(tempfile.mkdtemp())
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        os.environ.update(RETICLE_PORT=str(holder.getsockname()[1]), RETICLE_STATE_DIR=os.path.abspath("state"))
    try:
        for trial in (
            the_proxy_starts_a_daemon_and_replaces_one_that_died,
            the_daemon_outlives_the_proxy_and_serves_a_shell,
            run_passes_on_output_and_the_exit_code_and_keeps_the_output,
            stop_ends_the_daemon,
            a_root_from_vs_code_has_its_drive,
        ):
            trial()
            print("ok", trial.__name__.replace("_", " "), flush=True)
    finally:
        run("stop")


if __name__ == "__main__":
    main()
