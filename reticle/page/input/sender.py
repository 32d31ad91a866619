"""Sends one action's input to its element: through the browser's pointer and keyboard, or through the probe."""

import contextlib
from typing import Any, List, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.browser.channel import InputAction
from reticle.browser.errors import FrameGone
from reticle.page.input.aim import Aim
from reticle.page.page import Page

_INPUT_SECONDS = 8.0
_SECONDS_EACH = 0.03


class Sender:
    def __init__(self, page: Page, aimed: Optional[Aim], timeout_ms: int, deadline: Deadline) -> None:
        """Begin an action's input. A key may be pressed with nothing aimed at."""
        self.page = page
        self.aimed = aimed
        self.deadline = deadline
        self.notes: List[str] = []
        self.hints: List[str] = []  # Notes that are of use only if the claim fails.
        self.cut_at = 0  # The field's maxlength, if that cut the text.
        self._timeout_ms = timeout_ms

    @property
    def aim(self) -> Aim:
        assert self.aimed
        return self.aimed

    def send(self, actions: Sequence[InputAction]) -> None:
        if actions:
            seconds = _INPUT_SECONDS + self._timeout_ms / 1000
            seconds += sum(_SECONDS_EACH + action.number / 1000 for action in actions)
            offset = self.aimed.offset if self.aimed else None
            self.page.channel.perform(actions, self.deadline.within(seconds, spare=2).left, offset)

    def own_up(self, mishap: str) -> None:
        """Say that the input did not come out as it was meant. A claim that then fails is unknown, and not no."""
        self.notes.append(mishap)
        self.page.window = self.page.window._replace(input=self.page.window.input._replace(mishap=mishap))

    def call(self, op: str, **args: Any) -> Any:
        """Have the probe do something to the element. A handler that leaves the page takes the answer with it."""
        element, seconds = self.aim.element, self.deadline.within(20, spare=2).left
        with contextlib.suppress(FrameGone):
            return self.page.frames.ask(element.frame, op, {"handle": element.handle, **args}, seconds).result
        return None
