"""Tells the event stream of a job that a write started, which will end, from one that is meant to stay open."""

import re
from typing import Any, List, Set
from urllib.parse import parse_qsl, urlsplit

from reticle.model.evidence import Evidence
from reticle.model.network.request import Request
from reticle.redact import is_secret_key
from reticle.traffic.text import decoded, texts_in
from reticle.verdict import guesses
from reticle.verdict.facts.writes import worked

_ACCEPTED = 202
_ID = re.compile(r"[\w-]{8,}")
_KEY_OF_AN_ID = re.compile(r"(?:id|hash|job|task)$", re.IGNORECASE)


def open_streams(evidence: Evidence) -> List[Request]:
    """Return the event streams that the action opened, and that have not ended."""
    return [
        request
        for request in evidence.own(evidence.requests)
        if request.via == "stream" or request.content_type.startswith("text/event-stream")
        if request.status == 200 and request.received is None and request.error is None
    ]


def follows_a_job(stream: Request, write: Request) -> bool:
    """Return whether this stream reports on a job that the write started.

    Its address must have an id from the write or its answer. A chat room's stream has one too, so a name or a status
    must also suggest a job.
    """
    if not (write.is_write and worked(write) and stream.began_after(write.ended)) or guesses.looks_like_access(write):
        return False
    answer = decoded(write.received.text)[1] if write.received else None
    told = {found for text in texts_in([write.payload.fields, answer]) for found in _ID.findall(text)}
    return bool(told & (_ids_in(stream.url) - _ids_in(write.url))) and _speaks_of_a_job(stream, write, answer)


def _speaks_of_a_job(stream: Request, write: Request, answer: Any) -> bool:
    asked, followed = urlsplit(write.url), urlsplit(stream.url)
    if guesses.looks_like_subscribing(asked.path):
        return False
    fields = answer if isinstance(answer, dict) else {}
    names = [asked.path, followed.path, *dict(parse_qsl(followed.query)), *filter(_KEY_OF_AN_ID.search, fields)]
    states = [str(fields.get(key, "")) for key in ("status", "state")]
    is_accepted = write.status == _ACCEPTED and not write.answer.is_redirect
    return is_accepted or guesses.speaks_of_a_job(" ".join([*names, *states]))


def _ids_in(url: str) -> Set[str]:
    """Return the ids in a URL. A plain word counts only under a key such as `id`, and a credential never does."""
    parts = urlsplit(url)
    pairs = [
        (key, value) for key, value in parse_qsl(parts.query) if _KEY_OF_AN_ID.search(key) or not is_secret_key(key)
    ]
    words = _ID.findall(" ".join([parts.path, *(value for _, value in pairs)]))
    named = {value for key, value in pairs if _KEY_OF_AN_ID.search(key)}
    return named | {word for word in words if re.search(r"\d", word)}
