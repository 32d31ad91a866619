"""Trials of a failing server: one step's write gets a 500, or is dropped, and the app must own up to that."""

import contextlib
import re
from typing import Iterator, List, NamedTuple, Optional, Sequence

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine import judging, late
from reticle.engine.command import Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.mock import NetworkMock
from reticle.engine.commands.request import SendRequest
from reticle.flows.format.document import Flow
from reticle.flows.replay import trial_writes
from reticle.flows.replay.outcome import FlowOutcome
from reticle.model.event import Dialog
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.steps.claim import Claim
from reticle.model.steps.mock import Mock
from reticle.model.steps.step import DEFAULT_TIMEOUT_MS
from reticle.model.verdict import YES, Verdict
from reticle.page.observe.observer import Observer, let_settle
from reticle.page.page import ANSWER_SECONDS, Page
from reticle.traffic import routes
from reticle.verdict.claims.visibility import ScreenPredicate
from reticle.verdict.predicates.combinators import Not
from reticle.verdict.trials import ERROR_WORDS, ClaimedPart, TrialEvidence, judge_trial

_WIRE_SECONDS = 3  # The browser says later than the page that a request was mocked.


class Trial(NamedTuple):
    step: int
    write: Request  # As it was made while the server was healthy.
    pattern: str  # Of its URL.
    is_dropped: bool
    healthy_text: str  # All that the step showed then.

    def name_in(self, flow_name: str) -> str:
        fault = "is dropped" if self.is_dropped else "gets 500"
        return f"{flow_name} (step {self.step}, {routes.route_of(self.write)} {fault})"

    @property
    def mock(self) -> Mock:
        """It stays until the page closes, so that no retry gets through."""
        rule = Mock(url_contains="", method=self.write.method, pattern=self.pattern)
        return rule.replace(abort=True) if self.is_dropped else rule.replace(status=500, body={"error": ERROR_WORDS})


def trials_for(flow: Flow, outcome: FlowOutcome) -> Iterator[Trial]:
    for step in outcome.steps[1:]:
        own, *following = [flow_step.command for flow_step in flow.steps[step.number - 1 : step.number + 1]]
        if isinstance(own, SendRequest):  # No code of the app's is there to own up.
            continue
        claim = own.claim or next((command.claim for command in following if isinstance(command, Assert)), None)
        # What the step shows after a moment is there by the end of the next.
        shown = "\n".join(later.shown for later in outcome.steps[step.number : step.number + 2])
        for write in trial_writes.to_try(step.writes, claim):
            pattern = trial_writes.pattern_for(write, step.writes)
            yield from (Trial(step.number, write, pattern, is_dropped, shown) for is_dropped in (False, True))


def all_shown(page: Page) -> str:
    """Return the text of every frame, and all that the last action showed in passing."""
    alerts = [dialog.text for dialog in page.journal.events_of(Dialog, page.window.since)]
    with contextlib.suppress(ReticleError):
        answers = page.frames.survey("allShown", {}, Deadline(ANSWER_SECONDS)).visible
        return "\n".join([*alerts, *(answer.result for answer in answers)])
    return ""


def run(trial: Trial, action: Act, claim: Optional[Claim], context: Context) -> Verdict:
    """Take the step with its write failing, and return the verdict. `claim` is its own, or the next assert's."""
    parts = [part for part in _on_screen(claim) if not _holds(part, context)]
    NetworkMock(mocks=[trial.mock, *context.page.channel.mocks]).run(context)
    action.replace(until=None).run(context)
    if not _writes_tried(trial, _evidence(context)):
        late.drain(context)
    verdict = judge_trial(_gather(trial, parts, context))
    if not verdict.final:
        late.drain(context)
        verdict = judge_trial(_gather(trial, parts, context))
    verdict = judging.attach_source_line(verdict, context)
    # No mock holds what a page sends as it closes.
    context.page.frames.survey("hushLeaving", {}, context.deadline.within(ANSWER_SECONDS))
    return verdict


def _gather(trial: Trial, parts: Sequence[Claim], context: Context) -> TrialEvidence:
    evidence = _evidence(context)
    writes = _writes_tried(trial, evidence)
    patience = context.deadline.within(_WIRE_SECONDS)
    while not all(write.mocked for write in writes) and not patience.passed:
        gevent.sleep(0.01)
    return TrialEvidence(
        evidence, writes, [ClaimedPart(part, _holds(part, context)) for part in parts], trial.healthy_text
    )


def _on_screen(claim: Optional[Claim]) -> List[Claim]:
    """Return the parts of a claim that are about the screen, each as a claim of its own."""
    leaves = (
        [(leaf, affirmed) for leaf, affirmed in claim.signed_leaves() if isinstance(leaf, ScreenPredicate)]
        if claim
        else []
    )
    alone = [(leaf.replace(number=0, since=None), affirmed) for leaf, affirmed in leaves]
    return [leaf if affirmed else Not(predicate=None, parts=[leaf]) for leaf, affirmed in alone]


def _holds(part: Claim, context: Context) -> Optional[str]:
    """Return the fact, if it holds at this moment."""
    observer = Observer(context.page, part, 0, context.page.now())
    observer.wait_for_verdict(context.deadline)
    found = part.weigh(observer.evidence._replace(action=None))
    return found.fact if found.truth == YES and not found.fleeting else None


def _evidence(context: Context) -> Evidence:
    return let_settle(context.page, context.deadline, DEFAULT_TIMEOUT_MS)


def _writes_tried(trial: Trial, evidence: Evidence) -> List[Request]:
    """Return the writes on the trial's route, or else those with another slug in their path."""
    made = [request for request in evidence.own(evidence.requests) if request.method == trial.write.method]
    same = [write for write in made if routes.route_of(write) == routes.route_of(trial.write)]
    elsewhere = [write for write in made if routes.path_without_ids(write) != routes.path_without_ids(trial.write)]
    return same or [write for write in elsewhere if re.search(trial.pattern, write.url)]
