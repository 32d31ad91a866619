"""What was claimed showed and went away after a write or a streamed answer, and was no passing message."""

import re
from typing import List, Optional

from reticle.model.appearance import Appearance
from reticle.model.request import Request
from reticle.model.verdict import NO, Reason, Verdict
from reticle.schema import brief
from reticle.verdict import wording
from reticle.verdict.case import Case
from reticle.verdict.failures import counts
from reticle.verdict.writes import purposes
from reticle.verdict.writes.carriers import Carrier, carriers_of
from reticle.verdict.writes.refusals import refusal_of
from reticle.verdict.writes.screen import Part, Reader, new_parts


def apply(case: Case) -> Optional[Verdict]:
    if not (case.claim and case.is_met and case.finding.fleeting):
        return None
    gone = [part for part in new_parts(case) if part.finding.fleeting]
    return _after_a_write(case, gone) or _after_another_carrier(case, gone)


def _after_a_write(case: Case, gone: List[Part]) -> Optional[Verdict]:
    evidence = case.evidence
    own = [each for each in evidence.own(evidence.requests) if counts(each, evidence) and not case.expects(each)]
    changes = [each for each in own if each.streamed or (each.is_write and not purposes.is_telemetry(each))]
    reader = Reader(changes)
    undone = [part for part in gone if not part.portrait.has_moved and _is_undone(part, reader)]
    if not changes or not _sinks_the_claim(undone, gone, case):
        return None
    return _no(case, undone[0], next((each for each in changes if each.is_write), changes[0]))


def _after_another_carrier(case: Case, gone: List[Part]) -> Optional[Verdict]:
    """Such traffic need not be a save, so only a row with the very words that were sent counts."""
    rows = [part for part in gone if not part.portrait.has_moved and part.appearances[0].place == "item"]
    sent = [(part, each) for part in rows for each in carriers_of(part.words, case.evidence)[:1]]
    sent = [(part, each) for part, each in sent if not case.expects(each) and _is_undone(part, Reader([]))]
    return _no(case, *sent[0]) if _sinks_the_claim([part for part, _ in sent], gone, case) else None


def _sinks_the_claim(undone: List[Part], gone: List[Part], case: Case) -> bool:
    return bool(undone) and not (case.claim and case.claim.has_alternatives and undone != gone)


def _no(case: Case, part: Part, change: Carrier) -> Verdict:
    site, successor = case.evidence.site, part.appearances[0].successor
    if isinstance(change, Request):
        refusal = refusal_of(change)
        cause, stack = refusal.describe(site) if refusal else site.describe(change), change.stack
    else:
        cause, stack = f"it was sent on {site.short(change.url)}", ()
    fact = f"{part.finding.fact} no longer: it was undone after {cause}"
    fact += f", and {brief(successor.text, 120)} shows in its place" if successor and successor.text else ""
    reason = Reason(fact, advice="if that is meant, claim how it ends", subjects=(change,))
    return Verdict(NO, reason, final=case.is_over and not case.evidence.more_to_come, stack=stack)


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
