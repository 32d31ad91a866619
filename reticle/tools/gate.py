"""Every reply passes through here last, so a secret that was learnt after a text was captured is masked too."""

import base64
from typing import Any, Dict

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.redact import Redactor
from reticle.tools import content
from reticle.tools.replies import Picture, Reply, StepFailed

# Our own words and the project's own names, which a password such as "unknown" or "checkout" must not displace.
_OURS = {
    "verified",
    "error",
    "code",
    "kind",
    "level",
    "method",
    "direction",
    "role",
    "ref",
    "sessionId",
    "source",
    "changed",
    "wrote",
}
_OF_THE_PROJECT = {
    "saved",
    "deleted",
    "path",
    "file",
    "flow",
    "flows",
    "recording",
    "unfinished",
    "alsoFailed",
    "notRun",
}
# What the page shows is left as it is.
_SHOWN = {"tree", "diff", "name", "title", "hint"}
_SPARED = _OURS | _OF_THE_PROJECT | _SHOWN
# Under these the keys are the app's.
_APP_DATA = {"value", "data", "props", "state", "local", "session", "attrs"}


class Verbatim(Dict[str, Any]):
    """A reply that holds nothing but what the page shows, or what a file or the manual says."""


def success(reply: Reply, afterword: Json, redactor: Redactor) -> Json:
    """`afterword` has keys that are added to the result."""
    result = reply.result if isinstance(reply, Picture) else reply.to_json() if isinstance(reply, Record) else reply
    told = {**_masked(result, redactor), **_masked(afterword, redactor)}
    if not isinstance(reply, Picture):
        return content.of_success(told)
    image = {"type": "image", "data": base64.b64encode(reply.data).decode(), "mimeType": reply.mime_type}
    return content.of_success(told, image)


def failure(error: ReticleError, afterword: Json, redactor: Redactor) -> Json:
    progress = {"step": error.step, "completed": error.step - 1} if isinstance(error, StepFailed) else {}
    safe = ReticleError(error.code, redactor.known_only(error.message))
    return content.of_error(safe, **progress, **_masked(afterword, redactor))


def _masked(value: Any, redactor: Redactor, is_app_data: bool = False) -> Any:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, dict):
        return {
            key: inner
            if key in _SPARED and not is_app_data
            else _masked(inner, redactor, is_app_data or key in _APP_DATA)
            for key, inner in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [_masked(inner, redactor, is_app_data) for inner in value]
    return redactor.known_only(value) if isinstance(value, str) else value
