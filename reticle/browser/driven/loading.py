"""Has a driven tab load a document, and says why if it does not."""

import contextlib
import re
from typing import Callable

from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.driven.connection import Connection
from reticle.browser.errors import NoAnswer
from reticle.browser.protocol.rpc import Refused
from reticle.redact import redact_url

# A page that redirects by script, a download and an error status all end a navigation early.
_ENDED_EARLY = re.compile(r"abort|cancel|another navigation|HTTP_RESPONSE_CODE", re.IGNORECASE)
_LOCAL_URL = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])[:/]")


def load(connection: Connection, method: str, params: Json, seconds: float, network_error: Callable[[], str]) -> None:
    """Send BiDi's navigate or reload. `network_error` gives the cause of a failure, which BiDi may not know."""
    url, params = params.get("url", "the page"), {**params, "wait": "interactive"}
    try:
        with connection.checking_on_silence():
            connection.rpc.call(method, params, seconds)
    except NoAnswer:
        raise ReticleError(
            "unreachable", f"{redact_url(url)} did not load in {seconds:.0f} s. Check that its server answers."
        ) from None
    except Refused as refusal:
        if refusal.error == "unsupported operation":
            raise
        reason = refusal.detail if "net::" in refusal.detail else network_error() or refusal.detail
        if "INVALID_AUTH_CREDENTIALS" in reason:
            # Chromium takes a challenge that nobody holds for a failure. Held and declined, it shows the server's page.
            connection.intercepts.hold_challenges()
            with contextlib.suppress(Refused):
                connection.rpc.call(method, params, seconds)
        elif not _ENDED_EARLY.search(reason):
            advice = _advice(connection, url, reason)
            raise ReticleError("unreachable", f"{redact_url(url)} did not load ({reason[:120]}). {advice}") from None


def _advice(connection: Connection, url: str, reason: str) -> str:
    if "CERT" in reason:
        return "If its certificate is self-signed, add --insecure."
    if connection.host.is_remote and _LOCAL_URL.match(url):
        return f"On {connection.host.name}, localhost is the node itself. Use an address that the node can reach."
    return "Start its server, or correct the URL, and call again."
