"""The three facts in an action's own work that turn a yes into a no, and the lesser ones that are only noted."""

import re
from typing import Any, List, NamedTuple, Optional, Sequence
from urllib.parse import parse_qsl, urlsplit

from reticle.redact import raw
from reticle.schema import Json, brief
from reticle.verdict.claims import Claim
from reticle.verdict.evidence import Event, Evidence, Request
from reticle.verdict.happened import console_fits, is_addressed, request_fits
from reticle.verdict.values import decoded

# Fields that may differ between one attempt at a write and the next.
_PER_ATTEMPT = re.compile(
    r"_|t|ts|status|nonce|.*(attempt|retry|retries|timestamp|signature|request_?id|token|csrf).*", re.IGNORECASE
)
_MAX_NOTES = 4


class Fault(NamedTuple):
    why: str
    stack: Sequence[str]
    evidence: Optional[Json] = None
    certain: bool = True


def thrown(claim: Claim, evidence: Evidence) -> Optional[Fault]:
    for error in evidence.own(evidence.events):
        if error.fields.get("uncaught") and error.cursor > evidence.excused and _is_ours(error, evidence):
            named = any(
                leaf.kind == "console" and affirmed != bool(leaf.keys.get("absent")) and console_fits(error, leaf.keys)
                for leaf, affirmed in claim.signed_leaves()
            )
            if not named:
                why = f"the app threw {brief(error.fields['text'], 200)}"
                return Fault(why, error.fields["stack"], certain=not evidence.may_be_caught(error))
    return None


def _is_ours(error: Event, evidence: Evidence) -> bool:
    stack = error.fields["stack"]
    first_party = not error.fields.get("foreign") and (
        not stack or any(evidence.is_first_party(place) for place in stack)
    )
    return first_party and not evidence.is_ignored(error.fields["text"], *stack[:1])


def failed_write(claim: Claim, evidence: Evidence) -> Optional[Fault]:
    for request in _failures(claim, evidence):
        if request.is_write and (request.status is None or request.status >= 500):
            return _fault(evidence.tell(request), request)
    return None


def rollback(claim: Claim, evidence: Evidence) -> Optional[Fault]:
    """For a claim that showed and went away."""
    for request in _failures(claim, evidence):
        if request.via != "asset":
            return _fault(f"it showed, then went away, and {evidence.tell(request)}", request)
    return None


def _fault(why: str, request: Request) -> Fault:
    answer = request.received.text[:200] if request.received else ""
    return Fault(why, request.stack, {"received": answer} if answer.strip("{} ") else None)


def _failures(claim: Claim, evidence: Evidence) -> List[Request]:
    own = evidence.own(evidence.requests)
    if any(gap.kind in ("", "request") and gap.action == evidence.action and not gap.why for gap in evidence.gaps):
        return []  # What was dropped may have been a retry that worked.
    return [
        request
        for request in own
        if request.went_wrong
        and _counts(request, evidence)
        and not _is_named(request, claim)
        and not any(_retries(later, request) and not later.went_wrong and not later.aborted for later in own)
    ]


def cut_off(evidence: Evidence) -> Optional[Request]:
    """A write that the app walked away from. It is no fault, as the server may have had it."""
    own = evidence.own(evidence.requests)
    return next((each for each in own if each.is_write and each.was_cut_off and _counts(each, evidence)), None)


def _counts(request: Request, evidence: Evidence) -> bool:
    return (
        not request.repeat
        and (request.ended or 0) > evidence.excused
        and evidence.is_first_party(request.url)
        and not evidence.is_ignored(request.url, f"{request.method} {evidence.short(request.url)}")
    )


def _is_named(request: Request, claim: Claim) -> bool:
    """A claim names a failure by expecting it, not merely by mentioning the URL."""
    for leaf, affirmed in claim.signed_leaves():
        if leaf.kind == "net" and {"status", "ok"} & set(leaf.keys) and is_addressed(request, leaf.keys):
            expects_a_match = affirmed != (leaf.keys.get("count") == 0)
            expects_success = leaf.keys.get("ok", leaf.keys.get("status", 0) < 400)
            if request_fits(request, leaf.keys) if expects_a_match else expects_success:
                return True
    return False


def _retries(later: Request, failed: Request) -> bool:
    ours, theirs = urlsplit(raw(failed.url)), urlsplit(raw(later.url))
    if later.cursor < (failed.ended or 0) or later.method != failed.method or ours[:3] != theirs[:3]:
        return False
    bodies = [raw(request.sent.text) if request.sent else "" for request in (failed, later)]
    return bool(
        _lasting(dict(parse_qsl(ours.query))) == _lasting(dict(parse_qsl(theirs.query)))
        and _meaning(bodies[0]) == _meaning(bodies[1])
    )


def _meaning(body: str) -> Any:
    is_json, value = decoded(body)
    return _lasting(value) if is_json and isinstance(value, dict) else body


def _lasting(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if not _PER_ATTEMPT.fullmatch(key)}


def lesser_faults(evidence: Evidence, said: str) -> List[str]:
    """What else went wrong in the action's own work, and writes that failed behind it, unless `said` has it."""
    own = evidence.own(evidence.requests)
    notes = [
        evidence.tell(each) for each in own if each.went_wrong or (each.is_write and each.ended and each.status is None)
    ]
    for line in evidence.own(evidence.events):
        if line.kind == "console" and line.fields["level"] == "error":
            notes.append(brief(line.fields["text"], 200))
    notes = [note if note[0] != '"' else f"console error {note}" for note in notes if note not in said]
    behind = [
        each
        for each in evidence.window(evidence.requests, {})
        if each.is_write and each.went_wrong and each.action != evidence.action
    ]
    notes += [f"in the background, {evidence.tell(each)}" for each in behind[:1] if evidence.is_first_party(each.url)]
    distinct = sorted(set(notes), key=notes.index)
    more = len(distinct) - _MAX_NOTES
    return distinct[:_MAX_NOTES] + ([f"and {more} more; see reticle_observe"] if more > 0 else [])
