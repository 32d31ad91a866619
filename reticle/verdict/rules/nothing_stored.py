"""The claim says that something was stored, and the server, which has a database, stored nothing."""

from typing import Optional, Sequence

from reticle.model.event import Outgoing
from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.model.trace import SELECT, Mail, ServiceCall, Statement
from reticle.model.verdict import Verdict
from reticle.traffic.text import folded, holds
from reticle.verdict import guesses
from reticle.verdict.case import Case
from reticle.verdict.facts import server_work, writes
from reticle.verdict.facts.screen import MessageReader, Part, claimed_parts
from reticle.verdict.predicates.db import Db
from reticle.verdict.predicates.persists import Persists


def apply(case: Case) -> Optional[Verdict]:
    if not (case.claim and case.is_met and has_stored_nothing(case)):
        return None
    if any(isinstance(leaf, (Persists, Db)) for leaf in case.claim.leaves()):
        return None
    if not any(_says_it_is_stored(part, case) for part in claimed_parts(case)):
        return None
    advice = 'prove it with persists; or, if nothing is to be stored, add {"kind":"db","op":"insert","absent":true}'
    return case.in_doubt("the server stored nothing", case.is_over and not case.evidence.more_to_come, advice)


def has_stored_nothing(case: Case) -> bool:
    evidence = case.evidence
    served = server_work.own_served(evidence)
    has_database = any(entry.has_database for entry in served)
    if not has_database or server_work.wrote(evidence) != {} or any(entry.stored for entry in served):
        return False
    sent = [entry.carrier for entry in served if server_work.may_store(entry.carrier)]
    were_answered = all(writes.worked(carrier) or not isinstance(carrier, Request) for carrier in sent)
    if not were_answered or server_work.losses(evidence):
        return False  # That is for the rules on failed and refused writes.
    return not _was_sent_elsewhere(evidence) and not _may_be_in_a_cookie(sent, evidence)


def _was_sent_elsewhere(evidence: Evidence) -> bool:
    """Return whether the data may have gone to another service, from the server or the page, or into a mail."""
    if any(call.is_write for call in server_work.own_work(evidence, ServiceCall)):
        return True
    made = [request for request in evidence.own(evidence.requests) if request.is_write]
    to_other_sites = [write for write in made if not evidence.site.is_first_party(write.url)]
    has_mail = bool(server_work.own_work(evidence, Mail))
    return has_mail or any(writes.typed_in(write, evidence) for write in to_other_sites)


def _may_be_in_a_cookie(sent: Sequence[Outgoing], evidence: Evidence) -> bool:
    """Return whether a cookie may hold the change, as one may hold a cart.

    A save that did nothing may set a cookie too, for its message. So this needs a write with no typed text, for which
    the server tried no statement.
    """
    has_tried = any(statement.is_write for statement in server_work.own_work(evidence, Statement))
    has_set_a_cookie = any(isinstance(carrier, Request) and carrier.sets_cookie for carrier in sent)
    return has_set_a_cookie and not has_tried and not any(writes.typed_in(carrier, evidence) for carrier in sent)


def _says_it_is_stored(part: Part, case: Case) -> bool:
    evidence = case.evidence
    reader = MessageReader(writes.own_writes(evidence))
    if any(reader.says_stored(shown, part.words) for shown in part.appearances):
        return True
    if not any(shown.is_listed and guesses.place_of(shown) == "item" for shown in part.appearances):
        return False
    # A search also lists rows with the typed text. It is told apart by a SELECT that has that text.
    selects = [statement for statement in server_work.own_work(evidence, Statement) if statement.op == SELECT]
    sent = [text for write in writes.own_writes(evidence) for text in writes.typed_in(write, evidence)]
    unsought = [text for text in sent if not any(text in value for select in selects for value in select.payload.texts)]
    words = folded(part.words)
    return any(holds(words, text) and len(words.replace(text, "").split()) <= 1 for text in unsought)
