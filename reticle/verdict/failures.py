"""Which of an action's requests went wrong for good."""

import re
from typing import Any, List
from urllib.parse import parse_qsl, urlsplit

from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.redact import raw
from reticle.schema import Json
from reticle.verdict.case import Case
from reticle.verdict.values import decoded

# Fields that may differ between one attempt at a write and the next.
_PER_ATTEMPT = re.compile(
    r"_|t|ts|status|nonce|.*(attempt|retry|retries|timestamp|signature|request_?id|token|csrf).*", re.IGNORECASE
)


def failures(case: Case) -> List[Request]:
    evidence = case.evidence
    own = evidence.own(evidence.requests)
    if any(gap.kind in ("", "request") and gap.action == evidence.action and not gap.why for gap in evidence.gaps):
        return []  # What was dropped may have been a retry that worked.
    return [
        request
        for request in own
        if request.went_wrong
        and counts(request, evidence)
        and not case.expects(request)
        and not any(_retries(later, request) and not later.went_wrong and not later.aborted for later in own)
    ]


def counts(request: Request, evidence: Evidence) -> bool:
    """Whether the way in which a request ended can be held against the action."""
    return (
        not request.repeat
        and (request.ended or 0) > evidence.excused
        and evidence.site.is_first_party(request.url)
        and not evidence.site.ignores(request)
    )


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
