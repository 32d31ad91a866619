"""Flask and Flask-SocketIO pass an exception to the app's handlers, or answer it themselves."""

from typing import Any

from .. import context, frames
from ..errors import report
from ..hooks import Observation, before, observe, observed


def patch(module: Any) -> None:
    before(module.Flask, "handle_exception", lambda *args: report.uncaught(args[-1]))
    observe(module.Flask, "_find_error_handler", _on_find_handler)


def _on_find_handler(app: Any, error: BaseException, *_args: Any) -> Observation:
    """Report an exception as swallowed if it goes to the project's handler for every Exception."""
    handler, _ = yield None
    unit, code = context.current_unit(), frames.code_of(handler)
    if unit is None or code is None or not frames.is_own(code) or error.__traceback__ is None:
        return
    if any(handlers.get(None, {}).get(Exception) is handler for handlers in app.error_handler_spec.values()):
        place = frames.own_paths[code.co_filename], code.co_firstlineno, 1
        report.send(unit, report.caught(error, "swallowed", place))


def patch_socketio(module: Any) -> None:
    def on_handler(*_args: Any) -> Observation:
        _, error = yield None
        report.uncaught(error)

    def on_event(server: Any, handler: Any, message: str, *args: Any) -> Observation:
        if message not in ("connect", "disconnect"):  # It tries their signatures by calling them.
            yield (server, observed(handler, on_handler), message, *args), {}

    observe(module.SocketIO, "_handle_event", on_event)
