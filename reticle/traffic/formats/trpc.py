"""tRPC: one answer, a batch, or the stream link's lines. Any of them may be wrapped by superjson, under "json"."""

from typing import Any, Dict, List, Optional
from urllib.parse import unquote, urlsplit

from reticle.model.network.traffic import Answer, Call, Payload
from reticle.traffic.formats import batches, plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at, decoded

NAME = "trpc"
_LOWEST_RESERVED_CODE = -32000
_MAX_DEPTH = 8


def calls_in(url: str, fields: Any) -> List[Call]:
    """Return its procedures, which are in the last step of the path."""
    parts = urlsplit(url)
    base, _, names = parts.path.rpartition("/")
    is_numbered = isinstance(fields, dict) and all(key.isdigit() for key in fields)
    if NAME in base or ("batch=1" in parts.query.split("&") and is_numbered):
        return [Call(name) for name in unquote(names).split(",")]
    return []


def read(received: Received) -> Optional[Answer]:
    responses = batches.members(received.value)
    if received.payload.protocol != NAME and not any(_is_error(at(response, "error")) for response in responses):
        return None
    if received.is_json:
        return batches.joined([_of_response(response, received.payload) for response in responses])
    return _of_stream(received)


def _of_response(response: Any, payload: Payload) -> Answer:
    if at(response, "error"):
        return _of_error(response["error"])
    return plain.of_body(_unwrapped(at(response, "result", "data")), payload)


def _of_error(error: Any) -> Answer:
    error = _unwrapped(error)
    status = at(error, "data", "httpStatus")
    message = at(error, "message")
    # A failed check of the input has its issues as JSON in the message.
    issues = decoded(message)[1] if isinstance(message, str) else None
    messages = [at(issue, "message") for issue in issues] if isinstance(issues, list) else message or error
    return Answer(is_error=True, status=status if type(status) is int else None, messages=plain.messages_in(messages))


def _of_stream(received: Received) -> Optional[Answer]:
    """Return the answer in a stream. One that was cut is read too, as the client hangs up once it has its answers.

    The first line has each call's value. A value is [[data], ...places], and each place names a chunk whose lines come
    later as [chunk, state, value or error].
    """
    head, *rows = [_unwrapped(decoded(line)[1]) for line in received.text.splitlines()] or [None]
    if not isinstance(head, dict):
        return None
    chunks: Dict[int, List[Any]] = {}
    for row in rows:
        if type(at(row, 0)) is int:
            chunks.setdefault(row[0], []).append(at(row, 2))
    answers = [_of_chunks(value, chunks, received.payload) for value in head.values()]
    is_whole = not received.is_cut or received.text.endswith("\n")
    return batches.joined(answers)._replace(is_unreadable=not is_whole)


def _of_chunks(value: Any, chunks: Dict[int, List[Any]], payload: Payload, depth: int = 0) -> Answer:
    if _is_error(value):  # A rejected promise, or a generator that threw.
        return _of_error(value)
    if not isinstance(value, list) or depth > _MAX_DEPTH:
        return Answer()
    data = at(value, 0, 0)
    if _is_error(at(data, "error")):
        return _of_error(data["error"])
    answers = [plain.of_body(at(data, "data") if isinstance(at(data, "data"), dict) else data, payload)]
    for place in value[1:]:
        chunk = at(place, 2)
        if type(chunk) is int:
            answers += [_of_chunks(later, chunks, payload, depth + 1) for later in chunks.pop(chunk, [])]
    return batches.joined(answers)


def _is_error(error: Any) -> bool:
    code = at(_unwrapped(error), "code")
    return type(code) is int and code <= _LOWEST_RESERVED_CODE


def _unwrapped(value: Any) -> Any:
    return value["json"] if isinstance(value, dict) and "json" in value else value
