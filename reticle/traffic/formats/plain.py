"""An app's own JSON or text, whether it is the whole body or lies inside a framework's envelope."""

from typing import Any, List, Optional

from reticle.model.network.traffic import Answer, Payload
from reticle.redact import cut
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, folded, texts_in

MAX_MESSAGES = 20
_MESSAGE_CHARACTERS = 200
_MAX_DEPTH = 12
_MESSAGE_KEYS = ("message", "error_description", "error", "errors", "detail", "msg", "reason", "title", "errorText")
# Under these, what a server action returns holds the errors of a form.
_FORM_ERROR_KEYS = ("errors", "serverError", "validationErrors", "fieldErrors", "formErrors", "issues")
_ERROR_STATUS = 400


def read(received: Received) -> Optional[Answer]:
    if received.is_json:
        if received.status >= _ERROR_STATUS:
            return Answer(messages=messages_in(received.value))
        return of_body(received.value, received.payload)
    text = received.text.strip()
    if received.status >= _ERROR_STATUS and 0 < len(text) <= _MESSAGE_CHARACTERS and not text.startswith("<"):
        return Answer(messages=[text])
    return None


def of_body(value: Any, payload: Payload) -> Answer:
    """Return what the top level of an app's own answer says."""
    return error(value) if _says_it_failed(value, payload) else Answer()


def of_result(value: Any, payload: Payload) -> Answer:
    """Return what a server action's result says. It has no status, so a form's errors in it are its refusal."""
    form_errors = [at(value, key) for key in _FORM_ERROR_KEYS]
    if any(texts_in(form_errors)) and not _says_it_worked(value):
        return Answer(is_error=True, messages=messages_in([{"errors": errors} for errors in form_errors]))
    return of_body(value, payload)


def error(value: Any) -> Answer:
    """Return the answer for a value that is known to be an error."""
    statuses = [at(value, *path) for path in (("status",), ("statusCode",), ("error", "status"))]
    status = next((status for status in statuses if type(status) is int and _ERROR_STATUS <= status < 600), None)
    return Answer(is_error=True, status=status, messages=messages_in(value))


def messages_in(value: Any, depth: int = 0) -> List[str]:
    """Return the words of an error: those under the keys of a message, or else under the names of a form's fields."""
    if isinstance(value, str):
        return [cut(value.strip(), _MESSAGE_CHARACTERS)] if value.strip() else []
    if depth > _MAX_DEPTH or not isinstance(value, (dict, list)):
        return []
    inner = value
    if isinstance(value, dict):
        inner = [value[key] for key in _MESSAGE_KEYS if key in value and key != "errors"]
        # Directly under "errors", a field's name may have a plain string.
        errors = value.get("errors")
        inner.append(list(errors.values()) if isinstance(errors, dict) else errors)
        inner += [item for key, item in value.items() if key not in _MESSAGE_KEYS and isinstance(item, (dict, list))]
    found = [message for item in inner[: 2 * MAX_MESSAGES] for message in messages_in(item, depth + 1)]
    return found[:MAX_MESSAGES]


def _says_it_failed(value: Any, payload: Payload) -> bool:
    if not isinstance(value, dict) or _says_it_worked(value):
        return False
    # A record that is sent back as it was stored may have any fields.
    said = {key: item for key, item in value.items() if not _is_echo(key, item, payload)}
    has_error = said.get("error") is True or any(text.strip() for text in texts_in(said.get("error")))
    is_error_status = str(said.get("status")).lower() == "error"
    return has_error or is_error_status or said.get("ok") is False or said.get("success") is False


def _says_it_worked(value: Any) -> bool:
    return at(value, "ok") is True or at(value, "success") is True


def _is_echo(key: str, item: Any, payload: Payload) -> bool:
    if isinstance(item, str):
        return folded(item) in payload.texts
    return isinstance(payload.fields, dict) and key in payload.fields and payload.fields[key] == item
