"""Finds exceptions where they are logged or printed.

One that the project logs is `logged`. One that left the project's code, and that a library caught and then logged as
an error, is `uncaught`: that is what frameworks do with a callback that fails.
"""

import sys
from typing import Any, Optional

from .. import context, frames
from ..hooks import before
from . import report

_WARNING, _ERROR = 30, 40
_LOGGERS = {"logging", "loguru", "structlog", "traceback", "sentry_sdk"}


def patch_logging(logging: Any) -> None:
    before(logging.Logger, "handle", _on_record)


def patch_loguru(handlers: Any) -> None:
    def on_emit(_handler: Any, record: Any, *_args: Any, **_kwargs: Any) -> None:
        _on_logged(record["exception"] and record["exception"].value, record["level"].no)

    before(handlers.Handler, "emit", on_emit)


def patch_traceback(traceback: Any) -> None:
    def on_print(*args: Any, **kwargs: Any) -> None:
        file = args[4] if len(args) > 4 else kwargs.get("file")
        if file is None or file is sys.stderr or file is sys.stdout:
            _on_logged(_first_exception(*args, kwargs.get("value")), _ERROR)

    before(traceback, "print_exception", on_print)


def _on_record(_logger: Any, record: Any) -> None:
    if (record.levelno or 0) >= _WARNING:
        details = [*_as_tuple(record.exc_info), record.msg, *_as_tuple(record.args)]
        _on_logged(_first_exception(*details), record.levelno)


def _on_logged(error: Optional[BaseException], level: int) -> None:
    if level < _WARNING:
        return
    callers = (frame for frame in frames.outwards(sys._getframe()) if frames.package_of(frame) not in _LOGGERS)
    logger = next(callers, None)
    if logger is not None and frames.is_own(logger.f_code):
        unit = context.current_unit()
        if error is not None and unit is not None:
            report.send(unit, report.caught(error, "logged", frames.place_of(logger)))
    elif level >= _ERROR:
        error = error or sys.exc_info()[1]
        if error is not None and _has_left_the_project(error):
            report.uncaught(error)


def _has_left_the_project(error: BaseException) -> bool:
    traceback = error.__traceback__
    if traceback is None or not frames.own_traceback(traceback):
        return False
    # A library may log an error and raise it on, to code of the project's that is waiting to catch it.
    return not any(frames.is_own(frame.f_code) for frame in frames.outwards(traceback.tb_frame))


def _as_tuple(value: Any) -> Any:
    return value if type(value) is tuple else ()


def _first_exception(*candidates: Any) -> Optional[BaseException]:
    return next((candidate for candidate in candidates if issubclass(type(candidate), BaseException)), None)
