"""All that differs between Linux, macOS and Windows. docs/platforms.md says what was tried where.

A process is signalled only if its pid, start time and user are still the ones that were recorded.
psutil and subprocess are imported where they are used, to keep them off the start-up path.
"""

import contextlib
import errno
import os
import socket
import stat
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Dict, List, Optional

if TYPE_CHECKING:
    import subprocess

    import psutil

Identity = Dict[str, Any]

LOOPBACK = "127.0.0.1"
_KILL_SECONDS = 3.0
_PROMPT_SECONDS = 0.05
_CREATE_NEW_PROCESS_GROUP, _CREATE_BREAKAWAY_FROM_JOB, _CREATE_NO_WINDOW = 0x200, 0x1000000, 0x8000000


def user() -> str:
    """Return a name for the current user that is safe in a file name."""
    if sys.platform == "win32":
        return "state"  # The temporary folder is already the user's own.
    return str(os.geteuid())


def make_private_folder(folder: Path, may_tighten: bool) -> None:
    """Make sure that a folder exists, is ours and can be written, by us but not by everyone, or raise OSError."""
    os.makedirs(str(folder), mode=0o700, exist_ok=True)
    if sys.platform != "win32":
        found = folder.stat()
        if found.st_uid != os.geteuid():
            raise PermissionError(errno.EPERM, "it belongs to another user")
        if may_tighten and found.st_mode & 0o077:
            folder.chmod(found.st_mode & 0o700)
        elif found.st_mode & stat.S_IWOTH:
            raise PermissionError(errno.EPERM, "every user can write to it")
    if not os.access(str(folder), os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, "it cannot be written")


def folder_for_apps() -> Path:
    """Return the folder where desktop apps keep the user's settings."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or os.path.expanduser("~/AppData/Roaming"))
    if sys.platform == "darwin":
        return Path(os.path.expanduser("~/Library/Application Support"))
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))


def folder_for_packaged_app(name: str) -> Optional[Path]:
    """Return the folder that an installed MSIX package on Windows sees as the one for apps."""
    local = os.environ.get("LOCALAPPDATA")
    packages = sorted(Path(local, "Packages").glob(f"{name}_*/LocalCache")) if local else []
    return packages[0] / "Roaming" if packages else None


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
        if connection.getsockname() == connection.getpeername():  # TCP can join a socket to itself on a free port.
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


def identify(pid: int) -> Identity:
    """Return what tells a process from a later one with its pid. One that is gone matches nothing."""
    import psutil

    try:
        process = psutil.Process(pid)
        started = {"started": round(process.create_time(), 2), **_start_since_boot(pid)}
        return {"pid": pid, **started, "user": process.username()}
    except psutil.Error:
        return {"pid": pid, "started": None, "user": None}


def _start_since_boot(pid: int) -> Dict[str, str]:
    """On Linux, a start by the calendar moves whenever the clock is stepped, as it is after sleep. This does not."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
    except (OSError, IndexError):
        return {}
    return {"sinceBoot": f"{boot}+{int(ticks)}"}


def is_running(identity: Identity) -> bool:
    return _find(identity) is not None


def wait_for_exit(identity: Identity, seconds: float) -> bool:
    """Wait for a process to end by itself, and say whether it has."""
    process = _find(identity)
    return process is None or _wait([process], seconds)


def end_process(identity: Identity, tree: bool = True) -> bool:
    """Kill a process, and with `tree` its descendants, and wait for that. Say whether it was there to kill."""
    import psutil

    process = _find(identity)
    if process is None:
        return False
    victims = [process]
    if tree:
        with contextlib.suppress(psutil.Error):
            victims += process.children(recursive=True)
    for victim in victims:
        with contextlib.suppress(psutil.Error):
            victim.kill()
    _wait(victims, _KILL_SECONDS)
    return True


def end_marked(variable: str, value: str, also_below: Optional[int] = None) -> None:
    """End each process that has this in its environment, and all below those. They are asked first, then killed."""
    import psutil

    victims = set(psutil.Process(also_below).children(recursive=True) if also_below else ())
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(variable) == value:
                victims.update([process, *process.children(recursive=True)])
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for victim in victims:
            with contextlib.suppress(psutil.Error):
                end(victim)
        if _wait(list(victims), _KILL_SECONDS):
            return


def _find(identity: Identity) -> Optional["psutil.Process"]:
    import psutil

    pid = identity.get("pid")
    if not isinstance(pid, int) or pid <= 0 or identity.get("started") is None:
        return None
    try:
        process = psutil.Process(pid)
    except psutil.Error:
        return None
    found = identify(pid)
    matches = all(
        identity.get(key) == found.get(key) for key in ("user", "sinceBoot" if "sinceBoot" in identity else "started")
    )
    return process if matches and _alive(process) else None


def _alive(process: "psutil.Process") -> bool:
    import psutil

    try:
        # A zombie's other threads may still hold its sockets for a moment.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.Error:
        return False


def _wait(processes: List["psutil.Process"], seconds: float) -> bool:
    """Poll, because psutil's own wait would reap a child behind its Popen's back and never ends on a zombie."""
    deadline = time.monotonic() + seconds
    while any(_alive(process) for process in processes):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
