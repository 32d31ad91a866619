"""A step with no claim, among others. It is there to get somewhere, and the app's own error may be where."""

from typing import List

from reticle.model.evidence import Evidence
from reticle.model.request import Request
from reticle.model.verdict import NO, YES, Reason, Verdict
from reticle.schema import brief
from reticle.verdict.case import Case
from reticle.verdict.failures import failures, is_failed_write
from reticle.verdict.writes import answers
from reticle.verdict.writes.screen import Reader, news_of


def excused(verdict: Verdict, evidence: Evidence) -> Verdict:
    """A failed write or an uncaught error is only a note if the app showed an error in answer."""
    if verdict.verified != NO or verdict.rule not in ("failed_write", "uncaught_error"):
        return verdict
    if any(page.went_wrong for page in evidence.own(evidence.documents[-1:])):
        return verdict  # The server's error page is not the app's answer.
    writes = [each for each in evidence.own(evidence.requests) if each.is_write]
    reader = Reader(writes, [answers.message_of(each) for each in writes if each.went_wrong])
    for shown in filter(reader.is_alarm, news_of(evidence)):
        return Verdict(YES, Reason(""), notes=[f"{verdict.reason.fact}, and the app showed {brief(shown.text, 120)}"])
    return verdict


def faulty_writes(verdict: Verdict, evidence: Evidence) -> List[Request]:
    """Those that later steps would have to retry to take back a no."""
    if verdict.verified != NO:
        return []
    failed = [each for each in failures(Case.of(None, evidence)) if is_failed_write(each)]
    return failed or [each for each in verdict.reason.subjects if isinstance(each, Request)]
