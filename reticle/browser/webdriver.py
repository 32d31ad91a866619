"""Makes and ends WebDriver sessions through selenium, in the same way from version 3.141 on."""

import json
import os
import warnings
from typing import Any, Tuple

from reticle.shapes import Json

_LOOPBACK_NAMES = "127.0.0.1,localhost,::1"


class SessionRefused(Exception):
    """The driver or the Grid made no session. The text is its reason."""


def new_session(url: str, capabilities: Json) -> Tuple[str, Json]:
    """Return the session's id and what it was granted."""
    value = _execute(url, "newSession", {"capabilities": {"alwaysMatch": capabilities}})
    if not isinstance(value, dict) or "sessionId" not in value:
        reason = value.get("message", value) if isinstance(value, dict) else value
        raise SessionRefused(" ".join(str(reason).split("Host info:")[0].split())[:400])
    return value["sessionId"], value["capabilities"]


def end_session(url: str, session: str) -> None:
    _execute(url, "quit", {"sessionId": session})


def keep_loopback_direct() -> None:
    """selenium, requests and websocket-client would each send loopback traffic to a company's HTTP proxy."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if _LOOPBACK_NAMES not in listed:
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},{_LOOPBACK_NAMES}".lstrip(",")


def load() -> Any:
    """The connection alone, not webdriver.Remote: that loads twice as much, and in 3.141 drops `webSocketUrl`."""
    from selenium.webdriver.remote.remote_connection import RemoteConnection

    return RemoteConnection


def _execute(url: str, command: str, params: Json) -> Any:
    from urllib3.exceptions import HTTPError

    keep_loopback_direct()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        connection: Any = load()(url.rstrip("/"), keep_alive=False)
    try:
        value = connection.execute(command, params).get("value")
    except (HTTPError, OSError, ValueError) as error:
        raise SessionRefused(f"no answer ({type(error).__name__})") from None
    try:
        return json.loads(value)["value"] if isinstance(value, str) else value
    except (ValueError, KeyError, TypeError):
        return value
