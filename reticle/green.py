"""Turns a process into a gevent one, with every uncaught exception going to the log.

gevent is imported inside the functions, so an entry point can do urgent work before it pays for that.
"""

import signal
import sys
import types
from typing import Any, Callable

from reticle import log


def patch() -> None:
    """Monkey-patch the standard library. Call it before anything imports ssl, requests or selenium."""
    from gevent import monkey

    _skip_plugin_scan()
    monkey.patch_all()


def _skip_plugin_scan() -> None:
    """gevent searches all installed packages for patch plugins, which doubles the time to start. We use none."""
    stand_in = types.ModuleType("pkg_resources")  # gevent before 23 imports it for that search alone.
    stand_in.__dict__["iter_entry_points"] = None
    borrowed = sys.modules.setdefault("pkg_resources", stand_in) is stand_in
    try:
        from gevent import events
    finally:
        if borrowed:
            del sys.modules["pkg_resources"]
    events.notify_and_call_entry_points = events.notify


def log_crashes() -> None:
    """Send uncaught exceptions to the log instead of stderr, from any greenlet, callback or finaliser."""
    import gevent

    def from_hub(context: Any, _kind: Any, error: Any, _trace: Any) -> None:
        log.crash(type(context).__name__, error)  # The repr of a greenlet would show its arguments.

    gevent.get_hub().print_exception = from_hub
    sys.excepthook = lambda _kind, error, _trace: log.crash("main", error)
    sys.unraisablehook = lambda report: log.crash("finaliser", report.exc_value)  # novermin: unused before 3.8


def on_termination(action: Callable[[], None]) -> None:
    """Run `action` in a greenlet on SIGINT and SIGTERM."""
    import gevent

    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, action)
