"""Takes a page somewhere, and says how the load went. A navigation is not an action."""

import contextlib
import re
from typing import Callable
from urllib.parse import urljoin

from reticle.browser.channel import NoAnswer
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.effects import interruptions
from reticle.page.evidence.observer import Observer
from reticle.page.page import Page
from reticle.redact import raw, redact_url
from reticle.schema import Json, brief

_LOAD_SECONDS = 30.0
_BOOT_MS = 1500  # How long the requests and timers of a page's start-up are waited for.
_PULSE_SECONDS = 2.0
_LISTED = 5


def resolve(url: str, base: str) -> str:
    """Complete a path or a bare host, and refuse all but http, https and about:blank."""
    url = url.strip()
    if re.match(r"(localhost|[\w.-]+:\d+)(/|$)", url):
        url = f"http://{url}"
    with contextlib.suppress(ValueError):
        url = urljoin(raw(base), url) if base.startswith("http") else url
    if url != "about:blank" and not re.match(r"https?://[^/\s]", url, re.IGNORECASE):
        raise ReticleError(
            "bad_url", f"{brief(redact_url(url), 200)} cannot be opened. Give an http or https URL, or about:blank."
        )
    return url


def go(page: Page, url: str, deadline: Deadline) -> Json:
    return _move(page, lambda seconds: page.channel.navigate(resolve(url, page.url), seconds), deadline)


def reload(page: Page, hard: bool, deadline: Deadline) -> Json:
    url = raw(page.url)
    # A page that hung has been replaced by a blank one by then.
    return _move(
        page,
        lambda seconds: (
            page.channel.reload(hard, seconds) if raw(page.url) == url else page.channel.navigate(url, seconds)
        ),
        deadline,
    )


def traverse(page: Page, steps: int, deadline: Deadline) -> Json:
    return _move(page, lambda seconds: page.channel.traverse(steps, seconds), deadline)


def _move(page: Page, travel: Callable[[float], None], deadline: Deadline) -> Json:
    with page.turn():
        if page.intake.current:
            _unhang(page, deadline)
        page.open(page.next_window(is_action=False))
        travel(deadline.within(_LOAD_SECONDS, spare=3).left)
        evidence = Observer(page, None, _BOOT_MS).wait_for_own_work(deadline)
        about = page.ask("about", deadline)
    page.title = about["title"][:200]
    documents = [
        each
        for each in page.intake.traffic.since(page.window.since)
        if each.via == "document" and each.frame == page.channel.top
    ]
    errors = [
        each.fields["text"][:300]
        for each in evidence.events
        if each.kind == "console" and each.fields["level"] == "error" and each.action == page.window.action
    ]
    errors += [
        evidence.tell(each)
        for each in evidence.requests
        if each.went_wrong and each not in documents and each.action == page.window.action
    ]
    status = documents[-1].status if documents else about.get("status")
    found = {"status": status, "title": page.title, "errors": errors[:_LISTED], "notes": interruptions(evidence)}
    return {"url": page.url[:2000], **{key: value for key, value in found.items() if value}, "since": page.window.since}


def _unhang(page: Page, deadline: Deadline) -> None:
    """Also collects what the old document has not yet sent, which belongs before the new window."""
    if page.intake.loads.is_loading(page.channel.top):
        return
    try:
        page.ask("about", deadline.within(_PULSE_SECONDS))
    except NoAnswer:
        page.channel.revive()
        page.frames.url = "about:blank"
