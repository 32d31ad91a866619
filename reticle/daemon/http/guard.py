"""Who may use a route. Host and Origin keep out web pages; the token keeps out other users of the machine."""

import re
from typing import Sequence

from reticle.daemon.http.web import HttpError, HttpRequest
from reticle.daemon.identity import token

_LOOPBACK = r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?"


def anyone(_request: HttpRequest) -> None:
    """Let every request through."""


def check_local(request: HttpRequest, allowed_origins: Sequence[str]) -> None:
    """Refuse a request that was addressed to another name (DNS rebinding) or sent by a foreign page."""
    if not re.fullmatch(_LOOPBACK, (request.header("Host") or "").lower()):
        raise HttpError(403, "The Host header must name this machine: localhost or 127.0.0.1.")
    origin = request.header("Origin")
    if origin is not None and not is_trusted_origin(origin, allowed_origins):
        raise HttpError(403, "This Origin is not allowed. Add it to RETICLE_ALLOWED_ORIGINS if it is yours.")


def is_trusted_origin(origin: str, allowed_origins: Sequence[str]) -> bool:
    return bool(re.fullmatch(f"https?://{_LOOPBACK}", origin.lower())) or origin.lower() in allowed_origins


def check_bearer(request: HttpRequest, expected: str) -> None:
    scheme, _, offered = (request.header("Authorization") or "").partition(" ")
    if scheme.lower() != "bearer" or not token.same(offered.strip(), expected):
        message = "Send the token as `Authorization: Bearer TOKEN`. The daemon's own is in ~/.reticle/token."
        raise HttpError(401, message, {"WWW-Authenticate": "Bearer"})
