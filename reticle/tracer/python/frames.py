"""Reads the project's own code off stacks and tracebacks."""

import functools
import os
import sys
from types import CodeType, FrameType, FunctionType, MethodType, TracebackType
from typing import Dict, Iterator, List, Optional, Tuple

from . import ownership

Place = Tuple[str, int, int]  # File, line and column.

MOST_FRAMES = 8
_MAIN_LOOPS = ("/asyncio/events.py", "/asyncio/runners.py", "/uvloop/__init__.py", "/socketserver.py", "/arbiter.py")
_project = ""


class _OwnPaths(Dict[str, str]):
    """Maps a code's file name to its real path if it is the project's own, else to an empty string."""

    def __missing__(self, name: str) -> str:
        self[name] = ownership.own_path(name, _project)
        return self[name]


class _StackPaths(Dict[str, Optional[str]]):
    """As `_OwnPaths`, with None for a server's or an event loop's main loop.

    What lies beyond that on a stack, such as the project's `app.run()`, has no part in the work at hand.
    """

    def __missing__(self, name: str) -> Optional[str]:
        self[name] = own_paths[name] or (None if name.endswith(_MAIN_LOOPS) else "")
        return self[name]


own_paths = _OwnPaths()
stack_paths = _StackPaths()


def set_project(folder: str) -> None:
    global _project
    _project = os.path.join(os.path.realpath(folder), "")


def is_own(code: Optional[CodeType]) -> bool:
    return code is not None and bool(own_paths[code.co_filename])


def is_tracer(code: CodeType) -> bool:
    return code.co_filename.startswith(ownership.TRACER)


def is_standard(code: CodeType) -> bool:
    return code.co_filename.startswith(ownership.STANDARD_LIBRARY) and "-packages" not in code.co_filename


def place_of(frame: FrameType) -> Place:
    return own_paths[frame.f_code.co_filename], frame.f_lineno or frame.f_code.co_firstlineno, 1


def own_stack(most: int = MOST_FRAMES) -> List[Place]:
    """Return the project's frames on the current stack, innermost first."""
    places = []
    paths = stack_paths
    frame: Optional[FrameType] = sys._getframe(1)
    while frame is not None:
        path = paths[frame.f_code.co_filename]
        if path:
            places.append((path, frame.f_lineno or 1, 1))
            if len(places) == most:
                break
        elif path is None:
            break
        frame = frame.f_back
    return places


def own_traceback(traceback: Optional[TracebackType]) -> List[Place]:
    """Return the project's frames in a traceback, innermost first."""
    places = []
    while traceback is not None:
        path = own_paths[traceback.tb_frame.f_code.co_filename]
        if path:
            places.append((path, traceback.tb_lineno or 1, 1))
        traceback = traceback.tb_next
    return places[::-1][:MOST_FRAMES]


def outwards(frame: Optional[FrameType]) -> Iterator[FrameType]:
    """Yield a frame and its callers, less the tracer's, as far as the main loop."""
    while frame is not None and stack_paths[frame.f_code.co_filename] is not None:
        if not is_tracer(frame.f_code):
            yield frame
        frame = frame.f_back


def caller() -> Optional[FrameType]:
    """Return the nearest frame that is neither the tracer's nor the standard library's."""
    return next((frame for frame in outwards(sys._getframe()) if not is_standard(frame.f_code)), None)


def is_called_by_project() -> bool:
    frame = caller()
    return frame is not None and is_own(frame.f_code)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def code_of(function: object) -> Optional[CodeType]:
    """Return the code that a function, a method or a partial would run."""
    if type(function) is functools.partial:
        return code_of(function.func)
    if type(function) is MethodType:
        return code_of(function.__func__)
    return function.__code__ if type(function) is FunctionType else None
