"""The app that a page shows: which URLs are its own, which faults its team ignores, and how to name its URLs."""

import functools
import re
from typing import Any, NamedTuple, Sequence
from urllib.parse import urlsplit

from reticle.base.origin import origin_of
from reticle.model.event import ConsoleLine, Event, Message
from reticle.model.network.request import Request
from reticle.model.trace import ServerWork
from reticle.redact import excerpt

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_URL_CHARACTERS = 160


class Site(NamedTuple):
    url: str
    first_party: Sequence[str] = ()
    ignore: Sequence[str] = ()
    strict: bool = False  # Whether every refused write is a fault.

    def is_first_party(self, url: str) -> bool:
        if not url.startswith(("http", "ws")):
            return not url.startswith(("chrome-extension:", "moz-extension:"))
        host = _host(url)
        named = (_host(name if "//" in name else f"//{name}").lstrip("*.") for name in self.first_party)
        return _is_one_site(host, _host(self.url)) or any(host == name or host.endswith(f".{name}") for name in named)

    def ignores(self, fault: Event) -> bool:
        if not self.ignore:
            return False
        if isinstance(fault, Request):
            texts = [fault.url, f"{fault.method} {self.relative(fault.url)}"]
        elif isinstance(fault, Message):
            texts = [fault.url, *fault.answer.messages]
        elif isinstance(fault, ConsoleLine):
            texts = [fault.text, *fault.stack[:1]]
        elif isinstance(fault, ServerWork):
            texts = [fault.error, getattr(fault, "url", ""), *(f"db {table}" for table in getattr(fault, "tables", ()))]
        else:
            return False
        patterns = [".*".join(map(re.escape, pattern.split("*"))) for pattern in self.ignore]
        return any(re.search(pattern, text) for pattern in patterns for text in texts)

    def relative(self, url: str) -> str:
        """Return a URL without the page's own origin."""
        origin = origin_of(self.url)
        return url[len(origin) :] if origin and url.startswith(origin + "/") else url

    def short(self, url: str) -> str:
        """Return a URL as a sentence or a listing shows it."""
        return excerpt(self.relative(url), _URL_CHARACTERS)

    def describe(self, request: Request, with_query: bool = True) -> str:
        url = request.url if with_query else request.url.split("?")[0]
        said, hops = f"{request.method} {self.short(url)}", request.own_hops
        for hop, following in zip(hops, hops[1:]):
            answer = f"got {hop.status}" if hop.status else "was redirected"
            said += f" {answer}, then {following.method} {self.short(following.url)}"
        return f"{said} {request.ending}"


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _is_one_site(host: str, other: str) -> bool:
    if host == other or all(name in _LOOPBACK or name.endswith(".localhost") for name in (host, other)):
        return True
    # The list takes a while to load, so it is asked only about names that could share a site.
    if host.split(".")[-2:] != other.split(".")[-2:] or re.fullmatch(r"[\d.]+|.*:.*", host):
        return False
    sites = [_suffix_list().privatesuffix(name) for name in (host, other)]
    return None not in sites and sites[0] == sites[1]


@functools.lru_cache(maxsize=None)
def _suffix_list() -> Any:
    """Return the public suffix list that the package carries. None is ever fetched."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
