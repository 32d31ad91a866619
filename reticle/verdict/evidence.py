"""All that the judge is given. It holds what was seen, and says what was not."""

import re
from typing import Dict, FrozenSet, List, NamedTuple, Optional, Sequence, Tuple, TypeVar
from urllib.parse import urlsplit

from reticle.redact import raw
from reticle.schema import Json

_READS = ("GET", "HEAD", "OPTIONS")
# Suffixes under which each name is a site of its own. The full public list is too large to carry for the difference it
# makes.
_SHARED_SUFFIX = re.compile(
    r"\.((co|com|org|net|ac|gov|edu|ne|or)\.[a-z]{2}|(vercel|netlify|web|ngrok|ngrok-free)\.app|(github|gitlab|ngrok)\.io"
    r"|(pages|workers|fly)\.dev|(herokuapp|onrender|appspot|firebaseapp)\.com|(azurewebsites|cloudfront)\.net)$"
)


class Body(NamedTuple):
    text: str
    cut: bool = False


class Event:
    """Something that happened. `action` is the one whose own work it was, if any."""

    def __init__(self, kind: str, cursor: int, action: Optional[int], fields: Json) -> None:
        self.kind = kind
        self.cursor = cursor
        self.action = action
        self.fields = fields


class Request(Event):
    """One request, as far as it has got. `via` is fetch, xhr, beacon, worker, document, script or asset."""

    def __init__(self, cursor: int, action: Optional[int], method: str, url: str, via: str) -> None:
        super().__init__("request", cursor, action, {})
        self.method = method
        self.url = url
        self.via = via
        self.status: Optional[int] = None
        self.error: Optional[str] = None
        self.aborted = False
        self.left_behind = False  # Its page went away before it was answered.
        self.ended: Optional[int] = None  # The cursor at which it was answered or failed.
        self.repeat = False  # A later round of a poll that the action started.
        self.redirect: Optional[Tuple[Optional[int], str]] = None  # The first status, and where it led.
        self.sent: Optional[Body] = None
        self.received: Optional[Body] = None
        self.stack: List[str] = []
        self.mocked = False

    @property
    def is_write(self) -> bool:
        return self.method not in _READS

    @property
    def succeeded(self) -> bool:
        return self.status is not None and self.status < 400

    @property
    def was_cut_off(self) -> bool:
        return self.left_behind and self.ended is not None and self.status is None and not self.went_wrong

    @property
    def went_wrong(self) -> bool:
        return (self.status or 0) >= 400 or (self.error is not None and not self.aborted)


class Gap(NamedTuple):
    """Events that were dropped, the last of them at `cursor`. An empty `kind` or `level` could have been any."""

    kind: str
    level: str
    cursor: int
    action: Optional[int]
    why: str = ""  # If they were never visible, rather than dropped.


class Work(NamedTuple):
    """Own work that has not ended.

    `kind` is request, timer, task or linger, which is waited for but is no fault if it lasts.
    """

    kind: str
    what: str
    request: Optional[Request] = None


_E = TypeVar("_E", bound=Event)


class Evidence(NamedTuple):
    url: str
    since: int
    born: int = 0  # The cursor at which this page began to be watched.
    action: Optional[int] = None  # The action whose own work is waited for and must not have failed.
    acted: bool = False  # Whether the claim came with that action.
    excused: int = 0  # Failures up to this cursor have been given in a verdict already.
    events: Sequence[Event] = ()
    requests: Sequence[Request] = ()
    gaps: Sequence[Gap] = ()
    readings: Dict[int, Json] = {}  # noqa: RUF012
    before: Dict[int, Json] = {}  # noqa: RUF012
    seen: FrozenSet[int] = frozenset()  # The leaves that showed at some time.
    pending: Sequence[Work] = ()
    more_to_come: bool = False  # A long timer or a poll of the action's will run before the timeout.
    blind: Sequence[str] = ()  # The frames that could not be read.
    lost: str = ""  # Why nothing can be said at all.
    throttled: bool = False
    ignore: Sequence[str] = ()
    first_party: Sequence[str] = ()

    def window(self, entries: Sequence[_E], keys: Json, own_only: bool = False) -> List[_E]:
        """The entries that a leaf with these keys counts."""
        if own_only and self.acted and "since" not in keys:
            return self.own(entries)
        return [entry for entry in entries if entry.cursor > keys.get("since", self.since)]

    def own(self, entries: Sequence[_E]) -> List[_E]:
        return [entry for entry in entries if self.action is not None and entry.action == self.action]

    def may_be_caught(self, error: Event) -> bool:
        """A rejection can still be caught by work that has yet to run."""
        return "rejection" in error.fields and any(work.kind != "linger" for work in self.pending)

    def is_first_party(self, url: str) -> bool:
        if not url.startswith(("http", "ws")):
            return not url.startswith(("chrome-extension:", "moz-extension:"))
        host = _host(url)
        named = (_host(each if "//" in each else f"//{each}").lstrip("*.") for each in self.first_party)
        return _site(host) == _site(_host(self.url)) or any(host == each or host.endswith(f".{each}") for each in named)

    def is_ignored(self, *texts: str) -> bool:
        patterns = [".*".join(map(re.escape, pattern.split("*"))) for pattern in self.ignore]
        return any(re.search(pattern, raw(text)) for pattern in patterns for text in texts)

    def short(self, url: str) -> str:
        """A URL without the page's own origin."""
        origin = "/".join(self.url.split("/")[:3])
        url = url[len(origin) :] if url.startswith(origin + "/") else str(url)
        return url if len(url) <= 160 else url[:160] + "…"

    def tell(self, request: Request) -> str:
        outcome = "is still in flight" if request.ended is None else "ended unseen"
        if request.status is not None:
            outcome = f"got {request.status}"
        elif request.was_cut_off:
            outcome = "had no answer when the page left"
        elif request.error is not None:
            outcome = "was aborted" if request.aborted else f"failed ({request.error})"
        return f"{request.method} {self.short(request.url)} {outcome}"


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
