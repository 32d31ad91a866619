"""Finds a target's elements across a page's frames."""

from typing import List, NamedTuple, Optional, Sequence

from reticle.base.deadline import Deadline
from reticle.base.errors import ReticleError
from reticle.base.schema import Json
from reticle.model.screen.element import Element, describe_all
from reticle.model.steps.target import PARTIAL_GRADE, Target, describe_scope
from reticle.page.frames import Survey
from reticle.page.page import ANSWER_SECONDS, Page

_LISTED = 5
_MAX_NTH = 10_000
_ROW = '{"role": "row", "name": "..."}'


class Matches(NamedTuple):
    total: int
    elements: List[Element]
    near: List[Element]
    hidden: List[Element]
    unreadable_frames: List[str]
    scope_missing: bool
    is_partial: bool  # Their names only contain the target's words.
    aimed: Optional[Json] = None  # What the probe found when it aimed at the only match.


def find(
    page: Page,
    target: Target,
    limit: int,
    deadline: Deadline,
    *,
    attrs: Optional[Sequence[str]] = None,
    acting: bool = False,
    hidden_too: bool = False,
    explain: bool = False,
    aiming: Optional[Json] = None,
) -> Matches:
    """Return a target's matches in every frame.

    `acting` leaves out the page behind a modal, and `explain` says of a miss what is hidden or near.

    With `aiming`, the probe may aim at an only match in the same call.
    """
    nth = target.nth
    needed = limit
    if nth is not None:
        needed = nth + 1 if nth >= 0 else _MAX_NTH
    options = {"limit": needed, "attrs": attrs, "acting": acting, "hiddenToo": hidden_too, "explain": explain}
    asked = page.for_probe({"target": target, **options})
    scopes = [asked["target"]["scope"]] if target.scope else []
    if aiming and nth is None:
        asked["aiming"] = {**aiming, "leastGrade": PARTIAL_GRADE + 1 if target.exact else 0}
    op = "queryAndAim" if "aiming" in asked else "query"
    survey = page.frames.survey(op, asked, deadline.within(ANSWER_SECONDS), scopes)
    return _best_matches(page, target, survey, limit)


def _best_matches(page: Page, target: Target, survey: Survey, limit: int) -> Matches:
    """Return the matches of the best grade that any frame has."""
    answers, nth = survey.visible, target.nth
    grade = max(answer.result.get("grade", 0) for answer in answers)
    best = [answer for answer in answers if answer.result.get("grade") == grade]
    found = [(answer, element) for answer in best for element in answer.result["elements"]]
    total = sum(answer.result["count"] for answer in best)
    if nth is not None:
        found = found[nth : nth + 1 or None] if -total <= nth else []
        total = len(found)
    near = [(answer, element) for answer in answers for element in answer.result.get("near", ())]
    if target.exact and grade == PARTIAL_GRADE:
        found, total, near = [], 0, [(answer, {**element, "score": 0}) for answer, element in found]
    near.sort(key=lambda pair: -pair[1]["score"])
    return Matches(
        total,
        [page.element(*pair) for pair in found[:limit]],
        [page.element(*pair) for pair in near[:_LISTED]],
        [page.element(answer, element) for answer in answers for element in answer.result.get("hidden", ())],
        survey.unreadable_frames,
        all(answer.result.get("scopeMissing") for answer in answers),
        grade == PARTIAL_GRADE,
        answers[0].result.get("aimed"),
    )


def find_one(
    page: Page, target: Target, deadline: Deadline, explain: bool, hidden_too: bool, aiming: Optional[Json] = None
) -> Matches:
    """Find the one element that a target names, or say what there is instead."""
    matches = find(page, target, _LISTED, deadline, acting=True, hidden_too=hidden_too, explain=explain, aiming=aiming)
    if matches.total == 1:
        return matches
    if not matches.total:
        raise no_match(f"no visible {target.describe()}.", target, matches)
    lead = f"{matches.total} elements match {target.describe()}"
    raise ReticleError(
        "ambiguous",
        f"{lead}: {describe_all(matches.elements)}. Pass one ref, or add a scope such as {_ROW}.",
        f"{lead}: {describe_all(matches.elements, with_refs=False)}.",
    )


def no_match(lead: str, target: Target, matches: Matches) -> ReticleError:
    summary = f"{lead} {explain_miss(target, matches, is_live=False)}".rstrip()
    return ReticleError("no_match", f"{lead} {explain_miss(target, matches)}", summary)


def explain_miss(target: Target, matches: Matches, is_live: bool = True) -> str:
    """Return what there is in the target's place. Refs and advice on the next call are only for a live call."""
    if matches.scope_missing:
        return f"The scope {describe_scope(target.scope)} is not in the page."
    if matches.hidden:
        return f"There but hidden: {describe_all(matches.hidden, is_live)}. Open or hover what holds it first."
    said = [f"Near: {describe_all(matches.near, is_live)}."] if matches.near else []
    if is_live:
        said.append("Pass one of these refs." if matches.near else "Take a reticle_snapshot.")
    said += [f"Also, {frame} is out of reach; --drive can read it." for frame in matches.unreadable_frames[:1]]
    return " ".join(said)
