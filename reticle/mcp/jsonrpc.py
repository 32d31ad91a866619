"""JSON-RPC 2.0 as MCP narrows it. Whatever `decode` accepts, `encode` turns into one line of ASCII."""

import json
from typing import Any, Dict, Optional, Union

from reticle.base.struct import Struct

Id = Union[int, str]
Message = Dict[str, Any]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
HEADER_MISMATCH = -32020
UNSUPPORTED_VERSION = -32022

MAX_MESSAGE_BYTES = 16 * 2**20
MAX_DEPTH = 200


class RpcError(Exception):
    """A protocol error, which becomes the `error` of a response."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.data = data

    def outcome(self) -> Message:
        error = {"code": self.code, "message": self.message}
        return {"error": error if self.data is None else {**error, "data": self.data}}


class Request(Struct):
    """A request or, without an id, a notification."""

    id: Optional[Id]
    method: str
    params: Dict[str, Any]

    @property
    def meta(self) -> Dict[str, Any]:
        meta = self.params.get("_meta")
        return meta if isinstance(meta, dict) else {}


def request(id: Id, method: str, params: Message) -> Message:
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def notification(method: str, params: Message) -> Message:
    return {"jsonrpc": "2.0", "method": method, "params": params}


def response(id: Optional[Id], outcome: Message) -> Message:
    """Return a response. `outcome` is `{"result": ...}` or `{"error": ...}`."""
    return {"jsonrpc": "2.0", "id": id, **outcome}


def outcome_of(message: Message) -> Message:
    return {"error": message["error"]} if "error" in message else {"result": message["result"]}


def too_large() -> RpcError:
    return RpcError(INVALID_REQUEST, "The message is larger than 16 MB and was dropped. Send less at once.")


def encode(payload: Any) -> bytes:
    return _encoder.encode(payload).encode("ascii")


def decode(data: bytes) -> Any:
    try:
        payload = _decoder.decode(data.decode("utf-8-sig"))
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise RpcError(PARSE_ERROR, f"The message is not JSON in UTF-8: {error}.") from None
    if data.count(b"[") + data.count(b"{") > MAX_DEPTH and _is_too_deep(payload):
        raise _too_deep()
    return payload


def is_id(value: Any) -> bool:
    return isinstance(value, (int, str)) and not isinstance(value, bool)


def id_of(payload: Any) -> Optional[Id]:
    """Return the id that an error about this payload should carry."""
    found = payload.get("id") if isinstance(payload, dict) else None
    return found if is_id(found) else None


def is_response(payload: Any) -> bool:
    return isinstance(payload, dict) and "method" not in payload and ("result" in payload or "error" in payload)


def read_request(payload: Any) -> Request:
    if not isinstance(payload, dict) or payload.get("jsonrpc") != "2.0" or not isinstance(payload.get("method"), str):
        raise RpcError(INVALID_REQUEST, 'A request is an object with "jsonrpc": "2.0" and a "method" string.')
    if "id" in payload and not is_id(payload["id"]):
        raise RpcError(INVALID_REQUEST, 'A request\'s "id" must be a string or an integer.')
    params = payload.get("params")
    if not isinstance(params, dict):
        if params is not None and "id" in payload:
            raise RpcError(INVALID_PARAMS, 'A request\'s "params" must be an object.')
        params = {}
    return Request(id=payload.get("id"), method=payload["method"], params=params)


def _too_deep() -> RpcError:
    return RpcError(PARSE_ERROR, f"The message is nested more than {MAX_DEPTH} levels deep.")


def _is_too_deep(payload: Any) -> bool:
    level = [payload] if isinstance(payload, (dict, list)) else []
    for _ in range(MAX_DEPTH):
        children = (child for node in level for child in (node.values() if isinstance(node, dict) else node))
        level = [child for child in children if isinstance(child, (dict, list))]
    return bool(level)


def _finite(text: str) -> float:
    number = float(text)
    if not abs(number) < float("inf"):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


_encoder = json.JSONEncoder(separators=(",", ":"))
_decoder = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)
