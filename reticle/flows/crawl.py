"""Opens the pages that same-origin links lead to, and reports what goes wrong as they load. It presses nothing."""

import contextlib
import re
from collections import OrderedDict
from typing import Iterator, List, Optional
from urllib.parse import unquote, urljoin, urlsplit

import gevent

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page import navigation
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.redact import raw
from reticle.schema import Json
from reticle.verdict.evidence import Evidence
from reticle.verdict.logic import NO, UNKNOWN, YES

_PAGE_SECONDS = 40
_MAX_LINKS = 500
_LISTED = 20
# Frameworks send such a link as a write, and some apps act on a plain GET of one with such words.
_WRITING_ATTRIBUTES = ("download", "data-method", "data-turbo-method", "data-confirm", "hx-post", "hx-delete")
_ACTS = re.compile(r"(?<![a-z])((log|sign)[ _-]?(out|off)|delete|destroy|remove|unsubscribe)(?![a-z])", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(pdf|zip|gz|tgz|csv|xlsx?|docx?|dmg|exe|mp[34]|webm|png|jpe?g|gif|svg|ics)$", re.IGNORECASE
)


class Crawl:
    def __init__(self, page: Page, url: str) -> None:
        self._page = page
        self._origin = urlsplit(url)[:2]
        self._linked_from: OrderedDict[str, Optional[str]] = OrderedDict([(_as_page(url), None)])
        self._visited = 0
        self._skipped: List[str] = []
        self._problems: List[Json] = []
        self._remark = ""

    def run(self, max_pages: int, deadline: Deadline) -> Json:
        with gevent.Timeout(deadline.left, False):
            while self._visited < min(max_pages, len(self._linked_from)):
                self._visit(list(self._linked_from)[self._visited])
                self._visited += 1
        return self._result()

    def _visit(self, url: str) -> None:
        deadline = Deadline(_PAGE_SECONDS)
        try:
            loaded = navigation.go(self._page, url, deadline)
        except ReticleError as error:
            if not self._visited or self._page.channel.closed:
                raise
            self._report(url, [error.message])
            return
        reached = urlsplit(raw(self._page.url))[:2]
        is_error_page = reached[0] not in ("http", "https")  # The browser's own, as for a 404 with no body.
        if not self._visited and not is_error_page:  # The first page may redirect to the app's real address.
            self._origin = reached
            if find(self._page, {"css": "input[type=password]"}, 1, deadline).count:
                self._remark = "; the first asks for a password, so to crawl behind it, pass a signed-in sessionId"
        if reached == self._origin or is_error_page:
            is_refused = is_error_page or loaded.get("status", 0) >= 400
            refusal = [f"the page got {loaded.get('status', 'no answer')}"] if is_refused else []
            self._report(url, refusal + loaded.get("errors", []))
            for link in self._links(deadline):
                self._linked_from.setdefault(link, url)

    def _links(self, deadline: Deadline) -> Iterator[str]:
        page = self._page
        bases = find(page, {"css": "base[href]"}, 1, deadline, attrs=["href"], hiddenToo=True).elements
        links = find(page, {"css": "a[href]"}, _MAX_LINKS, deadline, attrs=["href", *_WRITING_ATTRIBUTES]).elements
        for link in links:
            with contextlib.suppress(ValueError):
                base = urljoin(raw(page.url), bases[0]["attrs"]["href"] if bases else "")
                url = _as_page(urljoin(base, link["attrs"].pop("href").strip()))
                parts = urlsplit(url)
                if (
                    page.refs.resolve(link["ref"]).frame.parent
                    or parts[:2] != self._origin
                    or _NOT_A_PAGE.search(parts.path)
                ):
                    continue
                words = unquote(" ".join([*parts[2:], link["name"]]))
                if _ACTS.search(words) or any(value is not None for value in link["attrs"].values()):
                    self._skipped += [] if url in self._skipped else [url]
                else:
                    yield url

    def _report(self, url: str, errors: List[str]) -> None:
        rules = Evidence(url, 0, ignore=self._page.settings.ignore)
        errors = [error for error in errors if not rules.is_ignored(error)]
        if errors:
            source = self._linked_from[url]
            told = {"url": self._short(url), "errors": errors}
            self._problems.append({**told, **({"linkedFrom": self._short(source)} if source else {})})

    def _short(self, url: str) -> str:
        return Evidence("://".join(self._origin), 0).short(self._page.redactor.text(url))

    def _result(self) -> Json:
        left = list(self._linked_from)[self._visited :]
        verified = NO if self._problems else UNKNOWN if left else YES
        because = f"{len(self._problems) or 'none'} of {self._visited} pages had errors or failed requests"
        lists = {
            "problems": self._problems[:_LISTED],
            "notVisited": [self._short(url) for url in left[:_LISTED]],
            "skipped": [self._short(url) for url in self._skipped[:_LISTED]],
        }
        because += f"; {len(left)} more were not visited" if left else ""
        because += self._remark
        told = {"verified": verified, "pass": verified == YES, "because": because, "visited": self._visited}
        return {**told, **{key: value for key, value in lists.items() if value}}


def _as_page(url: str) -> str:
    """A fragment is a place in a page, unless it is a hash router's path."""
    parts = urlsplit(url)
    return parts._replace(
        path=parts.path or "/", fragment=parts.fragment if parts.fragment[:1] in "/!" else ""
    ).geturl()
