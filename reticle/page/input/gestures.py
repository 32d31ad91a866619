"""How each action is carried out.

A gesture is planned first, so that a bad argument is refused before anything is touched.
"""

import contextlib
import sys
from typing import Any, Callable, Dict, List, Optional, Sequence

from reticle.browser import input_actions
from reticle.browser.channel import FrameGone, InputAction
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.files import files_to_upload
from reticle.page.input.aim import Aim, aim
from reticle.page.page import Page
from reticle.page.steps import ACTIONS, Step
from reticle.schema import Json, Key, convert, refuse
from reticle.verdict.targets import describe_target, parse_target

_INPUT_SECONDS = 8.0
_SECONDS_A_STROKE = 0.03
_OPTION_SECONDS = 1.0

Gesture = Callable[[], None]


class Gestures:
    """Has a method for each action. Each returns the gesture, ready to be made."""

    def __init__(self, page: Page, step: Step, aimed: Optional[Aim], deadline: Deadline) -> None:
        self._page = page
        self._step = step
        self._args = step.args
        self.aimed = aimed
        self._deadline = deadline
        self.notes: List[str] = []

    def plan(self) -> Gesture:
        plans: Dict[str, Callable[[], Gesture]] = {
            "click": lambda: self._click(1),
            "dblclick": lambda: self._click(2),
            "hover": lambda: self._input([InputAction("move", self._aim.point)]),
            "focus": lambda: self._in_page("focus"),
            "blur": lambda: self._in_page("blur"),
            "fill": lambda: self._fill(self._args["value"]),
            "type": self._type,
            "clear": lambda: self._fill(""),
            "select": self._select,
            "check": lambda: self._set_checked(True),
            "uncheck": lambda: self._set_checked(False),
            "submit": lambda: self._in_page("submit"),
            "press": self._press,
            "upload": lambda: self._in_page("upload", files=files_to_upload(self._page.settings.project, self._args)),
            "scrollIntoView": lambda: self._in_page("reveal"),
            "drag": self._drag,
        }
        return plans[self._step.action]()

    def review(self) -> None:
        """Once own work has ended, note a box that did not stay as it was put."""
        if self._step.action in ("check", "uncheck"):
            with contextlib.suppress(ReticleError):
                if self._page.ask_about(self._aim.element, "isChecked", self._deadline.within(1)) != (
                    self._step.action == "check"
                ):
                    self.notes.append(f"it did not stay {self._step.action}ed")

    @property
    def _aim(self) -> Aim:
        assert self.aimed
        return self.aimed

    def _input(self, steps: Sequence[InputAction]) -> Gesture:
        seconds = (
            _INPUT_SECONDS
            + self._step.timeout_ms / 1000
            + sum(_SECONDS_A_STROKE + step.number / 1000 for step in steps)
        )
        return lambda: (
            self._page.channel.perform(
                steps, self._deadline.within(seconds, spare=2).left, self.aimed.offset if self.aimed else None
            )
            if steps
            else None
        )

    def _call(self, op: str, **args: Any) -> Json:
        # A handler that leaves the page takes the reply with it.
        with contextlib.suppress(FrameGone):
            element = self._aim.element
            return (
                self._page.frames.ask(
                    element.frame, op, {"handle": element.handle, **args}, self._deadline.within(20, spare=2).left
                ).result
                or {}
            )
        return {}

    def _in_page(self, op: str, **args: Any) -> Gesture:
        def gesture() -> None:
            self._call(op, **args)

        return gesture

    def _modifiers(self) -> List[str]:
        return [input_actions.key_named(name) for name in self._args.get("modifiers", ())]

    def _click(self, times: int) -> Gesture:
        pressing = input_actions.clicking(
            self._aim.point, self._args.get("button", "left"), times, min(self._args.get("holdMs", 0), 30_000)
        )
        return self._input(input_actions.holding(self._modifiers(), pressing))

    def _wrong_kind(self, needed: str) -> ReticleError:
        found = self._aim.facts["role"] or self._aim.facts["kind"]
        return ReticleError(
            "wrong_element",
            f"{self._step.action} needs {needed}, and {describe_target(self._step.target or {})} is a {found}. "
            "Take a reticle_snapshot.",
        )

    def _fill(self, value: str) -> Gesture:
        kind = self._aim.facts["kind"]
        if kind not in ("field", "editor"):
            raise self._wrong_kind("a text field or an editor")
        is_mac = sys.platform == "darwin" and not self._page.settings.grid

        def gesture() -> None:
            if kind == "editor":
                # An editor that renders only part of its text selects all of it only for its own shortcut.
                self._call("focus")
                self._input(input_actions.holding(["Meta" if is_mac else "Control", "a"]))()
            if kind == "editor" and not value:
                self._input(input_actions.holding(["Backspace"]))()
                return
            kept = self._call("fill", value=value, isEditor=kind == "editor").get("kept")
            self.notes += [] if kept is None else [f"the field holds {kept!r}"]

        return gesture

    def _type(self) -> Gesture:
        return self._focused_then(input_actions.typing(self._args["text"]))

    def _press(self) -> Gesture:
        *modifiers, key = (
            [part or "+" for part in self._args["text"].replace("++", "+").split("+")]
            if len(self._args["text"]) > 1
            else [self._args["text"]]
        )
        return self._focused_then(
            input_actions.holding([*self._modifiers(), *map(input_actions.key_named, [*modifiers, key])])
        )

    def _focused_then(self, steps: Sequence[InputAction]) -> Gesture:
        def gesture() -> None:
            if self.aimed:
                self._call("focus", toEnd=True)
            self._input(steps)()

        return gesture

    def _set_checked(self, wanted: bool) -> Gesture:
        facts = self._aim.facts
        if facts["checked"] is None or (not wanted and facts["role"] == "radio"):
            raise self._wrong_kind("a checkbox, a switch or a radio button" if wanted else "a checkbox or a switch")
        if facts["checked"] == wanted:
            self.notes.append(f"it was {self._step.action}ed already")
            return self._input([])
        return self._input(input_actions.clicking(self._aim.point))

    def _select(self) -> Gesture:
        given = self._args["value"]
        values = convert(given if isinstance(given, list) else [given], Key("array"), '"value" in the args of select')
        if not values:
            raise refuse('"value" in the args of select is empty. Give an option.')
        if self._aim.facts["kind"] == "select":
            return self._in_page("choose", values=values)

        def gesture() -> None:
            if self._aim.facts["role"] != "listbox" and not self._aim.facts["expanded"]:
                self._input(input_actions.clicking(self._aim.point))()
            for value in values:
                self._input(input_actions.clicking(self._option(value).point))()

        return gesture

    def _option(self, value: str) -> Aim:
        """Find an option of an ARIA list, which may offer it only once it has been typed."""
        target = {"role": "option", "name": value, "optionValue": value}
        try:
            return aim(self._page, target, ACTIONS["click"].needs, Deadline(_OPTION_SECONDS), self._deadline)
        except ReticleError as error:
            if error.code != "no_match" or self._aim.facts["kind"] != "field":
                raise
        self._call("fill", value=value)
        return aim(self._page, target, ACTIONS["click"].needs, Deadline(3 * _OPTION_SECONDS), self._deadline)

    def _drag(self) -> Gesture:
        if ("toRef" in self._args) == ("to" in self._args):
            raise refuse('drag needs "toRef", or a target as "to".')
        target = {"ref": self._args["toRef"]} if "toRef" in self._args else parse_target(self._args["to"], '"to"')
        goal = aim(self._page, target, ("visible", "hit"), Deadline(_OPTION_SECONDS), self._deadline)
        if self._aim.facts["draggable"]:
            return self._in_page("dragAndDrop", to=goal.element.handle)
        # Reaching the goal may have scrolled the page.
        start = aim(self._page, self._step.target or {}, ("hit",), Deadline(0), self._deadline)
        if (
            start.point != self._aim.point
            and aim(self._page, target, ("hit",), Deadline(0), self._deadline).point != goal.point
        ):
            raise ReticleError(
                "off_screen",
                "the two ends of the drag do not fit on the screen together. Make it larger with reticle_viewport.",
            )
        return self._input(input_actions.dragging(start.point, goal.point))
