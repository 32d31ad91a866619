import socket
import subprocess
import sys

import psutil
import pytest

from reticle import system
from tests.support.sandbox import is_alive

PARENT = """
import subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "input()"])
print(child.pid, flush=True)
child.wait()
"""


@pytest.fixture
def family():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        yield psutil.Process(parent.pid), psutil.Process(int(parent.stdout.readline()))


@pytest.mark.parametrize(
    "change", [{"sinceBoot": "earlier+1"}, {"started": None}, {"user": "someone else"}, {"pid": "1"}]
)
def test_a_process_that_is_not_the_recorded_one_is_left_alone(family, change):
    assert not system.end_process({**system.identify(family[0].pid), **change})
    assert all(map(is_alive, family))


@pytest.mark.parametrize("tree", [True, False])
def test_the_recorded_process_is_ended_with_or_without_its_children(family, tree):
    identity = system.identify(family[0].pid)
    assert system.end_process(identity, tree)
    assert not system.is_running(identity)
    assert [is_alive(process) for process in family] == [False, not tree]


def test_a_process_is_still_known_after_the_clock_was_stepped(family):
    identity = system.identify(family[0].pid)
    assert system.is_running({**identity, "started": identity["started"] - 3600})


def test_a_record_of_an_older_version_goes_by_its_start_time(family):
    identity = system.identify(family[0].pid)
    del identity["sinceBoot"]
    assert system.is_running(identity) and not system.is_running({**identity, "started": 1.0})


def test_an_empty_port_that_stays_silent_is_taken_for_empty(monkeypatch):
    """As under WSL2's mirrored networking."""

    class Unanswered(socket.socket):
        def connect(self, _address):
            raise socket.timeout()

    monkeypatch.setattr(socket, "socket", Unanswered)
    with system.listen(0) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(socket.timeout):
            system.connect(port, 1)
    with pytest.raises(ConnectionRefusedError):
        system.connect(port, 1)


def test_a_daemon_on_windows_has_a_hidden_console_and_leaves_its_job_if_it_may(monkeypatch):
    no_window, break_away, tried = 0x8000000, 0x1000000, []

    def start_in_a_strict_job(_command, creationflags, **_):
        tried.append(creationflags & (no_window | break_away))
        if creationflags & break_away:
            raise PermissionError()

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(subprocess, "Popen", start_in_a_strict_job)
        system.start_daemon(["python"])
    assert tried == [no_window | break_away, no_window]
