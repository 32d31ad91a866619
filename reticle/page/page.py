"""One session: a channel to a page, and all that is known about it."""

import contextlib
import time
from collections import deque
from typing import Any, Deque, Dict, Iterator, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple
from urllib.parse import urlsplit

from gevent.lock import Semaphore

from reticle.backend.server import AppServer
from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import Json
from reticle.browser.channel import Channel, SessionStorage
from reticle.browser.errors import FrameGone
from reticle.model.evidence import Evidence, Input
from reticle.model.network.cookie import Cookie
from reticle.model.network.site import Site
from reticle.model.screen.element import Element
from reticle.model.steps.claim import Claim
from reticle.model.steps.target import Target, is_ref
from reticle.page.evidence.late import LateFaults
from reticle.page.evidence.listener import PageListener
from reticle.page.evidence.requests.tracked import TrackedRequest
from reticle.page.evidence.traces import PageTraces
from reticle.page.frames import Answer, Frames
from reticle.page.refs import ElementHandle, RefNumbers, Refs, stale
from reticle.redact import Redactor, cut
from reticle.settings import Settings

ANSWER_SECONDS = 15.0
_TITLE_CHARACTERS = 200
_MAX_TYPED = 40
_LOGIN = "RETICLE_SECRET_HTTP_AUTH"


class Recorded(NamedTuple):
    """What a flow's step did when it was recorded."""

    writes: Mapping[str, bool] = {}
    rows: Mapping[str, Mapping[str, int]] = {}
    typed_into: Sequence[str] = ()


class Window(NamedTuple):
    """The time since the last action or navigation."""

    action: int
    since: int
    is_action: bool = False
    reported_until: int = 0  # Failures up to this cursor were given in the action's own verdict.
    is_in_doubt: bool = False  # That verdict was unknown, for a fault that a later claim may expect.
    input: Input = Input()
    typed: Sequence[str] = ()
    recorded: Recorded = Recorded()
    doc: str = ""  # The top document as the action began.
    invalid_before: Sequence[str] = ()


class About(Record):
    """The top document as a whole. Lengths are in CSS pixels."""

    title: str = ""
    status: Optional[int] = None
    width: int = 0
    height: int = 0
    scroll_x: float = key(default=0, name="scrollX")
    scroll_y: float = key(default=0, name="scrollY")
    scroll_width: int = key(default=0, name="scrollWidth")
    scroll_height: int = key(default=0, name="scrollHeight")


class Page:
    def __init__(
        self, session_id: str, kind: str, channel: Channel, settings: Settings, numbers: RefNumbers, server: AppServer
    ) -> None:
        self.id = session_id
        self.kind = kind
        self.channel = channel
        self.settings = settings
        self.server = server
        self.redactor = Redactor(server.redactor)
        self.listener = channel.listener = PageListener(self.redactor, channel.sees_wire)
        self.journal, self.requests, self.loads = self.listener.journal, self.listener.requests, self.listener.loads
        self.frames = Frames(channel, self.listener)
        self.traces = PageTraces(server.units, self.redactor, self.now, self.listener.news.set)
        self.late = LateFaults(self.journal, self.requests, self.traces)
        self.waits: Set[int] = set()  # The ids of the claims that are being waited for.
        self.refs = Refs(numbers)
        self._numbers = numbers
        self.window = Window(0, self.journal.watched_since)
        self.unavailable = ""  # Why nothing can be claimed until the next action or navigation.
        self.frozen_at: Optional[float] = None
        self.date_offset: Optional[float] = None  # In ms.
        self.used_at = time.monotonic()
        self.title = ""
        self.is_held = False  # A lease that lasts as long as its connection.
        self.user = ""  # A lease's name.
        self.is_popup = False
        self.last_case: Optional[Tuple[Optional[Claim], Evidence]] = None  # What the last verdict was given on.
        self.notes_all_shown = False  # Whether all that an action shows is noted, even if it has a claim.
        self.typed: Deque[Tuple[str, str]] = deque(maxlen=_MAX_TYPED)  # Each text, after its top document.
        self.first_size: Optional[Tuple[int, int]] = None  # Set once it has been resized.
        self.actor: object = None  # Who acted or navigated last, and so is told of late faults.
        self.snapshots: Dict[str, List[str]] = {}  # The last of each scope and mode, for a diff.
        self.awaited_in_vain: Set[str] = set()  # What an action has given up waiting for.
        self.unchallenged_until = 0  # No request up to this cursor is held up by a login dialog.
        self._turn = Semaphore()
        self.take_settings(settings)

    @property
    def url(self) -> str:
        return self.frames.url

    @property
    def site(self) -> Site:
        return Site(self.url, self.settings.first_party, self.settings.ignore, self.settings.strict)

    @property
    def is_busy(self) -> bool:
        return bool(self._turn.locked())

    def take_settings(self, settings: Settings) -> None:
        self.settings = settings
        for secret in settings.secrets.values():
            self.redactor.learn(secret)
        login = settings.secrets.get(_LOGIN)
        self.redactor.learn((login or "").partition(":")[2])
        self.channel.use_login(login, settings.first_party)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """Hold the page for one action or navigation."""
        with self._turn:
            try:
                yield
            finally:
                self.listener.in_progress = False
                self.channel.dialog_answer = None
                self.used_at = time.monotonic()

    def beside(self, deadline: Deadline) -> "Page":
        """Open a page that shares this one's cookies and storage, and that no session lists. Its opener closes it."""
        channel = self.channel.open_beside(SessionStorage.load(self.ask("sessionEntries", deadline)))
        return Page(self.id, self.kind, channel, self.settings, self._numbers, self.server)

    def now(self) -> int:
        """Return a cursor that is later than every event so far."""
        return self.journal.cursors.next()

    def next_window(self, is_action: bool) -> Window:
        """Return a window that begins now.

        Its number is a cursor, so a tab that outlives a daemon never sees one twice.
        """
        self.server.output.read_logs()
        cursor = self.now()
        return Window(cursor, cursor, is_action)

    def open(self, window: Window) -> None:
        self.window, self.unavailable = window, ""
        self.late.begin(window.action)
        self.listener.begin(window.action, window.since)

    def ask(self, op: str, deadline: Deadline, **args: Any) -> Any:
        return self.frames.ask_top(op, args, deadline.within(ANSWER_SECONDS)).result

    def ask_about(self, element: ElementHandle, op: str, deadline: Deadline, **args: Any) -> Any:
        try:
            return self.frames.ask(
                element.frame, op, {"handle": element.handle, **args}, deadline.within(ANSWER_SECONDS).left
            ).result
        except FrameGone:
            raise stale(self.refs.name(element)) from None
        except ReticleError as error:
            raise stale(self.refs.name(element)) if error.code == "stale_ref" else error from None

    def tell_every_document(self, setter: str, value: Optional[float], deadline: Deadline) -> None:
        """Call one of the probe's setters in each frame, and in each that is loaded from now on."""
        self.channel.preload(setter, value)
        self.frames.survey(setter, {"value": value}, deadline)

    def about(self, deadline: Deadline) -> About:
        about = About.load(self.ask("about", deadline))
        self.title = cut(about.title, _TITLE_CHARACTERS)
        return about

    def for_probe(self, question: Json) -> Json:
        """Leave out what is None, and put the probe's own handles in the place of refs."""
        asked = {name: value for name, value in question.items() if value is not None}
        for name, value in asked.items():
            if isinstance(value, Target):
                asked[name] = self.for_probe({**value.to_json(), "scope": value.scope})
            elif name == "ref" or (name == "scope" and is_ref(value)):
                asked[name] = self.refs.resolve(value).handle
        return asked

    def element(self, answer: Answer, described: Json) -> Element:
        """Give an element that the probe described its ref."""
        ref = self.refs.name(ElementHandle(answer.frame, answer.doc, described["id"]))
        return Element.load({**described, "ref": ref})

    def cookies(self) -> Optional[List[Cookie]]:
        """Return the cookies of the page's host, HttpOnly ones too, if the channel can read them."""
        jar, host = self.channel.cookies(), urlsplit(self.url).hostname or ""
        return None if jar is None else [cookie for cookie in jar if cookie.is_for(host)]

    def documents(self, since: int) -> List[TrackedRequest]:
        """Return the requests for its top document, each hop of a redirect apart."""
        return [
            request
            for request in self.requests.exchanges_since(since)
            if request.via == "document" and request.frame == self.channel.top
        ]

    def caveats(self) -> Dict[str, str]:
        """Return what sets this page apart from a user's, by the tool that made it so."""
        caveats, emulated = {}, self.channel.emulation.to_json()
        if self.frozen_at is not None:
            caveats["clock"] = "the clock is frozen"
        elif self.date_offset is not None:
            caveats["clock"] = "the date is set"
        if self.channel.mocks:
            caveats["network_mock"] = "network mocks are on"
        if emulated:
            caveats["emulate"] = f"emulating {', '.join(emulated)}"
        return caveats
