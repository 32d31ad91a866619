"""Says why a step could not be taken: the app is broken, or its target has only moved."""

import contextlib
import difflib
import re
from typing import List, Optional

from reticle.deadline import Deadline
from reticle.errors import ReticleError
from reticle.flows.record import anchors
from reticle.flows.replay.outcome import MOVED
from reticle.page.page import Page
from reticle.page.read import source
from reticle.page.read.query import find
from reticle.schema import Json, brief
from reticle.verdict.evidence import Evidence
from reticle.verdict.logic import NO, UNKNOWN
from reticle.verdict.targets import NAMING_KEYS, describe_element, describe_target

_BLOCKED = ("covered", "disabled", "read_only", "hidden", "off_screen", "wrong_element")
_LOST = ("no_match", "ambiguous")
_LISTED = 5
_ALIKE = 0.6
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")


def diagnose(page: Page, fields: Json, error: ReticleError, deadline: Deadline) -> Json:
    """Return the fields of the step's outcome."""
    said = re.sub(r"(?<=\()e\d+, | \(e\d+\)| (Pass one|Take a reticle_|Look with reticle_).*", "", error.message)
    with contextlib.suppress(ReticleError):
        if error.code in _BLOCKED:
            return {"verified": NO, "because": said, "source": _written_at(page, fields.get("target"), deadline)}
        if error.code in _LOST:
            return _lost(page, fields, said, deadline)
    return {"verified": UNKNOWN, "because": said, "code": error.code}


def _lost(page: Page, fields: Json, said: str, deadline: Deadline) -> Json:
    target = fields.get("target")
    matches = target and find(page, target, _LISTED, deadline, acting=True, explain=True)
    if not matches or matches.count == 1 or matches.hidden:  # What is missing is an option, or the goal of a drag.
        return {"verified": NO, "because": said}
    if not matches.count and matches.blind:
        return {"verified": UNKNOWN, "because": said}
    twins = find(page, fields["element"], _LISTED, deadline).elements if fields.get("element") else []
    crash = None if matches.count or twins else _crash(page, deadline)
    if crash:
        return {**crash, "because": f"{describe_target(fields['target'])} is missing, and {crash['because']}"}
    unscoped = {key: value for key, value in fields["target"].items() if key not in ("scope", "nth")}
    loose = find(page, unscoped, _LISTED, deadline, explain=True)
    elements = matches.elements or [*twins, *loose.elements, *_ranked(loose.near, fields)]
    candidates = _candidates(page, elements, deadline)
    if not candidates:
        return {"verified": NO, "because": f"{describe_target(fields['target'])} is missing, and nothing is like it"}
    what = f"now fits {matches.count} elements" if matches.count else "has moved or gone"
    nearest = ", ".join(each["element"] for each in candidates)
    because = f"the target {what}; nearest: {nearest}. reticle_flow_heal proposes a new one"
    return {"verified": UNKNOWN, "because": because, "code": MOVED, "candidates": candidates}


def _ranked(near: List[Json], fields: Json) -> List[Json]:
    """Those that have the role that the target had, or much the same words."""
    was = {**fields["target"], **fields.get("element", {})}
    words = [was[key].lower() for key in NAMING_KEYS if key in was and key != "role"]
    roles = [was["role"]] if "role" in was else _FIELDS if fields.get("action") in ("fill", "type", "clear") else ()

    def score(element: Json) -> float:
        theirs = [element[key].lower() for key in ("name", "testid", "text") if element.get(key)]
        likeness = max((difflib.SequenceMatcher(None, a, b).ratio() for a in words for b in theirs), default=0)
        fits = element["role"] in roles if roles else element["role"] != "heading"
        return likeness + _ALIKE * fits

    return sorted((each for each in near if score(each) >= _ALIKE), key=score, reverse=True)


def _candidates(page: Page, elements: List[Json], deadline: Deadline) -> List[Json]:
    found: List[Json] = []
    for element in elements:
        target = anchors.anchor(page, page.refs.resolve(element["ref"]), deadline)["target"]
        if all(target != each["target"] for each in found):
            shown: Json = {key: element[key] for key in ("role", "name", "text", "testid") if key in element}
            found.append({"target": target, "element": describe_element(shown)})
    return found[:_LISTED]


def _crash(page: Page, deadline: Deadline) -> Optional[Json]:
    """What went wrong since the last action or navigation, and would explain a missing element."""
    rules = Evidence(page.url, 0, ignore=page.settings.ignore, first_party=page.settings.first_party)
    faults = [
        (f"the app threw {brief(event.fields['text'], 200)}", event.fields["stack"])
        for event in page.intake.journal.events(page.window.since)
        if event.fields.get("uncaught")
        and not event.fields.get("foreign")
        and not rules.is_ignored(event.fields["text"])
    ]
    faults += [
        (rules.tell(request), request.stack)
        for request in page.intake.traffic.since(page.window.since)
        if request.went_wrong and (request.via == "script" or (request.status or 500) >= 500)
        if rules.is_first_party(request.url) and not rules.is_ignored(request.url) and not request.mocked
    ]
    if not faults:
        return None
    place = source.locate(page, faults[0][1], deadline)
    return {"verified": NO, "because": faults[0][0], "source": place and place[1]}


def _written_at(page: Page, target: Optional[Json], deadline: Deadline) -> Optional[str]:
    for element in find(page, target, 1, deadline, hiddenToo=True).elements if target else ():
        components = page.ask_about(page.refs.resolve(element["ref"]), "inspect", deadline)["components"]
        own = source.own_component(page, components, deadline)
        return own[1].get("source") if own else None
    return None
