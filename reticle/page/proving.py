"""Acts on a page and judges claims about it. Live calls, replay and CI all come through here."""

import contextlib
import itertools
from typing import Callable, Iterator, List, Optional, Sequence

import gevent

from reticle.browser.channel import NoAnswer
from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.effects import effects, interruptions
from reticle.page.evidence.observer import Observer
from reticle.page.input.aim import Aim, aim
from reticle.page.input.gestures import Gestures
from reticle.page.page import Page
from reticle.page.read import source
from reticle.page.steps import ACTIONS, Step
from reticle.schema import Json
from reticle.verdict.claims import Claim, parse_claim
from reticle.verdict.judge import Verdict
from reticle.verdict.logic import NO, UNKNOWN, YES
from reticle.verdict.targets import describe_target

_UNCLAIMED_MS = 2500  # How long an action with no claim waits for its own work.
_LEAST_PATIENCE_MS = 1000
_LEAST_PRESSES = 3
_BETWEEN_PRESSES_SECONDS = 0.05
_NEED_REAL_INPUT = ("hover", "drag", "press")
_TYPING = ("fill", "type", "clear")
_SETTLED = parse_claim({"kind": "settled"})

# Told of the target once it is found and before it is touched, which is when a recording must name it.
OnAim = Optional[Callable[[Aim], None]]


def act(page: Page, step: Step, deadline: Deadline, on_aim: OnAim = None) -> Json:
    """Return what the action caused, with no verdict."""
    with page.turn():
        for _ in _presses(step, deadline):
            observer, url = Observer(page, None, min(step.timeout_ms, _UNCLAIMED_MS)), page.url
            hands = _perform(page, step, observer, deadline, on_aim)
            evidence = observer.wait_for_own_work(deadline)
            if not observer.stray:
                hands.review()
                trouble = filter(None, [page.channel.closed or evidence.lost])
                notes = [*_remarks(page, hands, observer), *trouble]
                told = {**effects(evidence, url), **({"notes": notes} if notes else {})}
                return {"ok": True, **told, "since": page.window.since}
        raise _missed(step, observer)


def prove(page: Page, step: Step, deadline: Deadline, on_aim: OnAim = None) -> Json:
    """Act, and return the verdict on the step's claim. With no claim it is never yes."""
    with page.turn():
        for _ in _presses(step, deadline):
            observer = Observer(page, step.claim or _SETTLED, step.timeout_ms)
            hands = _perform(page, step, observer, deadline, on_aim)
            verdict = observer.wait_for_verdict(deadline)
            if not observer.stray:
                hands.review()
                if verdict.verified != UNKNOWN or verdict.final:
                    page.window = page.window._replace(excused=page.intake.journal.cursors.next())
                verdict = _tempered(verdict, page, step, observer)
                return _reply(page, verdict, observer, _remarks(page, hands, observer), deadline, hands.aimed)
        raise _missed(step, observer)


def check(page: Page, claim: Claim, timeout_ms: int, since: Optional[int], deadline: Deadline) -> Json:
    """Return the verdict on a claim about the time since `since`, or since the last action or navigation."""
    observer = Observer(page, claim, timeout_ms, since)
    return _reply(page, observer.wait_for_verdict(deadline), observer, [], deadline)


def unknown(because: str) -> Json:
    return {"verified": UNKNOWN, "pass": False, "because": because, "since": 0}


def _patience(step: Step, deadline: Deadline) -> Deadline:
    """How long a target has to become workable."""
    return deadline.within(min(max(step.timeout_ms, _LEAST_PATIENCE_MS) / 1000, deadline.left / 3))


def _presses(step: Step, deadline: Deadline) -> Iterator[None]:
    """A press that strays is swallowed and made again: the page moved, or a frame had yet to be drawn."""
    patience = _patience(step, deadline)
    for number in itertools.count(1):
        yield
        if number >= _LEAST_PRESSES and patience.passed:
            return
        gevent.sleep(_BETWEEN_PRESSES_SECONDS)


def _perform(page: Page, step: Step, observer: Observer, deadline: Deadline, on_aim: OnAim) -> Gestures:
    action, aimed = ACTIONS[step.action], None
    if step.target:
        aimed = aim(page, step.target, action.needs, _patience(step, deadline), deadline, action.on_field)
    hands = Gestures(page, step, aimed, deadline)
    gesture = hands.plan()
    if aimed and on_aim:
        on_aim(aimed)
    is_pressed = step.action in ("click", "dblclick", "check", "uncheck")
    observer.begin_action(aimed.element.handle if aimed and is_pressed else None, deadline)
    page.channel.dialog_answer = (
        step.args.get("dialog") == "accept" or ("promptText" in step.args and "dialog" not in step.args),
        step.args.get("promptText"),
    )
    # The input was sent. Whether the page has hung on it, or is only slow to load the next, is found next.
    with contextlib.suppress(NoAnswer):
        gesture()
    return hands


def _missed(step: Step, observer: Observer) -> ReticleError:
    name = describe_target(step.target or {})
    return ReticleError(
        "covered",
        f"{name} was not pressed: each time the pointer reached it, {observer.stray} was in the way. "
        "Act on that instead.",
    )


def _tempered(verdict: Verdict, page: Page, step: Step, observer: Observer) -> Verdict:
    """What the judge does not know: which input was sent, and whether the claim was only ours."""
    if verdict.rule == "not_met" and step.action in _NEED_REAL_INPUT and not page.channel.real_input:
        doubt = f"a synthetic {step.action} is not a real one; use --drive"
        return verdict._replace(verified=UNKNOWN, because=f"{verdict.because}, but {doubt}")
    if verdict.rule == "not_met" and step.action in _TYPING:
        return verdict._replace(notes=[*verdict.notes, "a field's change event waits for blur, or Enter"])
    if step.claim is None and verdict.verified == YES:
        caused = effects(observer.evidence, "")
        return verdict._replace(verified=UNKNOWN, because='nothing was claimed; pass "until"', evidence=caused)
    return verdict


def _remarks(page: Page, hands: Gestures, observer: Observer) -> List[str]:
    synthetic = [] if page.channel.real_input else ["input was synthetic"]
    return [*hands.notes, *interruptions(observer.evidence), *synthetic]


def _reply(
    page: Page,
    verdict: Verdict,
    observer: Observer,
    more_notes: Sequence[str],
    deadline: Deadline,
    aimed: Optional[Aim] = None,
) -> Json:
    reply: Json = {
        "verified": verdict.verified,
        "pass": verdict.verified == YES,
        "because": page.redactor.known_only(verdict.because),
    }
    place = (
        source.locate(page, verdict.stack, deadline) if verdict.verified != YES and not observer.evidence.lost else None
    )
    notes = [page.redactor.known_only(note) for note in (*verdict.notes, *more_notes, *page.caveats())]
    if aimed and verdict.verified == NO and not place:
        notes += [f"the target is at {each}" for each in [source.of_element(page, aimed.element, deadline)] if each]
    extras = {"source": place and place[1], "evidence": verdict.evidence, "notes": notes}
    return {**reply, **{key: value for key, value in extras.items() if value}, "since": observer.evidence.since}
