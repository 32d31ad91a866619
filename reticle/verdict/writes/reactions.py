"""What an app did about a refusal. What can be observed is asked first, and the words on the screen last."""

import re
from typing import List, Optional, Sequence

from reticle.model.event import RouteChange
from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.verdict.case import Case
from reticle.verdict.predicates.route import Route
from reticle.verdict.sight import ScreenPredicate
from reticle.verdict.writes import answers, purposes
from reticle.verdict.writes.refusals import Refusal, worked
from reticle.verdict.writes.retries import repeats
from reticle.verdict.writes.screen import Part, Reader, new_parts, news_of

# Each of these says "not this way", so that another write may reach the same end.
_CONFLICTS = (404, 405, 409, 410, 412, 413, 415, 428)
_CONFLICT_IN_A_BODY = re.compile(r"already|exist|duplicate|conflict|unique|not.?found", re.IGNORECASE)


def carried_on(refusal: Refusal, case: Case) -> Optional[str]:
    """Say how it shows that the app carried on as if the write had worked, if it does."""
    if was_harmless(refusal, case):
        return None
    request, parts = refusal.request, new_parts(case)
    if not refusal.was_looked_at:
        return "the app never looked at the answer"
    if any(_came_before(part, request) for part in parts):
        return "what is claimed was there before the answer came"
    if _announces_success(refusal, parts, case):
        return "the app announced success"
    if parts and not any(part.shows for part in parts) and _took_the_page_away(refusal, parts, case.evidence):
        return "what is claimed would hold of any page that took this one's place"
    return None


def was_harmless(refusal: Refusal, case: Case) -> bool:
    """Whether the app showed an error for it or made up for it, or the claim does not rest on it."""
    evidence, parts, reader = case.evidence, new_parts(case), _reader_of(refusal)
    if _is_error_claimed(refusal, parts, reader) or (not case.claim and any(map(reader.is_alarm, news_of(evidence)))):
        return True
    data = [part.words for part in parts if reader.is_data(part.words)]
    return _was_made_up_for(refusal, evidence, data) or _is_beside_the_point(
        refusal, parts, evidence, bool(data), _announces_success(refusal, parts, case)
    )


def _took_the_page_away(refusal: Refusal, parts: Sequence[Part], evidence: Evidence) -> bool:
    """Whether its answer is the page now, or it led to a sign-in page, by a load or by the app's own script."""
    request = refusal.request
    if request in evidence.documents:
        return True
    # That the app dropped its token, say, is its own doing.
    if not all(isinstance(part.leaf, ScreenPredicate) for part in parts):
        return False
    loads = [each.url for each in evidence.own(evidence.documents) if each.began_after(request.ended)]
    routes = [each.url for each in evidence.own(evidence.of(RouteChange)) if each.cursor > request.cursor]
    went_to_sign_in = any(map(purposes.is_sign_in_page, [*loads, *routes]))
    return bool(refusal.sign_in_page) or (went_to_sign_in and not purposes.is_about_access(request))


def _reader_of(refusal: Refusal) -> Reader:
    return Reader([refusal.request], [refusal.message])


def _announces_success(refusal: Refusal, parts: Sequence[Part], case: Case) -> bool:
    reader = _reader_of(refusal)
    if not case.claim:
        return any(map(reader.is_success, news_of(case.evidence)))
    return any(reader.is_success(each, part.words) for part in parts for each in part.appearances)


def _came_before(part: Part, request: Request) -> bool:
    # A busy page gets a stream's data and its error in one read, so the stream's own order counts too.
    return request.cursor in part.portrait.precedes or (
        part.shows and answers.came_before_its_error(part.words, request)
    )


def _is_error_claimed(refusal: Refusal, parts: Sequence[Part], reader: Reader) -> bool:
    for part in parts:
        is_error = reader.is_error if _came_before(part, refusal.request) else reader.is_alarm
        if part.appearances and all(map(is_error, part.appearances)):
            return True
        route = part.leaf.pathname or part.leaf.contains if isinstance(part.leaf, Route) else None
        says_why = refusal.sign_in_page and any(purposes.speaks_of_access(each.text) for each in part.appearances)
        if says_why or (route and purposes.is_sign_in_page(route)):
            return True
    return False


def _saves_beside(request: Request, evidence: Evidence) -> List[Request]:
    """The action's other writes that worked, and that may have stored what this one did not."""
    return [
        each
        for each in evidence.own(evidence.requests)
        if each.is_write and each.via != "beacon" and evidence.site.is_first_party(each.url) and worked(each)
        if not (purposes.may_be_incidental(each) or purposes.is_query(each) or purposes.is_about_access(each))
        or purposes.route_of(each) == purposes.route_of(request)
    ]


def _was_made_up_for(refusal: Refusal, evidence: Evidence, data: Sequence[str]) -> bool:
    """`data` is what the claim is about, of all that the write sent."""
    request = refusal.request
    for save in _saves_beside(request, evidence):
        if repeats(save, request):
            return True
        if refusal.was_looked_at and save.began_after(request.ended) and _is_related(save, request):
            is_alike = purposes.route_of(save) == purposes.route_of(request)
            # The next item of a batch goes the same way, and stores something else.
            if not (is_alike and data) or any(map(Reader([save]).is_data, data)):
                return True
    return False


def _is_related(save: Request, refused: Request) -> bool:
    """Whether it may reach the same end. Where all calls share an address, their names say what they are about."""
    if refused.status in _CONFLICTS:
        return True
    ours, theirs = purposes.subjects_of(refused), purposes.subjects_of(save)
    if ours and theirs and not ours & theirs:
        return any(_CONFLICT_IN_A_BODY.search(str(each)) for each in answers.failed_calls(refused).values())
    return purposes.resource_of(save) == purposes.resource_of(refused)


def _spared_its_saves(batch: Request) -> bool:
    """Whether only calls that look like logging failed in it, beside one that saves."""
    incidental, failed = purposes.incidental_calls(batch), answers.failed_calls(batch)
    saves = {at for at, is_incidental in enumerate(incidental) if not is_incidental}
    return bool(failed and saves) and saves.isdisjoint(failed) and batch.succeeded


def _is_beside_the_point(
    refusal: Refusal, parts: Sequence[Part], evidence: Evidence, is_data: bool, announces_success: bool
) -> bool:
    """Whether the claim does not rest on it. `is_data` says that the claim is about something that it sent."""
    request = refusal.request
    saves = [each for each in _saves_beside(request, evidence) if purposes.route_of(each) != purposes.route_of(request)]
    is_incidental = purposes.may_be_incidental(request) or (request.via == "beacon" and bool(saves))
    # An app whose data is called "events" has no other write to show for a success.
    is_the_save = not saves and (announces_success or (is_data and any(map(_is_row, parts))))
    if purposes.is_telemetry(request) or (is_incidental and not is_the_save) or _spared_its_saves(request):
        return True
    if is_data:
        return False
    if _follows_a_move(request, evidence) and (saves or not announces_success):
        return True
    return any(_waited_for(save, refusal, parts) for save in saves)


def _is_row(part: Part) -> bool:
    return any(each.place == "item" for each in part.appearances)


def _follows_a_move(request: Request, evidence: Evidence) -> bool:
    """Whether it is part of the start-up of a page that the action went to."""
    moves = [*evidence.own(evidence.documents), *evidence.own(evidence.of(RouteChange))]
    return request.via != "document" and any(request.began_after(move.cursor) for move in moves)


def _waited_for(save: Request, refusal: Refusal, parts: Sequence[Part]) -> bool:
    """Whether what is claimed came of that save's answer, and not of the one that was refused."""
    request = refusal.request
    if any(_came_before(part, save) for part in parts):
        return False
    ran_side_by_side = not request.began_after(save.ended) and not save.began_after(request.ended)
    was_let_go = ran_side_by_side and bool(save.looked) and not request.looked and request.looked is not None
    return was_let_go or (bool(parts) and all(_came_before(part, request) for part in parts))
