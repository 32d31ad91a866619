"""Files that the project's code writes, moves or deletes."""

import io
import os
import re
import sys
from typing import Any

from .. import context, frames
from ..hooks import Observation, observe

_NOT_DATA = r"^/(dev|proc|sys)/|/__pycache__/|\.(log|pyc|lock|pid)(\.\d+)?$"
_NOT_STORING = {"logging", "loguru", "tempfile", "importlib", "_frozen_importlib", "jinja2"}
_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR


def patch_open(builtins: Any) -> None:
    observe(builtins, "open", _on_open)
    io.open = builtins.open


def patch_os(module: Any) -> None:
    observe(module, "open", _on_os_open)
    for name in ("rename", "replace"):
        observe(module, name, _on_move)
    for name in ("remove", "unlink"):
        observe(module, name, _on_change)


def _on_open(file: Any = None, mode: Any = "r", *_args: Any, **_kwargs: Any) -> Observation:
    if isinstance(mode, str) and mode.strip("rbtU"):
        yield from _on_change(file)


def _on_os_open(path: Any, flags: int, *_args: Any, **_kwargs: Any) -> Observation:
    if flags & _WRITING_FLAGS:
        yield from _on_change(path)


def _on_move(src: Any, dst: Any, **_kwargs: Any) -> Observation:
    return _on_change(dst)


def _on_change(path: Any, **_kwargs: Any) -> Observation:
    unit = context.current_unit()
    if unit is None or isinstance(path, int):
        return
    _, error = yield None
    if error is not None or not context.own_frames():
        return
    name = os.path.abspath(os.fsdecode(path))
    if not re.search(_NOT_DATA, name) and not _is_housekeeping():
        unit.add_once({"t": "stored", "what": name}, name)


def _is_housekeeping() -> bool:
    """Return whether the call comes from a log, a cache of code or a temporary file."""
    for frame in frames.outwards(sys._getframe()):
        if frames.is_own(frame.f_code):
            break
        if frames.package_of(frame) in _NOT_STORING:
            return True
    return False
