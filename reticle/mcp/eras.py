"""How the protocol's two eras differ. A legacy client shakes hands; a modern one says its version in each request.

The era is decided per request, because a client whose probe timed out falls back on the same pipe.
"""

from typing import Any

from reticle import __version__
from reticle.mcp.jsonrpc import INVALID_PARAMS, UNSUPPORTED_VERSION, Message, Request, RpcError

LEGACY_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
MODERN_VERSIONS = ("2026-07-28",)
BATCHING_VERSION = "2025-03-26"

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
SERVER_KEY = "io.modelcontextprotocol/serverInfo"
SUBSCRIPTION_KEY = "io.modelcontextprotocol/subscriptionId"

SERVER_INFO = {"name": "reticle", "version": __version__}
CAPABILITIES = {"tools": {"listChanged": True}}
NOT_CACHED = {"ttlMs": 0, "cacheScope": "private"}


def is_modern(request: Request) -> bool:
    return VERSION_KEY in request.meta


def check_meta(request: Request) -> None:
    """Refuse a modern request that lacks what stands in for the handshake."""
    if not isinstance(request.meta.get(VERSION_KEY), str) or not isinstance(request.meta.get(CAPABILITIES_KEY), dict):
        raise RpcError(INVALID_PARAMS, f"params._meta needs {VERSION_KEY} and {CAPABILITIES_KEY}.")


def check_version(request: Request) -> None:
    asked = request.meta[VERSION_KEY]
    if asked not in MODERN_VERSIONS:
        data = {"supported": list(MODERN_VERSIONS), "requested": asked}
        raise RpcError(UNSUPPORTED_VERSION, f"Unsupported protocol version. Use {MODERN_VERSIONS[0]}.", data)


def agree_on(asked: Any) -> str:
    """Return the version that answers a legacy `initialize`."""
    return str(asked) if asked in LEGACY_VERSIONS else LEGACY_VERSIONS[0]


def with_era_fields(request: Request, outcome: Message) -> Message:
    """Add what the request's era wants in every result. Legacy clients reject these keys."""
    if "result" not in outcome or not is_modern(request):
        return outcome
    result = outcome["result"]
    meta = {**result.get("_meta", {}), SERVER_KEY: SERVER_INFO}
    return {"result": {**result, "resultType": "complete", "_meta": meta}}
