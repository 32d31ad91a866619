"""The claim is not met, but a write started a job on the server, and the stream that follows that job is still open."""

from typing import Optional

from reticle.model.verdict import NO, Verdict
from reticle.verdict.case import Case
from reticle.verdict.facts.jobs import follows_a_job, open_streams


def apply(case: Case) -> Optional[Verdict]:
    evidence = case.evidence
    if case.finding.truth != NO:
        return None
    for stream in open_streams(evidence):
        if any(follows_a_job(stream, write) for write in evidence.own(evidence.requests)):
            doubt = f"the answer from {evidence.site.short(stream.url)} has not ended"
            return case.in_doubt(doubt, final=False, advice="go on with reticle_wait_for")
    return None
