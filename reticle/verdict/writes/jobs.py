"""Tells the event stream of a job that a write started, which will end, from one that is meant to stay open."""

import re
from typing import Any, List, Set
from urllib.parse import parse_qsl, urlsplit

from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.redact import raw
from reticle.verdict.values import decoded
from reticle.verdict.writes.payloads import fields_of, texts_in
from reticle.verdict.writes.purposes import has_password, words_in
from reticle.verdict.writes.refusals import worked

_ACCEPTED = 202
_ID = re.compile(r"[\w-]{8,}")
_KEY_OF_AN_ID = re.compile(r"(?:id|hash|job|task)$", re.IGNORECASE)
_KEY_OF_A_CREDENTIAL = re.compile(r"token|ticket|auth|jwt|key", re.IGNORECASE)
_JOB = re.compile(
    r"(?:job|task|queue|run|build|export|import|render|operation|execution|prediction|generation|completion)s?"
    r"|progress|process|execute|predict|generate|convert|transcode|deploy|gradio"
)
_UNDER_WAY = re.compile(r"queued|pending|started|starting|running|processing|in[-_ ]?progress", re.IGNORECASE)
_SUBSCRIPTION = re.compile(r"watch(?:es|ers?)?|subscribe|subscriptions?|follow|listen")


def open_streams(evidence: Evidence) -> List[Request]:
    """The event streams that the action opened, and that have not ended."""
    return [
        each
        for each in evidence.own(evidence.requests)
        if each.via == "stream" or each.content_type.startswith("text/event-stream")
        if each.status == 200 and each.received is None and each.error is None
    ]


def follows_a_job(stream: Request, write: Request) -> bool:
    """Its address has an id from the write or its answer. So may a room's, so something must also speak of a job."""
    if not (write.is_write and worked(write) and stream.began_after(write.ended)) or has_password(write):
        return False
    answer = decoded(raw(write.received.text))[1] if write.received else None
    told = {each for text in texts_in([fields_of(write), answer]) for each in _ID.findall(text)}
    return bool(told & (_ids_in(stream.url) - _ids_in(write.url))) and _speaks_of_a_job(stream, write, answer)


def _speaks_of_a_job(stream: Request, write: Request, answer: Any) -> bool:
    asked, followed = urlsplit(raw(write.url)), urlsplit(raw(stream.url))
    if any(map(_SUBSCRIPTION.fullmatch, words_in(asked.path)[-1:])):
        return False
    fields = answer if isinstance(answer, dict) else {}
    names = [asked.path, followed.path, *dict(parse_qsl(followed.query)), *filter(_KEY_OF_AN_ID.search, fields)]
    is_under_way = any(_UNDER_WAY.fullmatch(str(fields.get(key))) for key in ("status", "state"))
    return write.status == _ACCEPTED or is_under_way or any(map(_JOB.fullmatch, words_in(" ".join(names))))


def _ids_in(url: str) -> Set[str]:
    """A plain word is no id, unless its key says so. Nor is what lets the user in."""
    parts = urlsplit(raw(url))
    pairs = [(key, value) for key, value in parse_qsl(parts.query) if not _KEY_OF_A_CREDENTIAL.search(key)]
    words = _ID.findall(" ".join([parts.path, *(value for _, value in pairs)]))
    named = {value for key, value in pairs if _KEY_OF_AN_ID.search(key)}
    return named | {each for each in words if re.search(r"\d", each)}
