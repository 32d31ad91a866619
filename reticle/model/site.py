"""The app that a page shows: which URLs are its own, which faults its team ignores, and how to name its URLs."""

import re
from typing import NamedTuple, Sequence, Union
from urllib.parse import urlsplit

from reticle.model.event import ConsoleLine
from reticle.model.request import Request
from reticle.redact import raw

# Suffixes under which each name is a site of its own.
_SHARED_SUFFIX = re.compile(
    r"\.((co|com|org|net|ac|gov|edu|ne|or)\.[a-z]{2}|(vercel|netlify|web|ngrok|ngrok-free)\.app|(github|gitlab|ngrok)\.io"
    r"|(pages|workers|fly)\.dev|(herokuapp|onrender|appspot|firebaseapp)\.com|(azurewebsites|cloudfront)\.net)$"
)
_URL_CHARACTERS = 160


class Site(NamedTuple):
    url: str
    first_party: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def is_first_party(self, url: str) -> bool:
        if not url.startswith(("http", "ws")):
            return not url.startswith(("chrome-extension:", "moz-extension:"))
        host = _host(url)
        named = (_host(each if "//" in each else f"//{each}").lstrip("*.") for each in self.first_party)
        return _site(host) == _site(_host(self.url)) or any(host == each or host.endswith(f".{each}") for each in named)

    def ignores(self, fault: Union[Request, ConsoleLine]) -> bool:
        if isinstance(fault, Request):
            texts = [fault.url, f"{fault.method} {self.short(fault.url)}"]
        else:
            texts = [fault.text, *fault.stack[:1]]
        patterns = [".*".join(map(re.escape, pattern.split("*"))) for pattern in self.ignore]
        return any(re.search(pattern, raw(text)) for pattern in patterns for text in texts)

    def short(self, url: str) -> str:
        """A URL without the page's own origin."""
        origin = "/".join(self.url.split("/")[:3])
        url = url[len(origin) :] if url.startswith(origin + "/") else str(url)
        return url if len(url) <= _URL_CHARACTERS else url[:_URL_CHARACTERS] + "…"

    def describe(self, request: Request, with_query: bool = True) -> str:
        url = request.url if with_query else request.url.split("?")[0]
        return f"{request.method} {self.short(url)} {request.outcome}"


def _host(url: str) -> str:
    try:
        return urlsplit(raw(url)).hostname or ""
    except ValueError:
        return ""


def _site(host: str) -> str:
    if re.fullmatch(r"[\d.]+|.*:.*", host):
        return host
    labels = 1 if host.endswith(".localhost") else 3 if _SHARED_SUFFIX.search(host) else 2
    return ".".join(host.split(".")[-labels:])
