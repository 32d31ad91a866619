"""Words what an action caused, in brief."""

from typing import List, Optional

from reticle.base.schema import brief
from reticle.model.event import ConsoleLine, Dialog, Download, Event, InvalidField, NewTab, Signal
from reticle.model.evidence import Evidence
from reticle.model.result import Effects
from reticle.redact import excerpt, quote
from reticle.verdict import guesses
from reticle.verdict.facts import server_work, writes
from reticle.verdict.notes import capped
from reticle.verdict.prompts import unanswered

_LISTED = 8
ERROR_CHARACTERS = 300


def interruptions(evidence: Evidence, told: str = "") -> List[str]:
    """Return what a person would have noticed: dialogs, prompts, downloads, new tabs and stopped submits."""
    said = filter(None, (_interruption(event, evidence) for event in evidence.window(evidence.events)))
    asked = (f"{prompt.fact}; {prompt.advice}" for prompt in unanswered(evidence) if prompt.fact != told)
    return capped(list(dict.fromkeys([*said, *asked])), _LISTED)


def effects(evidence: Evidence, url_before: str) -> Effects:
    site = evidence.site
    calls = [request for request in evidence.own(evidence.requests) if request.went_wrong or not request.is_resource]
    errors = [
        excerpt(line.text, ERROR_CHARACTERS) for line in evidence.own(evidence.of(ConsoleLine)) if line.level == "error"
    ]
    errors += [server_work.describe(loss) for loss in server_work.losses(evidence)]
    wrote = server_work.wrote(evidence)
    return Effects(
        url=site.short(site.url) if site.url != url_before else None,
        requests=capped([writes.describe(call, site) for call in calls], _LISTED),
        errors=capped(errors, _LISTED),
        wrote=None if wrote is None else dict(wrote),
        signals=capped([signal.name for signal in evidence.own(evidence.of(Signal))], _LISTED),
        pending=capped([work.what for work in evidence.unfinished if work.kind != "request"], _LISTED),
    )


def _interruption(event: Event, evidence: Evidence) -> Optional[str]:
    if isinstance(event, Dialog) and event.dialog == "beforeunload":
        return "the page asked before it was left, and was " + ("left" if event.accepted else "not left")
    if isinstance(event, Dialog):
        otherwise = "shown" if event.dialog == "alert" else 'dismissed; args.dialog "accept" accepts it'
        return f"{event.dialog} {quote(event.text, 200)} was {'accepted' if event.accepted else otherwise}"
    if isinstance(event, Download):
        return f"downloaded {brief(event.name)}"
    if isinstance(event, NewTab):
        return f"a new tab opened: sessionId {event.session_id}"
    if isinstance(event, InvalidField) and event.action == evidence.action and not _was_submitted(evidence):
        return f"validation stopped the submit: {excerpt(event.text)}"
    return None


def _was_submitted(evidence: Evidence) -> bool:
    """Return whether the action loaded a page or saved something.

    If so, an invalid field stopped nothing: a script only asked about it, as Django's admin does on each page.
    """
    saves = [
        request
        for request in writes.own_requests(evidence)
        if request.is_write and not guesses.looks_like_logging(request)
    ]
    return bool(evidence.own(evidence.documents) or saves)
