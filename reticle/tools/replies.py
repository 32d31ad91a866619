"""The one place where a result or an error takes its MCP form, and is held to the size of a reply."""

import base64
import json
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Optional, Union

from reticle.errors import ReticleError
from reticle.record import Record
from reticle.schema import Json

if TYPE_CHECKING:
    from reticle.model.result import Result

MAX_CHARACTERS = 40_000


class Picture(NamedTuple):
    """A result with an image beside it."""

    result: Json
    data: bytes
    mime_type: str


Reply = Union[Json, Record, Picture]
Mask = Callable[[Json], Json]


class StepFailed(ReticleError):
    """An error in one step of several."""

    def __init__(self, error: ReticleError, step: int, total: int) -> None:
        super().__init__(error.code, f"step {step} of {total}: {error.message}")
        self.step = step


def of_result(result: "Result") -> Json:
    """Of an action or a claim."""
    if result.verdict:
        return {**result.verdict.to_json(), "since": result.since}
    return {"ok": True, **(result.effects.to_json() if result.effects else {}), **result.to_json()}


def success(reply: Reply, afterword: Optional[Json] = None, mask: Mask = dict) -> Json:
    """`afterword` has keys that are added to the result."""
    result = reply.result if isinstance(reply, Picture) else reply.to_json() if isinstance(reply, Record) else reply
    text = _text_block({**mask(result), **mask(afterword or {})})
    if not isinstance(reply, Picture):
        return {"content": [text]}
    image = {"type": "image", "data": base64.b64encode(reply.data).decode(), "mimeType": reply.mime_type}
    return {"content": [text, image]}


def failure(error: ReticleError, afterword: Optional[Json] = None, mask: Mask = dict) -> Json:
    details = {"step": error.step, "completed": error.step - 1} if isinstance(error, StepFailed) else {}
    told = {"error": error.code, "message": error.message, **details, **(afterword or {})}
    return {"content": [_text_block(mask(told))], "isError": True}


def _text_block(result: Json) -> Json:
    text, room = _encoded(result), MAX_CHARACTERS
    while len(text) > MAX_CHARACTERS:
        room //= 2
        text = _encoded(
            {
                "truncated": "too large for one reply; ask for less, with a limit, a path or a scope",
                **_shrunk(result, room),
            }
        )
    return {"type": "text", "text": text}


def _encoded(result: Json) -> str:
    # Half an emoji is a valid string in a page, and not valid UTF-8.
    return json.dumps(result, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace").decode()


def _shrunk(value: Any, room: int) -> Any:
    items = max(8, room // 100)
    if isinstance(value, dict):
        return {key[:200]: _shrunk(inner, room) for key, inner in list(value.items())[:items]} if room else {}
    if isinstance(value, list):
        return [_shrunk(inner, room) for inner in value[:items]]
    return value[:room] + "…" if isinstance(value, str) and len(value) > room else value
