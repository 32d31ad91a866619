"""Takes a page somewhere. A navigation opens a new window of events, but is not an action."""

import contextlib
import re
from typing import Callable
from urllib.parse import urljoin

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.browser.errors import NoAnswer
from reticle.page.page import Page
from reticle.redact import redact_url

_LOAD_SECONDS = 30.0
_SERVER_SECONDS = 40.0
_PULSE_SECONDS = 2.0


def resolve(url: str, base: str) -> str:
    """Complete a path or a bare host, and refuse all but http, https and about:blank."""
    url = url.strip()
    if re.match(r"(localhost|[\w.-]+:\d+)(/|$)", url):
        url = f"http://{url}"
    with contextlib.suppress(ValueError):
        url = urljoin(base, url) if base.startswith("http") else url
    if url != "about:blank" and not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
        raise ReticleError(
            "bad_url", f"{brief(redact_url(url), 200)} cannot be opened. Give an http or https URL, or about:blank."
        )
    return url


def go(page: Page, url: str, deadline: Deadline) -> None:
    url = resolve(url, page.url)
    _await_server(page, url, deadline)
    _move(page, lambda seconds: page.channel.navigate(url, seconds), deadline)


def reload(page: Page, hard: bool, deadline: Deadline) -> None:
    url = page.url
    _await_server(page, url, deadline)
    # A page that hung has been replaced by a blank one by then.
    _move(
        page,
        lambda seconds: page.channel.reload(hard, seconds) if page.url == url else page.channel.navigate(url, seconds),
        deadline,
    )


def traverse(page: Page, steps: int, deadline: Deadline) -> None:
    _move(page, lambda seconds: page.channel.traverse(steps, seconds), deadline)


def _await_server(page: Page, url: str, deadline: Deadline) -> None:
    page.server.await_url(page.settings, url, deadline.within(_SERVER_SECONDS, spare=8))


def _move(page: Page, travel: Callable[[float], None], deadline: Deadline) -> None:
    if page.listener.current:
        _replace_if_hung(page, deadline)
    page.open(page.next_window(is_action=False))
    travel(deadline.within(_LOAD_SECONDS, spare=3).left)


def _replace_if_hung(page: Page, deadline: Deadline) -> None:
    """Replace a page that does not answer with a blank one.

    Asking it also collects the events that it has not yet sent, which belong before the new window.
    """
    if page.loads.is_loading(page.channel.top):
        return
    try:
        page.about(deadline.within(_PULSE_SECONDS))
    except NoAnswer:
        page.channel.revive()
        page.frames.url = "about:blank"
