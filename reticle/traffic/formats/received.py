"""What a format is given to read."""

from typing import Any, NamedTuple

from reticle.model.network.traffic import Payload


class Received(NamedTuple):
    text: str
    is_cut: bool
    is_json: bool
    value: Any  # The text decoded, if it is whole JSON.
    content_type: str
    status: int
    payload: Payload  # Of the request.
