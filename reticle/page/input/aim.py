"""Waits until a target can be worked: there, alone, enabled, still and not covered."""

from typing import Mapping, NamedTuple, Optional, Sequence, Tuple

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record, key
from reticle.base.schema import Json
from reticle.browser.channel import FrameOffset, Point
from reticle.model.steps.target import Target
from reticle.page.page import Page
from reticle.page.read.query import find_one
from reticle.page.refs import ElementHandle, changed
from reticle.redact import is_secret_key

_RETRY_SECONDS = 0.03
_AMBIGUITY_SECONDS = 0.6  # Two may match for a moment, while one view fades into the next.
_MOTION_SECONDS = 1.0
_NEXT_STEP = {
    "covered": "Dismiss what covers it, or act on that.",
    "disabled": "Do first what enables it.",
    "read_only": "Do first what makes it editable.",
    "hidden": "Open or hover what holds it first.",
}


class Position(Record):
    x: int
    y: int


_ORIGIN = Position(x=0, y=0)


class Obstacle(Record):
    """A frame's reason why it cannot take an action yet."""

    kind: str  # document, script, hydration, markup (which only looks unhydrated), compile or followUp
    what: str = ""  # A script's URL, or a framework's name.
    ms: float = 0  # How long it has lasted with no sign of progress.


class Control(Record):
    """What a frame says of an element that is to be worked."""

    kind: str = ""  # field, editor, parts (of a date), select, an input's type, or other
    role: str = ""
    name: str = ""
    is_secret: bool = key(default=False, name="isSecret")
    ids: Sequence[str] = ()  # Its `name`, its test id and its `id`. One that it lacks is empty.
    checked: Optional[bool] = None
    expanded: bool = False
    draggable: bool = False
    point: Optional[Position] = None  # Where a pointer reaches it, in that frame's viewport.
    behind: bool = False  # Its tab is not in front.
    blocked: str = ""  # The code of what keeps it from being worked.
    why: str = ""
    obstacles: Sequence[Obstacle] = ()
    is_partial: bool = False  # Its name only contains the target's words.

    @property
    def secret_name(self) -> Optional[str]:
        """Return what it is called, if it is for a secret. Its name alone may say so, less a remark in brackets."""
        names = [name.partition("(")[0].strip(" :*") for name in (*self.ids[:2], self.name, *self.ids[2:]) if name]
        return next(iter(names), "password") if self.is_secret else next(filter(is_secret_key, names), None)


class Blocked(ReticleError):
    """An element is there, and cannot be worked."""

    def __init__(self, code: str, message: str, summary: str, fact: str) -> None:
        super().__init__(code, message, summary)
        self.fact = fact


class Aim(NamedTuple):
    target: Target
    element: ElementHandle
    point: Point  # In the top document's viewport.
    control: Control

    @property
    def offset(self) -> FrameOffset:
        inner = self.control.point or _ORIGIN
        return FrameOffset(self.element.frame.id, (self.point[0] - inner.x, self.point[1] - inner.y))


def aim(
    page: Page,
    target: Target,
    needs: Sequence[str],
    patience: Deadline,
    deadline: Deadline,
    as_field: bool = False,
    spot: Optional[Mapping[str, float]] = None,
) -> Aim:
    ambiguity, motion = patience.within(_AMBIGUITY_SECONDS), patience.within(_MOTION_SECONDS)
    while True:
        is_last = patience.passed
        try:
            waived = {"still": motion.passed, "hit": spot}
            aiming = {"needs": [need for need in needs if not waived.get(need)], "asField": as_field}
            element, found = _locate(page, target, aiming, is_last, deadline)
            if spot and "blocked" not in found:
                found.update(page.ask_about(element, "aimAt", deadline, spot=spot))
            return _through_frames(page, target, element, Control.load(found), deadline)
        except ReticleError as error:
            if error.code == "changed_ref":
                raise changed(target.ref or str(target.scope), error.message) from None
            may_pass = error.code in (*_NEXT_STEP, "no_match", "moving", "off_screen") or (
                error.code == "stale_ref" and not target.ref
            )
            if is_last or not (may_pass or (error.code == "ambiguous" and not ambiguity.passed)):
                raise
        gevent.sleep(_RETRY_SECONDS)


def _locate(page: Page, target: Target, aiming: Json, explain: bool, deadline: Deadline) -> Tuple[ElementHandle, Json]:
    """Return a target's element, and what its frame says of it as a control."""
    ref, aimed, is_partial = target.ref, None, False
    if not ref:
        matches = find_one(page, target, deadline, explain, "visible" not in aiming["needs"], aiming)
        ref, aimed, is_partial = matches.elements[0].ref, matches.aimed, matches.is_partial
    element = page.refs.resolve(ref)
    found = aimed or page.ask_about(element, "aim", deadline, isRef=bool(target.ref), **aiming)
    return element, {**found, "is_partial": is_partial}


def _through_frames(page: Page, target: Target, element: ElementHandle, control: Control, deadline: Deadline) -> Aim:
    found = control
    # Input finds its way into a frame by what was last drawn.
    if control.behind or (element.frame.parent and page.channel.shares_window):
        page.channel.bring_to_front()
    host = element.host
    while found.point and host:
        found = Control.load(page.ask_about(host, "aimThrough", deadline, point=found.point.to_json()))
        host = host.host
    if found.blocked:
        fact, advice = f"{target.describe()} {found.why}.", _NEXT_STEP.get(found.blocked)
        message = f"{fact} {advice or 'Look with reticle_inspect.'}"
        raise Blocked(found.blocked, message, message if advice else fact, fact)
    point = found.point or _ORIGIN
    return Aim(target, element, (point.x, point.y), control)
