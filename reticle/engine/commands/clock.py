"""Set a page's date; freeze its Date and timers, move them on, or let them run again."""

import re
import time
from datetime import datetime
from typing import Optional

from reticle.base.record import key
from reticle.base.schema import brief, refuse
from reticle.engine.command import Command, Context
from reticle.model.result import Result
from reticle.page.observe.observer import let_settle
from reticle.page.page import Page

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T([01]\d|2[0-3])(:[0-5]\d){1,2}(\.\d+)?(Z|[+-][01]\d:?[0-5]\d)?)?")


class ClockState(Result):
    frozen: bool
    timers_fired: Optional[int] = key(default=None, name="timersFired")


class Clock(Command):
    tool = "clock"

    freeze: Optional[bool] = None
    advance_ms: Optional[int] = key(default=None, name="advanceMs")
    now: Optional[str] = key(default=None, doc="An ISO date to run on from. With no zone, it is in the page's.")
    reset: bool = False

    def validate(self, where: str) -> None:
        if self.now is not None and not _is_a_date(self.now):
            raise refuse(f'"now" in {where} is {brief(self.now)}. Give a date such as 2031-02-03T04:05:00Z.')

    def run(self, context: Context) -> ClockState:
        page, deadline, fired = context.page, context.deadline, None
        was_frozen = page.frozen_at is not None and not self.reset and self.freeze is not False
        if self.now:
            page.channel.require_drive("Setting the date")
        offset = page.ask("offsetTo", deadline, date=self.now) if self.now else None
        if page.frozen_at is not None and (self.now or not was_frozen):
            _keep(page, None)
            page.frames.survey("resetClock", {}, deadline)
        if self.now or (self.reset and page.date_offset is not None):
            page.tell_every_document("shiftDate", offset, deadline)
            page.date_offset = offset
        if (self.freeze or was_frozen or self.advance_ms is not None) and page.frozen_at is None:
            _keep(page, page.ask("dateOf", deadline, date=self.now) if self.now else _date_in(page))
            page.frames.survey("freezeClock", {"date": page.frozen_at}, deadline)
        if self.advance_ms is not None:
            with page.turn():
                answers = page.frames.survey("advanceClock", {"ms": self.advance_ms}, deadline).answers
                _keep(page, answers[0].result["date"])
                let_settle(page, deadline)
            fired = sum(answer.result["fired"] for answer in answers)
        return ClockState(frozen=page.frozen_at is not None, timers_fired=fired)


def _is_a_date(text: str) -> bool:
    try:
        datetime.strptime(text[:10], "%Y-%m-%d")
    except ValueError:
        return False
    return bool(_ISO_DATE.fullmatch(text))


def _date_in(page: Page) -> float:
    return time.time() * 1000 + (page.date_offset or 0)


def _keep(page: Page, date: Optional[float]) -> None:
    """Note the date at which the clock stands, for this document and those that follow."""
    page.frozen_at = date
    page.channel.preload("freezeClock", date)
