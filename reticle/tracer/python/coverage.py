"""Notes each line of the project that runs in a Python server.

Each line is written as it first runs, with one write to a file that is open for appending. So no thread is needed, and
forks and kills lose nothing. Lines that run again are written as a request ends, to be counted for its verdict.
"""

import dis
import os
import sys
import time
import zlib
from os import open as open_untraced  # The tracer starts later, and would take our file for something the app stored.

from . import ownership

TYPE_CHECKING = False  # To keep typing off the app's start-up.
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Callable, Dict, Iterator, Optional, Set, Tuple

_MONITORING: "Any" = getattr(sys, "monitoring", None)
_FREE_TOOL_IDS = (4, 3)  # The others are for debuggers, coverage.py and profilers.
_IS_A_FUNCTION = 1  # CO_OPTIMIZED, which a module and a class's body lack.
_MAX_AGAIN_BYTES = 8 * 2**20


class Recorder:
    def __init__(self, path: str, project: str, is_serving: "Callable[[], object]") -> None:
        self._path = path
        self._project = os.path.join(project, "")
        self._is_serving = is_serving
        self._files: Dict[str, Optional[Tuple[str, Set[int]]]] = {}  # Each one's version, and its lines that have run.
        self._modules: Dict[str, CodeType] = {}
        self._again: Dict[str, Set[int]] = {}  # By version.
        self._silenced: Dict[int, CodeType] = {}  # Those with a line that is no longer reported.
        self._tool = 0

    def start(self) -> None:
        monitoring = _MONITORING
        if monitoring:
            self._tool = next(tool for tool in _FREE_TOOL_IDS if monitoring.get_tool(tool) is None)
            monitoring.use_tool_id(self._tool, "reticle")
            monitoring.register_callback(self._tool, monitoring.events.PY_START, self._on_first_call)
            monitoring.register_callback(self._tool, monitoring.events.LINE, self._on_run)
            monitoring.set_events(self._tool, monitoring.events.PY_START)
        elif sys.gettrace() is None:
            import threading

            threading.settrace(self._on_call)
            sys.settrace(self._on_call)

    def end_request(self) -> None:
        """Write the lines that have run again, and have them reported once more."""
        again, self._again = self._again, {}
        silenced, self._silenced = self._silenced, {}
        for code in list(silenced.values()):
            _MONITORING.set_local_events(self._tool, code, 0)
            _MONITORING.set_local_events(self._tool, code, _MONITORING.events.LINE)
        now = time.time()
        records = [f"ran {version} {now} {','.join(map(str, list(lines)))}" for version, lines in list(again.items())]
        if records:
            _append(f"{self._path}-again", "\n".join(records), _MAX_AGAIN_BYTES)

    def _on_first_call(self, code: "CodeType", _offset: int) -> "Any":
        if self._file_of(code):
            _MONITORING.set_local_events(self._tool, code, _MONITORING.events.LINE)
        return _MONITORING.DISABLE

    def _on_run(self, code: "CodeType", line: int) -> "Any":
        self._note(code, line)
        self._silenced[id(code)] = code
        return _MONITORING.DISABLE

    def _on_call(self, frame: "FrameType", _event: str, _argument: "Any") -> "Any":
        may_be_own = self._files.get(frame.f_code.co_filename, True)  # None for a file that is known not to be.
        return self._on_line if may_be_own and self._file_of(frame.f_code) else None

    def _on_line(self, frame: "FrameType", event: str, _argument: "Any") -> "Any":
        if event == "line":
            self._note(frame.f_code, frame.f_lineno)
        return frame.f_trace  # A debugger may have put its own there.

    def _file_of(self, code: "CodeType") -> "Optional[Tuple[str, Set[int]]]":
        name = code.co_filename
        is_reloaded = code.co_name == "<module>" and self._files.get(name) and self._modules.get(name) is not code
        if name not in self._files or is_reloaded:
            self._files[name] = None  # Reading it runs lines too.
            self._files[name] = self._read(code)
        return self._files[name]

    def _note(self, code: "CodeType", line: int) -> None:
        known = self._files.get(code.co_filename)
        if not known:
            return
        version, lines = known
        if line in lines:
            self._again.setdefault(version, set()).add(line)
            return
        lines.add(line)
        is_startup = not code.co_flags & _IS_A_FUNCTION or not self._is_serving() or _is_importing()
        _append(self._path, f"{'startup' if is_startup else 'ran'} {version} {time.time()} {line}")

    def _read(self, code: "CodeType") -> "Optional[Tuple[str, Set[int]]]":
        """Write down a file of the project, and return its version.

        A version is told by a checksum of each line, so that no source is copied.
        """
        try:
            path = ownership.own_path(code.co_filename, self._project)
            if not path.endswith(".py"):
                return None
            with open(path, "rb") as file:
                sums = ",".join(str(zlib.crc32(line.rstrip())) for line in file.read().splitlines())
        except Exception:  # A fault here would be raised in the app.
            return None
        version = str(zlib.crc32(os.fsencode(path + sums)))
        self._modules[code.co_filename] = code
        _append(self._path, f"source {version} {sums} {','.join(map(str, sorted(set(_lines_of(code)))))} {path}")
        return version, set()


def _is_importing() -> bool:
    """Return whether a module is being loaded, as a server may do in its first request."""
    frame: Optional[FrameType] = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None


def _append(path: str, record: str, most_bytes: int = sys.maxsize) -> None:
    """Append a record. The file is opened each time, as a server may close all its descriptors."""
    try:
        descriptor = open_untraced(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            if os.lseek(descriptor, 0, os.SEEK_END) > most_bytes:
                os.ftruncate(descriptor, 0)
            os.write(descriptor, os.fsencode(record) + b"\n")
        finally:
            os.close(descriptor)
    except OSError:
        return


def _lines_of(code: "CodeType") -> "Iterator[int]":
    """Yield the lines that this Python has instructions for. Annotations, which run only on demand, are left out."""
    yield from (line for _, line in dis.findlinestarts(code) if line)
    for constant in code.co_consts:
        if isinstance(constant, type(code)) and constant.co_name != "__annotate__":
            yield from _lines_of(constant)


def start(path: str, project: str) -> None:
    if "RETICLE_TRACE_DIR" not in os.environ:
        Recorder(path, project, lambda: True).start()
        return
    from . import context, units

    recorder = Recorder(path, project, context.current_unit)
    units.after_each_unit.append(recorder.end_request)
    recorder.start()
