"""Gathers the evidence for one claim, round by round, until the judge can give a verdict."""

import itertools
import time
from typing import Dict, List, Optional, Sequence

from reticle.browser.channel import Closed, NoAnswer
from reticle.page.deadline import Deadline
from reticle.page.frames import Survey
from reticle.page.journal import Cursors
from reticle.page.page import ANSWER_SECONDS, Page, Window
from reticle.page.readings import merge, question_for
from reticle.page.traffic import Record
from reticle.shapes import Json
from reticle.verdict.claims import Claim
from reticle.verdict.evidence import Body, Event, Evidence, Gap, Work
from reticle.verdict.happened import is_addressed
from reticle.verdict.judge import Verdict, judge
from reticle.verdict.logic import YES

_SLICE_SECONDS = 0.25
_POLL_SECONDS = 0.03
_OVERTIME_SECONDS = 1.1  # Enough for an own timer that is already armed.
_GRACE_SECONDS = 4.0
_SCRIPT_START_MS = 60  # From a script's last byte to its running, or to its imports being asked for.
_LOADING_MS = 5000  # After a navigation, how long an open request is taken for the page still loading.
_STEADYING_ROUNDS = 6
_MAX_BODY = 256 * 1024
_watch_ids = itertools.count(int(time.time()))


class Inquiry:
    def __init__(self, page: Page, claim: Optional[Claim], timeout_ms: int, since: Optional[int] = None) -> None:
        self._page = page
        self._claim = claim
        self._since = since
        self._leaves = list(claim.leaves()) if claim else []
        self._questions = [question_for(page, leaf) for leaf in self._leaves]
        self._scopes = [
            scope
            for each in self._questions
            for scope in (each.get("scope"), each.get("target", {}).get("scope"))
            if scope
        ]
        self._seconds = (timeout_ms + max((leaf.keys.get("quietMs", 0) for leaf in self._leaves), default=0)) / 1000
        self._watch = next(_watch_ids)
        self._window: Optional[Window] = None  # Set if the claim comes with an action.
        self._started = page.window
        self._before: Dict[int, Json] = {}
        self._activity: List[int] = []
        self._unsteady = 0
        self._probe_is_busy = False
        self.stray: Optional[str] = None
        self.evidence = Evidence(page.url, page.window.since)

    def begin_action(self, guard: Optional[Json], deadline: Deadline) -> None:
        """Start the action's epoch in every frame, and read how things stand before it."""
        window = self._page.next_window(is_action=True)
        args = {"epoch": window.action, "claim": self._as_asked(), "guard": guard}
        survey = self._page.frames.survey("begin", args, deadline.within(ANSWER_SECONDS), self._scopes)
        self._before = self._readings(survey)
        for leaf, question in zip(self._leaves, self._questions):
            if leaf.kind == "element" and self._before[leaf.number].get("count"):
                question["floor"] = self._before[leaf.number]["grade"]
        # What the probe had not yet sent has just been filed, and belongs before the window.
        self._window = self._started = window._replace(since=self._page.intake.journal.cursors.next())
        self._page.open(self._window)

    def wait_for_own_work(self, deadline: Deadline) -> Evidence:
        timeout = deadline.within(self._seconds, spare=2)
        while True:
            self._gather(timeout, deadline)
            if self.stray or self.evidence.lost or not self.evidence.pending or timeout.passed:
                return self.evidence
            self._rest(timeout, 0)

    def wait_for_verdict(self, deadline: Deadline) -> Verdict:
        assert self._claim
        timeout = deadline.within(self._seconds, spare=3)
        overtime = deadline.within(timeout.left + _OVERTIME_SECONDS, spare=2)
        while True:
            is_last, began = timeout.passed, time.monotonic()
            self._gather(timeout, deadline, explain=is_last)
            verdict = judge(self._claim, self.evidence)
            if self.stray or verdict.final or (is_last and (overtime.passed or not self._hangs_on_a_timer())):
                return verdict
            self._rest(overtime if is_last else timeout, time.monotonic() - began)

    def _hangs_on_a_timer(self) -> bool:
        """Whether only a timer stands between the claim and a yes. That is soon over, and worth the wait."""
        assert self._claim
        requests = [work for work in self.evidence.pending if work.kind == "request"]
        is_held_up = self.evidence.action is not None and any(
            work.kind in ("timer", "task") for work in self.evidence.pending
        )
        return is_held_up and judge(self._claim, self.evidence._replace(pending=requests)).verified == YES

    def _rest(self, timeout: Deadline, round_seconds: float) -> None:
        """The probe does the waiting while it has work pending.

        Otherwise wait for news, and leave the page most of its time.
        """
        if not self._probe_is_busy:
            self._page.intake.news.wait(min(timeout.left, max(_POLL_SECONDS, min(round_seconds, _SLICE_SECONDS))))

    def _as_asked(self) -> Json:
        return {"id": self._watch, "ms": 1000 * (self._seconds + _OVERTIME_SECONDS), "questions": self._questions}

    def _gather(self, timeout: Deadline, deadline: Deadline, explain: bool = False) -> None:
        page = self._page
        self._probe_is_busy = False
        # The wire is read first: what ends during the round must be followed by another, in which the probe sees what
        # came of it.
        on_wire = self._pending_on_wire()
        waits = self._window is not None or page.window.is_action or self._claim is None
        settle_ms = 1000 * min(timeout.left, _SLICE_SECONDS) if waits else 0
        args = {
            "claim": self._as_asked(),
            "settleMs": settle_ms,
            "detail": "explain" if explain else "judge",
            "acting": self._window is not None,
        }
        patience = timeout.left + (0.3 if page.intake.loads.is_loading(page.channel.top) else _GRACE_SECONDS)
        try:
            survey = page.frames.survey("observe", args, deadline.within(patience, spare=1), self._scopes)
            page.intake.news.clear()
            self.evidence = self._evidence(
                survey, [*self._pending_on_wire(), *(work._replace(kind="linger") for work in on_wire)], timeout
            )
        except Closed as closed:
            self.evidence = self.evidence._replace(lost=f"{closed.why} before the claim could be judged")
        except NoAnswer as silence:
            # Chromium answers nothing between the start of a page load and its first byte.
            is_loading = page.intake.loads.is_loading(page.channel.top)
            self.evidence = self._evidence(Survey([], []), self._pending_on_wire(), timeout)._replace(
                lost="" if is_loading else silence.message
            )

    def _pending_on_wire(self) -> List[Work]:
        window, intake = self._window or self._page.window, self._page.intake
        now = intake.journal.cursors.next()
        if not window.is_action and now - window.since > _LOADING_MS * Cursors.PER_MS:
            return []
        pending = []
        for record in intake.traffic.since(window.action):
            if record.action != window.action or record.repeat or record.via == "asset":
                continue
            if record.ended is None:
                pending.append(Work("request", f"{record.method} {self.evidence.short(record.url)}", record))
            elif record.via == "script" and window.is_action and now - record.ended < _SCRIPT_START_MS * Cursors.PER_MS:
                pending.append(Work("linger", "a script"))
        return pending + intake.loads.pending(window.action)

    def _pending_in_frames(self, survey: Survey) -> List[Work]:
        window = self._window or self._page.window
        reported = [work for answer in survey.answers for work in answer.result["pending"]]
        self._probe_is_busy = bool(reported)
        # The record says whether a request has been answered. The probe holds on until its body is in too.
        kinds = {"request": "linger", "timer": "timer" if window.is_action else "linger"}
        pending = [
            Work(kinds.get(work["kind"], work["kind"]), self._page.redactor.text(work["what"])) for work in reported
        ]
        # A frame that was idle may since have had a message from one that was not.
        activity, self._activity = self._activity, [answer.result["activity"] for answer in survey.answers]
        self._unsteady = self._unsteady + 1 if activity != self._activity and not pending else 0
        if len(survey.answers) > 1 and 0 < self._unsteady < _STEADYING_ROUNDS:
            self._probe_is_busy = True
            pending.append(Work("linger", "a message between frames"))
        return pending

    def _readings(self, survey: Survey) -> Dict[int, Json]:
        return {
            leaf.number: merge(self._page, leaf, index, survey)
            for index, leaf in enumerate(self._leaves)
            if survey.answers
        }

    def _evidence(self, survey: Survey, on_wire: Sequence[Work], timeout: Deadline) -> Evidence:
        page, window = self._page, self._window or self._page.window
        since = self._started.since if self._since is None else self._since
        earliest = min([since, window.action, *(leaf.keys.get("since", since) for leaf in self._leaves)])
        events, requests = page.intake.journal.events(earliest), page.intake.traffic.since(earliest)
        results = [answer.result for answer in survey.answers]
        self.stray = self.stray or next((result["stray"] for result in results if "stray" in result), None)
        self._fetch_bodies(requests)
        is_gone = self._since is not None and 0 < self._since < page.intake.journal.born
        return Evidence(
            url=page.url,
            since=since,
            born=page.intake.journal.born,
            action=window.action if window.is_action and since <= window.since else None,
            acted=self._window is not None,
            excused=window.excused if self._since is None else 0,
            events=events,
            requests=requests,
            gaps=[
                *page.intake.journal.gaps(earliest),
                *([] if page.channel.sees_wire else self._off_the_wire(events, requests)),
            ],
            readings=self._readings(survey),
            before=self._before,
            seen=frozenset(
                each.fields["index"] for each in events if each.kind == "seen" and each.fields["watch"] == self._watch
            ),
            pending=[*on_wire, *self._pending_in_frames(survey)],
            more_to_come=any(
                result["laterMs"] is not None and result["laterMs"] < 1000 * timeout.left for result in results
            ),
            blind=survey.blind,
            lost=page.lost
            or ("`since` is from a daemon, a browser or a page that is gone; act again" if is_gone else ""),
            throttled=page.kind == "tab" and any(result["throttled"] for result in results),
            ignore=page.settings.ignore,
            first_party=page.settings.first_party,
        )

    def _off_the_wire(self, events: Sequence[Event], requests: Sequence[Record]) -> List[Gap]:
        """What only a driven browser could have seen."""
        writes = [
            each for each in requests if each.is_write and each.ended and each.status is None and each.error is None
        ]
        unseen = [
            (each, "the status of " + self.evidence.short(each.url))
            for each in writes
            if self.evidence.is_first_party(each.url)
        ]
        unseen += [(each, "a worker's requests") for each in events if each.kind == "worker"]  # type: ignore[misc]
        return [
            Gap("request", "", each.cursor, each.action, f"the user's own tab cannot see {what}; use --drive")
            for each, what in unseen
        ]

    def _fetch_bodies(self, requests: Sequence[Record]) -> None:
        """The probe cannot read a document's or a worker's response, so the browser is asked for those that a
        claim is about.
        """
        wanted = [
            leaf.keys for leaf in self._leaves if leaf.kind == "net" and {"bodyContains", "json"} & set(leaf.keys)
        ]
        for record in requests:
            is_whole = record.wire is not None and record.wire.phase == "end"
            if (
                record.wire
                and is_whole
                and record.received is None
                and not record.probe_follows
                and any(is_addressed(record, keys) for keys in wanted)
            ):
                text = self._page.channel.response_body(record.wire.id)
                if text is not None:
                    self._page.intake.traffic.keep_body(
                        record, "received", Body(self._page.redactor.text(text[:_MAX_BODY]), len(text) > _MAX_BODY)
                    )
