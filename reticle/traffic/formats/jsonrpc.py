"""JSON-RPC: an `error` in the place of a `result`."""

from typing import Any, List, Optional

from reticle.model.network.traffic import Answer, Call, Payload
from reticle.traffic.formats import batches, plain
from reticle.traffic.formats.received import Received
from reticle.traffic.text import at

NAME = "jsonrpc"


def calls_in(_url: str, fields: Any) -> List[Call]:
    batch = batches.members(fields)
    return [Call(str(sent.get("method", ""))) for sent in batch] if all(at(sent, NAME) for sent in batch) else []


def read(received: Received) -> Optional[Answer]:
    responses = batches.members(received.value)
    if not responses or not all(at(response, NAME) for response in responses):
        return None
    return batches.joined([_of_response(response, received.payload) for response in responses])


def _of_response(response: Any, payload: Payload) -> Answer:
    if response.get("error") and response.get("result") is None:
        return plain.error(response["error"])
    return plain.of_body(response.get("result"), payload)
