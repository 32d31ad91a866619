"""Reports an exception, unless it is a framework's control flow, such as a redirect."""

import zlib
from typing import Optional

from .. import context, frames, link, units, values
from ..frames import Place
from ..hooks import guarded
from ..link import Record
from ..units import Unit

# Classes by their package and name. One with a status of 500 or more is a fault all the same.
_CONTROL_FLOW = {
    "aiohttp": {"HTTPException"},
    "asyncio": {"CancelledError"},
    "bottle": {"HTTPResponse"},
    "channels": {"StopConsumer", "DenyConnection", "AcceptConnection"},
    "concurrent": {"CancelledError"},
    "django": {"Http404", "PermissionDenied", "BadRequest", "SuspiciousOperation", "UnreadablePostError"},
    "falcon": {"HTTPError", "HTTPStatus"},
    "fastapi": {"RequestValidationError"},
    "gradio": {"Error"},
    "gradio_client": {"AppError"},
    "litestar": {"HTTPException"},
    "pyramid": {"HTTPException"},
    "rest_framework": {"APIException"},
    "simple_websocket": {"ConnectionClosed"},
    "socketio": {"ConnectionRefusedError"},
    "starlette": {"HTTPException", "ClientDisconnect", "WebSocketDisconnect", "WebSocketException"},
    "streamlit": {"ScriptControlException", "FragmentHandledException"},
    "tornado": {"HTTPError", "Finish", "WebSocketClosedError"},
    "uvicorn": {"ClientDisconnected"},
    "websockets": {"ConnectionClosed"},
    "werkzeug": {"HTTPException"},
}
# These are faults only if nothing catches them.
_VALIDATING = {"django", "marshmallow", "pydantic", "pydantic_core", "wtforms"}


@guarded
def uncaught(error: Optional[BaseException], unit: Optional[Unit] = None) -> None:
    """Report an exception that ended a request, a callback, a thread or a task."""
    if error is None or _is_control_flow(error):
        return
    members = getattr(error, "exceptions", None) if type(error).__name__.endswith("ExceptionGroup") else None
    if members:
        for member in members:
            uncaught(member, unit)
        return
    record = _record(error, "uncaught")
    unit = unit or context.current_unit()
    has_client_gone = isinstance(error, ConnectionError) and not record["frames"]
    if not has_client_gone and (unit is not None or record["frames"]):
        send(unit, record)


def caught(error: BaseException, how: str, place: Place) -> Optional[Record]:
    """Return the record of an exception that the project logged or swallowed, if it is worth one."""
    if _is_control_flow(error) or any(
        base.__name__ == "ValidationError" and _package(base) in _VALIDATING for base in type(error).__mro__
    ):
        return None
    return {**_record(error, how), "caughtAt": place}


def send(unit: Optional[Unit], record: Optional[Record]) -> None:
    if record is not None:
        units.report(unit, record, (record["key"], record["how"]))


def _record(error: BaseException, how: str) -> Record:
    places, message = frames.own_traceback(error.__traceback__), values.message_of(error)
    # An exception takes no weak reference, and its address is soon another's.
    key = zlib.crc32(ascii((type(error), message, places[:1])).encode())
    return {
        "t": "raised",
        "at": link.now(),
        "key": f"{id(error):x}-{key:x}",
        "how": how,
        "type": type(error).__name__,
        "message": message,
        "frames": places,
    }


def _is_control_flow(error: BaseException) -> bool:
    if not isinstance(error, Exception):  # An exit, an interrupt or a cancellation.
        return True
    if not any(base.__name__ in _CONTROL_FLOW.get(_package(base), ()) for base in type(error).__mro__):
        return False
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return not (isinstance(status, int) and 500 <= status < 600)


def _package(kind: type) -> str:
    return str(kind.__module__).partition(".")[0]
