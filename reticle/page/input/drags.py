"""A drag: with the pointer, or as HTML drag and drop, which a driver's pointer does not start on every browser."""

from typing import Callable, NamedTuple

from reticle.browser.channel import InputAction, Point
from reticle.browser.input_actions import dragging
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.model.action import Drag
from reticle.model.target import Target
from reticle.page.input.aim import aim
from reticle.page.input.sender import Sender
from reticle.schema import Json

_GOAL_SECONDS = 1.0


class _Route(NamedTuple):
    start: Point
    end: Point
    drop: Json  # Where it ends, for the probe.


def plan(action: Drag, sender: Sender) -> Callable[[], object]:
    route = _to(action.goal, action, sender) if action.goal else _by(action, sender)
    if sender.aim.control.draggable:
        return lambda: sender.call("dragAndDrop", **route.drop)
    inputs = dragging(route.start, route.end)
    if sender.page.channel.starts_html_drags:
        return lambda: sender.send(inputs)

    def gesture() -> None:
        """A sortable list makes an item draggable only once it is pressed."""
        sender.send(inputs[:2])
        if sender.call("isDraggable"):
            sender.call("dragAndDrop", **route.drop)
            sender.send([InputAction("move", route.end), inputs[-1]])
        else:
            sender.send(inputs[2:])

    return gesture


def _to(target: Target, action: Drag, sender: Sender) -> _Route:
    page, deadline = sender.page, sender.deadline
    goal = aim(page, target, ("visible", "hit"), Deadline(_GOAL_SECONDS), deadline)
    route = _Route(sender.aim.point, goal.point, {"to": goal.element.handle})
    if sender.aim.control.draggable:
        return route
    # Reaching the goal may have scrolled the page.
    start = aim(page, sender.aim.target, ("hit",), Deadline(0), deadline, spot=action.spot)
    if start.point != sender.aim.point and aim(page, target, ("hit",), Deadline(0), deadline).point != goal.point:
        raise ReticleError(
            "off_screen",
            "the two ends of the drag do not fit on the screen together. Make it larger with reticle_viewport.",
        )
    return route._replace(start=start.point)


def _by(action: Drag, sender: Sender) -> _Route:
    start, screen = sender.aim.point, sender.page.about(sender.deadline)
    end = start[0] + action.dx, start[1] + action.dy
    if not (0 <= end[0] < screen.width and 0 <= end[1] < screen.height):
        raise ReticleError(
            "off_screen",
            f"a drag by {action.dx}, {action.dy} would end outside the viewport. Drag twice, or use reticle_viewport.",
        )
    left, top = sender.aim.offset.corner
    return _Route(start, end, {"at": {"x": end[0] - left, "y": end[1] - top}})
