"""Says why a step could not be taken: the app is broken, or its target has only moved."""

import contextlib
import difflib
from typing import List, NamedTuple, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.engine.command import Command
from reticle.engine.commands.act import Act, Hint
from reticle.engine.commands.scroll import ScrollTo
from reticle.flows.record.anchors import anchor
from reticle.flows.replay.outcome import MOVED, Candidate
from reticle.model.event import ConsoleLine
from reticle.model.screen.element import Element
from reticle.model.steps.action import Edit
from reticle.model.steps.target import Target
from reticle.model.verdict import Verdict
from reticle.page.page import Page
from reticle.page.read import source
from reticle.page.read.query import find
from reticle.verdict import guesses, steps
from reticle.verdict.faults import fault_of_error, is_uncaught

_BLOCKED = ("covered", "disabled", "read_only", "hidden", "off_screen", "wrong_element")
_LOST = ("no_match", "ambiguous")
_LISTED = 5
_ALIKE = 0.6
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")


class Diagnosis(NamedTuple):
    verdict: Verdict
    code: str = ""
    candidates: Sequence[Candidate] = ()


def diagnose(page: Page, command: Command, error: ReticleError, deadline: Deadline) -> Diagnosis:
    target, reason = command.target if isinstance(command, (Act, ScrollTo)) else None, error.summary
    with contextlib.suppress(ReticleError):
        if error.code in _BLOCKED:
            return Diagnosis(steps.not_possible(reason, _written_at(page, target, deadline) if target else None))
        if error.code in _LOST:
            return _lost(page, command, target, reason, deadline) if target else Diagnosis(steps.not_possible(reason))
    return Diagnosis(steps.not_judged(reason), error.code)


def asks_to_sign_in(page: Page, deadline: Deadline) -> bool:
    """Return whether the page is a sign-in page, by its address, or by a password field and no other but a name."""
    with contextlib.suppress(ReticleError):
        passwords = find(page, Target(css="input[type=password]:not([autocomplete=new-password])"), 0, deadline).total
        is_form = passwords == 1 and find(page, Target(role="textbox"), 0, deadline).total <= 2
        return is_form or guesses.is_sign_in_page(page.url, passwords > 0)
    return False


def _lost(page: Page, command: Command, target: Target, reason: str, deadline: Deadline) -> Diagnosis:
    matches = find(page, target, _LISTED, deadline, acting=True, explain=True)
    if matches.total == 1 or matches.hidden:  # What is missing is an option, or the goal of a drag.
        return Diagnosis(steps.not_possible(reason))
    if not matches.total and matches.unreadable_frames:
        return Diagnosis(steps.not_judged(reason))
    hint = command.element if isinstance(command, Act) else None
    twins = find(page, Target(role=hint.role, name=hint.name), _LISTED, deadline).elements if hint else []
    crash = None if matches.total or twins else _crash(page, f"{target.describe()} is missing", deadline)
    if crash:
        return Diagnosis(crash)
    loose = find(page, target.replace(scope=None, nth=None), _LISTED, deadline, explain=True)
    is_field = isinstance(command, Act) and isinstance(command.action, Edit)
    near = _ranked(loose.near, target, hint or Hint(), is_field)
    candidates = _candidates(page, matches.elements or [*twins, *loose.elements, *near], deadline)
    if not candidates:
        return Diagnosis(steps.not_possible(f"{target.describe()} is missing, and nothing is like it"))
    what = f"now fits {matches.total} elements" if matches.total else "has moved or gone"
    nearest = ", ".join(candidate.element for candidate in candidates)
    fact = f"the target {what}; nearest: {nearest}. reticle_flow_heal proposes a new one"
    return Diagnosis(steps.not_judged(fact), MOVED, candidates)


def _ranked(near: List[Element], target: Target, hint: Hint, is_field: bool) -> List[Element]:
    """Return the elements that have the role that the target had, or much the same words. The best is first."""
    was = target.replace(**hint.to_json())
    words = [word.lower() for word in was.words]
    likely_roles = _FIELDS if is_field else ()
    roles = [was.role] if was.role else likely_roles

    def score(element: Element) -> float:
        theirs = [word.lower() for word in (element.name, element.testid, element.text) if word]
        likeness = max((difflib.SequenceMatcher(None, a, b).ratio() for a in words for b in theirs), default=0)
        fits = element.role in roles if roles else element.role != "heading"
        return likeness + _ALIKE * fits

    return sorted((element for element in near if score(element) >= _ALIKE), key=score, reverse=True)


def _candidates(page: Page, elements: List[Element], deadline: Deadline) -> List[Candidate]:
    found: List[Candidate] = []
    for element in elements:
        target = anchor(page, page.refs.resolve(element.ref), deadline).target
        if all(target != candidate.target for candidate in found):
            found.append(Candidate(target=target, element=element.replace(ref="", value="", states=()).describe()))
    return found[:_LISTED]


def _crash(page: Page, missing: str, deadline: Deadline) -> Optional[Verdict]:
    """Return what went wrong since the last action or navigation, and would explain a missing element."""
    site, since = page.site, page.window.since
    faults = [
        (fault_of_error(line).fact, line.stack)
        for line in page.journal.events_of(ConsoleLine, since)
        if is_uncaught(line, site)
    ]
    faults += [
        (site.describe(request), request.stack)
        for request in page.requests.since(since)
        if request.went_wrong and (request.via == "script" or (request.status or 500) >= 500)
        if site.is_first_party(request.url) and not site.ignores(request) and not request.mocked
    ]
    if not faults:
        return None
    fact, stack = faults[0]
    return steps.not_possible(f"{missing}, and {fact}", source.locate(page, stack, deadline))


def _written_at(page: Page, target: Target, deadline: Deadline) -> Optional[str]:
    elements = find(page, target, 1, deadline, hidden_too=True).elements
    return source.of_element(page, page.refs.resolve(elements[0].ref), deadline) if elements else None
