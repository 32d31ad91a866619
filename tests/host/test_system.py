import socket
import subprocess
import sys

import pytest

from reticle.host import system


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
