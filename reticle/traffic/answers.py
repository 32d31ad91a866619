"""Reads the body of a write's answer. Each format is asked in turn, and the first that knows it answers."""

import re
from typing import Optional

from reticle.model.network.request import Request
from reticle.model.network.traffic import Answer
from reticle.traffic.formats import (
    gradio,
    graphql,
    html,
    inertia,
    jsonrpc,
    livewire,
    next_js,
    plain,
    react_router,
    streams,
    sveltekit,
    trpc,
)
from reticle.traffic.formats.received import Received
from reticle.traffic.text import decoded

_FORMATS = (trpc, next_js, react_router, graphql, jsonrpc, sveltekit, inertia, livewire, gradio, html, streams, plain)
_COULD_TELL = re.compile(r"json\b|x-component|x-script")


def read_answer(request: Request) -> Answer:
    """Return what its body says. One that was cut, or is not what its type says, says nothing either way."""
    if request.received is None:
        return Answer()
    text, is_cut = request.received.text, request.received.cut
    is_json, value = (False, None) if is_cut else decoded(text)
    received = Received(text, is_cut, is_json, value, request.content_type, request.status or 0, request.payload)
    for known_format in _FORMATS:
        answer: Optional[Answer] = known_format.read(received)
        if answer is not None:
            return answer
    is_malformed = request.content_type.startswith("application/json") and bool(text.strip())
    return Answer(is_unreadable=is_malformed or (is_cut and bool(_COULD_TELL.search(request.content_type))))
