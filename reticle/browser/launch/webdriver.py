"""Makes and ends WebDriver sessions through selenium, in the same way from version 3.141 on."""

import json
import os
import warnings
from typing import Any, Tuple

from reticle.base.schema import Json

_LOOPBACK_NAMES = "127.0.0.1,localhost,::1"
_NOT_WEBDRIVER = "its answer is not WebDriver's"


class SessionRefused(Exception):
    """The driver or the Grid made no session. The text is its reason."""


def new_session(url: str, capabilities: Json) -> Tuple[str, Json]:
    """Return the session's id and what it was granted."""
    value = _execute(url, "newSession", {"capabilities": {"alwaysMatch": capabilities}})
    if not isinstance(value, dict) or "sessionId" not in value:
        reason = value.get("message") if isinstance(value, dict) else value
        raise SessionRefused(" ".join(str(reason or _NOT_WEBDRIVER).split("Host info:")[0].split())[:400])
    return value["sessionId"], value["capabilities"] if isinstance(value.get("capabilities"), dict) else {}


def end_session(url: str, session: str) -> None:
    _execute(url, "quit", {"sessionId": session})


def keep_loopback_direct() -> None:
    """Keep selenium, requests and websocket-client from sending loopback traffic to a company's HTTP proxy."""
    listed = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or ""
    if _LOOPBACK_NAMES not in listed:
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{listed},{_LOOPBACK_NAMES}".lstrip(",")


def load() -> Any:
    """Return selenium's connection class. webdriver.Remote loads twice as much, and in 3.141 drops `webSocketUrl`."""
    from selenium.webdriver.remote.remote_connection import RemoteConnection

    return RemoteConnection


def _execute(url: str, command: str, params: Json) -> Any:
    from urllib3.exceptions import HTTPError

    keep_loopback_direct()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        connection: Any = load()(url.rstrip("/"), keep_alive=False)
    try:
        answer = connection.execute(command, params)
        value = answer.get("value")
    except (HTTPError, OSError, ValueError) as error:
        raise SessionRefused(f"no answer ({type(error).__name__})") from None
    except (TypeError, AttributeError):  # JSON, but no object.
        raise SessionRefused(_NOT_WEBDRIVER) from None
    if command == "newSession" and answer.get("sessionId") and answer.get("status") == 0:  # Grid 3's own protocol.
        return {"sessionId": answer["sessionId"]}
    try:
        return json.loads(value)["value"] if isinstance(value, str) else value
    except (ValueError, KeyError, TypeError):
        return value
