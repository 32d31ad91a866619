"""Gives JSON the form of an MCP result, and holds it to the size of a reply. The proxy loads this at start-up."""

import json
from typing import Any

from reticle.base.errors import ReticleError
from reticle.base.schema import Json

MAX_CHARACTERS = 40_000


def of_success(told: Json, *more_blocks: Json) -> Json:
    return {"content": [_text_block(told), *more_blocks]}


def of_error(error: ReticleError, **details: Any) -> Json:
    return {"content": [_text_block({"error": error.code, "message": error.message, **details})], "isError": True}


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
