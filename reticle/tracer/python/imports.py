"""Calls a function as soon as a module has been imported, before the importer can take names from it."""

import _thread
import sys
from types import ModuleType
from typing import Any, Callable, Dict

Callback = Callable[[ModuleType], object]

_thread_state = _thread._local()


def after_import(callbacks: Dict[str, Callback]) -> None:
    """Call each callback with the module of its name: now if that is loaded, else when it is."""
    loaded = [name for name in callbacks if name in sys.modules]
    sys.meta_path.insert(0, _Finder(callbacks))
    for name in loaded:
        _call(callbacks[name], sys.modules[name])


def _call(callback: Callback, module: ModuleType) -> None:
    """Call a callback, after any that is under way.

    A callback may import a module that has one too, which may need what is half imported.
    """
    waiting = vars(_thread_state).setdefault("waiting", [])
    waiting.append((callback, module))
    if len(waiting) > 1:
        return
    try:
        for next_callback, next_module in waiting:
            next_callback(next_module)
    finally:
        waiting.clear()


class _Finder:
    def __init__(self, callbacks: Dict[str, Callback]) -> None:
        self._callbacks = callbacks

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in self._callbacks or target is not None:  # A reload has a target.
            return None
        # The finders before this one have passed, or are asking it in their turn.
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec.loader, self._callbacks[name])  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, loader: Any, callback: Callback) -> None:
        self._loader = loader
        self._callback = callback

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _call(self._callback, module)
