"""The one interface between a page and whatever carries its probe."""

from abc import ABC, abstractmethod
from typing import Any, List, NamedTuple, Optional, Sequence, Tuple

from reticle.base.errors import ReticleError
from reticle.base.record import Record
from reticle.model.event import Event
from reticle.model.network.body import Body
from reticle.model.network.cookie import Cookie
from reticle.model.steps.emulation import Emulation
from reticle.model.steps.mock import Mock

Point = Tuple[int, int]


class InputAction(NamedTuple):
    """One step of input: "move" to a point, "down" or "up" of a button, "keyDown" or "keyUp" of a key, a
    "pause" in ms, a "tap" at a point, or a turn of the "wheel" there.
    """

    type: str
    point: Point = (0, 0)
    number: int = 0
    key: str = ""
    delta: Point = (0, 0)


class FrameOffset(NamedTuple):
    """The frame that input is meant for, and where its corner is in the top viewport."""

    frame: str
    corner: Point


class DialogAnswer(NamedTuple):
    accept: bool
    prompt_text: Optional[str] = None
    stay: bool = False  # On a page that asks before it is left.


class DownloadNews(NamedTuple):
    """`phase` is answered, began or ended."""

    phase: str
    url: str
    name: str = ""
    state: str = ""
    path: str = ""


class Box(Record):
    x: float
    y: float
    width: float
    height: float


class Value(Record):
    """A value from the page, as bounded JSON."""

    value: Any = None
    cut: bool = False


class WireEvent(NamedTuple):
    """A request as the browser sees it. `phase` is start, headers, end or error."""

    phase: str
    id: str
    frame: str
    method: str
    url: str
    via: str  # document, call (from a script), stream, script or asset
    hop: int = 0
    status: Optional[int] = None
    error: Optional[str] = None
    mocked: bool = False
    content_type: str = ""
    server_timing: str = ""
    sets_cookie: bool = False
    attachment: str = ""  # The name of the file, if the answer is to be saved.
    demands_login: bool = False  # By basic or digest authentication.
    refreshes: bool = False  # It has the browser load a page after a time.
    is_popup: bool = False  # It loads the first document of a tab that this page opened.


class Listener(ABC):
    """What a channel tells its page. These calls must not block."""

    @abstractmethod
    def on_batch(self, frame: str, batch: str) -> None:
        """Take a batch of events from the probe."""

    @abstractmethod
    def on_wire(self, event: WireEvent) -> None:
        """Take news of a request."""

    @abstractmethod
    def on_status(self, request: str, status: int) -> None:
        """Take the status that the network gave a request, whose page may be gone."""

    @abstractmethod
    def on_load(self, phase: str, frame: str, navigation: str) -> None:
        """Take news of a frame's loading: "started", "arrived", "dropped", "refused" by a prompt, or "removed"."""

    @abstractmethod
    def on_event(self, event: Event) -> None:
        """Take a dialog, a new tab, or a line that a worker logged."""

    @abstractmethod
    def on_download(self, news: DownloadNews) -> None:
        """Take news of a download."""

    @abstractmethod
    def on_secret(self, value: str) -> None:
        """Take the value of a cookie that a request carried."""


class SessionStorage(Record):
    origin: str
    entries: Sequence[Any] = ()  # Each key and its value.


class Channel(ABC):
    """One top-level page. What a channel cannot do is a named error."""

    top = ""
    sees_wire = False
    real_input = False
    starts_html_drags = False  # Whether its pointer does.
    mocks_pass_workers = False  # Whether mocks apply where a service worker takes the page's requests.
    shares_window = False  # With a popup or its opener. Chromium's page cannot tell which of them is in front.

    def __init__(self) -> None:
        self.listener: Optional[Listener] = None
        self.closed: Optional[str] = None  # Why, once it is.
        self.dialog_answer: Optional[DialogAnswer] = None  # Set during an action.
        self.mocks: Sequence[Mock] = ()
        self.emulation = Emulation()
        self.unrestored: Sequence[str] = ()  # What its storage state held in vain.

    def take_unrestored(self) -> Sequence[str]:
        """Return what its storage state held in vain, once."""
        unrestored, self.unrestored = self.unrestored, ()
        return unrestored

    def before_action(self) -> None:  # noqa: B027
        """Do any housekeeping that must not fall in an action's window."""

    @abstractmethod
    def ask(self, frame: str, call: str, seconds: float) -> str:
        """Put a call to a frame's probe. Raises FrameGone, NoAnswer or Closed."""

    @abstractmethod
    def frame_in(self, frame: str, doc: str, element: int) -> Optional[str]:
        """Return the frame that an iframe element holds, if it can be reached."""

    @abstractmethod
    def perform(self, actions: Sequence[InputAction], seconds: float, offset: Optional[FrameOffset] = None) -> None:
        """Send input, and return once the page has handled it."""

    @abstractmethod
    def navigate(self, url: str, seconds: float) -> None:
        """Return once the new document is there, or raise a ReticleError that says why it is not."""

    @abstractmethod
    def reload(self, hard: bool, seconds: float) -> None:
        """Load the document again, and return as `navigate` does."""

    @abstractmethod
    def traverse(self, steps: int, seconds: float) -> None:
        """Go back or forward."""

    @abstractmethod
    def close(self) -> None:
        """Give the page up."""

    def bring_to_front(self) -> None:  # noqa: B027
        """Put the tab in front, as one behind another draws no frames."""

    def run_in(self, _frame: str, _script: str, _seconds: float) -> bool:
        """Run a script of ours in a frame, whatever its security policy. Say whether that can be done."""
        return False

    def open_beside(self, _session_storage: SessionStorage) -> "Channel":
        """Open a blank page with the same cookies and storage, which passes the HTTP cache by."""
        raise self._cannot("Opening a second page")

    def revive(self) -> None:
        """Put a blank page in the place of one that hangs."""
        raise self._cannot("Replacing a page that hangs")

    def cookies(self) -> Optional[List[Cookie]]:
        """Return every cookie, or None if only the page's script can be asked."""
        return None

    def response_body(self, _request: str) -> Optional[str]:
        return None

    def evaluate(self, _expression: str, _seconds: float) -> Value:
        raise self._cannot("Running a script")

    def screenshot(self, _box: Optional[Box], _whole_document: bool, as_jpeg: bool = False) -> bytes:
        raise self._cannot("A screenshot")

    def resize(self, _width: int, _height: int) -> None:
        raise self._cannot("Setting the viewport")

    def mock(self, _rules: Sequence[Mock]) -> None:
        raise self._cannot("Mocking requests")

    def emulate(self, _wanted: Emulation) -> None:
        raise self._cannot("Emulation")

    def downloaded(self, _path: str) -> Optional[Body]:
        return None

    def use_login(self, _credentials: Optional[str], _first_party: Sequence[str]) -> None:  # noqa: B027
        """Answer demands for basic authentication with "user:password"."""

    @property
    def may_hide_a_challenge(self) -> bool:
        """Return whether a login dialog may open with no word of it."""
        return False

    def send_test_key(self) -> None:  # noqa: B027
        """Send the key that only the probe hears."""

    def challenged(self, _url: str) -> None:  # noqa: B027
        """Note that a request waits at a login dialog. That is closed before the next action, and no other opens."""

    def preload(self, _setter: str, _value: Optional[float]) -> None:  # noqa: B027
        """Have later documents start by calling one of the probe's setters with a value; or with None, no longer."""

    def require_drive(self, what: str) -> None:
        if not self.real_input:
            raise self._cannot(what)

    @staticmethod
    def _cannot(what: str) -> ReticleError:
        return ReticleError(
            "needs_drive", f"{what} is not possible in the user's own tab. Start reticle mcp with --drive URL."
        )
