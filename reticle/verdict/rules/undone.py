"""What was claimed showed and went away after a write or a streamed answer, and was no passing message."""

import re
from typing import List, Optional

from reticle.base.schema import brief
from reticle.model.event import Message, Outgoing
from reticle.model.network.request import Request
from reticle.model.screen.appearance import Appearance
from reticle.model.verdict import NO, UNKNOWN, Reason, Verdict
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts import writes
from reticle.verdict.facts.screen import MessageReader, Part, claimed_parts


def apply(case: Case) -> Optional[Verdict]:
    if not (case.claim and case.is_met and case.finding.fleeting):
        return None
    gone = [part for part in claimed_parts(case) if part.finding.fleeting and part.appearances]
    in_place = [part for part in gone if not part.details.has_moved]
    changes = _changes(case)
    if changes:
        undone = [part for part in in_place if _is_undone(part, MessageReader(changes))]
        if _sinks_the_claim(undone, gone, case):
            cause = min(changes, key=lambda change: (guesses.looks_like_logging(change), not change.is_write))
            return _verdict(case, undone[0], cause)
    # Other traffic need not be a save, so only a row with the very words that it sent counts.
    for carrier in _other_carriers(case):
        rows = [part for part in in_place if guesses.place_of(part.appearances[0]) == "item"]
        undone = [
            part
            for part in rows
            if MessageReader([carrier]).has_data(part.words) and _is_undone(part, MessageReader([]))
        ]
        if _sinks_the_claim(undone, gone, case):
            return _verdict(case, undone[0], carrier)
    return None


def _changes(case: Case) -> List[Request]:
    own = [request for request in writes.own_requests(case.evidence) if not case.expects(request)]
    return [
        request
        for request in own
        if (request.ended or 0) > case.evidence.reported_until and (request.streamed or request.is_write)
    ]


def _other_carriers(case: Case) -> List[Outgoing]:
    """Return the action's socket messages and its writes to other sites."""
    evidence = case.evidence
    requests = [
        request
        for request in evidence.own(evidence.requests)
        if request.is_write and not (request.repeat or request.payload.is_query)
    ]
    sent: List[Outgoing] = [request for request in requests if not evidence.site.is_first_party(request.url)]
    sent += [message for message in evidence.own(evidence.of(Message)) if message.direction == "out"]
    return [carrier for carrier in sent if not case.expects(carrier) and not evidence.site.ignores(carrier)]


def _sinks_the_claim(undone: List[Part], gone: List[Part], case: Case) -> bool:
    return bool(undone) and not (case.claim and case.claim.has_alternatives and undone != gone)


def _verdict(case: Case, part: Part, change: Outgoing) -> Verdict:
    site, successor = case.evidence.site, part.appearances[0].successor
    is_plain_message = isinstance(change, Message) and not change.answer.is_error
    cause = (
        f"it was sent on {site.short(change.url)}"
        if isinstance(change, Message) and is_plain_message
        else writes.describe(change, site)
    )
    fact = f"{part.finding.fact} no longer: it was undone after {cause}"
    if successor and successor.text:
        fact += f", and {brief(successor.text, 120)} shows in its place"
    reason = Reason(fact, advice="if that is meant, claim how it ends", subjects=(change,))
    verified = UNKNOWN if guesses.looks_like_logging(change) else NO
    return Verdict(verified, reason, final=case.is_over and not case.evidence.more_to_come, stack=change.stack)


def _is_undone(part: Part, reader: MessageReader) -> bool:
    shown = part.appearances[0]
    successor, place = shown.successor or Appearance(), guesses.place_of(shown)
    if place == "progress" or reader.is_plain_error(shown) or guesses.says_progress(part.words):
        return False
    if reader.may_be_error(successor) and shown.gone_by != "timer":
        return True
    has_data = reader.has_data(part.words)
    if not has_data and guesses.says_progress(shown.text):
        return False
    if successor.text != shown.text and _without_numbers(successor.text) == _without_numbers(shown.text):
        return True
    if place in ("alert", "message"):
        return False
    is_announcement = reader.announces_success(shown, part.words)
    if place == "item" or has_data:
        return not (is_announcement and shown.gone_by != "answer")
    # A label such as "Following" is part of the data, so it counts if the server's answer took it away.
    is_succeeded = is_announcement or reader.announces_success(successor)
    return bool(shown.text) and shown.gone_by == "answer" and not is_succeeded


def _without_numbers(text: str) -> str:
    """Return the text without its numbers, and without the "s" of plurals."""
    return re.sub(r"[\d.,]+|s\b", "", text)
