"""Works out, round by round, what is left of the newest action's own work: on the wire, and in the frames."""

from typing import List

from reticle.page.evidence.journal import Cursors
from reticle.page.frames import Survey
from reticle.page.page import Page
from reticle.verdict.evidence import Evidence, Work

_SCRIPT_START_MS = 60  # From a script's last byte to its running, or to its imports being asked for.
_LOADING_MS = 5000  # After a navigation, how long an open request is taken for the page still loading.
_STEADYING_ROUNDS = 6


class PendingWork:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._activity: List[int] = []
        self._unsteady = 0

    def on_wire(self) -> List[Work]:
        window, intake = self._page.window, self._page.intake
        now = intake.journal.cursors.next()
        words = Evidence(self._page.url, window.since, first_party=self._page.settings.first_party)
        if not window.is_action and now - window.since > _LOADING_MS * Cursors.PER_MS:
            return []
        pending = []
        for record in intake.traffic.since(window.action):
            if record.action != window.action or record.repeat or record.via == "asset":
                continue
            if record.left_behind and not words.is_first_party(record.url):
                continue
            if record.ended is None:
                pending.append(Work("request", f"{record.method} {words.short(record.url)}", record))
            elif record.via == "script" and window.is_action and now - record.ended < _SCRIPT_START_MS * Cursors.PER_MS:
                pending.append(Work("linger", "a script"))
        return pending + intake.loads.pending(window.action)

    def in_frames(self, survey: Survey) -> List[Work]:
        # The record says whether a request has been answered. The probe holds on until its body is in too.
        kinds = {"request": "linger", "timer": "timer" if self._page.window.is_action else "linger"}
        pending = [
            Work(kinds.get(work["kind"], work["kind"]), self._page.redactor.text(work["what"]))
            for answer in survey.answers
            for work in answer.result["pending"]
        ]
        # A frame that was idle may since have had a message from one that was not.
        activity, self._activity = self._activity, [answer.result["activity"] for answer in survey.answers]
        self._unsteady = self._unsteady + 1 if activity != self._activity and not pending else 0
        if len(survey.answers) > 1 and 0 < self._unsteady < _STEADYING_ROUNDS:
            pending.append(Work("linger", "a message between frames"))
        return pending
