"""Act on an element with real input, and perhaps judge a claim about what follows."""

import contextlib
import itertools
from typing import Callable, ClassVar, Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple, TypeVar

import gevent

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.record import Record, internal, key
from reticle.base.schema import Json, brief, refuse
from reticle.browser.channel import DialogAnswer
from reticle.browser.errors import NoAnswer
from reticle.compat import arguments
from reticle.engine import deferred, judging, server_causes
from reticle.engine.command import Command, Context
from reticle.engine.effects import effects, interruptions
from reticle.model.event import Dialog
from reticle.model.evidence import Evidence, Input
from reticle.model.result import ActedOn, Result
from reticle.model.steps.action import ACTIONS, Action, Drag, Edit, Pointing, Press, parse_action
from reticle.model.steps.claim import Claim
from reticle.model.steps.step import DEFAULT_TIMEOUT_MS
from reticle.model.steps.target import Target
from reticle.model.trace import WRITE_OPS
from reticle.model.verdict import NO, UNKNOWN, YES
from reticle.page.evidence import challenges
from reticle.page.input import gestures
from reticle.page.input.aim import Aim, aim
from reticle.page.input.readiness import Readiness
from reticle.page.input.sender import Sender
from reticle.page.observe.observer import ActionStart, Observer
from reticle.page.page import Page, Recorded
from reticle.page.read import source
from reticle.page.read.build_errors import DoesNotCompile
from reticle.redact import secret_asked_for
from reticle.verdict import steps
from reticle.verdict.claims.parsing import parse_claim
from reticle.verdict.facts import server_work

_UNJUDGED_MS = 2500  # How long an action that gets no verdict waits for its own work.
_LEAST_PATIENCE_MS = 1000
_LEAST_PRESSES = 3
_BETWEEN_PRESSES_SECONDS = 0.05
_NOT_SENT = "the target could not be reached, so no input was sent"
_T = TypeVar("_T")


class Hint(Record):
    """What a recorded element was to a person, if its target does not say. It only guides healing."""

    role: Optional[str] = None
    name: Optional[str] = None


class _Done(NamedTuple):
    evidence: Evidence
    sender: Sender
    url_before: str
    readiness: Readiness

    @property
    def acted_on(self) -> Optional[ActedOn]:
        control = self.sender.aimed.control if self.sender.aimed else None
        return ActedOn(control.role, control.name, bool(control.secret_name), self.sender.cut_at) if control else None

    def notes(self, told: str = "") -> List[str]:
        synthetic = [] if self.sender.page.channel.real_input else ["input was synthetic"]
        untold = [note for note in self.sender.notes if note != told]
        return [*self.readiness.notes, *untold, *interruptions(self.evidence, told), *synthetic]


@contextlib.contextmanager
def _after_the_input() -> Iterator[None]:
    """Add to any error that the input was sent, so that the agent does not act twice."""
    try:
        yield
    except ReticleError as error:
        sent = "The input had been sent, so look at the page before you act again."
        raise ReticleError(error.code, f"{error.message.rstrip('.')}. {sent}", error.summary) from None


class Act(Command):
    tool, opens_window = "act", True
    flow_only: ClassVar[Sequence[str]] = ("element", "exact", "writes", "wrote", "typedInto")

    kind: str = key(name="action", choices=tuple(ACTIONS))
    ref: Optional[str] = None
    target: Optional[Target] = key(default=None, doc="As in reticle_query.")  # A key may be pressed with none.
    element: Optional[Hint] = None
    exact: bool = False  # The target was recorded by its whole name, and a partial one is another element.
    args: Optional[Json] = None
    until: Optional[Claim] = key(
        default=None,
        doc="The claim: a predicate, as in reticle_assert.",
        aliases=arguments.UNTIL,
        parse=lambda given, _where: parse_claim(given, "until"),
    )
    timeout_ms: Optional[int] = None
    writes: Optional[Dict[str, bool]] = None  # Whether each of its writes worked when it was recorded.
    wrote: Optional[Json] = None  # The rows that it committed then.
    typed_into: Sequence[str] = key(default=(), name="typedInto")  # The tables of those that got typed text.
    action: Action = internal(default=Action())  # The `kind` and its `args`, parsed.

    def validate(self, where: str) -> None:
        self.action = parse_action(self.kind, self.args or {})
        if self.ref is not None and self.target:
            raise refuse('both "ref" and "target" are given. Keep one.')
        if self.ref is not None:
            self.ref, self.target = None, Target.parse({"ref": self.ref})
        if not self.target and self.kind != Press.kind:
            example = '{"role": "button", "name": "Save"}'
            raise refuse(f'{self.kind} needs a "ref" from a snapshot, or a "target" such as {example}.')
        self.check_recorded()
        self.target = self.target and self.target.replace(exact=True) if self.exact else self.target

    def check_recorded(self) -> None:
        """Refuse a mistake in the keys that a recording adds."""
        if any(not isinstance(worked, bool) for worked in (self.writes or {}).values()):
            raise refuse('each value in "writes" must be true or false.')
        for counts in (self.wrote or {}).values():
            if not isinstance(counts, dict) or any(
                op not in WRITE_OPS or type(rows) is not int for op, rows in counts.items()
            ):
                raise refuse('each table in "wrote" must have rows by operation, such as {"insert": 1}.')

    @property
    def claim(self) -> Optional[Claim]:
        return self.until

    @property
    def targets(self) -> List[Target]:
        goal = self.action.goal if isinstance(self.action, Drag) else None
        return [*filter(None, [self.target, goal]), *super().targets]

    def describe(self) -> str:
        return f"{self.kind} {self.target.describe() if self.target else brief(self.args)}"

    def run(self, context: Context) -> Result:
        if self.until:
            return self._judged(context)
        with context.page.turn():
            _, done = self._perform(context, min(self._timeout_ms, _UNJUDGED_MS), Observer.wait_for_own_work)
            self._mark_answered(context.page)
        trouble = filter(None, [context.page.channel.closed or done.evidence.unavailable])
        caused = effects(done.evidence, done.url_before)
        return Result(
            acted_on=done.acted_on,
            effects=caused,
            notes=[*done.notes(), *trouble, *server_causes.notes_on(done.evidence, context.page)],
            since=done.evidence.since,
            rows=server_work.wrote(done.evidence),
            typed_into=server_work.tables_with_typed_text(done.evidence),
        )

    def verify(self, context: Context) -> Result:
        """Act as one of several steps. With no claim, the action's own work is judged all the same."""
        result = self._judged(context, is_step=True)
        if self.until or not result.verdict or result.verdict.verified != UNKNOWN:
            return result
        has_outlasted = self.timeout_ms is None and judging.wait_for_writes(context.page, context.deadline)
        if not has_outlasted and not context.page.channel.closed:
            return result
        self._mark_answered(context.page)
        return result.replace(verdict=judging.check(context, None, DEFAULT_TIMEOUT_MS).verdict)

    def prove(self, context: Context) -> Result:
        """Give a verdict, which with no claim is never yes."""
        return self._unproved(self._judged(context))

    def prove_as_step(self, context: Context) -> Result:
        """Give a verdict as `prove` does. With no claim, it is no just where a step of a sequence fails."""
        return self._unproved(self.verify(context))

    @staticmethod
    def _unproved(result: Result) -> Result:
        if not result.effects or not result.verdict:
            return result
        return result.replace(verdict=steps.nothing_claimed(result.verdict, result.effects.to_json()))

    def _mark_answered(self, page: Page) -> None:
        page.late.answered(page.window.action, self.describe(), page.now(), page.window.typed)

    @property
    def _timeout_ms(self) -> int:
        return DEFAULT_TIMEOUT_MS if self.timeout_ms is None else self.timeout_ms

    def _judged(self, context: Context, is_step: bool = False) -> Result:
        page = context.page
        with page.turn():
            before = deferred.read_before(self.until, context)
            try:
                verdict, done = self._perform(context, self._timeout_ms, Observer.wait_for_verdict, is_step)
            except DoesNotCompile as error:
                return Result(verdict=steps.does_not_compile(error.build)._replace(notes=[_NOT_SENT]), since=page.now())
            self._mark_answered(page)
            if verdict.verified != YES and not done.readiness.notes:
                verdict = verdict._replace(notes=[*verdict.notes, *done.readiness.doubts])
            if verdict.verified != YES and not verdict.fault:
                verdict = verdict._replace(notes=[*verdict.notes, *done.sender.hints])
            if verdict.verified == UNKNOWN and verdict.fault:
                page.window = page.window._replace(is_in_doubt=True)
            elif verdict.verified != UNKNOWN or verdict.final:
                page.window = page.window._replace(reported_until=page.now())
            verdict, evidence = deferred.evaluate(verdict, self.until, done.evidence, context, before)
            notes = done.notes(told=verdict.reason.doubt)
            verdict = judging.complete(verdict, self.until, evidence, context, notes)
            if done.sender.aimed and verdict.verified == NO and not verdict.source:
                place = source.of_element(page, done.sender.aimed.element, context.deadline)
                verdict = verdict._replace(notes=[*verdict.notes, *([f"the target is at {place}"] if place else [])])
        caused = None if self.until else effects(done.evidence, done.url_before)
        result = Result(verdict=verdict, effects=caused, notes=notes, since=done.evidence.since, acted_on=done.acted_on)
        result.rows, result.typed_into = verdict.wrote, server_work.tables_with_typed_text(done.evidence)
        return result if self.until else result.replace(faulty_writes=steps.writes_to_retry(verdict, done.evidence))

    def _perform(
        self, context: Context, timeout_ms: int, wait: Callable[[Observer, Deadline], _T], is_step: bool = False
    ) -> Tuple[_T, _Done]:
        """Send the input, and return what `wait` gives.

        A press that would miss, as the page moved or a frame had yet to be drawn, is swallowed and made again.
        """
        challenges.detect_auth_dialog(context.page, context.deadline)
        context.page.channel.before_action()
        patience = self._patience(context.deadline)
        for presses in itertools.count(1):
            readiness = Readiness(context.page, self._timeout_ms, context.deadline)
            observer, url = Observer(context.page, self.until, timeout_ms), context.page.url
            sender = self._send(context, observer, self._aim(context, readiness), is_step)
            with _after_the_input():
                outcome = wait(observer, context.deadline)
            self._learn_secret_answer(context, observer.evidence)
            if not observer.misclick:
                gestures.review(self.action, sender)
                return outcome, _Done(observer.evidence, sender, url, readiness)
            if presses >= _LEAST_PRESSES and patience.passed:
                break
            gevent.sleep(_BETWEEN_PRESSES_SECONDS)
        raise ReticleError(
            "covered",
            f"{sender.aim.target.describe()} was not pressed: each time the pointer reached it, "
            f"{observer.misclick} was in the way. Act on that instead.",
        )

    def _learn_secret_answer(self, context: Context, evidence: Evidence) -> None:
        """Remember the answer to a prompt as a secret, if the prompt asked for one."""
        answer = self.action.prompt_text
        if answer and any(secret_asked_for(dialog.text) for dialog in evidence.of(Dialog)):
            context.page.redactor.learn(answer)

    def _aim(self, context: Context, readiness: Readiness) -> Optional[Aim]:
        page, deadline, action, target = context.page, context.deadline, self.action, self.target
        if target is None:
            readiness.wait()
            return None
        spot = action.spot if isinstance(action, Pointing) else None
        return readiness.aim(
            lambda: aim(page, target, action.needs, self._patience(deadline), deadline, action.on_field, spot)
        )

    def _send(self, context: Context, observer: Observer, aimed: Optional[Aim], is_step: bool) -> Sender:
        page, deadline, action = context.page, context.deadline, self.action
        sender = Sender(page, aimed, self._timeout_ms, deadline)
        if action.stay:
            page.channel.require_drive("Refusing to leave")
        gesture = gestures.plan(action, sender)
        if aimed and context.on_aim:
            context.on_aim(aimed)
        may_differ = action.needs_real_input and not page.channel.real_input
        start = ActionStart(
            input=Input(self.kind, isinstance(action, Edit), may_differ, is_step),
            aimed=aimed.element if aimed else None,
            is_press=action.is_press,
            words=action.words if isinstance(action, Edit) else action.prompt_text or "",
            recorded=Recorded(self.writes or {}, self.wrote or {}, self.typed_into),
        )
        observer.begin_action(start, deadline)
        if isinstance(action, Edit):
            page.requests.autosaves.expect(action.words, page.window.action, page.site)
        page.channel.dialog_answer = DialogAnswer(action.accepts_dialog, action.prompt_text, action.stay)
        # The input was sent. Whether the page has hung on it, or is only slow to load the next, is found next.
        with contextlib.suppress(NoAnswer):
            gesture()
        return sender

    def _patience(self, deadline: Deadline) -> Deadline:
        """Return how long a target has to become workable."""
        return deadline.within(min(max(self._timeout_ms, _LEAST_PATIENCE_MS) / 1000, deadline.left / 3))
