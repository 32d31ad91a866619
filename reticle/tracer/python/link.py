"""Sends records, as lines of JSON, to every listener that has a socket in the trace folder.

It uses the C modules under `socket` and `threading`, which gevent does not patch and which never switch greenlets.
"""

import _json
import _socket
import _thread
import os
import sys
import time
from typing import Any, Dict, List, Optional

Record = Dict[str, Any]

_LONGEST_LINE = 256 * 1024
_BATCH_RECORDS = 200
_MOST_BACKLOG_BYTES = 4 * 2**20
_MOST_LOST_UNITS = 10_000
_PATIENCE_SECONDS = 0.25
_SETTLED_SECONDS = 2  # A socket is in the folder a little before it listens, and the folder's clock is coarse.
_NO_SIGPIPE = getattr(_socket, "MSG_NOSIGNAL", 0)

now = time.time
# `json.dumps` would build its encoder anew for each record, which takes as long as the encoding.
_encoder = _json.make_encoder(None, repr, _json.encode_basestring_ascii, None, ":", ",", False, False, True)
_HAS_FORK_HOOK = hasattr(os, "register_at_fork")


class _Socket(_socket.socket):
    def __del__(self) -> None:
        self.close()  # With no ResourceWarning, which would show in the app's output.


class _Listener:
    def __init__(self, path: str) -> None:
        self._backlog = bytearray()
        self._is_stalled = False
        self._lost: Dict[Optional[str], Optional[Record]] = {}  # The units that lost records, each with its `end`.
        self.socket = _Socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            self.socket.setblocking(False)
            self.socket.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDBUF, _MOST_BACKLOG_BYTES)
            self.socket.connect(path)
        except OSError:
            self.socket.close()
            raise

    def send(self, lines: bytes, records: List[Record]) -> None:
        """Send lines, or keep or drop them if the listener is not reading. An OSError means that it has gone."""
        if self._backlog:
            self._drain()
        if len(self._backlog) > _MOST_BACKLOG_BYTES:
            self._note_loss(records)
            return
        for unit_id, end in self._lost.items():
            gap = {"t": "gap", "id": unit_id, "why": "records were dropped, as they were not read in time"}
            self._backlog += _lines([gap, end] if end else [gap])
        self._lost.clear()
        self._backlog += lines
        self._drain()

    def _note_loss(self, records: List[Record]) -> None:
        for record in records:
            unit_id = record.get("id")
            self._lost[unit_id] = record if record["t"] == "end" else self._lost.get(unit_id)
        if len(self._lost) > _MOST_LOST_UNITS:
            raise ConnectionAbortedError

    def _drain(self) -> None:
        """Send the backlog. Nothing sends it later by itself, so a listener that is reading is waited for."""
        while self._backlog:
            sent = self._send_some(self._backlog)
            if not sent and not self._is_stalled:
                self.socket.settimeout(_PATIENCE_SECONDS)
                sent = self._send_some(self._backlog)
                self.socket.setblocking(False)
            del self._backlog[:sent]
            self._is_stalled = not sent
            if self._is_stalled:
                return

    def _send_some(self, data: Any) -> int:
        try:
            return self.socket.send(data, _NO_SIGPIPE)
        except (BlockingIOError, _socket.timeout):
            return 0


class _Link:
    """What a forked child must not share with its parent."""

    def __init__(self) -> None:
        self.pid = os.getpid()
        self.id = os.urandom(6).hex()
        self.lock = _thread.RLock()
        self.listeners: Dict[str, _Listener] = {}
        self.waiting: List[Record] = []
        self.is_flushing = False
        self.successors: Dict[int, _Link] = {}  # In a forked child, the link that has taken its place.
        self.folder_changed_at: Optional[float] = None


_link = _Link()
_state: Record = {"runtime": "python {}.{}".format(*sys.version_info), "databases": [], "gaps": []}
_folder = ""


def encode(value: Any) -> str:
    return "".join(_encoder(value, 0))


def set_folder(folder: str) -> None:
    global _folder
    _folder = folder


def folder() -> str:
    return _folder


def leave_parent(may_close: bool) -> None:
    """Drop what a fork has copied. Later than the fork itself, the descriptors may have been reused by the app."""
    global _link
    inherited = _link
    if inherited.pid == os.getpid():
        return
    # With no fork hook, several threads may notice the fork. `setdefault` is one step, so they all get the same link.
    _link = inherited.successors.setdefault(os.getpid(), _Link())
    for listener in inherited.listeners.values():
        if may_close:
            listener.socket.close()
        else:
            listener.socket.detach()


def _notice_fork() -> None:
    if not _HAS_FORK_HOOK and _link.pid != os.getpid():
        leave_parent(may_close=False)


def process_id() -> str:
    """Return a random id that a forked child does not share."""
    _notice_fork()
    return _link.id


def is_connected() -> bool:
    return bool(_link.listeners)


def find_listeners() -> bool:
    """Connect to any new listener, and return whether there is one at all."""
    _notice_fork()
    try:
        changed_at = os.stat(_folder).st_mtime
        if changed_at != _link.folder_changed_at:
            with _link.lock:
                _link.folder_changed_at = changed_at if now() - changed_at > _SETTLED_SECONDS else None
                for name in os.listdir(_folder):
                    if name.endswith(".sock") and name not in _link.listeners:
                        _connect(name)
    except OSError:
        return is_connected()
    return is_connected()


def add(record: Record, at_once: bool = True) -> None:
    waiting = _link.waiting
    waiting.append(record)
    if at_once or len(waiting) >= _BATCH_RECORDS:
        flush()


def flush() -> None:
    _notice_fork()
    link = _link
    with link.lock:
        if link.is_flushing:  # A finalizer or a signal handler has cut in. The loop below takes its record.
            return
        link.is_flushing = True
        try:
            while link.waiting:
                records = link.waiting[:]
                del link.waiting[: len(records)]
                lines = _lines(records)
                for name in list(link.listeners):
                    _send(name, lines, records)
        finally:
            link.is_flushing = False


def add_database(driver: str) -> None:
    _add_to_state("databases", driver)


def add_process_gap(why: str) -> None:
    _add_to_state("gaps", why)


def _add_to_state(key: str, value: str) -> None:
    if value not in _state[key]:
        _state[key].append(value)
        if is_connected():
            add(_state_record())


def _state_record() -> Record:
    return {"t": "state", "pid": os.getpid(), **_state}


def _connect(name: str) -> None:
    try:
        _link.listeners[name] = _Listener(os.path.join(_folder, name))
    except BlockingIOError:  # It is busy, and worth another try.
        _link.folder_changed_at = None
    except OSError:
        return
    else:
        _send(name, _lines([_state_record()]), [])


def _send(name: str, lines: bytes, records: List[Record]) -> None:
    try:
        _link.listeners[name].send(lines, records)
    except OSError:
        _link.listeners.pop(name).socket.close()
        _link.folder_changed_at = None  # Another may have taken its name.


def _lines(records: List[Record]) -> bytes:
    lines = [encode(record) for record in records]
    for index, line in enumerate(lines):
        if len(line) >= _LONGEST_LINE:  # Escapes can make a text twelve times as long.
            lines[index] = encode({**records[index], "values": [], "valuesCut": True})
    return "\n".join([*lines, ""]).encode("ascii")
