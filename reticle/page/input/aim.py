"""Waits until a target can be worked: there, alone, enabled, still and not covered."""

from typing import NamedTuple, Sequence

import gevent

from reticle.browser.channel import FrameOffset, Point
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.page import Page
from reticle.page.read.query import find_one
from reticle.page.refs import Element
from reticle.schema import Json
from reticle.verdict.targets import describe_target

_RETRY_SECONDS = 0.03
_AMBIGUITY_SECONDS = 0.6  # Two may match for a moment, while one view fades into the next.
_MOTION_SECONDS = 1.0
_NEXT_STEP = {
    "covered": "Dismiss what covers it, or act on that.",
    "disabled": "Do first what enables it.",
    "read_only": "Do first what makes it editable.",
    "hidden": "Open or hover what holds it first.",
}


class Aim(NamedTuple):
    element: Element
    point: Point  # In the top document's viewport.
    facts: Json

    @property
    def offset(self) -> FrameOffset:
        inner = self.facts.get("point", {"x": 0, "y": 0})
        return FrameOffset(self.element.frame.id, (self.point[0] - inner["x"], self.point[1] - inner["y"]))


def aim(
    page: Page, target: Json, needs: Sequence[str], patience: Deadline, deadline: Deadline, as_field: bool = False
) -> Aim:
    ambiguity, motion = patience.within(_AMBIGUITY_SECONDS), patience.within(_MOTION_SECONDS)
    while True:
        is_last = patience.passed
        try:
            if "ref" in target:
                element = page.refs.resolve(target["ref"])
            else:
                element = page.refs.resolve(
                    find_one(page, target, deadline, is_last, hidden_too="visible" not in needs)["ref"]
                )
            wanted = [need for need in needs if need != "still" or not motion.passed]
            return _aim_at(page, element, describe_target(target), wanted, deadline, as_field)
        except ReticleError as error:
            may_pass = error.code in (*_NEXT_STEP, "no_match", "moving", "off_screen") or (
                error.code == "stale_ref" and "ref" not in target
            )
            if is_last or not (may_pass or (error.code == "ambiguous" and not ambiguity.passed)):
                raise
        gevent.sleep(_RETRY_SECONDS)


def _aim_at(page: Page, element: Element, name: str, needs: Sequence[str], deadline: Deadline, as_field: bool) -> Aim:
    facts = found = page.ask_about(element, "aim", deadline, needs=needs, asField=as_field)
    # Input finds its way into a frame by what was last drawn.
    if facts.get("behind") or (element.frame.parent and page.channel.shares_window):
        page.channel.bring_to_front()
    frame = element.frame
    while "point" in found and frame.parent and frame.host:
        found = page.ask_about(Element(frame.parent, **frame.host), "aimThrough", deadline, point=found["point"])
        frame = frame.parent
    if "blocked" in found:
        raise ReticleError(
            found["blocked"], f"{name} {found['why']}. {_NEXT_STEP.get(found['blocked'], 'Look with reticle_inspect.')}"
        )
    point = found.get("point", {"x": 0, "y": 0})
    return Aim(element, (point["x"], point["y"]), facts)
