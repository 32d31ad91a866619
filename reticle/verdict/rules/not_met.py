"""The claim is not met. It may still come to be, so this is given at the timeout."""

from typing import Optional

from reticle.model.event import Message
from reticle.model.evidence import Evidence
from reticle.model.verdict import NO, Verdict
from reticle.verdict.case import Case
from reticle.verdict.facts.jobs import open_streams


def apply(case: Case) -> Optional[Verdict]:
    if case.finding.truth != NO:
        return None
    action = case.evidence.input
    if action.may_differ:
        return case.in_doubt(f"a synthetic {action.kind} is not a real one", final=False, advice="use --drive")
    if action.mishap:
        return case.in_doubt(action.mishap, final=False, advice="look at the page, and act again if need be")
    verdict, channel = case.as_found(NO, final=False), _open_channel(case.evidence)
    if action.is_edit:
        verdict = verdict._replace(notes=["a field's change event waits for blur, or Enter"])
    advice = channel and f"{channel}, so if the server is slow, go on with reticle_wait_for"
    return verdict._replace(reason=verdict.reason._replace(advice=advice))


def _open_channel(evidence: Evidence) -> str:
    """Return a phrase for the socket or stream on which the action may still be answered, if any.

    Neither a socket nor a stream says when its answer is whole, so a slow server looks like one that is done.
    """
    if not evidence.acted:
        return ""
    traced = [served.carrier for served in evidence.trace.served if not served.gap]
    if any(message.direction == "out" and message not in traced for message in evidence.own(evidence.of(Message))):
        return "it wrote to a WebSocket"
    return "it opened an event stream" if open_streams(evidence) else ""
