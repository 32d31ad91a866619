"""Replays one flow in a fresh page, up to the first step that is not a yes."""

import contextlib
import time
from typing import Any, Callable, Dict, List, Mapping, NamedTuple

import gevent

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.flows import affected, player, tabs
from reticle.flows.format import secrets
from reticle.flows.format.document import Flow
from reticle.flows.format.steps import FlowStep, with_cursors
from reticle.flows.replay.diagnosis import diagnose
from reticle.flows.replay.outcome import NO_CLAIM, OUT_OF_TIME, FlowOutcome, StepOutcome
from reticle.page import navigation, proving
from reticle.page.page import Page
from reticle.schema import Json
from reticle.verdict.claims import parse_claim
from reticle.verdict.evidence import Evidence
from reticle.verdict.logic import NO, UNKNOWN, YES

# A step is never hurried, or a claim that was only slow would be judged no. It is cut off, and is then unknown.
_STEP_SECONDS = 180
_TAB_SECONDS = 4
_LOOK_SECONDS = 10
_MAX_REQUESTS = 30
_TOLD = ("verified", "because", "code", "source", "evidence", "notes", "candidates")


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

    def run(self) -> FlowOutcome:
        flow, began, taken = self._flow, time.monotonic(), []
        for step in (flow.start, *flow.steps):
            taken.append(self._take(step))
            if taken[-1].verified != YES:
                break
        last = taken[-1]
        if last.verified == YES:
            because = "its claim holds" if flow.claims == 1 else f"all {flow.claims} claims hold"
            affected.remember(self._tabs[0].settings.project, flow.file, affected.of(list(self._tabs.values()), 0))
        else:
            because = f"step {last.number}, {last.what}: {last.because}"
        unreached = [step.describe() for step in flow.steps[last.number :]]
        return FlowOutcome(
            flow.name, flow.file, last.verified, because, last.code, taken, unreached, time.monotonic() - began
        )

    def _take(self, step: FlowStep) -> StepOutcome:
        began = time.monotonic()
        cursor = self._cursors[step.number] = self._tabs[0].intake.journal.cursors.next()
        result: Json = {"verified": UNKNOWN, "because": "time ran out", "code": OUT_OF_TIME}
        with gevent.Timeout(self._stage.deadline.left, False):
            result = self._play(step)
        if step.tool in ("act", "navigate"):
            self._cursors[step.number] = result.get("since") or cursor
        page = self._tabs.get(step.tab, self._tabs[0])
        told = {"verified": YES, "because": "", **{key: result[key] for key in _TOLD if key in result}}
        told = secrets.map_text(told, lambda text, key: text if key in ("verified", "code") else self._masked(text))
        outcome = StepOutcome(step.number, step.describe(), claim=step.claim, requests=_requests(page, cursor), **told)
        outcome = outcome._replace(seconds=time.monotonic() - began)
        wants_picture = self._stage.pictures and outcome.verified != YES and not self._stage.deadline.passed
        return self._pictured(outcome, page) if wants_picture else outcome

    def _play(self, step: FlowStep) -> Json:
        fields = secrets.reveal(
            with_cursors(step.fields, lambda since: self._cursors[since["step"]]), self._stage.secrets
        )
        if not self._find_tab(step.tab):
            return {"verified": NO, "because": f"the app did not open tab {step.tab}"}
        page = self._tabs[step.tab]
        play = player.act_unjudged if self._is_judged_by_next(step) else player.PLAYERS[step.tool]
        try:
            if "url" in fields:
                is_unnamed = step.number == 0 and not self._flow.document.get("startPath")
                fields["url"] = self._stage.url if is_unnamed else navigation.resolve(fields["url"], self._stage.url)
            return play(page, fields, Deadline(_STEP_SECONDS))
        except ReticleError as error:
            return diagnose(page, fields, error, Deadline(_LOOK_SECONDS))

    def _is_judged_by_next(self, step: FlowStep) -> bool:
        """A claim answers for the last action's own work, if its window holds all of that."""
        following = next(iter(self._flow.steps[step.number :]), None)
        if step.tool != "act" or step.claim or not following or (following.tool, following.tab) != ("assert", step.tab):
            return False
        since: Any = following.fields.get("since") or {"step": step.number}
        return bool(since["step"] <= step.number)

    def _find_tab(self, tab: int) -> bool:
        patience = Deadline(_TAB_SECONDS)
        while tab not in self._tabs:
            opened, own = tabs.opened_by(list(self._tabs.values()), 0)[tab - 1 : tab], self._tabs[0]
            for page in [page for page in self._open_pages() if page.id in opened]:
                page.settings, self._tabs[tab] = own.settings, page
                for secret in self._stage.secrets.values():
                    page.redactor.learn(secret)
                return True
            if patience.passed:
                return False
            own.intake.news.clear()
            own.intake.news.wait(min(patience.left, 0.1))
        return True

    def _masked(self, text: str) -> str:
        for page in self._tabs.values():
            text = page.redactor.known_only(text)
        return text

    def _pictured(self, outcome: StepOutcome, page: Page) -> StepOutcome:
        with contextlib.suppress(ReticleError), gevent.Timeout(_LOOK_SECONDS, False):
            if any(_shows(page, self._stage.secrets[name]) for name in self._flow.variables):
                return outcome._replace(notes=[*outcome.notes, "no picture was taken, as the page may show a secret"])
            return outcome._replace(picture=page.channel.screenshot(None, False))
        return outcome


def _shows(page: Page, secret: str) -> bool:
    in_a_field = {"kind": "element", "css": "input:not([type=password]), textarea", "value": secret}
    anywhere = parse_claim({"kind": "anyOf", "predicates": [{"kind": "text", "contains": secret}, in_a_field]})
    # A window that begins now has no action in it, whose faults would decide the verdict.
    return bool(proving.check(page, anywhere, 0, page.intake.journal.cursors.next(), Deadline(_LOOK_SECONDS))["pass"])


def _requests(page: Page, cursor: int) -> List[str]:
    wording = Evidence(page.url, cursor)
    calls = [
        each for each in page.intake.traffic.since(cursor) if each.went_wrong or each.via not in ("script", "asset")
    ]
    told = [page.redactor.known_only(wording.tell(each)) for each in calls[:_MAX_REQUESTS]]
    return told + ([f"and {len(calls) - len(told)} more"] if len(calls) > len(told) else [])
