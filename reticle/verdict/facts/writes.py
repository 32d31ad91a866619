"""An action's writes: which of them count, and what became of each."""

from typing import List, Optional, Sequence

from reticle.model.event import Message, Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.network.site import Site
from reticle.redact import quote
from reticle.traffic import outcome
from reticle.traffic.outcome import Outcome
from reticle.traffic.retries import repeats
from reticle.traffic.text import folded, holds
from reticle.verdict import guesses

CONFLICTS = (404, 405, 409, 410, 412, 413, 415, 428)  # After these, another write may rightly do instead.
_FEWEST_CHARACTERS = 3  # Fewer could be inside a longer text by chance.


def outcome_of(write: Outgoing) -> Outcome:
    """Return how it ended. To be sent on to a sign-in page is to be refused."""
    ended = outcome.outcome_of(write)
    return Outcome.REFUSED if ended is not Outcome.FAILED and sign_in_page_of(write) else ended


def worked(write: Outgoing) -> bool:
    return outcome_of(write) is Outcome.WORKED


def is_refused(write: Outgoing) -> bool:
    is_query = isinstance(write, Request) and (not write.is_write or write.payload.is_query)
    return not is_query and outcome_of(write) is Outcome.REFUSED


def sign_in_page_of(write: Outgoing) -> Optional[str]:
    url = write.sent_on_to if isinstance(write, Request) and write.is_write else None
    return url if url and guesses.is_sign_in_page(url, write.answer.asks_for_password) else None


def own_requests(evidence: Evidence) -> List[Request]:
    """Return the action's requests that can be held against it. This is the one place that decides that.

    A write to another site, such as a hosted database, is the app's own if no first-party write worked, and it carries
    what was typed or an Authorization header.
    """
    site = evidence.site
    made = [request for request in evidence.own(evidence.requests) if not request.repeat and not site.ignores(request)]
    first_party = [request for request in made if site.is_first_party(request.url)]
    if len(first_party) == len(made) or any(request.is_write and worked(request) for request in first_party):
        return first_party
    return [request for request in made if request in first_party or _is_to_a_backend(request, evidence)]


def own_writes(evidence: Evidence) -> List[Outgoing]:
    """Return the action's writes that can be held against it, and the messages that it sent on sockets."""
    requests = [request for request in own_requests(evidence) if request.is_write]
    messages = [message for message in evidence.own(evidence.of(Message)) if message.direction == "out"]
    return [*requests, *(message for message in messages if not evidence.site.ignores(message))]


def _is_to_a_backend(request: Request, evidence: Evidence) -> bool:
    is_the_users = request.has_authorization or bool(typed_in(request, evidence))
    return request.is_write and request.via != "beacon" and is_the_users


def typed_in(write: Outgoing, evidence: Evidence) -> List[str]:
    """Return the typed texts that it carried, in lower case."""
    return [typed for typed in map(folded, evidence.typed) if carries(write, typed)]


def carries(write: Outgoing, words: str) -> bool:
    """Return whether it sent these words, which are in lower case."""
    if len(words) < _FEWEST_CHARACTERS:
        return words in write.payload.texts
    return any(holds(text, words) for text in write.payload.texts)


def was_retried(failed: Outgoing, others: Sequence[Outgoing]) -> Optional[bool]:
    """Return whether a retry of it worked, or may yet. None if one did that may have been a retry."""
    later = [write for write in others if write.began_after(failed.ended) and write is not failed]
    fits = [
        repeats(write, failed) for write in later if worked(write) or (isinstance(write, Request) and not write.ended)
    ]
    if True in fits:
        return True
    return None if None in fits else False


def describe(write: Outgoing, site: Site) -> str:
    """Return how a request or a message ended, with what its answer says of that."""
    answer = write.answer
    said = f": {quote(answer.message, 200)}" if answer.message else ""
    if not isinstance(write, Request):
        where = site.short(write.url) if isinstance(write, Message) else "a socket"
        return f"the answer to its message on {where} says that it failed{said}"
    sign_in_page = sign_in_page_of(write)
    if sign_in_page and outcome_of(write) is Outcome.REFUSED:
        return f"{write.method} {site.short(write.url)} was sent on to the sign-in page {site.short(sign_in_page)}"
    if write.went_wrong:
        return site.describe(write) + (said[1:] if is_refused(write) else "")
    if answer.has_invalid_fields:
        return f"{site.describe(write)}, but its form came back with fields marked invalid"
    if answer.is_error:
        with_status = f" with {answer.status}" if answer.status else ""
        return f"{site.describe(write)}, but its body says that it failed{with_status}{said}"
    if answer.remark:
        return f"{site.describe(write)}, with an error in a part of its answer: {quote(answer.remark, 200)}"
    if answer.is_unreadable:
        return f"{site.describe(write)}, and its body is too large or malformed to tell of a refusal"
    return site.describe(write)
