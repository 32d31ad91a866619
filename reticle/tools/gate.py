"""Masks every reply as it leaves, with all that the project's pages have taught by then."""

import base64
from typing import Any, Callable, Dict

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.base.schema import Json
from reticle.redact import Redactor
from reticle.tools import content
from reticle.tools.replies import Picture, Reply, StepFailed

# Our own words and the project's own names, which a password such as "unknown" or "checkout" must not displace.
_OURS = {
    "verified",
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
_SHOWN = {"tree", "diff", "name", "title"}
_SPARED = _OURS | _OF_THE_PROJECT | _SHOWN
# These hold sentences of ours, which may quote a random-looking value that the page shows.
_SENTENCES = {"because", "notes", "after", "evidence"}
# These hold the app's own data as it was captured.
_CAPTURED_DATA = {"data", "attrs"}
# Under these the keys are the app's, so none of them is spared.
_APP_DATA = {"value", "values", "props", "state", "local", "session"}


class Verbatim(Dict[str, Any]):
    """A reply that holds nothing but what the page shows, or what a file or the manual says."""


def success(reply: Reply, extra_keys: Json, redactor: Redactor) -> Json:
    """Return a reply as a masked MCP result, with the keys of `extra_keys` added."""
    body = reply.result if isinstance(reply, Picture) else reply
    result = body.to_json() if isinstance(body, Record) else body
    told = {**_masked(result, redactor), **_masked(extra_keys, redactor)}
    if not isinstance(reply, Picture):
        return content.of_success(told)
    image = {"type": "image", "data": base64.b64encode(reply.data).decode(), "mimeType": reply.mime_type}
    return content.of_success(told, image)


def failure(error: ReticleError, extra_keys: Json, redactor: Redactor) -> Json:
    progress = {"step": error.step, "completed": error.step - 1} if isinstance(error, StepFailed) else {}
    safe = ReticleError(error.code, redactor.known_only(error.message))
    return content.of_error(safe, **progress, **_masked(extra_keys, redactor))


def _masked(value: Any, redactor: Redactor) -> Any:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, dict):
        return {key: _masked_field(key, inner, redactor) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_masked(inner, redactor) for inner in value]
    return redactor.known_only(value) if isinstance(value, str) else value


def _masked_field(key: str, value: Any, redactor: Redactor) -> Any:
    if key in _SPARED:
        return value
    if key in _CAPTURED_DATA:
        return redactor.value(value)
    if key in _SENTENCES:
        return _map_strings(value, redactor.sentence)
    if key in _APP_DATA:
        return _map_strings(value, redactor.known_only)
    return _masked(value, redactor)


def _map_strings(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _map_strings(inner, mask) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_map_strings(inner, mask) for inner in value]
    return mask(value) if isinstance(value, str) else value
