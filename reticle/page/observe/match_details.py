"""Asks the page how a claim looks and when it came about. It is asked only if something went wrong or went away."""

from typing import Dict, List, Optional, Sequence

from reticle.base.record import Record, key
from reticle.model.event import ConsoleLine, Message, Sighting
from reticle.model.evidence import Evidence
from reticle.model.screen.appearance import Appearance, MatchDetails
from reticle.model.steps.claim import Claim
from reticle.page.frames import Answer
from reticle.page.page import Page
from reticle.verdict.facts import server_work, writes


class _Part(Record):
    appearances: Sequence[Appearance] = ()
    precedes: Sequence[int] = ()  # The probe's ids of requests.
    is_old: bool = key(default=False, name="isOld")


class _FrameMatches(Record):
    parts: Sequence[_Part] = ()
    news: Sequence[Appearance] = ()


def are_needed(claim: Optional[Claim], evidence: Evidence) -> bool:
    own = evidence.own(evidence.requests)
    if any(request.went_wrong and (request.is_write or request.via == "document") for request in own):
        return True
    if any(write.answer.is_error or writes.is_refused(write) for write in [*own, *evidence.own(evidence.of(Message))]):
        return True
    has_database = any(served.has_database for served in evidence.trace.served)
    if server_work.losses(evidence) or (claim and has_database and server_work.wrote(evidence) == {}):
        return True
    if claim is None:
        return any(line.uncaught for line in evidence.own(evidence.of(ConsoleLine)))
    has_sent = any(message.direction == "out" for message in evidence.own(evidence.of(Message)))
    return (has_sent or any(request.is_write or request.streamed for request in own)) and claim.weigh(evidence).fleeting


def added(page: Page, evidence: Evidence, answers: Sequence[Answer], sightings: Sequence[Sighting]) -> Evidence:
    """Return the evidence with the frames' details of each match. `sightings` speak for a document that has gone."""
    frames = [(answer.doc, _FrameMatches.load(answer.result)) for answer in answers]
    details: Dict[int, MatchDetails] = {}
    for number in range(len(frames[0][1].parts) if frames else 0):
        parts = [(doc, matches.parts[number]) for doc, matches in frames]
        seen = [sighting for sighting in sightings if sighting.index == number]
        appearances: List[Appearance] = [appearance for _, part in parts for appearance in part.appearances]
        requests = [page.requests.by_probe_id(doc, probe_id) for doc, part in parts for probe_id in part.precedes]
        details[number] = MatchDetails(
            appearances or [sighting.appearance for sighting in seen if sighting.appearance],
            frozenset(request.cursor for request in requests if request),
            seen_at=seen[0].cursor if seen else None,
            is_old=any(part.is_old for _, part in parts),
            has_moved=any(sighting.url not in {answer.url for answer in answers} | {page.url} for sighting in seen),
        )
    return evidence._replace(
        match_details=details, newly_shown=[appearance for _, matches in frames for appearance in matches.news]
    )
