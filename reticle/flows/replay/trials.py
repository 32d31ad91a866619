"""Trials of a failing server: one step's write gets a 500, or is dropped, and the app must own up to that."""

import re
from typing import Iterator, List, NamedTuple, Optional, Sequence

import gevent

from reticle.engine import judging, late
from reticle.engine.command import Context
from reticle.engine.commands.act import Act
from reticle.engine.commands.assertion import Assert
from reticle.engine.commands.mock import NetworkMock
from reticle.flows.format.document import Flow
from reticle.flows.replay import trial_writes
from reticle.flows.replay.outcome import FlowOutcome
from reticle.model.appearance import Appearance
from reticle.model.claim import Claim, Predicate
from reticle.model.event import ConsoleLine
from reticle.model.evidence import Evidence
from reticle.model.mock import Mock
from reticle.model.request import Request
from reticle.model.step import DEFAULT_TIMEOUT_MS
from reticle.model.verdict import NO, UNKNOWN, YES, Reason, Verdict
from reticle.page.evidence.observer import Observer, let_settle
from reticle.redact import raw
from reticle.schema import brief
from reticle.verdict import wording
from reticle.verdict.predicates.combinators import Not
from reticle.verdict.rules import uncaught_error
from reticle.verdict.sight import ScreenPredicate
from reticle.verdict.writes import purposes
from reticle.verdict.writes.screen import Reader, news_of

_WIRE_SECONDS = 3  # The browser says later than the page that a request was mocked.


class Trial(NamedTuple):
    step: int
    write: Request  # As it was made while the server was healthy.
    pattern: str  # Of its URL.
    is_dropped: bool

    def name_in(self, flow_name: str) -> str:
        fault = "is dropped" if self.is_dropped else "gets 500"
        return f"{flow_name} (step {self.step}, {purposes.route_of(self.write)} {fault})"

    @property
    def mock(self) -> Mock:
        """It stays until the page closes, so that no retry gets through."""
        rule = Mock(url_contains="", method=self.write.method, pattern=self.pattern)
        return (
            rule.replace(abort=True)
            if self.is_dropped
            else rule.replace(status=500, body={"error": "Internal Server Error"})
        )


def trials_for(flow: Flow, outcome: FlowOutcome) -> Iterator[Trial]:
    for step in outcome.steps[1:]:
        own, *following = [each.command for each in flow.steps[step.number - 1 : step.number + 1]]
        claim = own.claim or next((each.claim for each in following if isinstance(each, Assert)), None)
        for write in trial_writes.to_try(step.writes, claim):
            pattern = trial_writes.pattern_for(write, step.writes)
            yield from (Trial(step.number, write, pattern, is_dropped) for is_dropped in (False, True))


def judge(trial: Trial, action: Act, claim: Optional[Claim], context: Context) -> Verdict:
    """`claim` is the step's own, or that of the assert that follows it."""
    page = context.page
    parts = [part for part in _on_screen(claim) if not _holds(part, context)]
    NetworkMock(mocks=[trial.mock, *page.channel.mocks]).run(context)
    action.replace(until=None).run(context)
    if not _writes_tried(trial, _evidence(context)):
        late.drain(context)
    evidence = _evidence(context)
    writes = _writes_tried(trial, evidence)
    patience = context.deadline.within(_WIRE_SECONDS)
    while not all(each.mocked for each in writes) and not patience.passed:
        gevent.sleep(0.01)
    if not writes or not all(each.mocked for each in writes):
        fact = "the write got past the trial's mock" if writes else "the step did not make that write this time"
        return Verdict(UNKNOWN, Reason(fact))
    reader, lead = Reader(writes), page.site.describe(writes[0])
    showing = _still_showing(parts, reader, evidence, context)
    if not showing and not _told(reader, evidence):
        late.drain(context)  # The app may give up only after retries.
        evidence = _evidence(context)
    thrown = [each for each in evidence.own(evidence.of(ConsoleLine)) if uncaught_error.is_uncaught(each, page.site)]
    told = _told(reader, evidence)
    if not (showing or thrown) and told:
        return Verdict(YES, Reason(f"{lead}, and the app showed {brief(told[0].text, 120)}"))
    fault, stack = "and nothing tells the user", writes[0].stack
    if showing:
        fault = f"yet {showing}"
    elif thrown:
        fault, stack = f"and {uncaught_error.describe(thrown[0])}", [*thrown[0].stack, *stack]
    return judging.located(Verdict(NO, Reason(f"{lead}, {fault}"), stack=stack), context)


def _on_screen(claim: Optional[Claim]) -> List[Claim]:
    """The parts of a claim that are about the screen, each as a claim of its own."""
    leaves = (
        [(leaf, affirmed) for leaf, affirmed in claim.signed_leaves() if isinstance(leaf, ScreenPredicate)]
        if claim
        else []
    )
    alone = [(leaf.replace(number=0, since=None), affirmed) for leaf, affirmed in leaves]
    return [leaf if affirmed else Not(predicate=None, parts=[leaf]) for leaf, affirmed in alone]


def _holds(part: Claim, context: Context) -> Optional[str]:
    """The fact, if it holds at this moment."""
    observer = Observer(context.page, part, 0, context.page.now())
    observer.wait_for_verdict(context.deadline)
    found = part.weigh(observer.evidence._replace(action=None))
    return found.fact if found.truth == YES and not found.fleeting else None


def _evidence(context: Context) -> Evidence:
    return let_settle(context.page, context.deadline, DEFAULT_TIMEOUT_MS)


def _writes_tried(trial: Trial, evidence: Evidence) -> List[Request]:
    """Those on the same route, or else those with another slug in their path."""
    made = [each for each in evidence.own(evidence.requests) if each.method == trial.write.method]
    same = [each for each in made if purposes.route_of(each) == purposes.route_of(trial.write)]
    elsewhere = [each for each in made if purposes.path_without_ids(each) != purposes.path_without_ids(trial.write)]
    return same or [each for each in elsewhere if re.search(trial.pattern, raw(each.url))]


def _still_showing(parts: Sequence[Claim], reader: Reader, evidence: Evidence, context: Context) -> Optional[str]:
    """A dialog may well close before the answer comes, so an absence counts only if all else that is claimed holds."""
    facts, news = [_holds(part, context) for part in parts], news_of(evidence)
    for part, fact in zip(parts, facts):
        words = [word for target in part.targets for word in target.words] if isinstance(part, Predicate) else []
        naming = [each for each in news if any(word in each.text for word in words)]
        if not part.denials() and not (naming and all(map(reader.is_error, naming))):
            announced = next((f"{brief(each.text, 120)} showed" for each in naming if reader.is_success(each)), None)
            if fact or announced:
                return fact or announced
    return facts[0] if facts and all(facts) and all(part.denials() for part in parts) else None


def _told(reader: Reader, evidence: Evidence) -> List[Appearance]:
    """Whatever is new may be an error in a language that is not known, unless it is plainly something else."""
    news = news_of(evidence)
    others = [
        each
        for each in news
        if not (reader.is_success(each) or reader.is_data(each.text) or each.place in ("item", "progress"))
    ]
    return [*filter(reader.is_error, news), *(each for each in others if not wording.reads_as_progress(each.text))]
