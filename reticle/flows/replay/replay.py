"""Replays one flow in a fresh page, up to the first step that is not a yes."""

import contextlib
import time
from typing import Callable, Dict, List, Mapping, NamedTuple, Optional, Tuple

import gevent

from reticle.deadline import Deadline
from reticle.engine import judging, late
from reticle.engine.command import Command, Context
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.navigate import Navigate
from reticle.engine.runner import Runner
from reticle.errors import ReticleError
from reticle.flows import affected, tabs
from reticle.flows.format import secrets
from reticle.flows.format.document import Flow
from reticle.flows.format.steps import FlowStep
from reticle.flows.replay.diagnosis import Diagnosis, diagnose
from reticle.flows.replay.outcome import NO_CLAIM, OUT_OF_TIME, Candidate, FlowOutcome, StepOutcome
from reticle.model.verdict import NO, UNKNOWN, YES, Reason, Verdict
from reticle.page import navigation
from reticle.page.page import Page
from reticle.verdict.claims import parse_claim
from reticle.verdict.notes import describe_request

# A step is never hurried, or a claim that was only slow would be judged no. It is cut off, and is then unknown.
_STEP_SECONDS = 180
_TAB_SECONDS = 4
_LOOK_SECONDS = 10
_MAX_REQUESTS = 30
_MAX_SERVER_LINES = 10


class Stage(NamedTuple):
    """Where flows are replayed."""

    url: str
    secrets: Mapping[str, str]
    deadline: Deadline
    pictures: bool = False


def check_playable(flow: Flow, stage: Stage) -> None:
    if not flow.claims:
        advice = 'Record it with reticle_act_and_wait or reticle_assert, or give a step an "until".'
        raise ReticleError(NO_CLAIM, f"{flow.file}: no step has a claim, so it proves nothing. {advice}")
    secrets.require(flow.variables, stage.secrets)


class Replay:
    def __init__(self, flow: Flow, stage: Stage, page: Page, open_pages: Callable[[], List[Page]]) -> None:
        self._flow = flow
        self._stage = stage
        self._open_pages = open_pages
        self._tabs = {0: page}
        self._cursors: Dict[int, int] = {}  # At which each step began.
        self._runner = Runner()
        self._actions: Dict[int, int] = {}  # The number of each action's step.

    def run(self) -> FlowOutcome:
        flow, began, taken = self._flow, time.monotonic(), []
        for step in (flow.start, *flow.steps):
            taken.append(self._take(step))
            if taken[-1].verdict.verified != YES:
                break
        taken = self._with_hindsight(taken)
        last = taken[-1]
        if last.verdict.verified == YES:
            because = "its claim holds" if flow.claims == 1 else f"all {flow.claims} claims hold"
            touched = affected.files_loaded(list(self._tabs.values()), 0)
            affected.remember(self._tabs[0].settings.project, flow.file, touched)
        else:
            because = f"step {last.number}, {last.what}: {last.verdict.reason}"
        unreached, seconds = [step.describe() for step in flow.steps[last.number :]], time.monotonic() - began
        return FlowOutcome(flow.name, flow.file, last.verdict.verified, because, last.code, taken, unreached, seconds)

    def _with_hindsight(self, taken: List[StepOutcome]) -> List[StepOutcome]:
        """An earlier step fails after all if no retry came, or if its work went wrong later. The list ends with it."""
        held = self._runner.held
        blame = (held.number, held.result.verdict) if held else None
        if not blame and taken[-1].verdict.verified == YES:
            blame = taken[-1].number, Verdict(UNKNOWN, Reason("time ran out before the timers of its actions had run"))
            with gevent.Timeout(self._stage.deadline.left, False):
                blame = next(filter(None, map(self._late_fault, self._tabs.values())), None)
        if not blame or not blame[1]:
            return taken
        failed = taken[blame[0]]._replace(verdict=blame[1].masked(self._masked), code="", candidates=())
        page = self._tabs[[self._flow.start, *self._flow.steps][blame[0]].tab]
        return [*taken[: blame[0]], self._documented(failed, page)]

    def _late_fault(self, page: Page) -> Optional[Tuple[int, Verdict]]:
        last = len(self._flow.steps)
        try:
            drained = late.drain(Context(page, Deadline(_STEP_SECONDS)))
        except ReticleError as error:
            is_gone = page.is_popup and page.channel.closed
            return None if is_gone else (last, Verdict(UNKNOWN, Reason(error.summary)))
        for fault in drained.faults:
            verdict = Verdict(NO, Reason(f"later, {fault.because}"), source=fault.source)
            return self._actions.get(fault.action, last), verdict
        write = drained.unanswered
        if write is None:
            return None
        return self._actions.get(write.action or 0, last), Verdict(UNKNOWN, Reason(page.site.describe(write)))

    def _take(self, step: FlowStep) -> StepOutcome:
        began = time.monotonic()
        cursor = self._cursors[step.number] = self._tabs[0].now()
        found = Diagnosis(Verdict(UNKNOWN, Reason("time ran out")), OUT_OF_TIME)
        with gevent.Timeout(self._stage.deadline.left, False):
            found = self._play(step)
        page = self._tabs.get(step.tab, self._tabs[0])
        outcome = StepOutcome(
            step.number,
            step.command.tool,
            step.describe(),
            found.verdict.masked(self._masked),
            step.claim,
            found.code,
            [Candidate.load(secrets.map_text(each.to_json(), self._masked)) for each in found.candidates],
            _requests(page, cursor),
            time.monotonic() - began,
        )
        return outcome if found.verdict.verified == YES else self._documented(outcome, page)

    def _play(self, step: FlowStep) -> Diagnosis:
        if not self._find_tab(step.tab):
            return Diagnosis(Verdict(NO, Reason(f"the app did not open tab {step.tab}")))
        page, command = self._tabs[step.tab], step.command
        try:
            command = self._on_stage(step)
            result = self._runner.take(
                step.number, command, Context(page, Deadline(_STEP_SECONDS)), self._following(step)
            )
        except ReticleError as error:
            return diagnose(page, command, error, Deadline(_LOOK_SECONDS))
        if command.opens_window and result.since:
            self._actions[page.window.action] = step.number
            self._cursors[step.number] = result.since
        return Diagnosis(result.verdict or Verdict(YES, Reason(""), notes=result.notes))

    def _on_stage(self, step: FlowStep) -> Command:
        command = step.playable(self._cursors, self._stage.secrets)
        if not isinstance(command, Navigate) or not command.url:
            return command
        is_unnamed = step.number == 0 and not self._flow.document.get("startPath")
        return command.replace(url=self._stage.url if is_unnamed else navigation.resolve(command.url, self._stage.url))

    def _following(self, step: FlowStep) -> Optional[Command]:
        """The next step, if it is a claim whose window holds all of this step's own work."""
        for following in self._flow.steps[step.number : step.number + 1]:
            command = following.command
            if following.tab == step.tab and isinstance(command, Assert) and (command.since or 0) <= step.number:
                return command
        return None

    def _find_tab(self, tab: int) -> bool:
        patience = Deadline(_TAB_SECONDS)
        while tab not in self._tabs:
            opened, own = tabs.opened_by(list(self._tabs.values()), 0)[tab - 1 : tab], self._tabs[0]
            for page in [page for page in self._open_pages() if page.id in opened]:
                page.take_settings(own.settings)
                self._tabs[tab] = page
                return True
            if patience.passed:
                return False
            own.listener.news.clear()
            own.listener.news.wait(min(patience.left, 0.1))
        return True

    def _masked(self, text: str, _key: str = "") -> str:
        for page in self._tabs.values():
            text = page.redactor.known_only(text)
        return text

    def _documented(self, failed: StepOutcome, page: Page) -> StepOutcome:
        lines = page.server.output.lines(self._cursors[failed.number])
        telling = sorted(lines, key=lambda line: line.level == "error")[-_MAX_SERVER_LINES:]
        failed = failed._replace(server_lines=[line.excerpt for line in lines if line in telling])
        return self._pictured(failed, page) if self._stage.pictures and not self._stage.deadline.passed else failed

    def _pictured(self, outcome: StepOutcome, page: Page) -> StepOutcome:
        with contextlib.suppress(ReticleError), gevent.Timeout(_LOOK_SECONDS, False):
            if any(_shows(page, self._stage.secrets[name]) for name in self._flow.variables):
                notes = [*outcome.verdict.notes, "no picture was taken, as the page may show a secret"]
                return outcome._replace(verdict=outcome.verdict._replace(notes=notes))
            return outcome._replace(picture=page.channel.screenshot(None, False))
        return outcome


def _shows(page: Page, secret: str) -> bool:
    in_a_field = {"kind": "element", "css": "input:not([type=password]), textarea", "value": secret}
    anywhere = parse_claim({"kind": "anyOf", "predicates": [{"kind": "text", "contains": secret}, in_a_field]})
    # A window that begins now has no action in it, whose faults would decide the verdict.
    verdict = judging.check(Context(page, Deadline(_LOOK_SECONDS)), anywhere, 0, page.now()).verdict
    return verdict is None or verdict.verified == YES or verdict.rule == "build_error"  # That no says nothing of it.


def _requests(page: Page, cursor: int) -> List[str]:
    calls = [each for each in page.requests.since(cursor) if each.went_wrong or not each.is_resource]
    told = [page.redactor.known_only(describe_request(each, page.site)) for each in calls[:_MAX_REQUESTS]]
    return told + ([f"and {len(calls) - len(told)} more"] if len(calls) > len(told) else [])
