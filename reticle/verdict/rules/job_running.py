"""The claim is not met, but a write started a job on the server, and the stream that follows that job is still open."""

import re
from typing import Optional, Set
from urllib.parse import parse_qsl, urlsplit

from reticle.model.request import Request
from reticle.model.verdict import NO, Verdict
from reticle.redact import raw
from reticle.verdict.case import Case
from reticle.verdict.values import decoded
from reticle.verdict.writes.payloads import fields_of, texts_in
from reticle.verdict.writes.purposes import has_password
from reticle.verdict.writes.refusals import worked

_ID = re.compile(r"[\w-]{8,}")
_KEY_OF_AN_ID = re.compile(r"(?:id|hash|job|task)$", re.IGNORECASE)
_KEY_OF_A_CREDENTIAL = re.compile(r"token|ticket|auth|jwt|key", re.IGNORECASE)


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    own = evidence.own(evidence.requests) if case.finding.truth == NO else []
    writes = [each for each in own if each.is_write and worked(each) and not has_password(each)]
    for stream in filter(_is_open_stream, own):
        if any(stream.began_after(write.ended) and _names_the_job(stream, write) for write in writes):
            doubt = f"the answer from {evidence.site.short(stream.url)} has not ended"
            return case.in_doubt(doubt, final=False, advice="go on with reticle_wait_for")
    return None


def _is_open_stream(request: Request) -> bool:
    is_stream = request.via == "stream" or request.content_type.startswith("text/event-stream")
    return is_stream and request.status == 200 and request.received is None and request.error is None


def _names_the_job(stream: Request, write: Request) -> bool:
    """Whether its address has an id from the write or its answer. A feed that is meant never to end has none."""
    answer = decoded(raw(write.received.text))[1] if write.received else None
    told = {each for text in texts_in([fields_of(write), answer]) for each in _ID.findall(text)}
    return bool(told & (_ids_in(stream.url) - _ids_in(write.url)))


def _ids_in(url: str) -> Set[str]:
    """A plain word is no id, unless its key says so. Nor is what lets the user in."""
    parts = urlsplit(raw(url))
    pairs = [(key, value) for key, value in parse_qsl(parts.query) if not _KEY_OF_A_CREDENTIAL.search(key)]
    words = _ID.findall(" ".join([parts.path, *(value for _, value in pairs)]))
    named = {value for key, value in pairs if _KEY_OF_AN_ID.search(key)}
    return named | {each for each in words if re.search(r"\d", each)}
