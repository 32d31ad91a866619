"""Notes each line of the project that runs in a Python server.

Each line is written as it first runs, with one write to a file that is open for appending.
So no thread is needed, and forks and kills lose nothing.
"""

import dis
import os
import sys
import zlib

TYPE_CHECKING = False  # To keep typing off the app's start-up.
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any, Dict, Iterator, Optional, Set, Tuple

_LIBRARIES = ("site-packages", "dist-packages", "node_modules")
_MONITORING: "Any" = getattr(sys, "monitoring", None)
_FREE_TOOL_IDS = (4, 3)  # The others are for debuggers, coverage.py and profilers.


class Recorder:
    def __init__(self, path: str, project: str) -> None:
        self._path = path
        self._project = os.path.join(project, "")
        self._files: Dict[str, Optional[Tuple[str, Set[int]]]] = {}  # Each one's version, and its lines that have run.
        self._modules: Dict[str, CodeType] = {}

    def start(self) -> None:
        monitoring = _MONITORING
        if monitoring:
            tool = next(each for each in _FREE_TOOL_IDS if monitoring.get_tool(each) is None)
            monitoring.use_tool_id(tool, "reticle")
            monitoring.register_callback(tool, monitoring.events.LINE, self._on_first_run)
            monitoring.set_events(tool, monitoring.events.LINE)
        elif sys.gettrace() is None:
            import threading

            threading.settrace(self._on_call)
            sys.settrace(self._on_call)

    def _on_first_run(self, code: "CodeType", line: int) -> "Any":
        self._note(code, line)
        return _MONITORING.DISABLE

    def _on_call(self, frame: "FrameType", _event: str, _argument: "Any") -> "Any":
        return self._on_line if self._files.get(frame.f_code.co_filename, True) else None

    def _on_line(self, frame: "FrameType", event: str, _argument: "Any") -> "Any":
        if event == "line":
            self._note(frame.f_code, frame.f_lineno)
        return frame.f_trace  # A debugger may have put its own there.

    def _note(self, code: "CodeType", line: int) -> None:
        name = code.co_filename
        is_reloaded = code.co_name == "<module>" and self._files.get(name) and self._modules.get(name) is not code
        if name not in self._files or is_reloaded:
            self._files[name] = None  # Reading it runs lines too.
            self._files[name] = self._read(name)
            read = self._files[name]
            if read:
                self._modules[name] = code
                self._write(f"{read[0]} ={','.join(map(str, set(_lines_of(code))))}")
        known = self._files[name]
        if known and line not in known[1]:
            known[1].add(line)
            self._write(f"{known[0]} {line}")

    def _read(self, name: str) -> "Optional[Tuple[str, Set[int]]]":
        """A version is told by a checksum of each line, so that no source is copied."""
        try:
            path = os.path.realpath(name)
            if not (path.startswith(self._project) and path.endswith(".py")) or any(
                each in path for each in _LIBRARIES
            ):
                return None
            with open(path, "rb") as file:
                sums = ",".join(str(zlib.crc32(line.rstrip())) for line in file.read().splitlines())
        except Exception:  # A fault here would be raised in the app.
            return None
        version = str(zlib.crc32(os.fsencode(path + sums)))
        self._write(f"{version} {sums} {path}")
        return version, set()

    def _write(self, record: str) -> None:
        """The file is opened each time, as a server may close all its descriptors."""
        try:
            with open(self._path, "ab", buffering=0) as file:
                file.write(os.fsencode(record) + b"\n")
        except OSError:
            return


def _lines_of(code: "CodeType") -> "Iterator[int]":
    """Those that this Python has instructions for. Annotations are run only if something asks for them."""
    yield from (line for _, line in dis.findlinestarts(code) if line)
    for each in code.co_consts:
        if isinstance(each, type(code)) and each.co_name != "__annotate__":
            yield from _lines_of(each)


def start(path: str, project: str) -> None:
    Recorder(path, project).start()
