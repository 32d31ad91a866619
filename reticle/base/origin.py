"""The origin of a URL, as a browser would send it."""

import re

# A backslash before the path gives no match, as a browser ends the host there and Python does not.
_ORIGIN = re.compile(
    r"(https?://)(?:[^\s/\\?#]*@)?((?:[\w.-]+|\[[0-9a-f:.]+\])(?::[0-9]+)?)(?:[/?#]|\Z)", re.IGNORECASE
)


def origin_of(url: str) -> str:
    """Return the origin in lower case and without credentials, or "" for what is not an http or https URL."""
    found = _ORIGIN.match(url)
    return "".join(found.groups()).lower() if found else ""
