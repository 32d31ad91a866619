"""Opens the pages that same-origin links lead to, and reports what goes wrong as they load. It presses nothing."""

import contextlib
import re
from collections import OrderedDict
from typing import Iterator, List, NamedTuple, Optional
from urllib.parse import unquote, urljoin, urlsplit

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.origin import origin_of
from reticle.base.record import Record, key
from reticle.engine.command import Context
from reticle.engine.commands.navigate import Loaded, Navigate, describe_failures
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.model.steps.target import Target
from reticle.model.verdict import Reason, Verdict
from reticle.page.page import Page
from reticle.page.read.query import find
from reticle.verdict import steps

_PAGE_SECONDS = 40
_MAX_LINKS = 500
# Frameworks send such a link as a write, and some apps act on a plain GET of one with such words.
_WRITING_ATTRIBUTES = ("download", "data-method", "data-turbo-method", "data-confirm", "hx-post", "hx-delete")
_ACTS = re.compile(r"(?<![a-z])((log|sign)[ _-]?(out|off)|delete|destroy|remove|unsubscribe)(?![a-z])", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"\.(pdf|zip|gz|tgz|csv|xlsx?|docx?|dmg|exe|mp[34]|webm|png|jpe?g|gif|svg|ics)$", re.IGNORECASE
)


class Problem(Record):
    url: str
    errors: List[str]
    linked_from: Optional[str] = key(default=None, name="linkedFrom")


class Crawled(NamedTuple):
    verdict: Verdict
    visited: int
    problems: List[Problem]
    not_visited: List[str]
    skipped: List[str]


class Crawl:
    def __init__(self, page: Page, url: str) -> None:
        self._page = page
        self._origin = origin_of(url)
        self._linked_from: OrderedDict[str, Optional[str]] = OrderedDict([(_as_page(url), None)])
        self._visited = 0
        self._skipped: OrderedDict[str, None] = OrderedDict()
        self._problems: List[Problem] = []
        self._needs_login = False
        self._unread_links = 0

    def run(self, max_pages: int, deadline: Deadline) -> Crawled:
        with gevent.Timeout(deadline.left, False):
            while self._visited < min(max_pages, len(self._linked_from)):
                self._visit(list(self._linked_from)[self._visited])
                self._visited += 1
        return self._result()

    def _visit(self, url: str) -> None:
        deadline = Deadline(_PAGE_SECONDS)
        try:
            loaded = Navigate(url=url).run(Context(self._page, deadline))
        except ReticleError as error:
            if not self._visited or self._page.channel.closed:
                raise
            self._report(url, [error.message])
            return
        reached = origin_of(self._page.url)
        is_error_page = not reached  # The browser's own, as for a 404 with no body.
        if not self._visited and not is_error_page:  # The first page may redirect to the app's real address.
            self._origin = reached
            self._needs_login = bool(find(self._page, Target(css="input[type=password]"), 1, deadline).total)
        if reached == self._origin or is_error_page:
            self._report(url, self._errors(url, loaded, is_error_page))
            for link in self._links(deadline):
                self._linked_from.setdefault(link, url)

    def _links(self, deadline: Deadline) -> Iterator[str]:
        page = self._page
        bases = find(page, Target(css="base[href]"), 1, deadline, attrs=["href"], hidden_too=True).elements
        links = find(page, Target(css="a[href]"), _MAX_LINKS, deadline, attrs=["href", *_WRITING_ATTRIBUTES])
        self._unread_links += links.total - len(links.elements)
        for link in links.elements:
            attributes = dict(link.attrs or {})
            with contextlib.suppress(ValueError):
                base = urljoin(page.url, (bases[0].attrs or {})["href"] if bases else "")
                url = _as_page(urljoin(base, (attributes.pop("href") or "").strip()))
                parts = urlsplit(url)
                if (
                    page.refs.resolve(link.ref).frame.parent
                    or origin_of(url) != self._origin
                    or _NOT_A_PAGE.search(parts.path)
                ):
                    continue
                words = unquote(" ".join([*parts[2:], link.name]))
                if _ACTS.search(words) or any(value is not None for value in attributes.values()):
                    self._skipped[url] = None
                else:
                    yield url

    def _errors(self, url: str, loaded: Loaded, is_error_page: bool) -> List[str]:
        site = self._page.site
        failures = [failure for failure in loaded.failures if not site.ignores(failure)]
        is_refused = is_error_page or (loaded.status or 0) >= 400
        is_ignored = site.ignores(Request(method="GET", url=url, via="document"))
        refusal = [f"the page got {loaded.status or 'no answer'}"] if is_refused and not is_ignored else []
        return refusal + describe_failures(failures, site)

    def _report(self, url: str, errors: List[str]) -> None:
        if errors:
            source = self._linked_from[url]
            self._problems.append(
                Problem(url=self._short(url), errors=errors, linked_from=source and self._short(source))
            )

    def _short(self, url: str) -> str:
        return Site(self._origin).short(url)

    def _result(self) -> Crawled:
        left = list(self._linked_from)[self._visited :]
        fact = f"{len(self._problems) or 'none'} of {self._visited} pages had errors or failed requests"
        if left:
            fact += f"; {len(left)} more were not visited"
        if self._unread_links:
            fact += f"; {self._unread_links} links past a page's first {_MAX_LINKS} were not read"
        advice = "the first asks for a password, so to crawl behind it, pass a signed-in sessionId"
        reason = Reason(fact, advice=advice if self._needs_login else "")
        verdict = steps.of_many(len(self._problems), len(left) + self._unread_links, reason)
        not_visited, skipped = [*map(self._short, left)], [*map(self._short, self._skipped)]
        return Crawled(verdict, self._visited, self._problems, not_visited, skipped)


def _as_page(url: str) -> str:
    """Return the URL without its fragment, unless that is a hash router's path."""
    parts = urlsplit(url)
    return parts._replace(
        path=parts.path or "/", fragment=parts.fragment if parts.fragment[:1] in "/!" else ""
    ).geturl()
