"""What a response's headers say, whichever protocol told of them."""

import email.message
from typing import Mapping

from reticle.browser.channel import WireEvent


def with_response(event: WireEvent, headers: Mapping[str, str]) -> WireEvent:
    """Return the event with what is kept of its response's headers, whose names are in lower case."""
    return event._replace(
        content_type=headers.get("content-type", ""),
        server_timing=headers.get("server-timing", ""),
        sets_cookie="set-cookie" in headers,
        refreshes="refresh" in headers,
        attachment=_attachment_name(headers.get("content-disposition", ""), event.url),
        demands_login=headers.get("www-authenticate", "").lower().startswith(("basic", "digest")),
    )


def _attachment_name(disposition: str, url: str) -> str:
    if not disposition.lower().startswith("attachment"):
        return ""
    message = email.message.Message()
    message["Content-Disposition"] = disposition
    return message.get_filename() or url.split("?")[0].rsplit("/", 1)[-1]
