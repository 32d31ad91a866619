"""Folders, children and ports, where Linux, macOS and Windows differ. docs/platforms.md says what is tested.

psutil and subprocess are imported where they are used, to keep them off the start-up path.
"""

import contextlib
import errno
import os
import socket
import stat
import sys
from typing import TYPE_CHECKING, Any, Dict, List, Optional

if TYPE_CHECKING:
    import subprocess


LOOPBACK = "127.0.0.1"
_PROMPT_SECONDS = 0.05
_CREATE_NEW_PROCESS_GROUP, _CREATE_BREAKAWAY_FROM_JOB, _CREATE_NO_WINDOW = 0x200, 0x1000000, 0x8000000


def user() -> str:
    """Return a name for the current user that is safe in a file name."""
    if sys.platform == "win32":
        return "state"  # The temporary folder is already the user's own.
    return str(os.geteuid())


def make_private_folder(folder: str, may_tighten: bool) -> None:
    """Make sure that a folder exists, is ours and can be written, by us but not by everyone, or raise OSError."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        found = os.stat(folder)
        if found.st_uid != os.geteuid():
            raise PermissionError(errno.EPERM, "it belongs to another user")
        if may_tighten and found.st_mode & 0o077:
            os.chmod(folder, found.st_mode & 0o700)
        elif found.st_mode & stat.S_IWOTH:
            raise PermissionError(errno.EPERM, "every user can write to it")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "it cannot be written")


def copy_owner(source: str, target: str) -> None:
    """Give a file another's user and group, where the system allows that."""
    if sys.platform != "win32":
        found = os.stat(source)
        with contextlib.suppress(PermissionError):
            os.chown(target, found.st_uid, found.st_gid)


def make_binary(descriptor: int) -> None:
    """Stop Windows from translating line ends on a descriptor."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.setmode(descriptor, os.O_BINARY)


def detached() -> Dict[str, Any]:
    """Return the Popen arguments for a child that outlives its parent's process group."""
    if sys.platform == "win32":
        # A console with no window, which its children share. With no console, each of them would open a window.
        return {"creationflags": _CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def start_daemon(command: List[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a child with a pipe for its stdin. On Windows it leaves the editor's job, if that job lets it."""
    import subprocess

    apart = {**detached(), "stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    if "creationflags" in apart:
        with contextlib.suppress(PermissionError):
            free = {**apart, "creationflags": apart["creationflags"] | _CREATE_BREAKAWAY_FROM_JOB}
            return subprocess.Popen(command, **free, **options)
    return subprocess.Popen(command, **apart, **options)


def listen(port: int) -> socket.socket:
    """Take a loopback port for this process alone, or raise OSError."""
    listener = socket.socket()
    try:
        _bind(listener, port)
        listener.listen(256)
    except OSError:
        listener.close()
        raise
    return listener


def connect(port: int, seconds: float) -> socket.socket:
    """Dial a loopback port. An empty one raises ConnectionRefusedError promptly.

    Windows takes 2 s to refuse, and WSL2's mirrored networking never does (microsoft/WSL#10855). Binding tells.
    """
    try:
        return _connect(port, min(seconds, _PROMPT_SECONDS))
    except socket.timeout:
        if _can_bind(port):
            raise ConnectionRefusedError() from None
    return _connect(port, seconds)


def _connect(port: int, seconds: float) -> socket.socket:
    connection = socket.socket()
    try:
        connection.settimeout(seconds)
        connection.connect((LOOPBACK, port))
        if connection.getsockname() == (LOOPBACK, port):  # TCP can join a socket to itself on a free port.
            raise ConnectionRefusedError()
    except BaseException:
        connection.close()
        raise
    return connection


def _can_bind(port: int) -> bool:
    with socket.socket() as probe, contextlib.suppress(OSError):
        _bind(probe, port)
        return True
    return False


def _bind(unbound: socket.socket, port: int) -> None:
    if sys.platform == "win32":  # There, SO_REUSEADDR would let two processes share the port.
        unbound.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
    else:
        unbound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    unbound.bind((LOOPBACK, port))


def describe_listener(port: int) -> Optional[str]:
    """Name the process that listens on a port, if the system will say."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for entry in psutil.net_connections("tcp"):
            if entry.pid and entry.status == psutil.CONN_LISTEN and entry.laddr and entry.laddr.port == port:
                return f"{psutil.Process(entry.pid).name()}, pid {entry.pid}"
    return None
