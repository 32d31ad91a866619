"""Gathers the evidence for one claim, round by round, until the judge can give a verdict."""

import contextlib
import functools
import itertools
import time
from typing import Any, Dict, List, NamedTuple, Optional, Sequence

import gevent

from reticle.base.deadline import Deadline
from reticle.base.schema import Json
from reticle.browser.channel import Closed, NoAnswer
from reticle.model.event import Event, Message, Sighting
from reticle.model.evidence import Evidence, Input, Work
from reticle.model.network.request import Request
from reticle.model.server import ServerLine
from reticle.model.steps.claim import Answers, Claim, FrameAnswer
from reticle.model.steps.step import MAX_TIMEOUT_MS
from reticle.model.steps.value_source import ResolvedValue
from reticle.model.trace import Trace
from reticle.model.verdict import NO, YES, Verdict
from reticle.page.evidence import challenges, forms
from reticle.page.frames import Survey
from reticle.page.observe import data, gaps, match_details, pace
from reticle.page.observe.pending import Observation, PendingWork
from reticle.page.page import ANSWER_SECONDS, Page, Recorded
from reticle.page.read import build_errors
from reticle.page.refs import ElementHandle
from reticle.verdict.claims.dynamic import DynamicPredicate
from reticle.verdict.judge import judge

_SLICE_SECONDS = 0.25
_POLL_SECONDS = 0.03
_OVERTIME_SECONDS = 1.1  # Enough for an own timer that is already armed.
_END_MARK_SECONDS = 0.01
_SETTLE_MS = 1500
_LATER_TIMER_MS = 2000
_GRACE_SECONDS = 4.0
_ENOUGH = 0.9  # A wait that gets this share of its timeout has not been cut short.
_STALE_CURSOR = "`since` is from a daemon, a browser or a page that is gone; act again"
_watch_ids = itertools.count(int(time.time()))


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
        self._leaves = claim.leaves() if claim else []
        self._questions = [page.for_probe({**leaf.question(), "kind": leaf.kind}) for leaf in self._leaves]
        scopes = [target.scope for leaf in self._leaves for target in leaf.targets if target.scope]
        self._scopes = [page.for_probe({"scope": scope})["scope"] for scope in scopes]
        self._asked_seconds = timeout_ms / 1000
        extra_ms = max((leaf.extra_ms for leaf in self._leaves), default=0)
        self._seconds = (min(timeout_ms, MAX_TIMEOUT_MS) + extra_ms) / 1000
        self._cut_short_at: Optional[float] = None
        self._watch = next(_watch_ids)
        self._acted = False  # Whether the claim comes with an action.
        self._started = page.window
        self._before: Dict[int, Any] = {}
        self._data: Dict[int, ResolvedValue] = {}
        self._data_before: Dict[int, ResolvedValue] = {}
        self._pending = PendingWork(page)
        self._needs_no_rest = False
        self._messages_done: List[Optional[int]] = []  # Those that a traced server has dealt with.
        self._is_servers_turn = False
        self._is_at_rest = False  # Whether nothing can change the page before the timeout, if that was asked.
        self._later_ms: Optional[float] = None  # Until the next own timer that is not waited for.
        self._pace = pace.first_pace(claim)
        self.misclick: Optional[str] = None  # What a press would have hit by mistake, had it not been swallowed.
        self.evidence = Evidence(page.site, page.window.since)

    def begin_action(self, action: ActionStart, deadline: Deadline) -> None:
        """Start the action's epoch in every frame, and read how things stand before it."""
        self._read_data(deadline)
        self._data_before = self._data
        window = self._page.next_window(is_action=True)
        args = {
            "epoch": window.action,
            "claim": self._as_asked(),
            "aimed": action.aimed and action.aimed.handle,
            "guard": action.aimed.handle if action.aimed and action.is_press else None,
            "diary": self._claim is None or self._page.notes_all_shown,
        }
        survey = self._page.frames.survey("begin", args, deadline.within(ANSWER_SECONDS), self._scopes)
        self._before = self._readings(survey)
        for leaf, question in zip(self._leaves, self._questions):
            question.update(leaf.narrowed(self._before[leaf.number]))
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
            self._rest(timeout, 0)

    def wait_for_verdict(self, deadline: Deadline) -> Verdict:
        self._page.waits.add(self._watch)
        try:
            timeout = deadline.within(self._seconds, spare=3)
            was_capped = self._asked_seconds > MAX_TIMEOUT_MS / 1000
            self._cut_short_at = timeout.left if was_capped or timeout.left < self._asked_seconds * _ENOUGH else None
            verdict = self._judge_until(timeout, deadline)
            is_proved = verdict.verified == YES and self._acted and self._claim is not None
            return self._after_later_timers(verdict, timeout, deadline) if is_proved else verdict
        finally:
            self._page.waits.discard(self._watch)

    def _after_later_timers(self, verdict: Verdict, timeout: Deadline, deadline: Deadline) -> Verdict:
        """An action that has sent nothing may be about to, as a debounced save is. Its yes waits for that, once."""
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
                self._rest(overtime if is_last else timeout, time.monotonic() - began)

    def _is_only_unmet(self, verdict: Verdict) -> bool:
        """Return whether an action's work is over, and only a change in the page could still meet its claim."""
        if not self._acted or self.evidence.pending or verdict.verified != NO or verdict.is_met:
            return False
        return all(leaf.rests_with_page and not leaf.is_about_time for leaf in self._leaves)

    def _hangs_on_a_timer(self) -> bool:
        """Whether only a timer stands between the claim and a yes. That is soon over, and worth the wait."""
        requests = [work for work in self.evidence.pending if work.kind in ("request", "stream")]
        is_held_up = self.evidence.action is not None and any(
            work.kind in ("timer", "task") for work in self.evidence.pending
        )
        return is_held_up and judge(self._claim, self.evidence._replace(pending=requests)).verified == YES

    def _rest(self, timeout: Deadline, round_seconds: float) -> None:
        """Wait for news, unless the probe does the waiting or there is news already.

        A heavy page is left most of its time. But a linger runs out with no news, so it is looked at again soon.
        """
        if self._needs_no_rest:
            return
        is_lingering = {work.kind for work in self.evidence.pending} == {"linger"}
        seconds = _POLL_SECONDS if is_lingering else max(_POLL_SECONDS, min(round_seconds, _SLICE_SECONDS))
        news = [self._page.listener.news, *([self._page.server.units.news] if self._is_servers_turn else [])]
        gevent.wait(news, min(timeout.left, seconds), count=1)

    def _as_asked(self) -> Json:
        ms, running = 1000 * (self._seconds + _OVERTIME_SECONDS), [self._watch, *self._page.waits]
        return {"id": self._watch, "ms": ms, "running": running, "questions": self._questions}

    def _gather(
        self, timeout: Deadline, deadline: Deadline, explain: bool = False, asks_for_rest: bool = False
    ) -> None:
        page = self._page
        self._needs_no_rest = self._is_at_rest = False
        # The wire is read first: what ends during the round must be followed by another, in which the probe sees what
        # came of it.
        on_wire = self._pending.on_wire()
        had_wire = bool(on_wire)
        waits = page.window.is_action or self._claim is None
        # The probe may have sent a message since it was asked, and it is the daemon that hears of the server's end.
        slice_seconds = _POLL_SECONDS if page.traces.has_sockets and not self._messages_done else _SLICE_SECONDS
        settle_ms = 1000 * min(timeout.left, slice_seconds) if waits else 0
        messages_done = self._messages_done
        args = {
            "claim": self._as_asked(),
            "settleMs": settle_ms,
            "pace": self._pace if page.window.is_action else pace.WAIT,
            "detail": "explain" if explain else "judge",
            "acting": self._acted,
            "messagesDone": messages_done,
            "isTraced": page.traces.is_on,
            "wantsRest": asks_for_rest,
        }
        try:
            challenges.detect_auth_dialog(page, deadline, challenges.PATIENCE_MS)
            self._read_data(deadline)
            survey = self._observe(args, timeout, deadline)
            # The screen was read for the data as they were, so if those have changed, it must be read again.
            if self._data and self._data != self._data_now(deadline):
                on_wire.append(Work("task", "a change in the data"))
            page.listener.news.clear()
            page.server.units.news.clear()
            frames = [Observation.load(answer.result) for answer in survey.answers]
            in_frames = self._pending.in_frames(frames, has_time=not timeout.passed)
            still_on_wire = self._pending.on_wire()
            self._is_servers_turn = any(frame.is_servers_turn for frame in frames)
            has_waited = bool(in_frames and settle_ms) and not self._is_servers_turn
            self._needs_no_rest = has_waited or (had_wire and not still_on_wire)
            self.misclick = self.misclick or next(filter(None, (frame.misclick for frame in frames)), None)
            just_ended = [work._replace(kind="linger") for work in on_wire]
            self._later_ms = min((frame.later_ms for frame in frames if frame.later_ms is not None), default=None)
            self.evidence = self._evidence(survey, [*still_on_wire, *just_ended, *in_frames])._replace(
                newly_invalid=self._note_invalid_fields(survey, frames),
                more_to_come=self._later_ms is not None and self._later_ms < 1000 * timeout.left,
                throttled=page.kind == "tab" and any(each.throttled for each in frames),
            )
            if match_details.are_needed(self._claim, self.evidence):
                asked = page.frames.survey(
                    "portray", {"claim": args["claim"]}, deadline.within(ANSWER_SECONDS), self._scopes
                )
                self.evidence = match_details.added(
                    page, self.evidence, asked.visible, self._sightings(self.evidence.events)
                )
            self._pace = pace.next_pace(self._pace, self._claim, self.evidence, frames)
            self._is_at_rest = self._pending.is_at_rest(frames, timeout.left)
            self._needs_no_rest = self._needs_no_rest or self._messages_done != messages_done
        except Closed as closed:
            self.evidence = self.evidence._replace(
                unavailable=f"{closed.why} before the claim could be judged",
                input=page.window.input._replace(closed_its_tab=page.is_popup),
            )
        except NoAnswer as silence:
            # Chromium answers nothing between the start of a page load and its first byte.
            is_loading = page.loads.is_loading(page.channel.top)
            unread = self._evidence(Survey([], []), self._pending.on_wire())
            self.evidence = unread._replace(unavailable="" if is_loading else silence.message)

    def _note_invalid_fields(self, survey: Survey, frames: Sequence[Observation]) -> List[str]:
        """Return the fields that the action has had marked invalid, and tell a form's post if it came back so."""
        window = self._page.window
        invalid = [field for frame in frames for field in frame.invalid]
        if not invalid or not window.is_action:
            return []
        if survey.answers[0].doc != window.doc:
            for post in [page for page in self._page.documents(window.since) if page.is_write][-1:]:
                forms.mark_if_returned(post, frames[0].invalid, window.invalid_before)
        return forms.newly_invalid(invalid, window.invalid_before)

    def _data_now(self, deadline: Deadline) -> Dict[int, ResolvedValue]:
        leaves = [each for each in self._leaves if isinstance(each, DynamicPredicate)]
        return {each.number: data.read(each.source, self._page, deadline) for each in leaves}

    def _read_data(self, deadline: Deadline) -> None:
        self._data = self._data_now(deadline)
        for index, leaf in enumerate(self._leaves):
            if isinstance(leaf, DynamicPredicate):
                self._questions[index] = self._page.for_probe(leaf.question_for(self._data[leaf.number]))

    def _observe(self, args: Json, timeout: Deadline, deadline: Deadline) -> Survey:
        """A page that is busy gets a grace. One that waits for the next document does not."""
        page = self._page
        try:
            return page.frames.survey("observe", args, deadline.within(timeout.left + 0.3, spare=1), self._scopes)
        except NoAnswer:
            if page.loads.is_loading(page.channel.top):
                raise
        return page.frames.survey("observe", args, deadline.within(_GRACE_SECONDS, spare=1), self._scopes)

    def _sightings(self, events: Sequence[Event]) -> List[Sighting]:
        return [each for each in events if isinstance(each, Sighting) and each.watch == self._watch]

    def _readings(self, survey: Survey) -> Dict[int, Any]:
        page, readings = self._page, {}
        for index, leaf in enumerate(self._leaves if survey.answers else ()):
            frames = [
                FrameAnswer(each.result["readings"][index], each.frame.visible, functools.partial(page.element, each))
                for each in survey.answers
            ]
            readings[leaf.number] = leaf.read(Answers(frames, page.url, page.redactor.notice, page.cookies))
        return readings

    def _trace(self, requests: Sequence[Request], events: Sequence[Event]) -> Trace:
        """A request's end mark comes just after its answer. To wait a moment for it here spares a round."""
        page, window = self._page, self._page.window
        sent = [*requests, *(event for event in events if isinstance(event, Message))]
        patience = Deadline(_END_MARK_SECONDS)
        while True:
            trace = page.traces.trace(sent, page.site, window.typed, window.action)
            answered = [it for it in trace.served if isinstance(it.carrier, Request) and it.carrier.ended]
            if patience.passed or not any(it.is_running for it in answered) or not window.is_action:
                return trace
            page.server.units.news.clear()
            page.server.units.news.wait(patience.left)

    def _evidence(self, survey: Survey, pending: Sequence[Work]) -> Evidence:
        page, window = self._page, self._page.window
        since = self._started.since if self._since is None else self._since
        earliest = min([since, window.action, *(leaf.since for leaf in self._leaves if leaf.since is not None)])
        events, requests = page.journal.events(earliest), page.requests.since(earliest)
        gaps.fetch_bodies(page, self._leaves, requests)
        gaps.fetch_downloads(page, self._leaves, events)
        is_gone = self._since is not None and 0 < self._since < page.journal.watched_since
        output, wants_output = page.server.output, any(leaf.kind == ServerLine.kind for leaf in self._leaves)
        server_lines = output.lines(earliest) if wants_output else []
        trace = self._trace(requests, events)
        on_server = page.traces.pending(trace, window.action) if window.is_action else []
        messages = [it for it in trace.served if isinstance(it.carrier, Message) and it.carrier.action == window.action]
        is_done = not any(it.gap or it.is_running for it in messages)
        self._messages_done = (
            [it.carrier.digest for it in messages if isinstance(it.carrier, Message)] if is_done else []
        )
        return Evidence(
            site=page.site,
            since=since,
            watched_since=page.journal.watched_since,
            action=window.action if window.is_action and since <= window.since else None,
            acted=self._acted,
            reported_until=window.reported_until if self._since is None else 0,
            input=window.input,
            typed=window.typed,
            recorded=window.recorded.writes,
            recorded_rows=window.recorded.rows,
            recorded_typed_into=window.recorded.typed_into,
            trace=trace,
            events=events,
            requests=requests,
            documents=page.documents(earliest),
            server_lines=server_lines,
            why_no_server_lines=output.why_no_lines(since) if wants_output else "",
            gaps=[*page.journal.gaps(earliest), *output.gaps(earliest), *gaps.off_the_wire(page, events, requests)],
            readings=self._readings(survey),
            before=self._before,
            data=self._data,
            data_before=self._data_before,
            seen=frozenset(each.index for each in self._sightings(events)),
            pending=[*pending, *on_server, *(self._pending.in_server() if wants_output else ())],
            unreadable_frames=survey.unreadable_frames,
            emulation=page.channel.emulation,
            cut_short_at=self._cut_short_at,
            build_error=build_errors.shown(page, survey),
            unavailable=page.unavailable or (_STALE_CURSOR if is_gone else ""),
        )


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
