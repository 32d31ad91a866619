"""Freeze a page's Date and timers, move them on, or let them run again."""

import time
from typing import Optional

from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.page.evidence.observer import Observer
from reticle.page.page import Page
from reticle.record import key

_SETTLE_MS = 1500


class ClockState(Result):
    frozen: bool
    timers_fired: Optional[int] = key(default=None, name="timersFired")


class Clock(Command):
    tool = "clock"

    freeze: Optional[bool] = None
    advance_ms: Optional[int] = key(default=None, name="advanceMs")
    reset: bool = False

    def run(self, context: Context) -> ClockState:
        page, deadline, fired = context.page, context.deadline, None
        if (self.reset or self.freeze is False) and page.frozen_at is not None:
            _keep(page, None)
            page.frames.survey("resetClock", {}, deadline)
        if (self.freeze or self.advance_ms is not None) and page.frozen_at is None:
            _keep(page, time.time() * 1000)
            page.frames.survey("freezeClock", {"date": page.frozen_at}, deadline)
        if self.advance_ms is not None:
            with page.turn():
                answers = page.frames.survey("advanceClock", {"ms": self.advance_ms}, deadline).answers
                _keep(page, answers[0].result["date"])
                Observer(page, None, _SETTLE_MS).wait_for_own_work(deadline)
            fired = sum(answer.result["fired"] for answer in answers)
        return ClockState(frozen=page.frozen_at is not None, timers_fired=fired)


def _keep(page: Page, date: Optional[float]) -> None:
    """For the documents that follow, too."""
    page.frozen_at = date
    page.channel.keep_clock(date)
