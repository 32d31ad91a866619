"""Looks at the page round by round, until the judge can give a verdict or own work has ended."""

import contextlib
import time
from typing import List, NamedTuple, Optional, Sequence

import gevent

from reticle.base.deadline import Deadline
from reticle.base.schema import Json
from reticle.browser.errors import Closed, NoAnswer
from reticle.model.event import CURSORS_PER_MS, Message
from reticle.model.evidence import Evidence, Input, Work
from reticle.model.steps.claim import Claim
from reticle.model.steps.step import MAX_TIMEOUT_MS
from reticle.model.verdict import NO, YES, Verdict
from reticle.page.evidence import challenges
from reticle.page.frames import Survey
from reticle.page.observe import match_details, pace
from reticle.page.observe.collect import collect, note_invalid_fields
from reticle.page.observe.pending import DoneMessage, Observation, PendingWork, messages_done
from reticle.page.observe.watch import Watch
from reticle.page.page import ANSWER_SECONDS, Page, Recorded
from reticle.page.refs import ElementHandle
from reticle.verdict.judge import judge

_SLICE_SECONDS = 0.25
_POLL_SECONDS = 0.03
_OVERTIME_SECONDS = 1.1  # Enough for an own timer that is already armed.
_SETTLE_MS = 1500
_LATER_TIMER_MS = 2000
_GRACE_SECONDS = 4.0
_ENOUGH = 0.9  # A wait that gets this share of its timeout has not been cut short.


class ActionStart(NamedTuple):
    input: Input
    aimed: Optional[ElementHandle]
    is_press: bool
    words: str  # What it types.
    recorded: Recorded


class Observer:
    def __init__(self, page: Page, claim: Optional[Claim], timeout_ms: int, since: Optional[int] = None) -> None:
        self._page = page
        self._claim = claim
        self._since = since
        self._asked_seconds = timeout_ms / 1000
        capped_seconds = min(timeout_ms, MAX_TIMEOUT_MS) / 1000
        self._watch = Watch(page, claim, capped_seconds + _OVERTIME_SECONDS)
        self._seconds = capped_seconds + self._watch.extra_seconds
        self._cut_short_at: Optional[float] = None
        self._acted = False  # Whether the claim comes with an action.
        self._started = page.window
        self._pending = PendingWork(page)
        self._needs_no_pause = False
        self._messages_done: List[DoneMessage] = []
        self._is_servers_turn = False
        self._is_at_rest = False  # Whether nothing can change the page before the timeout, if that was asked.
        self._later_ms: Optional[float] = None  # Until the next own timer that is not waited for.
        self._pace = pace.first_pace(claim)
        self.misclick: Optional[str] = None  # What a press would have hit by mistake, had it not been swallowed.
        self.evidence = Evidence(page.site, page.window.since)

    def begin_action(self, action: ActionStart, deadline: Deadline) -> None:
        """Start the action's epoch in every frame, and read how things stand before it."""
        self._watch.read_data(deadline)
        window = self._page.next_window(is_action=True)
        args = {
            "epoch": window.action,
            "aimed": action.aimed and action.aimed.handle,
            "guard": action.aimed.handle if action.aimed and action.is_press else None,
            "diary": self._claim is None or self._page.notes_all_shown,
        }
        survey = self._watch.survey("begin", args, deadline.within(ANSWER_SECONDS))
        self._watch.keep_as_before(survey)
        # What the probe had not yet sent has just been filed, and belongs before the window.
        self._acted = True
        doc = survey.answers[0].doc if survey.answers else ""
        if action.words.strip():
            self._page.typed.append((doc, action.words))
        self._started = window._replace(
            since=self._page.now(),
            input=action.input,
            typed=[words for typed_in, words in self._page.typed if typed_in == doc],
            recorded=action.recorded,
            doc=doc,
            invalid_before=[field["name"] for answer in survey.answers for field in answer.result["invalid"]],
        )
        self._page.open(self._started)

    def wait_for_own_work(self, deadline: Deadline) -> Evidence:
        timeout = deadline.within(self._seconds, spare=2)
        while True:
            self._gather(timeout, deadline)
            if self.misclick or self.evidence.unavailable or not self.evidence.pending or timeout.passed:
                return self.evidence
            self._pause(timeout, 0)

    def wait_for_verdict(self, deadline: Deadline) -> Verdict:
        self._page.waits.add(self._watch.id)
        try:
            timeout = deadline.within(self._seconds, spare=3)
            was_capped = self._asked_seconds > MAX_TIMEOUT_MS / 1000
            self._cut_short_at = timeout.left if was_capped or timeout.left < self._asked_seconds * _ENOUGH else None
            verdict = self._judge_until(timeout, deadline)
            is_proved = verdict.verified == YES and self._acted and self._claim is not None
            return self._after_later_timers(verdict, timeout, deadline) if is_proved else verdict
        finally:
            self._page.waits.discard(self._watch.id)

    def _after_later_timers(self, verdict: Verdict, timeout: Deadline, deadline: Deadline) -> Verdict:
        """Return the verdict after the timers that fall due soon, if the action has sent nothing yet.

        It may be about to, as a debounced save is. This wait is made once.
        """
        within_ms = min(_LATER_TIMER_MS, 1000 * timeout.left)
        if self._later_ms is None or self._later_ms > within_ms or self.misclick or _has_sent(self.evidence):
            return verdict
        with contextlib.suppress(Closed, NoAnswer):
            if not _hold_later_timers(self._page, within_ms, deadline):
                return verdict
        proof = self.evidence
        self.wait_for_own_work(deadline)
        if _has_sent(self.evidence) or judge(self._claim, self.evidence).fault:
            return self._judge_until(deadline.within(self._seconds, spare=3), deadline)
        self.evidence = proof  # They only changed the page, as when a toast goes.
        return verdict

    def _judge_until(self, timeout: Deadline, deadline: Deadline) -> Verdict:
        overtime = deadline.within(timeout.left + _OVERTIME_SECONDS, spare=2)
        is_only_unmet = False
        while True:
            is_last, was_at_rest, began = timeout.passed, self._is_at_rest, time.monotonic()
            self._gather(timeout, deadline, explain=is_last or was_at_rest, asks_for_rest=is_only_unmet)
            verdict = judge(self._claim, self.evidence)
            if self.misclick or verdict.final or (is_last and (overtime.passed or not self._hangs_on_a_timer())):
                return verdict
            is_only_unmet = self._is_only_unmet(verdict)
            if is_only_unmet and was_at_rest and self._is_at_rest:
                return verdict
            if not (is_only_unmet and self._is_at_rest):
                self._pause(overtime if is_last else timeout, time.monotonic() - began)

    def _is_only_unmet(self, verdict: Verdict) -> bool:
        """Return whether an action's work is over, and only a change in the page could still meet its claim."""
        if not self._acted or self.evidence.pending or verdict.verified != NO or verdict.is_met:
            return False
        return all(leaf.rests_with_page and not leaf.is_about_time for leaf in self._watch.leaves)

    def _hangs_on_a_timer(self) -> bool:
        """Return whether only a timer stands between the claim and a yes. That is soon over, and worth the wait."""
        requests = [work for work in self.evidence.pending if work.kind in ("request", "stream")]
        is_held_up = self.evidence.action is not None and any(
            work.kind in ("timer", "task") for work in self.evidence.pending
        )
        return is_held_up and judge(self._claim, self.evidence._replace(pending=requests)).verified == YES

    def _pause(self, timeout: Deadline, round_seconds: float) -> None:
        """Wait for news, unless the probe does the waiting or there is news already.

        A heavy page is left most of its time. But a linger runs out with no news, so it is looked at again soon.
        """
        if self._needs_no_pause:
            return
        is_lingering = {work.kind for work in self.evidence.pending} == {"linger"}
        seconds = _POLL_SECONDS if is_lingering else max(_POLL_SECONDS, min(round_seconds, _SLICE_SECONDS))
        news = [self._page.listener.news, *([self._page.server.units.news] if self._is_servers_turn else [])]
        gevent.wait(news, min(timeout.left, seconds), count=1)

    def _gather(
        self, timeout: Deadline, deadline: Deadline, explain: bool = False, asks_for_rest: bool = False
    ) -> None:
        """Take one round, and leave what it found in `evidence`."""
        page = self._page
        self._needs_no_pause = self._is_at_rest = False
        try:
            self._take_round(timeout, deadline, self._arguments(timeout, explain, asks_for_rest))
        except Closed as closed:
            self.evidence = self.evidence._replace(
                unavailable=f"{closed.why} before the claim could be judged",
                input=page.window.input._replace(closed_its_tab=page.is_popup),
            )
        except NoAnswer as silence:
            # Chromium answers nothing between the start of a page load and its first byte.
            is_loading = page.loads.is_loading(page.channel.top)
            unread = self._collect(Survey([], []), self._pending.on_wire())
            self.evidence = unread._replace(unavailable="" if is_loading else silence.message)

    def _arguments(self, timeout: Deadline, explain: bool, asks_for_rest: bool) -> Json:
        """Return those of the probe's `observe`."""
        page = self._page
        waits = page.window.is_action or self._claim is None
        # The probe may send a message while it waits, and it is the daemon that hears of the server's end.
        slice_seconds = _POLL_SECONDS if page.traces.has_sockets and not self._messages_done else _SLICE_SECONDS
        return {
            "settleMs": 1000 * min(timeout.left, slice_seconds) if waits else 0,
            "pace": self._pace if page.window.is_action else pace.WAIT,
            "detail": "explain" if explain else "judge",
            "acting": self._acted,
            "messagesDone": [done.digest for done in self._messages_done],
            "doneMsAgo": min(((page.now() - done.ended) / CURSORS_PER_MS for done in self._messages_done), default=0),
            "isTraced": page.traces.is_on,
            "wantsRest": asks_for_rest,
        }

    def _take_round(self, timeout: Deadline, deadline: Deadline, args: Json) -> None:
        page, watch = self._page, self._watch
        # The wire is read first. What ends during this round needs another, in which the probe sees what came of it.
        was_on_wire = self._pending.on_wire()
        lingering = [work._replace(kind="linger") for work in was_on_wire]
        challenges.detect_auth_dialog(page, deadline, challenges.PATIENCE_MS)
        watch.read_data(deadline)
        survey = self._observe(args, timeout, deadline)
        if watch.has_data_changed(deadline):  # The screen was read for the data as they were.
            lingering.append(Work("linger", "a change in the data"))
        page.listener.news.clear()
        page.server.units.news.clear()
        frames = [Observation.load(answer.result) for answer in survey.answers]
        in_frames, on_wire = self._pending.in_frames(frames, has_time=not timeout.passed), self._pending.on_wire()
        self.misclick = self.misclick or next(filter(None, (frame.misclick for frame in frames)), None)
        self._later_ms = min((frame.later_ms for frame in frames if frame.later_ms is not None), default=None)
        self.evidence = self._collect(survey, [*on_wire, *lingering, *in_frames])._replace(
            newly_invalid=note_invalid_fields(page, survey, frames),
            more_to_come=self._later_ms is not None and self._later_ms < 1000 * timeout.left,
            throttled=page.kind == "tab" and any(frame.throttled for frame in frames),
        )
        if match_details.are_needed(self._claim, self.evidence):
            asked = watch.survey("portray", {}, deadline.within(ANSWER_SECONDS))
            sightings = watch.sightings(self.evidence.events)
            self.evidence = match_details.added(page, self.evidence, asked.visible, sightings)
        self._pace = pace.next_pace(self._pace, self._claim, self.evidence, frames)
        self._is_at_rest = self._pending.is_at_rest(frames, timeout.left)
        done_before, self._messages_done = self._messages_done, messages_done(self.evidence.trace, page.window.action)
        self._is_servers_turn = any(frame.is_servers_turn for frame in frames)
        has_waited = bool(in_frames and args["settleMs"]) and not self._is_servers_turn
        has_news = bool(was_on_wire and not on_wire) or self._messages_done != done_before
        self._needs_no_pause = has_waited or has_news

    def _observe(self, args: Json, timeout: Deadline, deadline: Deadline) -> Survey:
        """Return the frames' answers. A page that is busy gets a grace, but not one that waits for a new document."""
        page = self._page
        try:
            return self._watch.survey("observe", args, deadline.within(timeout.left + 0.3, spare=1))
        except NoAnswer:
            if page.loads.is_loading(page.channel.top):
                raise
        return self._watch.survey("observe", args, deadline.within(_GRACE_SECONDS, spare=1))

    def _collect(self, survey: Survey, pending: Sequence[Work]) -> Evidence:
        evidence = collect(self._page, self._watch, survey, pending, self._started.since, self._since)
        return evidence._replace(acted=self._acted, cut_short_at=self._cut_short_at)


def _has_sent(evidence: Evidence) -> bool:
    """Return whether the action has made a write or sent a message on a socket."""
    has_written = any(request.is_write for request in evidence.own(evidence.requests))
    return has_written or any(message.direction == "out" for message in evidence.own(evidence.of(Message)))


def _hold_later_timers(page: Page, within_ms: float, deadline: Deadline) -> bool:
    """Make own work of the app's timers that fall due soon, and return whether there were any."""
    args = {"withinMs": within_ms, "longestMs": _LATER_TIMER_MS}
    return any(
        answer.result
        for answer in page.frames.survey("awaitLaterTimers", args, deadline.within(ANSWER_SECONDS)).answers
    )


def let_later_timers_run(page: Page, deadline: Deadline) -> None:
    if _hold_later_timers(page, _LATER_TIMER_MS, deadline):
        let_settle(page, deadline, _LATER_TIMER_MS + _SETTLE_MS)


def let_settle(page: Page, deadline: Deadline, timeout_ms: int = _SETTLE_MS) -> Evidence:
    """Wait for the work that a navigation, a scroll or a change of setting has set off."""
    return Observer(page, None, timeout_ms).wait_for_own_work(deadline)
