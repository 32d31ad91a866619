"""Takes one step of a flow, through the same code as the live tool of that name."""

import re
from typing import Callable, Dict

import gevent

from reticle.browser.mocks import parse_rules
from reticle.deadline import Deadline
from reticle.flows.format.claims import denied_kinds
from reticle.flows.format.steps import directions
from reticle.page import controls, navigation, proving
from reticle.page.evidence.observer import Observer
from reticle.page.page import Page
from reticle.page.steps import DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, parse_step
from reticle.schema import Json
from reticle.verdict.claims import Claim, parse_claim
from reticle.verdict.logic import NO, UNKNOWN

# Holds on any page, and needs nothing new: all that is left to judge is the action's own work.
_NOTHING = parse_claim({"kind": "not", "predicate": {"kind": "route", "contains": "no such route"}})
_OF_NOTHING = re.compile(r'(, although )?the route is \S+ without "no such route"(, but )?')
_WRITE_SECONDS = 30
_POLL_SECONDS = 0.05


def act(page: Page, fields: Json, deadline: Deadline) -> Json:
    """An action with no claim is judged too, so that a failed write or an uncaught error in it fails the flow."""
    step = parse_step(fields)
    if step.claim:
        return proving.prove(page, step, deadline)
    verdict = proving.prove(page, step._replace(claim=_NOTHING), deadline)
    if verdict["verified"] == UNKNOWN and "timeout_ms" not in fields and _outlast_writes(page, deadline):
        verdict = proving.check(page, _NOTHING, DEFAULT_TIMEOUT_MS, None, deadline)
    if page.channel.closed and fields.get("tab") and verdict["verified"] != NO:
        return {"because": "the tab closed", "since": verdict["since"]}
    return {**verdict, "because": _OF_NOTHING.sub("", verdict["because"])}


def act_unjudged(page: Page, fields: Json, deadline: Deadline) -> Json:
    """For an action whose own work the next step's claim answers for. That claim may expect a failure."""
    return proving.act(page, parse_step(fields), deadline)


def assert_(page: Page, fields: Json, deadline: Deadline) -> Json:
    """Waits, since a live call had the time that the agent took to think."""
    claim, since = parse_claim(fields["predicate"]), fields.get("since")
    timeout_ms = min(fields.get("timeout_ms", DEFAULT_TIMEOUT_MS), MAX_TIMEOUT_MS)
    if denied_kinds(claim) and not (timeout_ms and page.window.is_action):
        _let_things_come(page, claim, fields, deadline)
    verdict = proving.check(page, claim, timeout_ms, since, deadline)
    if verdict["verified"] == UNKNOWN and not fields.get("timeout_ms") and _outlast_writes(page, deadline):
        Observer(page, None, DEFAULT_TIMEOUT_MS).wait_for_own_work(deadline)
        return proving.check(page, claim, timeout_ms, since, deadline)
    return verdict


def _let_things_come(page: Page, claim: Claim, fields: Json, deadline: Deadline) -> None:
    """An absence proves nothing while the page is at work, or before the rest of the claim has come about."""
    Observer(page, None, DEFAULT_TIMEOUT_MS).wait_for_own_work(deadline)
    for part in claim.parts if claim.kind == "allOf" and fields.get("timeout_ms") == 0 else ():
        if not denied_kinds(part):
            proving.check(page, part, DEFAULT_TIMEOUT_MS, fields.get("since"), deadline)


def _outlast_writes(page: Page, deadline: Deadline) -> bool:
    """Wait for the last action's slow writes. Say whether it had any, and they have ended."""
    requests, patience = page.intake.traffic.since(page.window.since), deadline.within(_WRITE_SECONDS)
    writes = [each for each in requests if each.is_write and each.action == page.window.action and not each.ended]
    while not all(each.ended for each in writes):
        if patience.passed or page.channel.closed:
            return False
        gevent.sleep(_POLL_SECONDS)
    return bool(writes)


def navigate(page: Page, fields: Json, deadline: Deadline) -> Json:
    [way] = directions(fields)
    if way == "url":
        result = navigation.go(page, fields["url"], deadline)
    elif way == "reload":
        result = navigation.reload(page, fields.get("hard", False), deadline)
    else:
        result = navigation.traverse(page, -1 if way == "back" else 1, deadline)
    told = {"since": result["since"], "notes": [*result.get("errors", ()), *result.get("notes", ())]}
    if result.get("status", 0) >= 400 and result["status"] != fields.get("status"):
        return {**told, "verified": NO, "because": f"{result['url']} got {result['status']}"}
    return told


def scroll_to(page: Page, fields: Json, deadline: Deadline) -> Json:
    controls.scroll_to(page, fields["target"], fields.get("container"), fields.get("maxScrolls", 100), deadline)
    return {}


def viewport(page: Page, fields: Json, _deadline: Deadline) -> Json:
    page.channel.resize(fields["width"], fields["height"])
    return {}


def network_mock(page: Page, fields: Json, _deadline: Deadline) -> Json:
    page.channel.mock(parse_rules(fields["mocks"]))
    return {}


def clock(page: Page, fields: Json, deadline: Deadline) -> Json:
    if fields.get("reset") or fields.get("freeze") is False:
        controls.reset_clock(page, deadline)
    if fields.get("freeze"):
        controls.freeze_clock(page, deadline)
    if "advanceMs" in fields:
        controls.advance_clock(page, fields["advanceMs"], deadline)
    return {}


PLAYERS: Dict[str, Callable[[Page, Json, Deadline], Json]] = {
    player.__name__.rstrip("_"): player for player in (act, assert_, navigate, scroll_to, viewport, network_mock, clock)
}
