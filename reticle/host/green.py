"""Turns a process into a gevent one, with every uncaught exception going to the log.

gevent is imported inside the functions, so an entry point can do urgent work before it pays for that.
"""

import contextlib
import sys
import types
from typing import Any, Callable, Iterator

from reticle.host import log


def patch() -> None:
    """Monkey-patch the standard library. Call it before anything imports ssl, requests or selenium."""
    from gevent import monkey

    _skip_plugin_scan()
    monkey.patch_all()


def patch_for_proxy() -> None:
    """Monkey-patch only what the proxy waits on, since the editor waits for this. The rest is 20 ms and 2 MB."""
    from gevent import monkey

    with _standing_in_for("platform"):  # gevent only caches the platform's name.
        _skip_plugin_scan()
    monkey.patch_socket()
    monkey.patch_select()
    monkey.patch_time()


def _skip_plugin_scan() -> None:
    """Keep gevent from searching all packages for patch plugins, which doubles the time to start. We use none."""
    with _standing_in_for("pkg_resources", iter_entry_points=None):  # gevent before 23 imports it for that search.
        from gevent import events
    events.notify_and_call_entry_points = events.notify


@contextlib.contextmanager
def _standing_in_for(name: str, **attributes: Any) -> Iterator[None]:
    """Let a library load without a heavy module that it imports, and that this process will never have it use."""
    stand_in = types.ModuleType(name)
    vars(stand_in).update(attributes)
    try:
        sys.modules.setdefault(name, stand_in)
        yield
    finally:
        if sys.modules[name] is stand_in:
            del sys.modules[name]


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
    import signal

    import gevent

    for number in (signal.SIGINT, signal.SIGTERM):
        gevent.signal_handler(number, action)
