"""Finds a target's elements across a page's frames."""

from typing import Any, List, NamedTuple

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.page.page import ANSWER_SECONDS, Page
from reticle.schema import Json, brief
from reticle.verdict.targets import describe_element, describe_target

_LISTED = 5
_MAX_NTH = 10_000


class Matches(NamedTuple):
    count: int  # type: ignore[assignment]
    elements: List[Json]
    near: List[Json]
    hidden: List[Json]
    blind: List[str]
    scope_missing: bool


def find(page: Page, target: Json, limit: int, deadline: Deadline, **options: Any) -> Matches:
    """`options` are those of the probe's query."""
    asked, nth = page.for_probe(target), target.get("nth")
    needed = limit if nth is None else nth + 1 if nth >= 0 else _MAX_NTH
    scopes = [asked["scope"]] if "scope" in asked else []
    survey = page.frames.survey(
        "query", {"target": asked, "limit": needed, **options}, deadline.within(ANSWER_SECONDS), scopes
    )
    answers = survey.visible
    grade = max(answer.result.get("grade", 0) for answer in answers)
    best = [answer for answer in answers if answer.result.get("grade") == grade]
    found = [(answer, element) for answer in best for element in answer.result["elements"]]
    count = sum(answer.result["count"] for answer in best)
    if nth is not None:
        found = found[nth : nth + 1 or None] if -count <= nth else []
        count = len(found)
    near = sorted(
        ((each.pop("score"), answer, each) for answer in answers for each in answer.result.get("near", ())),
        key=lambda row: -row[0],
    )
    return Matches(
        count,
        [page.named(answer, element) for answer, element in found[:limit]],
        [page.named(answer, element) for _, answer, element in near[:_LISTED]],
        [page.named(answer, element) for answer in answers for element in answer.result.get("hidden", ())],
        survey.blind,
        all(answer.result.get("scopeMissing") for answer in answers),
    )


def find_one(page: Page, target: Json, deadline: Deadline, explain: bool, hidden_too: bool = False) -> Json:
    """Return the one element that a target names, or say what there is instead."""
    matches = find(page, target, _LISTED, deadline, acting=True, hiddenToo=hidden_too, explain=explain)
    if matches.count == 1:
        return matches.elements[0]
    if matches.count:
        raise ReticleError(
            "ambiguous",
            f"{matches.count} elements match {describe_target(target)}: {_listed(matches.elements)}. "
            "Pass one ref, or add nth or scope.",
        )
    raise ReticleError("no_match", f"no visible {describe_target(target)}. {explain_miss(target, matches)}")


def explain_miss(target: Json, matches: Matches) -> str:
    if matches.scope_missing:
        return f"The scope {brief(target.get('scope'))} is not in the page."
    if matches.hidden:
        return f"There but hidden: {_listed(matches.hidden)}. Open or hover what holds it first."
    reach = f" {matches.blind[0].capitalize()} is out of reach; --drive can read it." if matches.blind else ""
    return (
        f"Near: {_listed(matches.near)}. Pass one of these refs." if matches.near else "Take a reticle_snapshot."
    ) + reach


def _listed(elements: List[Json]) -> str:
    return ", ".join(map(describe_element, elements))
