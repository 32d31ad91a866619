"""Things that happened in a page. A `kind` is what the probe, and a timeline, call the event."""

from typing import Any, ClassVar, Dict, Optional, Sequence, Type

from reticle.base.record import Record, internal, key
from reticle.model.network.body import FileSearch
from reticle.model.network.traffic import Answer, Payload
from reticle.model.screen.appearance import Appearance

CURSORS_PER_MS = 10
_ORIGIN = 1_735_689_600  # 2025, to keep cursors short.


def cursor_at(time: float) -> int:
    return int((time - _ORIGIN) * 1000 * CURSORS_PER_MS)


class Event(Record):
    kind: ClassVar[str]

    cursor: int = internal(default=0)
    action: Optional[int] = internal(default=None)  # The action that caused it, if any.

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    @property
    def severity(self) -> str:
        """Events of one kind are kept, and dropped, apart from those of another severity."""
        return ""


class Outgoing(Event):
    """Something that was sent off and may be answered: a request, or a message on a socket."""

    payload: Payload = internal(default=Payload())
    answer: Answer = internal(default=Answer())
    ended: Optional[int] = internal(default=None)  # The cursor at which it was answered or failed.
    stack: Sequence[str] = ()

    def began_after(self, cursor: Optional[int]) -> bool:
        return self.cursor >= (cursor or 0)


class ConsoleLine(Event):
    kind = "console"

    level: str
    text: str
    cut: bool = False
    times: int = 1
    stack: Sequence[str] = ()
    uncaught: bool = False
    foreign: bool = False  # Thrown by a script of another origin, which tells no more.
    rejection: Optional[str] = (
        None  # The id of an unhandled rejection. The line is removed if the app catches that later.
    )

    @property
    def severity(self) -> str:
        return "uncaught" if self.uncaught else self.level


class Message(Outgoing):
    """On a WebSocket or an event stream."""

    kind = "message"

    url: str
    direction: str
    text: str
    cut: bool = False
    digest: Optional[int] = None  # The CRC-32 of one that went out, by which a tracer names it.
    opened_at: float = key(default=0, name="openedAt")  # When its socket opened, in seconds.
    reply: str = internal(default="")  # The message that answered it.


class DevMessage(Event):
    """From a dev server, on its own socket."""

    kind = "hmr"

    url: str
    text: str


class Signal(Event):
    kind = "signal"

    name: str
    value: Any = None
    cut: bool = False


class RouteChange(Event):
    kind = "route"

    url: str


class Dialog(Event):
    kind = "dialog"

    dialog: str
    text: str
    accepted: bool


class Download(Event):
    kind = "download"
    MAX_MB: ClassVar[int] = 10  # How much of one is read.

    name: str
    url: str = internal(default="")
    was_answered: bool = internal(default=False)  # Its response was seen, and `name` is the server's word.
    has_begun: bool = internal(default=False)
    saved_as: str = internal(default="")
    plain_name: str = internal(default="")  # Without a number that the browser may have added.
    state: str = internal(default="")  # complete or canceled, once it has ended.
    path: str = internal(default="")  # On the browser's machine.
    content: Optional[FileSearch] = internal(default=None)


class Prompt(Event):
    """The page asked for a permission that it does not have, for a passkey, or for a place in the file system."""

    kind = "prompt"

    what: str


class Challenge(Event):
    """A demand for basic authentication that was not met."""

    kind = "challenge"

    url: str
    why: str  # The credentials are missing, were refused, or are not for this foreign host.


class NewTab(Event):
    kind = "opened"

    session_id: str = key(name="sessionId")


class InvalidField(Event):
    """The browser's own validation stopped a submit."""

    kind = "invalid"

    text: str


class Measurement(Event):
    value: float


class LongTask(Measurement):
    kind = "task"


class LayoutShift(Measurement):
    kind = "shift"


class Renders(Measurement):
    kind = "renders"


class Sighting(Event):
    """A part of a claim showed between two readings."""

    kind = "seen"

    watch: int
    index: int
    url: str = ""
    appearance: Optional[Appearance] = None


class WorkerWoken(Event):
    kind = "worker"


_FROM_THE_PROBE = (
    *(ConsoleLine, Message, DevMessage, Signal, RouteChange, Dialog, Prompt, InvalidField),
    *(Sighting, WorkerWoken, LongTask, LayoutShift, Renders),
)
PROBE_EVENTS: Dict[str, Type[Event]] = {cls.kind: cls for cls in _FROM_THE_PROBE}
