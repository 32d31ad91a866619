"""Replays one flow in a fresh page, up to the first step that is not a yes."""

import contextlib
import time
from typing import Callable, Dict, List, Mapping, Optional, Tuple
from urllib.parse import urlsplit

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import brief
from reticle.engine import late, sentences
from reticle.engine.command import Command, Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.navigate import Navigate
from reticle.engine.runner import Runner
from reticle.flows import affected, tabs
from reticle.flows.format import secrets, unique
from reticle.flows.format.document import Flow
from reticle.flows.format.steps import FlowStep
from reticle.flows.replay import attachments, comparison, trials
from reticle.flows.replay.diagnosis import Diagnosis, asks_to_sign_in, diagnose
from reticle.flows.replay.outcome import OUT_OF_TIME, SIGNED_OUT, FlowOutcome, SetupState, StepOutcome
from reticle.flows.replay.stage import Stage
from reticle.flows.replay.trials import Trial
from reticle.flows.tabs import Seat
from reticle.model.network.request import Request
from reticle.model.result import Result
from reticle.model.steps.action import Edit
from reticle.model.steps.claim import Claim
from reticle.model.verdict import UNKNOWN, YES, Verdict
from reticle.page import navigation, storage
from reticle.page.page import Page
from reticle.redact import excerpt
from reticle.verdict import steps
from reticle.verdict.facts import writes

# A step keeps its whole timeout when time runs out, or a slow claim would be no. It is cut off, and is unknown.
_STEP_SECONDS = 180
_TAB_SECONDS = 4
_SIGN_IN_STEPS = 2  # How far from its password a step of signing in may be.
_READ_SECONDS = 10
_CUT_SHORT = steps.not_judged("time ran out before the timers of its actions had run")


class Replay:
    def __init__(
        self,
        flow: Flow,
        stage: Stage,
        pages: Mapping[str, Page],
        open_pages: Callable[[], List[Page]],
        setup_state: SetupState,
        trial: Optional[Trial] = None,
    ) -> None:
        """`pages` has a fresh one for each of its users. A `trial` ends it at its step, which is judged as that."""
        self._flow = flow
        self._stage = stage
        self._open_pages = open_pages
        self._setup_state = setup_state
        self._trial = trial
        self._texts = {**setup_state.texts, **unique.fresh(flow.unique)}
        self._tabs = {Seat(user): page for user, page in pages.items()}
        self._first = pages[flow.users[0]]
        self._cursors: Dict[int, int] = {}  # At which each step began.
        self._runner = Runner()
        self._actions: Dict[int, int] = {}  # The number of each action's step.

    def run(self) -> FlowOutcome:
        """Return how it went, masked. That comes last, so that a secret which a late step taught is masked too."""
        return self._run().masked(self._first.server.redactor.sentence)

    def _run(self) -> FlowOutcome:
        flow, began, page, taken = self._flow, time.monotonic(), self._first, []
        self._restore_logins()
        for step in (flow.start, *flow.steps[: self._trial.step if self._trial else None]):
            taken.append(self._take(step))
            if taken[-1].verdict.verified != YES:
                break
        has_lost_its_login = taken[-1].verdict.verified != YES and self._has_lost_its_login(taken[-1])
        if self._trial:
            tried = self._of_trial(self._trial, taken, time.monotonic() - began)
            return tried._replace(lost_its_login=has_lost_its_login)
        is_left = self._setup_state.is_wanted and taken[-1].verdict.verified == YES
        setup_state = self._logins() if is_left else None
        taken = [step._replace(writes=self._writes_of(step.number)) for step in self._with_late_failure(taken)]
        last = taken[-1]
        if last.verdict.verified == YES:
            because = "its claim holds" if flow.claims == 1 else f"all {flow.claims} claims hold"
            affected.remember(page.settings.project, flow.file, affected.files_loaded(list(self._tabs.values()), 0))
        else:
            because = last.describe()
        unreached = [step.describe() for step in flow.steps[last.number :]]
        seconds = time.monotonic() - began
        outcome = FlowOutcome(
            flow.name, flow.file, last.verdict.verified, because, last.code, taken, unreached, seconds
        )
        return outcome._replace(setup_state=setup_state, lost_its_login=has_lost_its_login)

    def _restore_logins(self) -> None:
        """Give each user the login that a set-up left under that name.

        If there is none for the flow's first user, that user gets the login of the set-up's first user.
        """
        left = self._setup_state.states
        for seat, page in self._tabs.items():
            is_known = any(user == seat.user for user, _ in left)
            wanted = seat.user if is_known or page is not self._first else ""
            for state in (state for user, state in left if user == wanted):
                storage.restore(page, state)

    def _logins(self) -> SetupState:
        """Return those that it leaves, and those that its own set-ups left for users that it has not."""
        own = {seat.user: page for seat, page in self._tabs.items() if not seat.tab and not page.channel.closed}
        states = {user: storage.storage_state(page, Deadline(_READ_SECONDS)) for user, page in own.items()}
        if self._flow.users[0] in states:
            states.setdefault("", states[self._flow.users[0]])
        inherited = [(user, state) for user, state in self._setup_state.states if user not in states]
        return SetupState([*inherited, *states.items()], self._texts)

    def _has_lost_its_login(self, failed: StepOutcome) -> bool:
        """Return whether it seems to have failed as its login ended, before it had stored anything."""
        if not self._setup_state.states:
            return False
        page = self._tabs.get([self._flow.start, *self._flow.steps][failed.number].seat, self._first)
        made = [write for number in range(1, failed.number + 1) for write in self._writes_of(number)]
        if any(writes.worked(write) for write in made):
            return False
        is_refused = any(
            request.status == 401 and page.site.is_first_party(request.url) for request in page.requests.since(0)
        )
        return failed.code == SIGNED_OUT or is_refused or asks_to_sign_in(page, Deadline(_READ_SECONDS))

    def _of_trial(self, trial: Trial, taken: List[StepOutcome], seconds: float) -> FlowOutcome:
        last = taken[-1]
        verified, because = last.verdict.verified, last.describe()
        if last.number < trial.step or last.code:
            advice = 'if the server remembers the last run, give the flow "unique" texts'
            verified, because = UNKNOWN, f"the write was not reached: {because}; {advice}"
        name = trial.name_in(self._flow.name)
        return FlowOutcome(name, self._flow.file, verified, because, "", taken, (), seconds, is_trial=True)

    def _writes_of(self, number: int) -> List[Request]:
        return [
            write
            for page in self._tabs.values()
            for write in page.requests.since(self._cursors[number])
            if write.is_write
            and self._actions.get(write.action or 0) == number
            and not write.repeat
            and not write.mocked
            if page.site.is_first_party(write.url) and not page.site.ignores(write)
        ]

    def _with_late_failure(self, taken: List[StepOutcome]) -> List[StepOutcome]:
        """Return the steps, up to one that fails after all: no retry came, or its work went wrong later."""
        held = self._runner.held
        blame = (held.number, held.result.verdict) if held else None
        if not blame and taken[-1].verdict.verified == YES:
            blame = taken[-1].number, _CUT_SHORT
            with gevent.Timeout(self._stage.deadline.left, False):
                blame = next(filter(None, map(self._late_fault, self._tabs.values())), None)
        if not blame or not blame[1]:
            return taken
        code = OUT_OF_TIME if blame[1] is _CUT_SHORT else ""
        failed = taken[blame[0]]._replace(verdict=blame[1], code=code, candidates=())
        page = self._tabs[[self._flow.start, *self._flow.steps][blame[0]].seat]
        return [*taken[: blame[0]], self._with_attachments(failed, page)]

    def _late_fault(self, page: Page) -> Optional[Tuple[int, Verdict]]:
        last = len(self._flow.steps)
        try:
            drained = late.drain(Context(page, Deadline(_STEP_SECONDS)))
        except ReticleError as error:
            is_gone = page.is_popup and page.channel.closed
            return None if is_gone else (last, steps.not_judged(error.summary))
        if drained.faults:
            fault = drained.faults[0]
            return self._actions.get(fault.action, last), steps.of_late_fault(fault.because, fault.source)
        write = drained.unanswered
        if write is None:
            return None
        return self._actions.get(write.action or 0, last), steps.not_judged(page.site.describe(write))

    def _take(self, step: FlowStep) -> StepOutcome:
        began = time.monotonic()
        cursor = self._cursors[step.number] = self._first.now()
        found = Diagnosis(steps.not_judged("time ran out"), OUT_OF_TIME)
        with gevent.Timeout(self._stage.deadline.left, False):
            found = self._play(step)
        page = self._tabs.get(step.seat, self._first)
        loads = page.documents(cursor)
        outcome = StepOutcome(
            step.number,
            step.command.tool,
            step.describe(),
            found.verdict,
            step.claim,
            found.code,
            found.candidates,
            attachments.calls_since(cursor, page),
            time.monotonic() - began,
            says=_sentence(step),
            page_status=loads[-1].status if loads else None,
        )
        if found.verdict.verified != YES:
            return self._with_attachments(outcome, page)
        if self._stage.is_compared and not self._trial:
            with contextlib.suppress(ReticleError):
                outcome = outcome._replace(observed=comparison.observe(page, cursor, found.verdict, self._texts))
        if self._stage.pictures and step.claim and not self._trial:
            outcome = attachments.with_picture(outcome, page)
        return outcome._replace(shown=trials.all_shown(page)) if page.notes_all_shown else outcome

    def _play(self, step: FlowStep) -> Diagnosis:
        if not self._find_tab(step.seat):
            return Diagnosis(steps.not_possible(f"the app did not open tab {step.seat.tab}"))
        page, command = self._tabs[step.seat], step.command
        page.notes_all_shown = self._stage.faults and self._trial is None
        try:
            command = self._on_stage(step)
            is_new_user = page is not self._first and not step.seat.tab and page.url == "about:blank"
            if is_new_user and not isinstance(command, Navigate):
                self._on_stage(self._flow.start).run(Context(page, Deadline(_STEP_SECONDS)))
            if self._trial and step.number == self._trial.step and isinstance(command, Act):
                claim = command.claim or self._claim_after(step)
                return Diagnosis(trials.run(self._trial, command, claim, Context(page, Deadline(_STEP_SECONDS))))
            context = Context(page, Deadline(_STEP_SECONDS))
            result = self._stage.run_and_keep(
                page, command, lambda: self._runner.take(step.number, command, context, self._following(step))
            )
        except ReticleError as error:
            if error.code == "no_match" and self._was_sent_to_sign_in(step, page):
                return Diagnosis(
                    steps.signed_out(excerpt(urlsplit(page.url).path), f"there is {error.summary}"), SIGNED_OUT
                )
            return diagnose(page, command, error, Deadline(_READ_SECONDS))
        cut = self._unique_text_cut(command, result)
        if cut:
            return cut
        if command.opens_window and result.since:
            self._actions[page.window.action] = step.number
            self._cursors[step.number] = result.since
        return Diagnosis(result.verdict or steps.taken(result.notes))

    def _was_sent_to_sign_in(self, step: FlowStep, page: Page) -> bool:
        """Return whether it is on a sign-in page that it did not ask for, and has no password to type there."""
        own = [other for other in (self._flow.start, *self._flow.steps) if other.seat.user == step.seat.user]
        opened = [other.command for other in own if other.number <= step.number and isinstance(other.command, Navigate)]
        asked = next((urlsplit(command.url).path for command in reversed(opened) if command.url), None)
        nearby = [other.fields for other in own if abs(other.number - step.number) <= _SIGN_IN_STEPS]
        if asked == urlsplit(page.url).path or secrets.variables_in(nearby):
            return False
        return asks_to_sign_in(page, Deadline(_READ_SECONDS))

    def _unique_text_cut(self, command: Command, result: Result) -> Optional[Diagnosis]:
        cut_at = result.acted_on.cut_at if result.acted_on else 0
        typed = command.action.words if isinstance(command, Act) and isinstance(command.action, Edit) else ""
        written = next((written for written, fresh in self._texts.items() if fresh in typed), None)
        if not cut_at or written is None:
            return None
        fact = f"the field's maxlength of {cut_at} cut the suffix of the unique text {brief(written)}"
        advice = f"make that text {len(typed) - cut_at} characters shorter"
        return Diagnosis(steps.not_judged(fact, advice), "unique_cut")

    def _on_stage(self, step: FlowStep) -> Command:
        command = step.playable(self._cursors, self._stage.secrets, self._texts)
        if not isinstance(command, Navigate) or not command.url:
            return command
        is_unnamed = step.number == 0 and not self._flow.document.get("startPath")
        return command.replace(url=self._stage.url if is_unnamed else navigation.resolve(command.url, self._stage.url))

    def _following(self, step: FlowStep) -> Optional[Command]:
        """Return the next step, if it is a claim whose window holds all of this step's own work."""
        if step.number >= len(self._flow.steps):
            return None
        following = self._flow.steps[step.number]
        command = following.command
        reaches_back = isinstance(command, Assert) and (command.since or 0) <= step.number
        return command if reaches_back and following.seat == step.seat else None

    def _claim_after(self, step: FlowStep) -> Optional[Claim]:
        following = self._flow.steps[step.number] if self._following(step) else None
        cursors = {**self._cursors, step.number + 1: 0}
        return following.playable(cursors, self._stage.secrets, self._texts).claim if following else None

    def _find_tab(self, seat: Seat) -> bool:
        patience, own = Deadline(_TAB_SECONDS), self._tabs[Seat(seat.user)]
        while seat not in self._tabs:
            opened = tabs.opened_by(self._tabs, seat.user, 0)[seat.tab - 1 : seat.tab]
            page = next((page for page in self._open_pages() if page.id in opened), None)
            if page:
                page.take_settings(own.settings)
                self._tabs[seat] = page
                return True
            if patience.passed:
                return False
            own.listener.news.clear()
            own.listener.news.wait(min(patience.left, 0.1))
        return True

    def _with_attachments(self, failed: StepOutcome, page: Page) -> StepOutcome:
        failed = attachments.with_logs(failed, page, self._cursors[failed.number])
        wants_picture = self._stage.pictures and not self._stage.deadline.passed
        return attachments.with_picture(failed, page) if wants_picture else failed


def _sentence(step: FlowStep) -> str:
    does = ", ".join(filter(None, [step.seat.user and f"as {step.seat.user}", sentences.of_step(step.command)]))
    claim = step.command.claim
    return sentences.sentence([does], claim) if claim else f"{does[:1].upper()}{does[1:]}."
