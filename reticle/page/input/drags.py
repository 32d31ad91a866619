"""A drag: with the pointer, or as HTML drag and drop, which a driver's pointer does not start on every browser."""

import math
from typing import Callable, NamedTuple, Optional

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.browser.channel import InputAction, Point
from reticle.browser.protocol.input_actions import carrying, pressing, releasing
from reticle.model.steps.action import Drag
from reticle.model.steps.target import Target
from reticle.page.input.aim import Aim, Control, aim
from reticle.page.input.sender import Sender

_GOAL_SECONDS = 1.0
_LIFT_PIXELS = 12  # A library takes a shorter move for a click.
_APPROACHES = 4


class _Route(NamedTuple):
    start: Point
    end: Point  # As the page stands before the drag.
    drop: Json  # Where it ends, for the probe.
    goal: Optional[Aim] = None


def plan(action: Drag, sender: Sender) -> Callable[[], object]:
    route = _to(action.goal, action, sender) if action.goal else _by(action, sender)
    if sender.aim.control.draggable:
        return lambda: sender.call("dragAndDrop", **route.drop)
    if not action.hold_ms:
        sender.hints.append("if the app lifts a thing only after a long press, give the drag holdMs")

    def gesture() -> None:
        sender.send(pressing(route.start, action.hold_ms))
        end = route.start
        try:
            # A sortable list makes an item draggable only once it is pressed.
            if not sender.page.channel.starts_html_drags and sender.call("isDraggable"):
                sender.call("dragAndDrop", **route.drop)
            elif route.goal:
                end = _carry_to_goal(route, route.goal, sender)
            else:
                end = route.end
                sender.send(carrying(route.start, end))
        finally:
            sender.send([InputAction("move", end), *releasing(end)])

    return gesture


def _carry_to_goal(route: _Route, goal: Aim, sender: Sender) -> Point:
    """Lift the thing, and carry it until the goal stays under the pointer. Return where that is."""
    page, (left, top) = sender.page, goal.offset.corner
    at = _towards(route.start, route.end, _LIFT_PIXELS)
    sender.send(carrying(route.start, at, steps=2))
    for _ in range(_APPROACHES):
        found = Control.load(page.ask_about(goal.element, "approachGoal", sender.deadline))
        if found.blocked or not found.point:
            break
        point = found.point.x + left, found.point.y + top
        if point == at:
            return at
        sender.send(carrying(at, point))
        at = point
    spot = page.ask("describeSpot", sender.deadline, point={"x": at[0], "y": at[1]})
    sender.own_up(f"the drag ended on {spot}, as {goal.target.describe()} did not stay in reach")
    return at


def _towards(start: Point, end: Point, pixels: int) -> Point:
    share = min(1.0, pixels / (math.hypot(end[0] - start[0], end[1] - start[1]) or 1))
    return round(start[0] + share * (end[0] - start[0])), round(start[1] + share * (end[1] - start[1]))


def _to(target: Target, action: Drag, sender: Sender) -> _Route:
    page, deadline = sender.page, sender.deadline
    goal = aim(page, target, ("visible", "hit"), Deadline(_GOAL_SECONDS), deadline)
    route = _Route(sender.aim.point, goal.point, {"to": goal.element.handle}, goal)
    if sender.aim.control.draggable or not goal.control.point:
        return route
    page.ask_about(goal.element, "markGoal", deadline, point=goal.control.point.to_json())
    # Reaching the goal may have scrolled the page.
    return route._replace(start=aim(page, sender.aim.target, ("hit",), Deadline(0), deadline, spot=action.spot).point)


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
