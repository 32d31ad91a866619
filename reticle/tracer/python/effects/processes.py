"""A unit whose code starts a process, or hands work to one, has a gap."""

import sys
from typing import Any

from .. import context, frames
from ..hooks import before

_ONLY_LOOKING = {"ctypes", "importlib", "_frozen_importlib", "logging", "platform", "uuid"}


def patch_subprocess(module: Any) -> None:
    before(module.Popen, "__init__", _on_start)


def patch_os(module: Any) -> None:
    before(module, "system", _on_start)


def patch_process(module: Any) -> None:
    before(module.BaseProcess, "start", _on_start)


def patch_executor(module: Any) -> None:
    before(module.ProcessPoolExecutor, "submit", _on_handover)


def patch_pool(module: Any) -> None:
    for name in ("apply_async", "_map_async", "imap", "imap_unordered"):
        before(module.Pool, name, _on_handover)


def patch_queue(module: Any) -> None:
    before(module.Queue, "put", _on_handover)
    before(module.SimpleQueue, "put", _on_handover)


def _on_start(*_args: Any, **_kwargs: Any) -> None:
    _add_gap("it started a process")


def _on_handover(*_args: Any, **_kwargs: Any) -> None:
    _add_gap("it handed work to a pool or a queue of processes")


def _add_gap(why: str) -> None:
    unit = context.current_unit()
    if unit is None or not context.own_frames():
        return
    if not any(frames.package_of(frame) in _ONLY_LOOKING for frame in frames.outwards(sys._getframe())):
        unit.add_gap(why)
