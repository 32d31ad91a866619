"""The claim is not met. It may still come to be, so this is given at the timeout."""

from typing import Optional

from reticle.model.event import Message
from reticle.model.verdict import NO, Verdict
from reticle.verdict.case import Case


def apply(case: Case) -> Optional[Verdict]:
    if case.finding.truth != NO:
        return None
    verdict, evidence = case.as_found(NO, final=False), case.evidence
    # A socket does not say when its answer is whole, so a slow server looks like one that is done.
    if evidence.acted and any(each.direction == "out" for each in evidence.own(evidence.of(Message))):
        advice = "it wrote to a WebSocket, so if the server is slow, go on with reticle_wait_for"
        return verdict._replace(reason=verdict.reason._replace(advice=advice))
    return verdict
