"""What was claimed showed and went away after a write or a streamed answer, and was no passing message."""

import re
from typing import Optional

from reticle.model.appearance import Appearance
from reticle.model.verdict import NO, Reason, Verdict
from reticle.schema import brief
from reticle.verdict import wording
from reticle.verdict.case import Case
from reticle.verdict.failures import counts
from reticle.verdict.writes import purposes
from reticle.verdict.writes.refusals import refusal_of
from reticle.verdict.writes.screen import Part, Reader, new_parts


def apply(case: Case) -> Optional[Verdict]:
    if not (case.claim and case.is_met and case.finding.fleeting):
        return None
    evidence = case.evidence
    own = [each for each in evidence.own(evidence.requests) if counts(each, evidence) and not case.expects(each)]
    changes = [each for each in own if each.streamed or (each.is_write and not purposes.is_telemetry(each))]
    gone, reader = [part for part in new_parts(case) if part.finding.fleeting], Reader(changes)
    undone = [part for part in gone if not part.portrait.has_moved and _is_undone(part, reader)]
    if not changes or not undone or (case.claim.has_alternatives and undone != gone):
        return None
    change = next((each for each in changes if each.is_write), changes[0])
    refusal, successor = refusal_of(change), undone[0].appearances[0].successor
    fact = f"{undone[0].finding.fact} no longer: it was undone after "
    fact += refusal.describe(evidence.site) if refusal else evidence.site.describe(change)
    fact += f", and {brief(successor.text, 120)} shows in its place" if successor and successor.text else ""
    reason = Reason(fact, advice="if that is meant, claim how it ends", subjects=(change,))
    return Verdict(NO, reason, final=case.is_over and not evidence.more_to_come, stack=change.stack)


def _is_undone(part: Part, reader: Reader) -> bool:
    shown = part.appearances[0]
    successor = shown.successor or Appearance()
    if shown.place == "progress" or reader.is_error(shown) or wording.reads_as_progress(part.words):
        return False
    if reader.is_error(successor) and shown.gone_by != "timer":
        return True
    is_data = reader.is_data(part.words)
    if not is_data and wording.reads_as_progress(shown.text):
        return False
    if successor.text != shown.text and _without_numbers(successor.text) == _without_numbers(shown.text):
        return True
    if shown.place in ("alert", "message"):
        return False
    is_announcement = reader.is_success(shown, part.words)
    if shown.place == "item" or is_data:
        return not (is_announcement and shown.gone_by != "answer")
    # A label that an answer took back, such as "Following", is a value.
    return bool(shown.text) and shown.gone_by == "answer" and not is_announcement and not reader.is_success(successor)


def _without_numbers(text: str) -> str:
    """The "s" of a plural goes with its number."""
    return re.sub(r"[\d.,]+|s\b", "", text)
