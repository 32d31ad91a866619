"""Every reply passes through here last, so a secret that was learnt after a text was captured is masked too."""

from typing import Any, Dict

from reticle.redact import Redactor

# Our own words and the project's own names, which a password such as "unknown" or "checkout" must not displace.
_OURS = {"verified", "error", "code", "kind", "level", "method", "direction", "role", "ref", "sessionId", "source"}
_OF_THE_PROJECT = {
    "saved",
    "deleted",
    "path",
    "file",
    "flow",
    "flows",
    "recording",
    "unfinished",
    "alsoFailed",
    "notRun",
}
# What the page shows is left as it is.
_SHOWN = {"tree", "diff", "name", "title", "hint"}
_SPARED = _OURS | _OF_THE_PROJECT | _SHOWN
# Under these the keys are the app's.
_APP_DATA = {"value", "data", "props", "state", "local", "session", "attrs"}


class Verbatim(Dict[str, Any]):
    """A reply that holds nothing but what the page shows, or what a file or the manual says."""


def masked(value: Any, redactor: Redactor, is_app_data: bool = False) -> Any:
    if isinstance(value, Verbatim):
        return value
    if isinstance(value, dict):
        return {
            key: inner
            if key in _SPARED and not is_app_data
            else masked(inner, redactor, is_app_data or key in _APP_DATA)
            for key, inner in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [masked(inner, redactor, is_app_data) for inner in value]
    return redactor.known_only(value) if isinstance(value, str) else value
